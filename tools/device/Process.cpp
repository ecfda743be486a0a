#include "device/Process.h"

#include "launch/Protocol.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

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
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments.front().c_str(), &actions, nullptr,
                           pointersTo(arguments).data(), pointersTo(environment).data());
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
