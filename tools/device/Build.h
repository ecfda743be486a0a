// A program as a driver gets it, put together from any version of its files.
#pragma once

#include "device/Process.h"
#include "launch/Protocol.h"
#include "launch/Recording.h"
#include "unspill/Program.h"

#include <set>

namespace unspill::device {

/// A version of the tree: the files that differ from what is on disk, by their real paths.
using Files = std::map<std::string, std::string>;

struct RecordedApplication;

struct Build {
  /// Paths are real paths, and `data` is the text itself.
  std::vector<Segment> segments;
  /// Every -I and -include is one word with a real path.
  BuildOptions options;
  /// The files that it may include.
  std::set<std::string> headers;
  /// Those, and the files of the segments.
  std::set<std::string> files;
  std::vector<Launch> recordedLaunches;
  /// These may name kernels that the build does not have.
  std::vector<Launch> statedLaunches;
  SourceLanguage language = SourceLanguage::OpenCL;
  /// CUDA kernels have no launches of their own, and run in this. Null if none was recorded.
  std::shared_ptr<const RecordedApplication> application;
};

/// Relative -I options start from `directory`, which is searched last, as drivers do.
Build makeBuild(std::vector<Segment> segments, const BuildOptions &options,
                const std::string &directory);
Build makeBuild(const Program &program, const BuildOptions &options);

/// The build's -D options, for people.
std::string describeOptions(const Build &build);

/// Gives a driver the edited headers without touching the real ones.
class Assembler {
public:
  /// The code is valid as long as this object. Throws if a file is gone.
  Code assemble(const Build &build, const Files &version);

private:
  /// Returns a folder that mirrors the root directory, but for `headers`.
  std::string mirror(const Files &headers);
  std::string linkTo(const std::string &directory);

  TemporaryFolder folder;
  std::map<Files, std::string> mirrors;
  std::map<std::string, std::string> links;
};

/// The bytes of `path` in `version`, or else on disk. Throws if it cannot be read.
std::string contentsIn(const Files &version, const std::string &path);
std::string realPath(const std::string &path);
/// Relative to `directory` for a path within it, and otherwise as it is.
std::string shortPath(const std::string &path, const std::string &directory = ".");

} // namespace unspill::device
