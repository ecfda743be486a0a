#include "launch/Turns.h"

#include <algorithm>
#include <cmath>

namespace unspill::device {
namespace {

constexpr unsigned fewestTurns = 5;
constexpr unsigned mostTurns = 501;
constexpr double acceptableNoise = 0.003;

Timing summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  std::size_t count = samples.size();
  // For normal noise, the median's standard error is 0.93 interquartile ranges over sqrt(n).
  double spread = samples[count * 3 / 4] - samples[count / 4];
  return {samples[count / 2], 0.93 * spread / std::sqrt(count)};
}

} // namespace

std::vector<Timing> timeInTurns(std::size_t versions, const TurnLimits &limits,
                                const std::function<double(std::size_t)> &sample) {
  std::vector<std::vector<double>> samples(versions);
  std::vector<Timing> timings(versions);
  auto deadline = std::chrono::steady_clock::now() + limits.timePerVersion * versions;
  for (unsigned turn = 1; turn <= mostTurns; ++turn) {
    bool isQuiet = turn >= limits.usualTurns;
    for (std::size_t index = 0; index < versions; ++index) {
      samples[index].push_back(sample(index));
      timings[index] = summarize(samples[index]);
      isQuiet &= timings[index].noise <= acceptableNoise * timings[index].seconds;
    }
    if (isQuiet || (turn >= fewestTurns && std::chrono::steady_clock::now() > deadline))
      break;
  }
  return timings;
}

} // namespace unspill::device
