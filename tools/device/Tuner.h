// Searches for the settings under which one kernel runs fastest.
#pragma once

#include "device/Variations.h"
#include "device/Verifier.h"

namespace unspill::device {

struct Candidate {
  Variation variation;
  /// What `fix` makes of the tree; empty for the original.
  Files files;
  double speedUp = 1;
  /// Why it is out of the race, if it is.
  std::string problem;
};

struct Tuning {
  /// Why the kernel could not be tuned; empty if it was.
  std::string obstacle;
  /// No launch runs long enough to show a gain, so nothing was tried.
  bool isTooShort = false;
  /// Verified, and faster than the original by more than the noise, or else the original.
  Candidate winner{noRules};
  double originalSeconds = 0;
  /// The distinct rewrites, in the order in which they were tried.
  std::vector<Candidate> tried;
  bool ranOutOfTime = false;
  /// Where it ran.
  std::string device;
  bool isGpu = false;
};

/// Gives what `fix` would write under each variation.
using Rewriter = std::function<std::vector<Files>(const std::vector<Variation> &)>;

/// Tunes `kernel` on its launches in `builds`. Starts no new candidate after `budget`.
Tuning tune(const std::string &kernel, std::span<const Build> builds, std::span<const Round> rounds,
            const Rewriter &rewriter, Verifier &verifier, Seconds budget);

} // namespace unspill::device
