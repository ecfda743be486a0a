#include "recorder/Journal.h"

#include "launch/Channel.h"
#include "launch/Encoding.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace unspill::device {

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

void Journal::append(const Event &event) const {
  std::string bytes = frame(encode(event));
  // One appending write keeps the events of threads and processes apart. The file is not kept
  // open, because the program may close or reuse descriptors that it does not know of.
  int file =
      open((folder + "/" + eventsFile).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0)
    return;
  [[maybe_unused]] ssize_t written = write(file, bytes.data(), bytes.size());
  close(file);
}

std::string Journal::store(std::string_view bytes, std::string_view suffix) const {
  return storeData(folder, bytes, suffix);
}

std::string Journal::reserve(std::uint64_t bytes) {
  if (bytes > launchCap)
    return "its " + std::to_string((bytes >> 20) + 1) +
           " MB of arguments were not recorded; raise --max-launch-mb";
  if (total.fetch_add(bytes) + bytes <= totalCap)
    return {};
  total -= bytes;
  return "the recording was full; raise --max-total-mb";
}

} // namespace unspill::device
