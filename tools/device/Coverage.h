// Which of a kernel's rewritten branches have run, over all its builds and launches.
#pragma once

#include "device/Branches.h"
#include "device/Trial.h"

namespace unspill::device {

class Coverage {
public:
  void expect(const std::vector<Branch> &branches);
  /// Takes the marks of a run. Returns whether it was the first to take some branch.
  bool add(const std::vector<Branch> &branches, const std::vector<std::uint32_t> &marks);

  bool hasRun(const Branch &branch) const { return ran.contains(branch.id); }
  /// Whether the kernel cannot pass until this branch, or a copy of it, has run.
  bool isMissing(const Branch &branch) const {
    return branch.isRequired && !families.contains(branch.family);
  }

  /// What is to be said of the branches that did not run, if there are any. `cure` follows the
  /// description of one that is missing.
  std::optional<Outcome> shortfall(const std::string &cure) const;

private:
  std::vector<Branch> expected;
  std::set<std::string> known, ran, families;
};

} // namespace unspill::device
