// The user's CUDA toolkit, as far as running and measuring need it.
#pragma once

#include <map>
#include <string>

namespace unspill::device {

/// Under CUDA_HOME or CUDA_PATH, on the PATH, or in /usr/local/cuda. Empty if there is none.
std::string findNvcc();

/// The variables under which NVIDIA's driver loads the injection library for `task`.
std::map<std::string, std::string> injectionEnvironment(std::string_view task);

/// Completes "the application ...", for one that has not loaded the injection library.
std::string whyCudaDidNotStart();

} // namespace unspill::device
