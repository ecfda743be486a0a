// What nvcc makes of a CUDA program. It needs no GPU.
#pragma once

#include "launch/Protocol.h"

namespace unspill::device {

/// What must be installed first; empty if nothing.
std::string nvidiaToolchainProblem();

/// The reply has the kernels by their symbols, and as its `device` the architecture that nvcc took:
/// `architecture`, or if that is empty the build's or its own default. Throws if the program does
/// not compile.
Reply nvidiaResources(const Code &code, const std::string &architecture);

/// Reads what `ptxas -v` prints.
Reply readPtxasLog(std::string_view log);

} // namespace unspill::device
