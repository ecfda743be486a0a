// Files and child processes for tests.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace unspill::test {

inline const std::filesystem::path sourceDir = UNSPILL_SOURCE_DIR;
inline const std::filesystem::path binaryDir = UNSPILL_BINARY_DIR;
inline const std::string unspillPath = UNSPILL_BINARY_DIR "/bin/unspill";

/// Both keep every byte as it is, and fail the test on an error. Writing makes missing folders.
std::string readFile(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view bytes);

struct Exit {
  /// Negative after a crash.
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream &operator<<(std::ostream &stream, const Exit &exit);

/// Runs a program, found on PATH, in `folder` and with no input. To set a variable, start the
/// command with {"env", "NAME=value"}.
Exit runCommand(const std::vector<std::string> &command, const std::filesystem::path &folder = ".");

/// An empty folder that is removed with the object.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  const std::filesystem::path &path() const { return folder; }
  /// Returns the file's full path.
  std::string write(const std::string &name, std::string_view bytes) const;
  std::string read(const std::string &name) const { return readFile(folder / name); }
  Exit run(const std::vector<std::string> &command) const { return runCommand(command, folder); }

private:
  std::filesystem::path folder;
};

} // namespace unspill::test
