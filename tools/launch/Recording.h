// The recording on disk, and the events from which it is made.
//
//   .unspill/recording.json   a Recording
//   .unspill/rules.yaml       what the other commands need of it, as a rules file
//   .unspill/root             the directory that it was made in
//   .unspill/data/            sources and snapshots, named by their contents
#pragma once

#include "launch/Launch.h"

namespace unspill::device {

inline constexpr unsigned recordingVersion = 1;

/// The variables through which `unspill record` instructs the layer.
inline constexpr const char *folderVariable = "UNSPILL_RECORD_FOLDER";
inline constexpr const char *launchCapVariable = "UNSPILL_RECORD_LAUNCH_BYTES";
inline constexpr const char *totalCapVariable = "UNSPILL_RECORD_TOTAL_BYTES";
/// The file in that folder to which every recorded process appends its events.
inline constexpr const char *eventsFile = "events";
/// The folder in it that holds drafts. A draft is a file into which the driver reads a snapshot and
/// then one byte more, `draftIsWhole`.
inline constexpr const char *draftsFolder = "drafts";
inline constexpr char draftIsWhole = 1;

/// One way in which a kernel was launched. Unlike snapshots, these are noted for every launch.
struct Observation {
  std::string kernel;
  Sizes local;
  std::uint64_t localArgumentBytes = 0;
  bool hasOffset = false;
  bool hasShortGroup = false;

  bool operator==(const Observation &) const = default;
};

/// A stretch of a program's source.
struct Segment {
  /// The file that it comes from. Empty for text that the host made up, which is in `data`.
  std::string path;
  /// Which of the file's pieces it is: a file may hold several raw strings.
  std::uint32_t piece = 0;
  /// Whether the host dropped the piece's #include lines.
  bool dropsIncludes = false;
  std::string data;

  bool operator==(const Segment &) const = default;
};

/// One source, built with one set of options. Sources and snapshots are names of files in data/.
struct RecordedBuild {
  std::string source;
  std::string options;
  /// The process's working directory at the time, which relative -I options start from.
  std::string directory;
  std::vector<Segment> segments;
  std::vector<Observation> observations;
  std::vector<Launch> launches;
};

/// A source file or header as it was at the time of the recording.
struct RecordedFile {
  std::string path;
  std::string data;
};

struct Recording {
  unsigned version = recordingVersion;
  std::vector<RecordedBuild> builds;
  std::vector<RecordedFile> files;
};

enum class EventKind {
  /// A process's loader took the layer.
  Loaded,
  /// `build` adds to the build of the same source, options and directory. Its snapshots are drafts.
  Built,
  /// A program came from a binary or was linked from several, so it has no one source.
  NoSource,
};

struct Event {
  EventKind kind = EventKind::Loaded;
  RecordedBuild build;
};

/// Stores `bytes` in `folder` under a name that depends only on them, and returns the name.
/// Throws if it cannot.
std::string storeData(const std::string &folder, std::string_view bytes, std::string_view suffix);
/// Reads a file that `storeData` wrote. Throws if it is gone or no longer holds the same bytes.
std::string loadData(const std::string &path);

} // namespace unspill::device
