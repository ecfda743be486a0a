#include "device/cuda/NvidiaResources.h"

#include "device/Build.h"
#include "device/cuda/Toolkit.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace unspill::device {
namespace {

using llvm::StringRef;

struct NvccOption {
  StringRef name;
  StringRef value;
};

bool choosesArchitecture(StringRef name) {
  return llvm::is_contained(
      {"-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"}, name);
}

/// The options that decide what device code means or how it is compiled, and take a value.
bool shapesCodeByValue(StringRef name) {
  return llvm::is_contained({"-U",
                             "--undefine-macro",
                             "--define-macro",
                             "--include-path",
                             "--system-include",
                             "--pre-include",
                             "-std",
                             "--std",
                             "-maxrregcount",
                             "--maxrregcount",
                             "-Xptxas",
                             "--ptxas-options",
                             "-ftz",
                             "--ftz",
                             "-prec-div",
                             "--prec-div",
                             "-prec-sqrt",
                             "--prec-sqrt",
                             "-fmad",
                             "--fmad",
                             "-ccbin",
                             "--compiler-bindir",
                             "-rdc",
                             "--relocatable-device-code",
                             "-dopt",
                             "--dopt"},
                            name);
}

bool shapesCode(StringRef option) {
  const StringRef name = option.ltrim('-');
  return option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I") ||
         name.starts_with("expt-") ||
         llvm::is_contained({"extended-lambda", "use_fast_math", "restrict", "G", "device-debug",
                             "extra-device-vectorization", "allow-unsupported-compiler",
                             "default-device"},
                            name);
}

/// A value follows its option after `=` or as the next word.
std::vector<NvccOption> split(const std::vector<std::string> &words) {
  std::vector<NvccOption> options;
  for (std::size_t at = 0; at < words.size(); ++at) {
    auto [name, value] = StringRef(words[at]).split('=');
    const bool isPassedOn = name.starts_with("-X") || name.ends_with("-options");
    if (!choosesArchitecture(name) && !shapesCodeByValue(name) && !isPassedOn)
      options.push_back({words[at]});
    else if (name.size() == words[at].size() && at + 1 < words.size())
      options.push_back({name, words[++at]});
    else
      options.push_back({name, value});
  }
  return options;
}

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

std::string architectureIn(const std::vector<std::string> &options) {
  for (const auto &[name, value] : split(options)) {
    if (!choosesArchitecture(name))
      continue;
    if (value == "native")
      return value.str();
    for (StringRef prefix : {"sm_", "compute_"})
      if (StringRef number = value.split(prefix).second.take_while(llvm::isAlnum); !number.empty())
        return "sm_" + number.str();
  }
  return {};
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
  for (const auto &[name, value] : split(code.options))
    if (shapesCodeByValue(name))
      llvm::append_values(command, name.str(), value.str());
    else if (shapesCode(name))
      command.push_back(name.str());
    else if (name == "-dc" || name == "--device-c")
      command.emplace_back("-rdc=true");
  if (waitFor(start({.arguments = command, .log = log})) != 0)
    throw std::runtime_error(firstError(contentsIn({}, log)));
  return readPtxasLog(contentsIn({}, log));
}

} // namespace unspill::device
