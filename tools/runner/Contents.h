// The bytes that a launch's memory starts with.
#pragma once

#include "launch/Launch.h"

namespace unspill::device {

/// Reads the snapshot, or makes the values, which depend on nothing but `memory`. Failures throw.
std::string contentsOf(const Memory &memory);

} // namespace unspill::device
