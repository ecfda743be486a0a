// A private copy of the user's tree, in which an application is built and run. Failures throw.
#pragma once

#include "device/Process.h"

#include <filesystem>

namespace unspill::device {

/// Build systems keep absolute paths, so every version is built in the same place, and the copy is
/// switched from one to another by putting back the files that differ.
class WorkTree {
public:
  struct Entry {
    std::filesystem::file_type type = std::filesystem::file_type::none;
    std::filesystem::file_time_type time;
    std::uintmax_t size = 0;
    /// A link's target, or the file outside the copy that has a file's contents.
    std::string source;
  };
  /// The contents of the copy at one time, by the paths of the originals.
  using State = std::map<std::string, Entry>;

  /// Copies the directory `root`, and the files and directories `others`. All are real paths.
  WorkTree(const std::string &root, const std::vector<std::string> &others);

  /// Where the copy of `path` is or would be. Relative paths between copies work as they did.
  std::string placeOf(const std::string &path) const { return top + path; }
  /// Replaces the copy of `path`, which then is newer than all that was built from it.
  void write(const std::string &path, const std::string &bytes);

  State save();
  void restore(const State &state);

private:
  void addOriginal(const std::filesystem::path &path, const std::string &root, State &state) const;
  State scan() const;

  TemporaryFolder folder;
  std::string top;
  /// The last that was saved or restored.
  State latest;
  unsigned savedFiles = 0;
};

} // namespace unspill::device
