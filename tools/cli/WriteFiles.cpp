#include "WriteFiles.h"

#include "Sources.h"
#include "unspill/RulesValue.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <list>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace unspill::cli {
namespace {

namespace fs = llvm::sys::fs;

/// Complete contents under a hidden name beside their target, until they are renamed or dropped.
class StagedFile {
public:
  explicit StagedFile(const FileWrite &write) : target(realPathOf(write.path)) {}
  ~StagedFile() {
    if (!name.empty()) {
      unlink(name.c_str());
      llvm::sys::DontRemoveFileOnSignal(name);
    }
  }
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;

  std::error_code stage(const FileWrite &write, std::string_view bytes) {
    struct stat old{};
    bool exists = stat(target.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
      return std::make_error_code(std::errc::file_exists);
    // Renaming would get past the file's own protection.
    if (exists && write.expected && access(target.c_str(), W_OK) != 0)
      return llvm::errnoAsErrorCode();
    std::string directory = llvm::sys::path::parent_path(target).str();
    if (std::error_code error = fs::create_directories(directory, true, fs::all_all))
      return error;
    std::string pattern = directory + "/.unspill-XXXXXX";
    int descriptor = mkstemp(pattern.data());
    if (descriptor < 0)
      return llvm::errnoAsErrorCode();
    name = pattern;
    llvm::sys::RemoveFileOnSignal(name);
    // That installs a handler which would report a write past the size limit as a crash.
    std::signal(SIGXFSZ, [](int) {});

    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
    stream << bytes;
    // Only root may give a file away, but its group can be kept by any member.
    if (exists && fchown(descriptor, old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(descriptor, -1, old.st_gid);
    if (!exists && stat(write.model.c_str(), &old) != 0)
      old.st_mode = 0666 & ~fs::getUmask();
    std::error_code error;
    if (fchmod(descriptor, old.st_mode & 07777) != 0 || (exists && fsync(descriptor) != 0))
      error = llvm::errnoAsErrorCode();
    stream.close();
    error = stream.has_error() ? stream.error() : error;
    stream.clear_error();
    return error;
  }

  /// Returns errno, or 0.
  int publish() const { return rename(name.c_str(), target.c_str()) == 0 ? 0 : errno; }

private:
  std::string target;
  std::string name;
};

/// Renames in a process of its own, which finishes even if this one is killed, and which puts the
/// old contents back if a rename fails. Returns errno, or 0.
int publishTogether(const std::list<StagedFile> &files, const std::list<StagedFile> &originals) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pid_t child = fork();
  if (child == 0) {
    setsid();
    int error = 0;
    std::size_t published = 0;
    for (auto file = files.begin(); file != files.end() && (error = file->publish()) == 0; ++file)
      ++published;
    for (auto old = originals.begin(); error != 0 && published-- != 0 && old != originals.end();)
      (old++)->publish();
    _exit(error);
  }
  int status = 0;
  int error = child < 0 || waitpid(child, &status, 0) < 0 ? errno
              : WIFEXITED(status)                         ? WEXITSTATUS(status)
                                                          : EINTR;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return error;
}

Message cannotWrite(const FileWrite &write, std::error_code error) {
  return {{write.path}, "cannot write the file: " + error.message()};
}

} // namespace

std::optional<Message> writeFiles(std::span<const FileWrite> writes) {
  std::list<StagedFile> files;
  std::list<StagedFile> originals;
  for (const FileWrite &write : writes) {
    std::error_code error = files.emplace_back(write).stage(write, write.bytes);
    if (!error && write.expected && writes.size() > 1)
      error = originals.emplace_back(write).stage(write, *write.expected);
    if (error)
      return cannotWrite(write, error);
  }
  // Last, so that another writer has the least time to slip in.
  for (const FileWrite &write : writes)
    if (Sources now; write.expected && now.get(write.path).bytes != *write.expected)
      return Message{{write.path}, "not rewritten, because it changed while unspill was running"};
  if (int error = files.size() == 1 ? files.front().publish() : publishTogether(files, originals))
    return cannotWrite(writes.front(), {error, std::generic_category()});
  return std::nullopt;
}

void writeOutput(const std::string &path, std::string_view bytes) {
  std::optional<Message> failure;
  if (FileWrite write{path, bytes}; path == "-") {
    llvm::outs() << bytes;
  } else if (!fs::exists(path) || fs::is_regular_file(path)) {
    failure = writeFiles({&write, 1});
  } else {
    std::error_code error;
    llvm::raw_fd_ostream device(path, error);
    if (!error) {
      (device << bytes).flush();
      error = device.error();
      device.clear_error();
    }
    if (error)
      failure = cannotWrite(write, error);
  }
  if (failure)
    throw RulesError(*failure);
}

} // namespace unspill::cli
