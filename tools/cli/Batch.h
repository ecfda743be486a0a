// One run of the engine over all the inputs: what check, diff and fix have in common.
#pragma once

#include "EditLedger.h"
#include "Jobs.h"

#include <llvm/Support/raw_ostream.h>

namespace unspill::cli {

class Batch {
public:
  /// Optimises every program. Errors go to standard error, and findings to `text` unless it is
  /// null, as they come and in the order of the jobs.
  Batch(const Options &options, llvm::raw_ostream *text);
  Batch(const Batch &) = delete;
  Batch &operator=(const Batch &) = delete;

  /// Prints an error and counts its file as failed.
  void fail(const Message &error);
  /// Takes back the fixes to these files, which were not written after all, and says why in a note.
  void withdraw(const ChangeSet &set, const std::string &reason);

  std::size_t count(Verdict verdict) const;
  std::size_t files() const { return plan.inputs.size(); }
  std::size_t failedFiles() const { return failed.size(); }

  Sources sources;
  Plan plan;
  std::vector<Finding> findings;
  std::vector<Message> errors;
  std::vector<ChangeSet> changes;
  /// How many kernels were seen.
  std::size_t kernels = 0;

private:
  void printFinding(llvm::raw_ostream &stream, const Finding &finding);
  void failJob(const Job &job, const std::vector<Message> &jobErrors);
  void printError(const Message &error);
  void warnOfUnknownKernels(const std::set<std::string> &known) const;

  const Options &options;
  std::set<std::string> failed;
  std::set<std::string> printedErrors;
};

} // namespace unspill::cli
