#include "device/Coverage.h"

#include <llvm/Support/FormatVariadic.h>

namespace unspill::device {

void Coverage::expect(const std::vector<Branch> &branches) {
  for (const Branch &branch : branches)
    if (known.insert(branch.id).second)
      expected.push_back(branch);
}

bool Coverage::add(const std::vector<Branch> &branches, const std::vector<std::uint32_t> &marks) {
  bool isFirst = false;
  for (const Branch &branch : branches)
    if (branch.mark < marks.size() && marks[branch.mark] != 0) {
      isFirst |= ran.insert(branch.id).second;
      families.insert(branch.family);
    }
  return isFirst;
}

std::optional<Outcome> Coverage::shortfall(const std::string &cure) const {
  for (const Branch &branch : expected)
    if (!hasRun(branch) && isMissing(branch))
      return Outcome{Status::NotRun,
                     "no launch took the branch " + branch.description + "; " + cure};
  if (ran.size() == expected.size())
    return std::nullopt;
  return Outcome{Status::Passed,
                 llvm::formatv("{0} of {1} rewritten branches ran; the others are copies of those, "
                               "hold the original's code or compute nothing",
                               ran.size(), expected.size())};
}

} // namespace unspill::device
