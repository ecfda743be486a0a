#include "device/AmdResources.h"

#include "device/Build.h"
#include "device/KernelCode.h"
#include "device/cuda/Symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <fstream>

namespace unspill::device {
namespace {

using llvm::StringRef;

/// The arguments of a remark, in their order.
std::vector<std::pair<std::string, std::string>> argumentsOf(const YAML::Node &remark) {
  std::vector<std::pair<std::string, std::string>> arguments;
  for (const YAML::Node &argument : remark["Args"])
    arguments.emplace_back(argument.begin()->first.Scalar(), argument.begin()->second.Scalar());
  return arguments;
}

void addNew(std::vector<std::string> &items, const std::string &item) {
  if (!llvm::is_contained(items, item))
    items.push_back(item);
}

/// Reads Clang's optimisation record, in which each remark is a YAML document.
std::map<std::string, Resources> readRemarks(const std::string &yaml) {
  static const std::map<std::string, std::int64_t Resources::*> figures = {
      {"ScratchSize", &Resources::scratchBytes},
      {"NumVGPR", &Resources::registers},
      {"BytesLDS", &Resources::localBytes},
      {"Occupancy", &Resources::occupancy}};
  std::map<std::string, Resources> functions;
  for (const YAML::Node &remark : YAML::LoadAll(yaml)) {
    Resources &resources = functions[remark["Function"].Scalar()];
    std::string size;
    for (const auto &[key, value] : argumentsOf(remark)) {
      if (auto figure = figures.find(key); figure != figures.end()) {
        // Where a callee's needs are not known, the value is a formula.
        llvm::to_integer(value, resources.*figure->second);
      } else if (key == "DynamicStack" && value == "True") {
        // The size that came before this is only the part that is known.
        resources.scratchBytes = -1;
      } else if (key == "VGPRSpill" && value != "0") {
        resources.scratchVariables.push_back(value + " spills");
      } else if (key == "Size") {
        size = value;
      } else if (key == "DataLoc") {
        // Each inlined copy of a helper names its variables again.
        addNew(resources.scratchVariables,
               StringRef(value).split(" @ ").first.str() + " (" + size + " B)");
      }
    }
  }
  return functions;
}

/// A helper that is not inlined has a frame of its own, which counts as its kernel's.
std::vector<Resources> kernelsAmong(const std::map<std::string, Resources> &functions,
                                    const KernelCodes &codes) {
  std::vector<Resources> kernels;
  for (const auto &[name, own] : functions) {
    // Helpers have no __local of their own.
    if (own.localBytes < 0)
      continue;
    Resources &kernel = kernels.emplace_back(own);
    kernel.kernel = name;
    kernel.whyUnknown = "it calls a function that has no body or is recursive";
    if (auto code = codes.find(readSymbol(name).name); code != codes.end())
      for (const auto &[helper, frame] : functions)
        if (frame.localBytes < 0 && code->second.functions.contains(readSymbol(helper).name))
          for (const std::string &variable : frame.scratchVariables)
            addNew(kernel.scratchVariables, variable);
  }
  return kernels;
}

/// Where HIP's headers are; empty if they are not installed.
std::string hipRoot() {
  const char *own = std::getenv("ROCM_PATH");
  for (const char *root : {own ? own : "/opt/rocm", "/usr"})
    if (std::filesystem::exists(std::string(root) + "/include/hip/hip_runtime.h"))
      return root;
  return {};
}

std::vector<std::string> hipArguments(const BuildOptions &options, const std::string &processor) {
  const bool hasWideWaves = !processor.starts_with("gfx1");
  std::vector<std::string> arguments = {
      "-xhip", "--cuda-device-only", "--offload-arch=" + processor, "--rocm-path=" + hipRoot(),
      // HIP 5's headers need this, which Clang no longer defines.
      std::string("-D__AMDGCN_WAVEFRONT_SIZE=") + (hasWideWaves ? "64" : "32")};
  // Clang no longer links this by itself, and HIP 5's __syncthreads calls into it.
  if (const std::string library = UNSPILL_ROCM_LIBRARIES "/hip.bc";
      std::filesystem::exists(library))
    llvm::append_values(arguments, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library);
  llvm::append_range(arguments, options);
  return arguments;
}

std::vector<std::string> openCLArguments(const BuildOptions &options,
                                         const std::string &processor) {
  std::vector<std::string> arguments = {"-xcl", "--target=amdgcn-amd-amdhsa", "-mcpu=" + processor,
                                        // In C99 an `inline` function has no code of its own;
                                        // drivers give it some.
                                        "-fgnu89-inline"};
  llvm::append_range(arguments, clangArguments(options));
  return arguments;
}

} // namespace

std::string amdToolchainProblem(SourceLanguage language) {
  if (!llvm::sys::findProgramByName("clang-22") || !std::filesystem::exists(UNSPILL_ROCM_LIBRARIES))
    return "AMD's figures need the packages clang-22 and rocm-device-libs";
  if (language == SourceLanguage::Hip && hipRoot().empty())
    return "the figures of HIP files need the package libamdhip64-dev, or ROCM_PATH";
  return {};
}

std::vector<Resources> amdResources(const Code &code, const std::string &processor) {
  TemporaryFolder folder;
  std::string source = folder.path() + "/program", remarks = folder.path() + "/remarks",
              log = folder.path() + "/log";
  const bool isHip = code.language == SourceLanguage::Hip;
  std::ofstream(source, std::ios::binary) << code.source;
  std::vector<std::string> command = {
      "clang-22",
      "-mcode-object-version=5",
      std::string("--rocm-device-lib-path=") + UNSPILL_ROCM_LIBRARIES,
      "-O3",
      "-g",
      "-w",
      "-S",
      "-o",
      "/dev/null",
      "-foptimization-record-file=" + remarks,
      "-foptimization-record-passes=kernel-resource-usage|stack-frame-layout",
      "-Rpass-analysis=kernel-resource-usage|stack-frame-layout"};
  llvm::append_range(command, (isHip ? hipArguments : openCLArguments)(code.options, processor));
  command.push_back(source);
  if (waitFor(start({.arguments = command, .log = log})) != 0)
    throw std::runtime_error(firstError(contentsIn({}, log)));
  try {
    return kernelsAmong(readRemarks(contentsIn({}, remarks)), kernelsOf(code));
  } catch (const YAML::Exception &) {
    throw std::runtime_error("clang-22 wrote figures that cannot be read");
  }
}

} // namespace unspill::device
