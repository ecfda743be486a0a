// A rule of the user's own: a matcher, a message and a replacement.
#pragma once

#include <string>
#include <vector>
namespace unspill {

/// Text in which `${name}` stands for a node that the matcher binds.
struct Template {
  /// One more than there are names, which go in between.
  std::vector<std::string> texts;
  std::vector<std::string> names;
};

struct CustomRule {
  std::string name;
  std::string matcher;
  /// The bound node to report and replace; empty for the node that matches.
  std::string target;
  Template message;
  std::optional<Template> replacement;
};

} // namespace unspill
