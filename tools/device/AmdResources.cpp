#include "device/AmdResources.h"

#include "device/Build.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <fstream>

namespace unspill::device {
namespace {

using llvm::StringRef;

std::string firstError(StringRef log) {
  for (StringRef line : llvm::split(log, '\n'))
    if (line.contains("error"))
      return line.str();
  return "clang-22 failed";
}

/// Reads Clang's optimisation record, in which each remark is a YAML document.
std::vector<Resources> readRemarks(const std::string &yaml) {
  static const std::map<std::string, std::int64_t Resources::*> figures = {
      {"ScratchSize", &Resources::scratchBytes},
      {"NumVGPR", &Resources::registers},
      {"BytesLDS", &Resources::localBytes},
      {"Occupancy", &Resources::occupancy}};
  std::map<std::string, Resources> functions;
  for (const YAML::Node &remark : YAML::LoadAll(yaml)) {
    Resources &resources = functions[remark["Function"].as<std::string>()];
    std::string size;
    for (const YAML::Node &argument : remark["Args"]) {
      std::string key = argument.begin()->first.Scalar(), value = argument.begin()->second.Scalar();
      if (auto figure = figures.find(key); figure != figures.end()) {
        llvm::to_integer(value, resources.*figure->second);
      } else if (key == "VGPRSpill" && value != "0") {
        resources.scratchVariables.push_back(value + " spills");
      } else if (key == "Size") {
        size = value;
      } else if (key == "DataLoc") {
        // Each inlined copy of a helper names its variables again.
        std::string variable = StringRef(value).split(" @ ").first.str() + " (" + size + " B)";
        if (!llvm::is_contained(resources.scratchVariables, variable))
          resources.scratchVariables.push_back(variable);
      }
    }
  }
  std::vector<Resources> kernels;
  for (auto &[name, resources] : functions) {
    resources.kernel = name;
    // Helpers have no __local of their own.
    if (resources.localBytes >= 0)
      kernels.push_back(resources);
  }
  return kernels;
}

} // namespace

std::string amdToolchainProblem() {
  if (!llvm::sys::findProgramByName("clang-22") || !std::filesystem::exists(UNSPILL_ROCM_LIBRARIES))
    return "AMD's figures need the packages clang-22 and rocm-device-libs";
  return {};
}

std::vector<Resources> amdResources(const Code &code, const std::string &processor) {
  TemporaryFolder folder;
  std::string source = folder.path() + "/program.cl", remarks = folder.path() + "/remarks",
              log = folder.path() + "/log";
  std::ofstream(source, std::ios::binary) << code.source;
  std::vector<std::string> command = {
      "clang-22",
      "--target=amdgcn-amd-amdhsa",
      "-mcpu=" + processor,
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
      "-Rpass-analysis=kernel-resource-usage|stack-frame-layout",
      source};
  llvm::append_range(command, clangArguments(code.options));
  if (waitFor(start({.arguments = command, .log = log})) != 0)
    throw std::runtime_error(firstError(contentsIn({}, log)));
  return readRemarks(contentsIn({}, remarks));
}

} // namespace unspill::device
