#include "device/Tuner.h"

#include "device/Timings.h"
#include "device/Tracks.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <deque>

namespace unspill::device {
namespace {

/// The winner is verified on all launches, but only the largest few are timed.
constexpr std::size_t mostTimedLaunches = 3;

struct Entrant {
  Candidate *candidate;
  /// Over all the timed launches.
  Timing total;
  bool losesSomewhere = false;
};

class Search {
public:
  Search(const std::string &kernel, std::span<const Build> builds, Verifier &verifier,
         Seconds budget)
      : kernel(kernel), builds(builds), verifier(verifier),
        deadline(Clock::now() + std::chrono::duration_cast<Clock::duration>(budget)) {}

  Tuning run(std::span<const Round> rounds, const Rewriter &rewriter) {
    chooseLaunches();
    result.isTooShort &= tracks.empty();
    if (result.isTooShort || !tracks.empty())
      result.obstacle.clear();
    if (tracks.empty())
      return result;
    for (const Round &round : rounds) {
      if (isLate())
        break;
      std::vector<Variation> variations = round(leader ? leader->variation : Variation());
      std::vector<Candidate *> fresh;
      for (auto [variation, files] : llvm::zip(variations, rewriter(variations)))
        if (!files.empty() &&
            std::ranges::find(candidates, files, &Candidate::files) == candidates.end())
          fresh.push_back(&candidates.emplace_back(variation, files));
      if (!fresh.empty())
        race(fresh);
    }
    for (Candidate *winner : llvm::reverse(winners))
      if (passes(*winner)) {
        result.winner = *winner;
        break;
      }
    result.tried.assign(candidates.begin(), candidates.end());
    return result;
  }

private:
  /// The first rewrite is tried however long it took to get there.
  bool isLate() { return result.ranOutOfTime |= hasCompared && Clock::now() > deadline; }

  void chooseLaunches() {
    for (std::unique_ptr<Track> &track : tracksOf(kernel, builds, verifier)) {
      auto isAlike = [&](const std::unique_ptr<Track> &other) {
        return other->kind == track->kind;
      };
      if (tracks.size() == mostTimedLaunches || llvm::any_of(tracks, isAlike))
        continue;
      current = nullptr;
      if (canBeTimed(*track))
        current = tracks.emplace_back(std::move(track)).get();
    }
  }

  /// If not, the result says why.
  bool canBeTimed(Track &track) {
    const std::optional<Outcome> obstacle = track.enter();
    result.device = track.deviceName();
    result.isGpu = track.isGpu();
    std::optional<std::vector<Timing>> times;
    if (!obstacle)
      times = track.time({Files()});
    if (!times) {
      result.obstacle = obstacle ? obstacle->text : "the original failed while it was being timed";
      return false;
    }
    if (times->front().seconds >= shortestTimedSeconds(result.isGpu))
      return true;
    result.isTooShort = true;
    result.originalSeconds = std::max(result.originalSeconds, times->front().seconds);
    return false;
  }

  /// Adds the times on `track`, and drops the entrants that fail on it.
  void runTrack(Track &track, std::vector<Entrant> &entrants, Timing &original) {
    if (std::exchange(current, &track) != &track)
      track.enter();
    std::vector<Files> versions(1);
    std::erase_if(entrants, [&](const Entrant &entrant) {
      Candidate &candidate = *entrant.candidate;
      if (&candidate != leader && &track == tracks.front().get() && isLate())
        candidate.problem = "there was no time left for it";
      else if (Outcome outcome = track.compare(candidate.files); outcome.status != Status::Passed)
        candidate.problem = outcome.text;
      else
        versions.push_back(candidate.files);
      hasCompared = true;
      return !candidate.problem.empty();
    });

    auto add = [](Timing &total, const Timing &more) {
      total = {total.seconds + more.seconds, std::hypot(total.noise, more.noise)};
    };
    std::optional<std::vector<Timing>> together = track.time(versions);
    if (auto times = together ? together : track.time({versions[0]}))
      add(original, times->front());
    for (std::size_t index = 0; index < entrants.size(); ++index) {
      // If one fails only now and then, each runs alone so that it costs only itself.
      std::optional<std::vector<Timing>> times =
          together ? std::vector{together->front(), (*together)[index + 1]}
                   : track.time({versions[0], versions[index + 1]});
      if (!times) {
        entrants[index].candidate->problem = "it failed while it was being timed";
        continue;
      }
      add(entrants[index].total, times->back());
      entrants[index].losesSomewhere |= beats(times->front(), times->back());
    }
    std::erase_if(entrants,
                  [](const Entrant &entrant) { return !entrant.candidate->problem.empty(); });
  }

  /// Times from different rounds are never compared: the leader and the original run in each.
  void race(const std::vector<Candidate *> &fresh) {
    std::vector<Entrant> entrants;
    if (leader)
      entrants.push_back({leader});
    for (Candidate *candidate : fresh)
      entrants.push_back({candidate});
    Timing original;
    for (const std::unique_ptr<Track> &track : tracks)
      runTrack(*track, entrants, original);
    result.originalSeconds = original.seconds;

    const Entrant *best = nullptr;
    for (const Entrant &entrant : entrants) {
      entrant.candidate->speedUp = original.seconds / entrant.total.seconds;
      if (!best ||
          (best->losesSomewhere == entrant.losesSomewhere ? beats(entrant.total, best->total)
                                                          : best->losesSomewhere))
        best = &entrant;
    }
    // Even a slow leader is worth varying, but only one that beats the original can win.
    leader = best ? best->candidate : nullptr;
    std::erase(winners, leader);
    if (best && !best->losesSomewhere && beats(best->total, original))
      winners.push_back(leader);
  }

  bool passes(Candidate &candidate) {
    current = nullptr;
    for (const KernelVerdict &verdict : verifier.verify(builds, {.after = candidate.files}))
      for (const auto &[launch, outcome] : verdict.outcomes)
        if (outcome.status == Status::Failed ||
            (verdict.name == kernel && verdict.status != Status::Passed &&
             outcome.status == verdict.status))
          candidate.problem = outcome.text;
    return candidate.problem.empty();
  }

  const std::string &kernel;
  std::span<const Build> builds;
  Verifier &verifier;
  Clock::time_point deadline;
  std::vector<std::unique_ptr<Track>> tracks;
  const Track *current = nullptr;
  bool hasCompared = false;
  std::deque<Candidate> candidates;
  Candidate *leader = nullptr;
  /// The leaders that beat the original, from the slowest on.
  std::vector<Candidate *> winners;
  Tuning result;
};

} // namespace

Tuning tune(const std::string &kernel, std::span<const Build> builds, std::span<const Round> rounds,
            const Rewriter &rewriter, Verifier &verifier, Seconds budget) {
  return Search(kernel, builds, verifier, budget).run(rounds, rewriter);
}

} // namespace unspill::device
