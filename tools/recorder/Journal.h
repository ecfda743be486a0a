// Where the layer puts what it sees. Events go to disk at once, so that a crash loses none.
#pragma once

#include "launch/Recording.h"

#include <atomic>

namespace unspill::device {

class Journal {
public:
  /// The journal that the environment names. Null outside `unspill record`.
  static Journal *get();

  void append(const Event &event) const;
  std::string store(std::string_view bytes, std::string_view suffix) const;
  /// Counts a snapshot against the caps. Returns why there is no room for it, if there is none.
  std::string reserve(std::uint64_t bytes);

private:
  std::string folder;
  std::uint64_t launchCap = 0;
  std::uint64_t totalCap = 0;
  std::atomic<std::uint64_t> total = 0;
};

} // namespace unspill::device
