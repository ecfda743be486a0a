// What Clang must be told so that it reads a file as nvcc or hipcc does.
#pragma once

#include "source/parse/Compilation.h"

#include "unspill/Program.h"

namespace unspill {

/// The options of nvcc or hipcc that have a say in what the source means, each in its plainest
/// spelling.
BuildOptions plainCudaOptions(const BuildOptions &options);

/// Set if the words of a command, or the options alone, name CUDA or HIP.
std::optional<SourceLanguage> languageAskedFor(const BuildOptions &words);

/// `directories` are searched for includes after those of the options.
Setup makeCudaSetup(SourceLanguage language, const BuildOptions &options,
                    llvm::ArrayRef<std::string> directories);

} // namespace unspill
