#include "device/RecordedRules.h"

#include "device/RecordingFolder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>

namespace unspill::device {
namespace {

using llvm::formatv;

/// What was seen of each kernel, by the files of its program and its name.
using Sightings = std::map<std::pair<std::set<std::string>, std::string>, std::vector<Observation>>;

Sightings sightingsOf(const Recording &recording) {
  Sightings sightings;
  for (const RecordedBuild &build : recording.builds)
    for (const Observation &observation : build.observations) {
      std::set<std::string> files;
      for (const Segment &segment : build.segments)
        if (!segment.path.empty())
          files.insert(segment.path);
      if (!files.empty())
        sightings[{files, observation.kernel}].push_back(observation);
    }
  return sightings;
}

std::string fromFolder(const std::string &path) { return std::filesystem::path("..") / path; }

std::string scope(const Sightings::key_type &key, std::string (*relocate)(const std::string &)) {
  auto glob = [&](const std::string &path) { return yamlGlob(relocate(path)); };
  return formatv("  - files: [{0}]\n    kernels: [{1}]\n",
                 llvm::join(llvm::map_range(key.first, glob), ", "), yamlString(key.second));
}

std::string sizeList(const Sizes &sizes) {
  return formatv("[{0}]", llvm::make_range(sizes.begin(), sizes.end()));
}

std::string programsSection(const Recording &recording, const std::string &folder) {
  (void)recording;
  (void)folder;
  return "";
}

} // namespace

std::string recordedRules(const Recording &recording, const std::string &folder) {
  std::string yaml =
      formatv("# Written by 'unspill record'.\nrecording-version: {0}\n", recordingVersion);
  yaml += programsSection(recording, folder) + "overrides:\n";
  for (const auto &[key, seen] : sightingsOf(recording)) {
    // A fast path that is sized for the largest group serves the smaller ones too.
    auto items = [](const Observation &one) { return one.local.empty() ? 0 : product(one.local); };
    if (Sizes largest = std::ranges::max(seen, {}, items).local; !largest.empty())
      yaml += scope(key, fromFolder) + "    observed-work-group-size: " + sizeList(largest) + "\n";
  }
  return yaml;
}

std::string suggestedRules(const Recording &recording) {
  // A file may be part of several programs, and a promise about it must hold for all of them.
  Sightings sightings;
  std::map<std::string, std::set<std::string>> filesOf;
  for (const auto &[key, seen] : sightingsOf(recording))
    filesOf[key.second].insert(key.first.begin(), key.first.end());
  for (const auto &[key, seen] : sightingsOf(recording))
    llvm::append_range(sightings[{filesOf[key.second], key.second}], seen);

  std::string yaml;
  for (const auto &[key, seen] : sightings) {
    std::set<Sizes> sizes;
    std::uint64_t largest = 0, localBytes = 0;
    for (const Observation &one : seen) {
      sizes.insert(one.local);
      largest = std::max(largest, product(one.local));
      localBytes = std::max(localBytes, one.localArgumentBytes);
    }
    std::string promises;
    if (!sizes.contains({})) {
      promises += sizes.size() == 1 ? "    work-group-size: " + sizeList(*sizes.begin()) + "\n"
                                    : formatv("    max-work-group-size: {0}\n", largest).str();
      if (llvm::none_of(seen, std::mem_fn(&Observation::hasOffset)))
        promises += "    zero-global-offset: true\n";
      if (llvm::none_of(seen, std::mem_fn(&Observation::hasShortGroup)))
        promises += "    full-work-groups: true\n";
    }
    if (localBytes > 0)
      promises += formatv("    local-argument-bytes: {0}\n", localBytes);
    if (!promises.empty())
      yaml += scope(key, [](const std::string &path) { return path; }) + promises;
  }
  return yaml.empty() ? yaml : "overrides:\n" + yaml;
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
