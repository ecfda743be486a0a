#include "device/RecordingFolder.h"

#include "device/Matching.h"
#include "engine/Relocation.h"
#include "launch/Channel.h"
#include "launch/Encoding.h"
#include "unspill/Programs.h"

#include <llvm/ADT/STLExtras.h>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;

/// A name from a recording never leads out of its folder.
std::string dataFile(const std::string &folder, const std::string &name) {
  return folder / fs::path(name).filename();
}

template <typename Item> void addNew(std::vector<Item> &items, const std::vector<Item> &more) {
  for (const Item &item : more)
    if (!llvm::is_contained(items, item))
      items.push_back(item);
}

template <typename Paths> Matcher matcherFor(const Paths &paths) {
  Matcher matcher;
  for (const std::string &path : paths)
    if (auto buffer = llvm::MemoryBuffer::getFile(path))
      matcher.add(piecesOf(realPath(path), (*buffer)->getBuffer()));
  return matcher;
}

Build withLaunches(std::vector<Segment> segments, const RecordedBuild &recorded,
                   const std::string &folder, const std::string &root) {
  Build build = makeBuild(std::move(segments), splitBuildOptions(recorded.options),
                          fs::path(root) / recorded.directory);
  build.recordedLaunches = recorded.launches;
  for (Launch &launch : build.recordedLaunches)
    for (Memory &memory : launch.memories)
      memory.source = dataFile(folder, memory.source);
  return build;
}

/// Some hosts pass little more than an #include of the file with the kernels, which makes it a
/// piece.
std::vector<Segment> withIncludedKernels(const std::vector<Segment> &segments,
                                         const std::set<std::string> &headers) {
  std::vector<Segment> result;
  for (const Segment &segment : segments) {
    std::size_t done = 0;
    for (const Include &include : includesIn(segment.data)) {
      auto header = llvm::find_if(headers, [&](const std::string &path) {
        return path.ends_with("/" + include.name) || path == realPath(include.name);
      });
      if (header == headers.end() || !isKernelFile(*header) ||
          llvm::StringRef(segment.data).contains("#if") ||
          !llvm::StringRef(contentsIn({}, *header)).contains("kernel "))
        continue;
      llvm::append_values(result, Segment{.data = segment.data.substr(done, include.begin - done)},
                          Segment{*header});
      done = include.end;
    }
    result.emplace_back(segment).data.erase(0, done);
  }
  std::erase_if(result, [](const Segment &segment) {
    return segment.path.empty() && llvm::StringRef(segment.data).trim().empty();
  });
  return result;
}

/// Stores the launch's drafts as data, or says why it has no snapshot.
void storeDrafts(Launch &launch, const std::string &folder) {
  for (Memory &memory : launch.memories) {
    std::string draft = std::exchange(memory.source, {});
    if (!launch.obstacle.empty())
      continue;
    std::string bytes = contentsIn({}, folder + "/" + draft);
    fs::remove(folder + "/" + draft);
    if (bytes.back() == draftIsWhole)
      memory.source = storeData(folder, std::string_view(bytes).substr(0, memory.bytes), ".bin");
    else
      launch.obstacle = "it had not started when the program ended";
  }
}

bool isWellFormed(const Launch &launch) {
  auto fits = [&](const Argument &argument) {
    if (argument.kind != ArgumentKind::Memory)
      return true;
    if (argument.memory >= launch.memories.size())
      return false;
    std::uint64_t bytes = launch.memories[argument.memory].bytes;
    return argument.offset <= bytes && argument.bytes <= bytes - argument.offset;
  };
  auto matchesGlobal = [&](const Sizes &sizes) {
    return sizes.empty() || sizes.size() == launch.global.size();
  };
  return !launch.obstacle.empty() ||
         (!launch.global.empty() && launch.global.size() <= 3 && matchesGlobal(launch.local) &&
          matchesGlobal(launch.offset) && llvm::all_of(launch.arguments, fits));
}

Recording readRecording(const std::string &path) {
  return readVersioned<Recording>(path, fromJson, [](const Recording &recording) {
    return llvm::all_of(recording.builds, [](const RecordedBuild &build) {
      return llvm::all_of(build.launches, isWellFormed);
    });
  });
}

} // namespace

