// The bytes of every file of a run, as they were when the run first saw them.
#pragma once

#include <map>
#include <string>

namespace unspill::cli {

struct SourceFile {
  /// The first name by which it was reached.
  std::string path;
  /// Absolute, with symbolic links resolved.
  std::string realPath;
  std::string bytes;
  /// Why it could not be read; empty if it was.
  std::string problem;
};

class Sources {
public:
  static constexpr std::size_t maxFileBytes = std::size_t(64) << 20;

  /// All the names of one file give the same object, which lives as long as this one.
  const SourceFile &get(const std::string &path);
  /// Makes standard input stand for the file `path`.
  const SourceFile &readStdin(const std::string &path);

private:
  std::map<std::string, SourceFile> byRealPath;
  std::map<std::string, const SourceFile *> byName;
};

/// Resolves the symbolic links in as much of `path` as exists.
std::string realPathOf(const std::string &path);

} // namespace unspill::cli
