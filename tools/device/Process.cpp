#include "device/Process.h"

#include "launch/Protocol.h"

#include <llvm/ADT/StringExtras.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

volatile std::sig_atomic_t isInterrupted = 0;

} // namespace

pid_t start(const Spawn &spawn) {
  std::vector<std::string> arguments = spawn.arguments, environment;
  for (char **entry = environ; *entry; ++entry)
    if (std::string text = *entry; !spawn.environment.contains(text.substr(0, text.find('='))))
      environment.push_back(text);
  for (const auto &[name, value] : spawn.environment)
    environment.push_back(name + "=" + value);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (spawn.channel >= 0)
    posix_spawn_file_actions_adddup2(&actions, spawn.channel, runnerChannel);
  if (!spawn.log.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, spawn.log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  if (!spawn.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, spawn.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, spawn.leadsGroup ? POSIX_SPAWN_SETPGROUP : 0);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments.front().c_str(), &actions, &attributes,
                           pointersTo(arguments).data(), pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    throw std::system_error(error, std::generic_category(),
                            "cannot run '" + arguments.front() + "'");
  return child;
}

int waitFor(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::optional<int> runToEnd(Spawn spawn, std::optional<Seconds> limit) {
  spawn.leadsGroup = true;
  const pid_t child = start(spawn);
  // The terminal's signals do not reach another group.
  std::map<int, void (*)(int)> handlers;
  for (int signal : {SIGINT, SIGTERM, SIGHUP}) {
    handlers[signal] = std::signal(signal, [](int) { isInterrupted = 1; });
    if (handlers[signal] == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
  const auto begin = std::chrono::steady_clock::now();
  // The child is not reaped yet, so that no other group can get its number.
  siginfo_t end{};
  while (waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
         !isInterrupted && !(limit && std::chrono::steady_clock::now() - begin > *limit))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  kill(-child, SIGKILL);
  const int status = waitFor(child);
  for (const auto &[signal, handler] : handlers)
    std::signal(signal, handler);
  if (isInterrupted)
    throw std::runtime_error("interrupted");
  return end.si_pid == 0 ? std::nullopt : std::optional(status);
}

std::string describeEnd(std::optional<int> status, std::optional<Seconds> limit) {
  if (!status)
    return "did not end within " + std::to_string(std::lround(std::ceil(limit->count()))) + " s";
  if (WIFSIGNALED(*status))
    return std::string("crashed (") + strsignal(WTERMSIG(*status)) + ")";
  return "exited with status " + std::to_string(WEXITSTATUS(*status));
}

std::string firstError(std::string_view log) {
  llvm::StringRef last;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(log).rtrim(), '\n')) {
    last = line.trim();
    for (llvm::StringRef sign : {"error:", "error :", "error  ", "Error:", "fatal", "not found"})
      if (line.contains(sign))
        return last.str();
  }
  return last.str();
}

std::string installedFile(std::string_view relative) {
  fs::path file = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
  if (!fs::exists(file))
    throw std::runtime_error("the installation lacks " + file.string());
  return file;
}

TemporaryFolder::TemporaryFolder(const std::string &parent) {
  fs::path place = fs::absolute(parent.empty() ? fs::temp_directory_path() : fs::path(parent));
  folder = place / "unspill-XXXXXX";
  if (!mkdtemp(folder.data()))
    throw std::system_error(errno, std::generic_category(), "cannot write in " + place.string());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

} // namespace unspill::device
