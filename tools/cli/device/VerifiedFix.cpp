#include "device/VerifiedFix.h"

#include "Terminal.h"
#include "device/RecordedRules.h"
#include "device/Verdicts.h"

namespace unspill::cli {
namespace {

using namespace device;

RulesValue noRulesFor(const KernelVerdict &verdict) {
  std::string yaml =
      llvm::formatv("{{files: [{0}], kernels: [{1}], only: [none]}",
                    llvm::join(llvm::map_range(verdict.files, yamlGlob), ", "),
                    llvm::join(llvm::map_range(verdict.functions, yamlString), ", "));
  return RulesValue::parse(yaml, "");
}

} // namespace

VerifiedFix::VerifiedFix(Command &command) {
  command.options.push_back(
      {"--verify", "",
       "Write only the kernels that pass 'unspill verify' and, on a GPU, are not slower.",
       [this](const std::string &) { isWanted = true; }});
  addTrialOptions(command, trial);
}

void VerifiedFix::holdBack(Options &options) {
  if (!isWanted)
    return;
  isQuiet = options.quiet;
  trial.rejectsSlower = true;
  verifier.emplace(trial);
  // Taking one kernel's edits away may change another's, so what is left is verified again.
  for (bool isSettled = false; !isSettled;) {
    Sources sources;
    Plan plan = planJobs(options, sources);
    subjects = findSubjects(plan, options);
    Files after = rewrite({plan.jobs}, plan, sources, options.limits).front();
    isSettled = true;
    std::vector<KernelVerdict> verdicts = verifier->verify(subjects.builds, {.after = after});
    std::erase_if(verdicts, [&](const KernelVerdict &verdict) {
      auto isSame = [&](const KernelVerdict &other) {
        return other.path == verdict.path && other.name == verdict.name;
      };
      return verdict.status == Status::Passed || llvm::any_of(heldBack, isSame);
    });
    // A kernel that got wrong inputs has another try once the one that wrote them is out.
    auto deservesAnotherTry = [](const KernelVerdict &verdict) {
      return verdict.isSpoiledByAnother && verdict.status == Status::NotRun;
    };
    if (!llvm::all_of(verdicts, deservesAnotherTry))
      std::erase_if(verdicts, deservesAnotherTry);
    for (const KernelVerdict &verdict : verdicts) {
      heldBack.push_back(verdict);
      options.overrides.push_back(noRulesFor(verdict));
      isSettled = false;
    }
  }
}

void VerifiedFix::confirm(Batch &batch) {
  if (!isWanted)
    return;
  std::vector<KernelVerdict> verdicts =
      verifier->verify(subjects.builds, {.after = filesAfter(batch.changes)});
  std::set<std::string> passed, doubted;
  for (const KernelVerdict &verdict : verdicts)
    (verdict.status == Status::Passed ? passed : doubted)
        .insert(verdict.files.begin(), verdict.files.end());
  std::erase_if(batch.changes, [&](const ChangeSet &set) {
    bool isProven = llvm::all_of(set, [&](const FileChange &change) {
      return passed.contains(change.file->realPath) && !doubted.contains(change.file->realPath);
    });
    if (!isProven) {
      std::string reason = "left as it was, because its rewrite could not be verified";
      printMessage(llvm::errs(), Severity::Warning, {{set.front().file->path}, reason});
      batch.withdraw(set, reason);
    }
    return !isProven;
  });

  llvm::append_range(verdicts, heldBack);
  anyFailed = statusOf(verdicts) == Found;
  if (!verdicts.empty())
    printVerdicts(llvm::errs(), verdicts, *verifier, isQuiet);
  if (!heldBack.empty() && !isQuiet)
    llvm::errs() << "the kernels that did not pass are left as they were\n";
}

} // namespace unspill::cli
