#include "device/Verdicts.h"

#include "Terminal.h"

namespace unspill::cli {
namespace {

using device::KernelVerdict;
using device::Status;

struct Label {
  const char *style;
  const char *word;
};

constexpr Label labels[] = {{"1;32", "passed"},
                            {"1;33", "not run"},
                            {"1;33", "slower"},
                            {"1;33", "unstable"},
                            {"1;31", "failed"}};

} // namespace

void printVerdicts(llvm::raw_ostream &out, std::span<const KernelVerdict> verdicts,
                   device::Verifier &verifier, bool quiet) {
  std::map<Status, unsigned> counts = {{Status::Passed, 0}, {Status::Failed, 0}};
  for (const KernelVerdict &verdict : verdicts) {
    ++counts[verdict.status];
    std::set<std::string> printed;
    for (const auto &[launch, outcome] : verdict.outcomes) {
      if ((quiet && verdict.status == Status::Passed) ||
          !printed.insert(launch + outcome.text).second)
        continue;
      const Label &label = labels[static_cast<int>(outcome.status)];
      printStyled(out, "1", printable(verdict.path + ": " + verdict.name + ": "));
      printStyled(out, label.style, label.word);
      out << printable((launch.empty() ? "" : " (" + launch + ")") + ": " + outcome.text) << "\n";
    }
  }
  if (quiet)
    return;
  out << countOf(verdicts.size(), "kernel");
  if (std::string devices = verifier.deviceNames(); !devices.empty())
    out << " on " << printable(devices);
  llvm::ListSeparator separator;
  out << ": ";
  for (auto [status, count] : counts)
    out << separator << count << " " << labels[static_cast<int>(status)].word;
  out << "\n";
}

ExitStatus statusOf(std::span<const KernelVerdict> verdicts) {
  Status worst = verdicts.empty() ? Status::Passed
                                  : std::ranges::max(verdicts, {}, &KernelVerdict::status).status;
  return worst == Status::Passed ? Success : worst == Status::Failed ? Found : Failure;
}

} // namespace unspill::cli
