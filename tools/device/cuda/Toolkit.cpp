#include "device/cuda/Toolkit.h"

#include "device/Build.h"
#include "launch/Trace.h"
#include "unspill/Toolkits.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace unspill::device {

namespace fs = std::filesystem;

std::string findNvcc() {
  std::error_code unreadable;
  for (const fs::path toolkit : toolkitFolders(SourceLanguage::Cuda))
    if (fs::is_regular_file(toolkit / "bin/nvcc", unreadable))
      return toolkit / "bin/nvcc";
  return {};
}

std::map<std::string, std::string> injectionEnvironment(std::string_view task) {
  std::vector<fs::path> folders;
  const char *libraryPath = std::getenv("LD_LIBRARY_PATH");
  for (llvm::StringRef folder : llvm::split(libraryPath ? libraryPath : "", ':'))
    if (!folder.empty())
      folders.push_back(fs::absolute(folder.str()));
  for (const fs::path toolkit : toolkitFolders(SourceLanguage::Cuda))
    for (const char *folder : {"lib64", "extras/CUPTI/lib64", "lib"})
      folders.push_back(toolkit / folder);
  // A name alone is looked for by the dynamic loader.
  folders.emplace_back();
  std::vector<std::string> candidates;
  for (const fs::path &folder : folders)
    for (const char *name : {"libcupti.so", "libcupti.so.13", "libcupti.so.12"})
      if (std::error_code unreadable; folder.empty() || fs::exists(folder / name, unreadable))
        candidates.push_back(folder / name);
  return {{"CUDA_INJECTION64_PATH", installedFile("lib/libunspill-injection.so")},
          {taskVariable, std::string(task)},
          {cuptiVariable, llvm::join(candidates, ":")}};
}

std::string whyCudaDidNotStart() {
  // The second is how Linux under Windows reaches a GPU.
  std::error_code unreadable;
  if (fs::exists("/dev/nvidiactl", unreadable) || fs::exists("/dev/dxg", unreadable))
    return "did not start CUDA";
  return "did not start CUDA, and this machine has no NVIDIA GPU with a driver";
}

} // namespace unspill::device
