// Finds the files that a recorded source was put together from.
#pragma once

#include "launch/Recording.h"
#include "unspill/Program.h"

#include <map>
#include <span>

namespace unspill::device {

class Matcher {
public:
  /// Adds the pieces of one file. Of files with the same code, the first that was added wins.
  void add(std::span<const Piece> pieces);

  /// Covers `source` with segments; those of no file hold their text in `data`. Hosts change
  /// white space, strip comments and drop #include lines, so none of that hides a file.
  std::vector<Segment> match(const std::string &source) const;

private:
  /// By the length of their code, longest first.
  std::multimap<std::size_t, std::pair<std::string, Segment>, std::greater<>> known;
};

struct Include {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string name;
};

/// The #include lines of `text`, whether they are active or not.
std::vector<Include> includesIn(const std::string &text);

} // namespace unspill::device
