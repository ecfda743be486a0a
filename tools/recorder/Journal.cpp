#include "recorder/Journal.h"

#include "launch/Channel.h"
#include "launch/Encoding.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

namespace unspill::device {
namespace {

/// A write past the limit on the size of files would kill the program.
bool mayGrowTo(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

[[noreturn]] void failToWrite(int cause) {
  throw std::system_error(cause, std::generic_category(), "its arguments could not be saved");
}

} // namespace

Journal *Journal::get() {
  // Never destroyed: programs call OpenCL from their exit handlers.
  static Journal *const journal = []() -> Journal * {
    const char *folder = std::getenv(folderVariable);
    const char *launchCap = std::getenv(launchCapVariable);
    const char *totalCap = std::getenv(totalCapVariable);
    if (!folder || !launchCap || !totalCap)
      return nullptr;
    auto *journal = new Journal;
    journal->folder = folder;
    journal->launchCap = std::strtoull(launchCap, nullptr, 10);
    journal->totalCap = std::strtoull(totalCap, nullptr, 10);
    return journal;
  }();
  return journal;
}

void Journal::append(const Event &event) const { appendTo(eventsFile, encode(event)); }
void Journal::append(const Trace &piece) const { appendTo(traceFile, encode(piece)); }

void Journal::appendTo(const char *name, std::string_view message) const {
  std::string bytes = frame(message);
  // One appending write keeps the events of threads and processes apart. The file is not kept
  // open, because the program may close or reuse descriptors that it does not know of.
  int file = open((folder + "/" + name).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0)
    return;
  if (mayGrowTo(lseek(file, 0, SEEK_END) + bytes.size()))
    std::ignore = write(file, bytes.data(), bytes.size());
  close(file);
}

std::string Journal::store(std::string_view bytes, std::string_view suffix) const {
  if (!mayGrowTo(bytes.size()))
    failToWrite(EFBIG);
  return storeData(folder, bytes, suffix);
}

std::string Journal::reserve(std::uint64_t bytes) {
  if (!allows(bytes))
    return "its " + std::to_string((bytes >> 20) + 1) +
           " MB of arguments were not recorded; raise --max-launch-mb";
  if (total.fetch_add(bytes) + bytes <= totalCap)
    return {};
  total -= bytes;
  return "the recording was full; raise --max-total-mb";
}

Draft Journal::createDraft(std::uint64_t bytes) const {
  if (!mayGrowTo(bytes))
    failToWrite(EFBIG);
  std::string path = folder + "/" + draftsFolder + "/XXXXXX";
  int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0)
    failToWrite(errno);
  // With the blocks allocated, a full disk is an error here and not a signal during the read.
  int cause = posix_fallocate(file, 0, static_cast<off_t>(bytes));
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  std::shared_ptr<char> mapping;
  if (pages != MAP_FAILED)
    mapping = {static_cast<char *>(pages), [bytes](char *start) { munmap(start, bytes); }};
  if (cause != 0 || !mapping) {
    unlink(path.c_str());
    failToWrite(cause != 0 ? cause : ENOMEM);
  }
  return {path.substr(folder.size() + 1), mapping};
}

void Journal::removeDraft(const Draft &draft) const { unlink((folder + "/" + draft.name).c_str()); }

} // namespace unspill::device
