// Where CUDA and ROCm are installed.
#pragma once

#include "unspill/Program.h"

namespace unspill {

/// The folders that may hold the language's toolkit, in the order in which they are tried.
std::vector<std::string> toolkitFolders(SourceLanguage language);

} // namespace unspill
