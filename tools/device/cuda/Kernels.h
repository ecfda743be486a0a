// The kernels of a CUDA or HIP program, and what each depends on.
#pragma once

#include "device/KernelCode.h"

namespace unspill::device {

/// Overloads, namesakes in other namespaces and all instances of a template are one kernel here,
/// as they are in a rules file.
KernelCodes cudaKernelsOf(const Code &code);

} // namespace unspill::device
