// Looks for private arrays with a parse of its own, so that no analysis under test has a say.
#pragma once

#include "unspill/Program.h"

#include <string_view>

namespace unspill::test {

struct PrivateArrays {
  unsigned declarations = 0;
  /// The source with a store through a null pointer, which Oclgrind reports, at each access.
  std::string trapped;
};

PrivateArrays findPrivateArrays(std::string_view source, const BuildOptions &options,
                                const std::vector<std::string> &names);

} // namespace unspill::test