std::vector<std::string> takeMessages(const std::string &path) {
  std::vector<std::string> messages;
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return messages;
  while (std::optional<std::string> message = receive(file))
    messages.push_back(std::move(*message));
  close(file);
  fs::remove(path);
  return messages;
}

Events readEvents(const std::string &folder) {
  Events events;
  std::map<std::tuple<std::string, std::string, std::string>, RecordedBuild> builds;
  for (const std::string &message : takeMessages(folder + "/" + eventsFile)) {
    auto [kind, build] = decode<Event>(message);
    events.layerWasLoaded = true;
    events.programsWithoutSource += kind == EventKind::NoSource;
    if (kind != EventKind::Built)
      continue;
    for (Launch &launch : build.launches)
      storeDrafts(launch, folder);
    RecordedBuild &known =
        builds.try_emplace({build.source, build.options, build.directory}, build).first->second;
    addNew(known.observations, build.observations);
    addNew(known.launches, build.launches);
  }
  fs::remove_all(folder + "/" + draftsFolder);
  llvm::append_range(events.builds, llvm::make_second_range(builds));
  return events;
}

Recording makeRecording(std::vector<RecordedBuild> builds,
                        const std::vector<std::string> &candidates, const std::string &folder) {
  Matcher matcher = matcherFor(candidates);
  std::set<std::string> files;
  for (RecordedBuild &build : builds) {
    build.directory = shortPath(build.directory.empty() ? "." : build.directory);
    std::vector<Segment> matched = matcher.match(loadData(dataFile(folder, build.source)));
    build.segments =
        withIncludedKernels(matched, withLaunches(matched, build, folder, ".").headers);
    for (Segment &segment : build.segments)
      if (segment.path.empty())
        segment.data = storeData(folder, segment.data + "\n", ".cl");
      else
        segment.path = shortPath(segment.path);
    files.merge(restoreBuild(build, folder, ".").files);
  }
  Recording recording{.builds = std::move(builds)};
  for (const std::string &path : files)
    recording.files.push_back({shortPath(path), storeData(folder, contentsIn({}, path), ".txt")});
  return recording;
}

Build restoreBuild(const RecordedBuild &recorded, const std::string &folder,
                   const std::string &root) {
  std::vector<Segment> segments = recorded.segments;
  for (Segment &segment : segments)
    if (segment.path.empty())
      segment.data = loadData(dataFile(folder, segment.data));
    else
      segment.path = realPath(fs::path(root) / segment.path);
  return withLaunches(std::move(segments), recorded, folder, root);
}

LoadedRecording loadRecording(const std::string &folder, const std::set<std::string> &inputs) {
  Recording recording = readRecording(folder + "/recording.json");
  std::string data = realPath(folder + "/data"), root = realPath(folder + "/..");
  auto place = [&](const std::string &path) { return realPath(fs::path(root) / path); };

  const Relocation relocation = relocationOf(folder);
  for (RecordedBuild &recorded : recording.builds)
    recorded.options = relocation.apply(recorded.options);

  LoadedRecording loaded;
  std::set<std::string> unmatched = inputs;
  for (const RecordedBuild &recorded : recording.builds) {
    if (!llvm::all_of(recorded.segments,
                      [&](const Segment &segment) { return fs::exists(place(segment.path)); }))
      continue;
    Build build = restoreBuild(recorded, data, root);
    if (llvm::none_of(build.files, [&](const std::string &path) { return inputs.contains(path); }))
      continue;
    for (const std::string &path : build.files)
      unmatched.erase(path);
    loaded.builds.push_back(std::move(build));
  }
  // A file may have been moved or copied since, or have been out of the recorder's sight.
  if (!unmatched.empty()) {
    Matcher matcher = matcherFor(unmatched);
    for (const RecordedBuild &recorded : recording.builds) {
      std::vector<Segment> segments = matcher.match(loadData(dataFile(data, recorded.source)));
      if (llvm::any_of(segments, [](const Segment &segment) { return !segment.path.empty(); }))
        loaded.builds.push_back(withLaunches(std::move(segments), recorded, data, root));
    }
  }
  for (const RecordedFile &file : recording.files)
    if (std::string path = place(file.path); inputs.contains(path))
      if (std::string bytes = loadData(dataFile(data, file.data)); bytes != contentsIn({}, path))
        loaded.earlier[path] = bytes;
  return loaded;
}

} // namespace unspill::device
