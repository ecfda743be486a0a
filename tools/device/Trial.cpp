#include "device/Trial.h"

#include "device/Timings.h"

#include <llvm/Support/FormatVariadic.h>

namespace unspill::device {

Outcome decisiveOf(const Outcomes &outcomes) {
  auto weight = [](const Outcomes::value_type &entry) {
    const Status status = entry.second.status;
    return status == Status::NotRun && !entry.first.empty() ? -1 : static_cast<int>(status);
  };
  return outcomes.empty() ? Outcome() : std::ranges::max(outcomes, {}, weight).second;
}

std::string describeAgreement(double largestError, bool changesMemory) {
  if (largestError > 0)
    return llvm::formatv("within tolerance, relative error {0:e1}", largestError);
  return changesMemory ? "identical" : "identical, but the launch changes no memory";
}

Outcome afterRace(Outcome passed, const std::optional<std::vector<Timing>> &times) {
  if (!times)
    return {Status::Failed, "the rewrite failed while it was being timed"};
  if (!beats(times->front(), times->back()))
    return passed;
  return {Status::Slower,
          llvm::formatv("{0}; but it takes {1:f3} ms, and the original {2:f3} ms", passed.text,
                        times->back().seconds * 1e3, times->front().seconds * 1e3)};
}

Trial::Trial(Runner &runner, const TrialOptions &options, Code code, Launch given,
             std::optional<Simulation> simulated)
    : runner(runner), options(options), original(std::move(code)), launch(std::move(given)),
      limit(options.timeoutSeconds), simulatedOriginal(std::move(simulated)) {
  if (!launch.obstacle.empty()) {
    unusable = {Status::NotRun, launch.obstacle};
    return;
  }
  if (Reply built = runner.ask({.action = Action::Build, .codes = {original}}, limit);
      !built.error.empty()) {
    unusable = {Status::NotRun, "the original does not build: " + built.error};
    return;
  }
  Reply reply =
      runner.ask({.action = Action::SetBaseline, .codes = {original}, .launch = launch}, limit);
  if (!reply.error.empty()) {
    unusable = {Status::NotRun, "the original fails: " + reply.error};
    return;
  }
  originalWrites = reply.wrote;
  auto start = Clock::now();
  testStability(1);
  limit += (Clock::now() - start) * slowestRewrite;
}

Reply Trial::run(const Code &code) {
  return runner.ask({.action = Action::Compare,
                     .codes = {code},
                     .tolerance = options.tolerance,
                     .packsBits = options.packsBits},
                    limit);
}

void Trial::testStability(unsigned runs) {
  for (unsigned i = 0; i < runs && !unusable; ++i)
    if (Reply reply = run(original); !reply.error.empty() || !reply.difference.empty())
      unusable = {Status::Unstable,
                  "the original disagrees with itself: " + reply.error + reply.difference};
}

Outcome Trial::compare(const Code &rewrite) {
  if (unusable)
    return *unusable;
  if (Reply built = runner.ask({.action = Action::Build, .codes = {rewrite}}, limit);
      !built.error.empty())
    return {Status::Failed, "the rewrite does not build: " + built.error};
  Reply reply = run(rewrite);
  if (!reply.error.empty())
    return {Status::Failed, "the rewrite fails: " + reply.error};
  if (!reply.difference.empty()) {
    // A race in the original may not show at the first try.
    testStability(4);
    return unusable.value_or(Outcome{Status::Failed, reply.difference});
  }
  return {Status::Passed, describeAgreement(reply.largestError, originalWrites)};
}

Outcome Trial::verify(const Code &rewrite) {
  Outcome outcome = compare(rewrite);
  if (outcome.status != Status::Passed || !options.useOclgrind)
    return outcome;
  if (!simulatedOriginal)
    simulatedOriginal = simulate(original, launch);
  Simulation simulated =
      simulatedOriginal->skipped.empty() ? simulate(rewrite, launch, 3) : *simulatedOriginal;
  for (const auto &[kind, fault] : simulated.faults)
    if (!simulatedOriginal->faults.contains(kind) &&
        !(simulatedOriginal->missesRaces && kind.find("race") != std::string::npos))
      return {Status::Failed, "Oclgrind: " + fault};
  if (simulated.missesRaces)
    return {Status::NotRun, outcome.text +
                                ", but the original has so many faults that Oclgrind "
                                "cannot show a new one; fix those, or use "
                                "--no-oclgrind. One is: " +
                                simulated.faults.begin()->second};
  if (!simulated.skipped.empty())
    outcome.text += "; not run on Oclgrind: " + simulated.skipped;
  else if (!simulated.faults.empty())
    outcome.text += "; Oclgrind, as in the original: " + simulated.faults.begin()->second;
  else
    outcome.text +=
        simulated.isWhole ? "; clean on Oclgrind" : "; first and last group clean on Oclgrind";
  return outcome;
}

std::optional<std::vector<Timing>> Trial::time(const std::vector<Code> &codes) {
  Reply reply = runner.ask({.action = Action::Time, .codes = codes}, limit * codes.size());
  return reply.error.empty() ? std::optional(reply.timings) : std::nullopt;
}

Outcome Trial::race(const Code &rewrite, Outcome passed) {
  return afterRace(std::move(passed), time({original, rewrite}));
}

Reply Trial::probe(const Code &code, unsigned marks) {
  Reply built = runner.ask({.action = Action::Build, .codes = {code}}, limit);
  return built.error.empty()
             ? runner.ask({.action = Action::Probe, .codes = {code}, .marks = marks}, limit)
             : built;
}

} // namespace unspill::device
