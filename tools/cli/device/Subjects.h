// What verify, tune and report have in common: their options, and the builds that they work on.
#pragma once

#include "EditLedger.h"
#include "Jobs.h"
#include "device/Verifier.h"

namespace unspill::cli {

/// --device and what else a trial takes. `trial` must outlive the command.
void addTrialOptions(Command &command, device::TrialOptions &trial);

struct Subjects {
  /// The recorded builds of the inputs, and those that the rules and the options give.
  std::vector<device::Build> builds;
  /// The inputs that have changed since they were recorded, as they were.
  device::Files earlier;
};

/// Throws for standard input, a broken recording or a mistake in a launch.
Subjects findSubjects(const Plan &plan, const Options &options);

device::Files filesAfter(const std::vector<ChangeSet> &changes);

/// Each input against what `changes` make of it. One that has been edited since it was recorded,
/// by `fix` as a rule, stands as it is against its recorded version.
device::Versions versionsOf(const Subjects &subjects, const std::vector<ChangeSet> &changes);

/// What `fix` would write for each list of jobs. Prints nothing, and a job that fails changes
/// nothing.
std::vector<device::Files> rewrite(const std::vector<std::vector<Job>> &variants, const Plan &plan,
                                   Sources &sources, const WorkerLimits &limits);

/// Prints the plan's warnings and errors, and returns whether there was no error.
bool reportPlan(const Plan &plan);

} // namespace unspill::cli
