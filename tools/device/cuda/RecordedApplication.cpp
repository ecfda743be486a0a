#include "device/cuda/RecordedApplication.h"

#include "device/RecordingFolder.h"
#include "device/cuda/Symbols.h"
#include "engine/Relocation.h"
#include "launch/Encoding.h"
#include "unspill/Programs.h"

#include <clang/Basic/CharInfo.h>

#include <filesystem>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr std::uintmax_t largestSource = 4 << 20;

bool hasWord(StringRef text, StringRef word) {
  auto continuesWord = [&](std::size_t at) {
    return at < text.size() && clang::isAsciiIdentifierContinue(text[at]);
  };
  for (std::size_t at = 0; (at = text.find(word, at)) != StringRef::npos; ++at)
    if (!continuesWord(at - 1) && !continuesWord(at + word.size()))
      return true;
  return false;
}

bool isNamedAsCuda(StringRef path) { return path.ends_with(".cu") || path.ends_with(".cuh"); }

} // namespace

Trace takeTrace(const std::string &folder) {
  Trace trace;
  for (const std::string &message : takeMessages(folder + "/" + traceFile)) {
    Trace piece = decode<Trace>(message);
    trace.hasStarted |= piece.hasStarted;
    if (trace.problem.empty())
      trace.problem = piece.problem;
    if (trace.device.empty())
      trace.device = piece.device;
    for (const Observation &observation : piece.observations)
      if (!llvm::is_contained(trace.observations, observation))
        trace.observations.push_back(observation);
    llvm::append_range(trace.captures, piece.captures);
    llvm::append_range(trace.tallies, piece.tallies);
  }
  return trace;
}

Files cudaSourcesHere() {
  Files sources;
  std::error_code failed, unreadable;
  for (fs::recursive_directory_iterator entry(".", fs::directory_options::skip_permission_denied,
                                              failed);
       !failed && entry != fs::end(entry); entry.increment(failed)) {
    const std::string path = entry->path();
    if (entry->path().filename().native().starts_with('.') || path.ends_with("/CMakeFiles")) {
      entry.disable_recursion_pending();
      continue;
    }
    if (!(isNamedAsCuda(path) || mayHoldKernels(path)) || !entry->is_regular_file(unreadable) ||
        entry->file_size(unreadable) > largestSource)
      continue;
    if (auto buffer = llvm::MemoryBuffer::getFile(path))
      if (StringRef text = (*buffer)->getBuffer();
          isNamedAsCuda(path) || hasWord(text, "__global__") || hasWord(text, "__device__"))
        sources[shortPath(path)] = text;
  }
  return sources;
}

Sightings sightingsOf(const std::vector<Observation> &observations, const Files &sources) {
  std::map<std::string, std::vector<Observation>> byName;
  for (const Observation &observation : observations)
    byName[readSymbol(observation.kernel).name].push_back(observation);
  Sightings sightings;
  for (const auto &[name, seen] : byName) {
    std::vector<std::string> naming, defining;
    for (const auto &[path, text] : sources)
      if (hasWord(text, name))
        (hasWord(text, "__global__") ? defining : naming).push_back(path);
    // A macro may stand for __global__.
    for (const std::string &path : defining.empty() ? naming : defining)
      sightings[{path, name}] = seen;
  }
  return sightings;
}

std::shared_ptr<const RecordedApplication> loadApplication(const std::string &folder) {
  const std::string path = folder + "/" + applicationFile;
  if (!fs::exists(path))
    return nullptr;
  const Application application = readVersioned<Application>(
      path, applicationFromJson, [](const Application &read) { return !read.command.empty(); });
  return std::make_shared<RecordedApplication>(
      RecordedApplication{application, realPath(folder + "/.."), relocationOf(folder).from});
}

} // namespace unspill::device
