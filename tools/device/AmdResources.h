// What Clang's AMD back end makes of an OpenCL or HIP program. It needs no GPU.
#pragma once

#include "launch/Protocol.h"

namespace unspill::device {

/// What must be installed first; empty if nothing.
std::string amdToolchainProblem(SourceLanguage language);

/// `processor` is a name such as gfx906. Kernels go by their symbols. Throws if the program does
/// not compile.
std::vector<Resources> amdResources(const Code &code, const std::string &processor);

} // namespace unspill::device
