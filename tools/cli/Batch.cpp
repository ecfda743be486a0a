#include "Batch.h"

#include "ResultBytes.h"
#include "Terminal.h"

#include <llvm/ADT/STLExtras.h>

#include <fnmatch.h>

namespace unspill::cli {

Batch::Batch(const Options &options, llvm::raw_ostream *text)
    : plan(planJobs(options, sources)), options(options) {
  for (const Message &warning : plan.warnings)
    printMessage(llvm::errs(), Severity::Warning, warning);
  for (const Message &error : plan.errors)
    fail(error);

  EditLedger ledger(sources, plan.inputs);
  std::set<std::string> kernelNames;
  auto report = [&](const Job &job, const TaskOutcome &outcome) {
    if (!outcome.fault.empty())
      return fail({{job.path}, "left as it was, because processing it " + outcome.fault});
    Result result = unpackResult(outcome.output);
    failJob(job, result.errors);
    kernels += result.kernels.size();
    kernelNames.insert(result.kernels.begin(), result.kernels.end());
    for (Finding &finding : ledger.admit(std::move(result.findings))) {
      if (text && (finding.verdict == Verdict::Fixable || !options.quiet))
        printFinding(*text, finding);
      findings.push_back(std::move(finding));
    }
    if (text)
      text->flush();
  };

  Progress progress(plan.jobs.size(), !options.quiet);
  std::map<std::size_t, TaskOutcome> waiting;
  std::size_t reported = 0;
  runInWorkers(
      plan.jobs.size(), options.limits,
      [&](std::size_t index) {
        return packResult(optimize(plan.jobs[index].program, *plan.jobs[index].rules));
      },
      [&](std::size_t index, TaskOutcome outcome) {
        waiting.emplace(index, std::move(outcome));
        progress.clear();
        while (auto next = waiting.extract(reported))
          report(plan.jobs[reported++], next.mapped());
        progress.show(reported + waiting.size());
      });
  progress.clear();
  if (errors.empty())
    warnOfUnknownKernels(kernelNames);
  changes = ledger.changes();
}

void Batch::printFinding(llvm::raw_ostream &stream, const Finding &finding) {
  const Location *shown = nullptr;
  auto print = [&](Severity severity, const Message &message, const Location &location) {
    bool repeats = shown && shown->path == location.path && shown->offset == location.offset;
    printMessage(stream, severity, message,
                 repeats || location.line == 0 ? llvm::StringRef()
                                               : sources.get(location.path).bytes);
    shown = &location;
  };
  const Message &message = finding.message;
  print(finding.verdict == Verdict::Fixable ? Severity::Warning : Severity::Remark,
        {message.location, message.text + " [unspill-" + finding.rule + "]"}, message.location);
  for (const Message &note : finding.notes)
    print(Severity::Note, note, note.location);
}

void Batch::fail(const Message &error) {
  failed.insert(error.location.path);
  printError(error);
}

void Batch::failJob(const Job &job, const std::vector<Message> &jobErrors) {
  for (Message error : jobErrors) {
    failed.insert(job.path);
    if (error.location.path.empty())
      error.location = {job.path};
    printError(error);
  }
}

void Batch::printError(const Message &error) {
  // An error in a header comes from each of its includers.
  if (!printedErrors.insert(packResult({.errors = {error}})).second)
    return;
  errors.push_back(error);
  printMessage(llvm::errs(), Severity::Error, error,
               error.location.line == 0 ? llvm::StringRef()
                                        : sources.get(error.location.path).bytes);
}

void Batch::warnOfUnknownKernels(const std::set<std::string> &known) const {
  for (const RulesValue &scope : options.overrides) {
    const RulesValue *name = scope.find("kernels");
    if (!name || name->scalar.empty() || llvm::any_of(known, [&](const std::string &kernel) {
          return fnmatch(name->scalar.c_str(), kernel.c_str(), 0) == 0;
        }))
      continue;
    std::string text = "no input has a kernel named '" + name->scalar + "'";
    if (std::vector<std::string_view> names(known.begin(), known.end()); !names.empty())
      text += "; did you mean '" + std::string(nearestName(name->scalar, names)) + "'?";
    printMessage(llvm::errs(), Severity::Warning, {{}, text});
  }
}

void Batch::withdraw(const ChangeSet &set, const std::string &reason) {
  auto inSet = [&](const std::string &path) {
    return llvm::any_of(set, [&](const FileChange &change) { return change.file->path == path; });
  };
  for (Finding &finding : findings)
    if (finding.verdict == Verdict::Fixable &&
        inSet(finding.edits.empty() ? finding.message.location.path : finding.edits.front().path)) {
      finding.verdict = Verdict::Refused;
      finding.edits.clear();
      finding.notes.push_back({finding.message.location, reason});
    }
}

std::size_t Batch::count(Verdict verdict) const {
  return std::ranges::count(findings, verdict, &Finding::verdict);
}

} // namespace unspill::cli
