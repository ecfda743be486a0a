// Checks that stay on in every build: stopping is better than writing a wrong kernel.
#pragma once

#include <string>

namespace unspill {

struct BrokenInvariant {
  std::string claim;
};

/// Throws unless `holds`. The program is then left as it was, and the error names `claim`.
inline void invariant(bool holds, const char *claim) {
  if (!holds)
    throw BrokenInvariant{claim};
}

} // namespace unspill
