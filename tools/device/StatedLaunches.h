// The `launches` of a rules file.
#pragma once

#include "launch/Launch.h"
#include "unspill/Rules.h"

namespace unspill::device {

/// The launches for the kernels of the file `path`. Throws RulesError for a mistake in any launch.
std::vector<Launch> statedLaunches(const Rules &rules, const std::string &path);

} // namespace unspill::device
