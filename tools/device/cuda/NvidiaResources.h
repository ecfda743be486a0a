// What nvcc makes of a CUDA program. It needs no GPU.
#pragma once

#include "launch/Protocol.h"

namespace unspill::device {

/// What must be installed first; empty if nothing.
std::string nvidiaToolchainProblem();

/// The first architecture that nvcc's `options` name, such as sm_90; empty if they name none.
std::string architectureIn(const std::vector<std::string> &options);

/// The reply has the kernels by their symbols, and as its `device` the architecture that nvcc took:
/// `architecture`, or its default if that is empty. Throws if the program does not compile.
Reply nvidiaResources(const Code &code, const std::string &architecture);

/// Reads what `ptxas -v` prints.
Reply readPtxasLog(std::string_view log);

} // namespace unspill::device
