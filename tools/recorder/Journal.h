// Where a recorder puts what it sees. Events go to disk at once, so that a crash loses none.
#pragma once

#include "launch/Trace.h"

#include <atomic>
#include <memory>

namespace unspill::device {

/// A file for a snapshot, mapped into memory. What the driver reads into it is kept however the
/// program ends, so nothing has to wait for the read.
struct Draft {
  std::string name;
  std::shared_ptr<char> bytes;
};

class Journal {
public:
  /// The journal that the environment names. Null outside `unspill record`.
  static Journal *get();

  void append(const Event &event) const;
  void append(const Trace &piece) const;
  std::string store(std::string_view bytes, std::string_view suffix) const;
  /// Counts a snapshot against the caps. Returns why there is no room for it, if there is none.
  std::string reserve(std::uint64_t bytes);
  /// Whether a snapshot of this size could ever be taken.
  bool allows(std::uint64_t bytes) const { return bytes <= launchCap; }
  void release(std::uint64_t bytes) { total -= bytes; }

  /// A draft of `bytes` zeros. Throws if there is no room for it.
  Draft createDraft(std::uint64_t bytes) const;
  void removeDraft(const Draft &draft) const;

private:
  void appendTo(const char *name, std::string_view message) const;

  std::string folder;
  std::uint64_t launchCap = 0;
  std::uint64_t totalCap = 0;
  std::atomic<std::uint64_t> total = 0;
};

} // namespace unspill::device
