// Child processes, and the temporary folders in which they work. Failures throw.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace unspill::device {

using Seconds = std::chrono::duration<double>;

struct Spawn {
  /// The first is looked up on the PATH.
  std::vector<std::string> arguments;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment;
  /// If not empty, the file that takes the child's output and errors; it then has no input.
  std::string log;
  /// If not negative, a descriptor that the child gets as `runnerChannel`.
  int channel = -1;
  /// If not empty, the child's working directory.
  std::string directory;
  bool leadsGroup = false;
};

/// Throws std::system_error if the program cannot be started.
pid_t start(const Spawn &spawn);
/// Returns the status as waitpid gives it.
int waitFor(pid_t child);

/// Runs a program in a process group of its own, and then ends what is left of that group. Returns
/// the status as waitpid gives it, or nothing if the time ran out. Throws if this process is
/// interrupted meanwhile, so that its temporary folders are still removed.
std::optional<int> runToEnd(Spawn spawn, std::optional<Seconds> limit);
/// What `runToEnd` has returned, to complete "it ...".
std::string describeEnd(std::optional<int> status, std::optional<Seconds> limit);
/// The first line of a program's output that speaks of an error, or else its last line.
std::string firstError(std::string_view log);

/// The path of a file that is installed with unspill, given from the installation's root.
std::string installedFile(std::string_view relative);

/// A private folder that is removed with its contents.
class TemporaryFolder {
public:
  /// In `parent`, or else in the system's place for such.
  explicit TemporaryFolder(const std::string &parent = {});
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::string &path() const { return folder; }

private:
  std::string folder;
};

} // namespace unspill::device
