// `fix --verify`: only kernels that have passed on a device are written.
#pragma once

#include "Batch.h"
#include "device/Subjects.h"

namespace unspill::cli {

/// Does nothing unless --verify is given.
class VerifiedFix {
public:
  /// Adds --verify and the options of a trial.
  explicit VerifiedFix(Command &command);
  VerifiedFix(const VerifiedFix &) = delete;
  VerifiedFix &operator=(const VerifiedFix &) = delete;

  /// Verifies the fixes, and turns the rules off for each kernel that does not pass and for the
  /// helpers that it calls, so that the rest of its file can still be fixed.
  void holdBack(Options &options);
  /// Withdraws any change of `batch` that is not known to pass.
  void confirm(Batch &batch);
  /// `Found` if a rewrite failed.
  ExitStatus status() const { return anyFailed ? Found : Success; }

private:
  bool isWanted = false;
  bool isQuiet = false;
  bool anyFailed = false;
  device::TrialOptions trial;
  std::optional<device::Verifier> verifier;
  Subjects subjects;
  std::vector<device::KernelVerdict> heldBack;
};

} // namespace unspill::cli
