// Carries a result from a worker to its parent, byte for byte.
#pragma once

#include "unspill/Optimize.h"

namespace unspill::cli {

std::string packResult(Result result);
Result unpackResult(std::string_view bytes);

} // namespace unspill::cli
