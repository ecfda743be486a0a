// Turns a run's events into the folder .unspill, and reads that folder back. Failures throw.
#pragma once

#include "device/Build.h"

namespace unspill::device {

struct Events {
  bool layerWasLoaded = false;
  unsigned programsWithoutSource = 0;
  std::vector<RecordedBuild> builds;
};

/// Reads the messages that recorded processes have appended to a file, and removes it.
std::vector<std::string> takeMessages(const std::string &path);

/// Reads a file of a recording with `parse`. Throws if it is damaged or from another version.
template <typename Stored>
Stored readVersioned(const std::string &path, Stored (*parse)(std::string_view),
                     bool (*isWellFormed)(const Stored &)) {
  const std::string cure = "; run 'unspill record' again";
  const std::string unreadable = "cannot read '" + shortPath(path) + "'" + cure;
  Stored stored;
  try {
    stored = parse(contentsIn({}, path));
  } catch (const std::exception &) {
    throw std::runtime_error(unreadable);
  }
  if (stored.version != Stored().version)
    throw std::runtime_error("'" + shortPath(path) + "' is from another version" + cure);
  if (!isWellFormed(stored))
    throw std::runtime_error(unreadable);
  return stored;
}

/// `folder` is the one that the layer wrote to.
Events readEvents(const std::string &folder);

/// Matches the builds' sources to `candidates`, of which the earlier are preferred, and stores
/// those files as they are now in `folder`. Paths are relative to the current directory.
Recording makeRecording(std::vector<RecordedBuild> builds,
                        const std::vector<std::string> &candidates, const std::string &folder);

/// The build of a recording whose data is in `folder` and whose relative paths start from `root`.
Build restoreBuild(const RecordedBuild &recorded, const std::string &folder,
                   const std::string &root);

struct LoadedRecording {
  std::vector<Build> builds;
  /// The files that have changed since, as they were.
  Files earlier;
};

/// Loads the builds of the recording in `folder` that use any of the files `inputs`, or a copy.
LoadedRecording loadRecording(const std::string &folder, const std::set<std::string> &inputs);

} // namespace unspill::device
