#include "device/cuda/NvidiaResources.h"

#include "device/Build.h"
#include "device/cuda/Toolkit.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace unspill::device {
namespace {

using llvm::StringRef;

/// The number before `unit`, as in "32 bytes smem"; -1 if there is none.
std::int64_t figureIn(StringRef line, StringRef unit) {
  std::int64_t figure = -1;
  if (const std::size_t end = line.find(unit); end != StringRef::npos)
    llvm::to_integer(line.take_front(end).rtrim().rsplit(' ').second, figure, 10);
  return figure;
}

} // namespace

std::string nvidiaToolchainProblem() {
  return findNvcc().empty() ? "the figures of CUDA files need nvcc; install the CUDA toolkit, and "
                              "set CUDA_HOME or put nvcc on the PATH"
                            : "";
}

Reply readPtxasLog(std::string_view log) {
  Reply reply;
  StringRef described;
  for (StringRef line : llvm::split(log, '\n')) {
    if (StringRef rest = line.split("Compiling entry function '").second; !rest.empty()) {
      reply.kernels.push_back(
          {.kernel = rest.split('\'').first.str(), .whyUnknown = "nvcc does not give it"});
      reply.device = rest.split(" for '").second.split('\'').first;
    } else if (line.contains("Function properties for ")) {
      described = line.split("Function properties for ").second.trim();
    } else if (reply.kernels.empty() || described != reply.kernels.back().kernel) {
      continue;
    } else if (Resources &kernel = reply.kernels.back(); line.contains("bytes stack frame")) {
      kernel.scratchBytes = figureIn(line, "bytes stack frame");
      if (const std::int64_t spilled = figureIn(line, "bytes spill stores"); spilled > 0)
        kernel.scratchVariables.push_back(std::to_string(spilled) + " B of spill stores");
    } else if (line.contains(" registers")) {
      kernel.registers = figureIn(line, "registers");
      kernel.localBytes = std::max<std::int64_t>(figureIn(line, "bytes smem"), 0);
      // This counts the frames of the functions that are not inlined.
      kernel.scratchBytes = std::max(kernel.scratchBytes, figureIn(line, "bytes cumulative stack"));
    }
  }
  return reply;
}

Reply nvidiaResources(const Code &code, const std::string &architecture) {
  const TemporaryFolder folder;
  const std::string source = folder.path() + "/program.cu", log = folder.path() + "/log";
  std::ofstream(source, std::ios::binary) << code.source;
  std::vector<std::string> command = {
      findNvcc(), "-cubin", "-Xptxas", "-v", "-w", "-o", folder.path() + "/program.cubin", source};
  if (!architecture.empty())
    command.push_back("-arch=" + architecture);
  for (StringRef option : code.options)
    if (!option.starts_with("--cuda-path=") &&
        (architecture.empty() || !option.starts_with("-arch=")))
      command.push_back(option.str());
  if (waitFor(start({.arguments = command, .log = log})) != 0)
    throw std::runtime_error(firstError(contentsIn({}, log)));
  return readPtxasLog(contentsIn({}, log));
}

} // namespace unspill::device
