#include "device/RecordedRules.h"

#include "device/KernelCode.h"
#include "device/RecordingFolder.h"
#include "engine/Relocation.h"
#include "unspill/Programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>

namespace unspill::device {
namespace {

using llvm::formatv;

Sightings sightingsOf(const Recording &recording, const std::string &folder) {
  Sightings sightings;
  Assembler assembler;
  for (const RecordedBuild &recorded : recording.builds) {
    if (recorded.observations.empty())
      continue;
    Build build = restoreBuild(recorded, folder, ".");
    KernelCodes kernels = kernelsOf(assembler.assemble(build, {}));
    for (const Observation &observation : recorded.observations)
      if (auto kernel = kernels.find(observation.kernel);
          kernel != kernels.end() && build.files.contains(realPath(kernel->second.path)))
        sightings[{kernel->second.path, observation.kernel}].push_back(observation);
  }
  return sightings;
}

std::string fromFolder(const std::string &path) { return std::filesystem::path("..") / path; }

std::string scope(const std::string &path, const std::string &kernel) {
  return formatv("  - files: [{0}]\n    kernels: [{1}]\n", yamlGlob(path), yamlString(kernel));
}

std::string sizeList(const Sizes &sizes) {
  return formatv("[{0}]", llvm::make_range(sizes.begin(), sizes.end()));
}

std::string programsSection(const Recording &recording, const std::string &folder) {
  std::map<std::string, std::set<std::string>> buildsOf;
  for (const RecordedBuild &recorded : recording.builds) {
    Build build = restoreBuild(recorded, folder, ".");
    if (build.files.empty())
      continue;
    std::string program = "  - sources:\n";
    for (const Segment &segment : recorded.segments) {
      std::string file = yamlString(fromFolder(segment.path));
      if (segment.path.empty())
        program += "      - {file: data/" + segment.data + ", generated: true}\n";
      else if (piecesOf(segment.path, contentsIn({}, segment.path)).size() > 1)
        program += formatv("      - {{file: {0}, string: {1}}\n", file, segment.piece + 1);
      else
        program += "      - " + file + "\n";
    }
    if (llvm::any_of(recorded.segments, std::mem_fn(&Segment::dropsIncludes)))
      program += "    drop-includes: true\n";
    buildsOf[program].insert(joinBuildOptions(build.options));
  }
  std::string yaml = "programs:\n";
  for (const auto &[program, builds] : buildsOf) {
    yaml += program + "    builds:\n";
    for (const std::string &options : builds)
      yaml += "      - " + yamlString(options) + "\n";
  }
  return yaml;
}

/// CUDA has neither offsets nor short groups.
std::string promisesOf(const std::vector<Observation> &seen, bool isOpenCL) {
  std::set<Sizes> sizes;
  std::uint64_t largest = 0, localBytes = 0;
  for (const Observation &one : seen) {
    sizes.insert(one.local);
    largest = std::max(largest, product(one.local));
    localBytes = std::max(localBytes, one.localArgumentBytes);
  }
  std::string yaml;
  if (!sizes.contains({})) {
    yaml += sizes.size() == 1 ? "    work-group-size: " + sizeList(*sizes.begin()) + "\n"
                              : formatv("    max-work-group-size: {0}\n", largest).str();
    if (isOpenCL && llvm::none_of(seen, std::mem_fn(&Observation::hasOffset)))
      yaml += "    zero-global-offset: true\n";
    if (isOpenCL && llvm::none_of(seen, std::mem_fn(&Observation::hasShortGroup)))
      yaml += "    full-work-groups: true\n";
  }
  if (localBytes > 0)
    yaml += formatv("    local-argument-bytes: {0}\n", localBytes);
  return yaml;
}

} // namespace

RecordedRules rulesOf(const Recording &recording, const std::string &folder,
                      const Sightings &cuda) {
  RecordedRules rules;
  rules.observed =
      formatv("# Written by 'unspill record'.\nrecording-version: {0}\n{1}overrides:\n",
              recordingVersion, programsSection(recording, folder));
  Sightings sightings = sightingsOf(recording, folder);
  sightings.insert(cuda.begin(), cuda.end());
  for (const auto &[key, seen] : sightings) {
    const auto &[path, kernel] = key;
    // A fast path that is sized for the largest group serves the smaller ones too.
    auto items = [](const Observation &one) { return one.local.empty() ? 0 : product(one.local); };
    if (Sizes largest = std::ranges::max(seen, {}, items).local; !largest.empty())
      rules.observed += scope(fromFolder(path), kernel) +
                        "    observed-work-group-size: " + sizeList(largest) + "\n";
    if (std::string promises = promisesOf(seen, !cuda.contains(key)); !promises.empty())
      rules.suggested +=
          (rules.suggested.empty() ? "overrides:\n" : "") + scope(path, kernel) + promises;
  }
  return rules;
}

std::string yamlString(const std::string &text) {
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return llvm::StringRef(out.c_str()).drop_front().drop_back().str();
}

std::string yamlGlob(const std::string &path) {
  // Without a slash, it would match at any depth.
  std::string glob = path.find('/') == std::string::npos ? "./" : "";
  for (char c : path)
    glob += llvm::StringRef("*?[\\").contains(c) ? std::string{'\\', c} : std::string{c};
  return yamlString(glob);
}

} // namespace unspill::device
