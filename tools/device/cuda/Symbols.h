// The symbols of kernels and variables in machine code, in the terms of the source.
#pragma once

#include <string>
#include <vector>

namespace unspill::device {

struct Symbol {
  /// As rules files name it: "blur".
  std::string name;
  /// For people: "image::blur<3>".
  std::string title;
  /// Tells overloads apart too, and is the same in every build: "image::blur<3>(float*, int)".
  std::string signature;
  /// The types of a kernel's parameters. Empty for one that is extern "C".
  std::vector<std::string> parameters;
};

Symbol readSymbol(const std::string &symbol);

} // namespace unspill::device
