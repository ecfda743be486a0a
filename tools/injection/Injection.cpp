// The entry point, which NVIDIA's driver calls when CUDA_INJECTION64_PATH names this library, and
// the callbacks through which CUPTI then shows each call of the driver.
#include "injection/Capturer.h"
#include "injection/Stopwatch.h"
#include "launch/Errors.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <sstream>
#include <utility>

namespace unspill::injection {
namespace {

using device::Journal;
using device::Sizes;

/// Of one kernel with one block size, the first launch on each of this many grids is captured.
constexpr std::size_t mostGrids = 4;

std::optional<LaunchParameters> launchOf(const Call &call) {
  std::string_view name = call.function;
  if (!name.starts_with("cuLaunch") || !call.symbol)
    return std::nullopt;
  name = name.substr(0, name.find('_'));
  if (name == "cuLaunchKernel" || name == "cuLaunchCooperativeKernel")
    return *static_cast<const LaunchParameters *>(call.parameters);
  if (name != "cuLaunchKernelEx")
    return std::nullopt;
  const auto &extended = *static_cast<const ExtendedLaunchParameters *>(call.parameters);
  if (!extended.shape)
    return std::nullopt;
  return LaunchParameters{extended.function, *extended.shape, nullptr, extended.arguments};
}

/// Without the trailing ones.
Sizes sizesOf(const unsigned (&extents)[3]) {
  Sizes sizes(std::begin(extents), std::end(extents));
  while (sizes.size() > 1 && sizes.back() == 1)
    sizes.pop_back();
  return sizes;
}

/// The first, the second, the 4th, the 16th and so on. Early launches often work on zeros.
bool isSampled(std::uint64_t count) {
  return count == 2 || (std::has_single_bit(count) && std::countr_zero(count) % 2 == 0);
}

class Watcher {
public:
  Watcher(Journal &journal, bool captures) : journal(journal), captures(captures) {
    const char *names = std::getenv(device::watchedVariable);
    std::istringstream list(names ? names : "");
    for (std::string name; std::getline(list, name, ':');)
      watched.push_back(name);
  }

  void onResource(std::uint32_t id, const Resource &resource) {
    if (id == contextEnding)
      allocations.forget(resource.context);
    else if (id == moduleLoaded && resource.cubin && resource.cubin->bytes)
      variables.learn({resource.cubin->bytes, resource.cubin->size});
  }

  void onEntry(const Call &call) {
    std::optional<LaunchParameters> launch = captures ? launchOf(call) : std::nullopt;
    if (!launch || !isWatched(call.symbol))
      return;
    std::unique_lock lock(launching);
    const Shape &shape = launch->shape;
    device::Capture capture{call.symbol, sizesOf(shape.grid), sizesOf(shape.block),
                            shape.sharedBytes, ++launchesOf[call.symbol]};
    History &history = histories[{capture.symbol, capture.block}];
    const bool isNewGrid =
        history.grids.size() < mostGrids && history.grids.insert(capture.grid).second;
    if (!isSampled(++history.launches) && !isNewGrid)
      return;
    // Waiting for the device would spoil the graph.
    if (openGraphs > 0)
      capture.obstacle = "it was launched while a graph was being captured";
    pending = new Pending{std::move(lock),
                          {std::move(capture), *launch, allocations, variables, journal}};
  }

  void onExit(const Call &call) {
    const Result result = call.result ? *call.result : 0;
    if (const std::unique_ptr<Pending> launch{std::exchange(pending, nullptr)})
      journal.append(device::Trace{.captures = {std::move(launch->capturer).finish(result)}});
    const std::string_view name = call.function;
    if (name.starts_with("cuStreamEndCapture") && openGraphs > 0)
      --openGraphs;
    if (result != 0)
      return;
    if (name.starts_with("cuStreamBeginCapture"))
      ++openGraphs;
    else if (std::optional<LaunchParameters> launch = launchOf(call))
      observe({call.symbol, sizesOf(launch->shape.block), launch->shape.sharedBytes});
    else if (std::optional<FreshMemory> fresh = captures ? allocations.follow(call) : std::nullopt)
      clear(*fresh);
  }

private:
  struct History {
    std::uint64_t launches = 0;
    std::set<Sizes> grids;
  };

  /// A launch between its two callbacks. Other threads' watched launches wait for it.
  struct Pending {
    std::unique_lock<std::mutex> lock;
    Capturer capturer;
  };

  /// It may take in more than the watched kernels, since the symbol is not demangled.
  bool isWatched(std::string_view symbol) const {
    return std::ranges::any_of(watched, [&](const std::string &name) {
      return symbol == name || symbol.find(std::to_string(name.size()) + name) != symbol.npos;
    });
  }

  void observe(const device::Observation &observation) {
    const std::scoped_lock lock(observing);
    if (!seen.emplace(observation.kernel, observation.local, observation.localArgumentBytes).second)
      return;
    char name[256] = "";
    if (int number = 0; driver().cuCtxGetDevice(&number) == 0)
      driver().cuDeviceGetName(name, sizeof name - 1, number);
    journal.append(device::Trace{.device = name, .observations = {observation}});
  }

  /// What a kernel leaves unwritten must not differ from run to run.
  void clear(const FreshMemory &fresh) {
    if (openGraphs > 0 || !journal.allows(fresh.bytes))
      return;
    driver().cuMemsetD8Async(fresh.start, 0, fresh.bytes, fresh.stream.value_or(nullptr));
    if (!fresh.stream)
      driver().cuStreamSynchronize(nullptr);
  }

  Journal &journal;
  const bool captures;
  std::vector<std::string> watched;
  Allocations allocations;
  Variables variables;
  std::atomic<int> openGraphs = 0;

  std::mutex launching;
  std::map<std::string, std::uint64_t> launchesOf;
  std::map<std::pair<std::string, Sizes>, History> histories;
  static inline thread_local Pending *pending = nullptr;

  std::mutex observing;
  std::set<std::tuple<std::string, Sizes, std::uint64_t>> seen;
};

void report(const std::exception &error) {
  Journal::get()->append(device::Trace{.problem = device::explain(error)});
}

void onCallback(void *user, int domain, std::uint32_t id, const void *data) {
  // The library's own calls of the driver are not the application's.
  static thread_local bool isInCall = false;
  Watcher &watcher = *static_cast<Watcher *>(user);
  const bool isCall = domain == driverDomain;
  if (isCall && std::exchange(isInCall, true))
    return;
  try {
    if (const auto *call = static_cast<const Call *>(data); !isCall)
      watcher.onResource(id, *static_cast<const Resource *>(data));
    else if (call->isExit)
      watcher.onExit(*call);
    else
      watcher.onEntry(*call);
  } catch (const std::exception &error) {
    report(error);
  }
  if (isCall)
    isInCall = false;
}

void start(Journal &journal, std::string_view task) {
  driver();
  if (task == device::timeTask)
    return startStopwatch();
  const bool captures = task == device::captureTask;
  // Never destroyed: programs call CUDA from their exit handlers.
  static auto *const watcher = new Watcher(journal, captures);
  Handle subscriber = nullptr;
  checkCupti(cupti().cuptiSubscribe(&subscriber, onCallback, watcher));
  checkCupti(cupti().cuptiEnableDomain(1, subscriber, driverDomain));
  if (captures)
    checkCupti(cupti().cuptiEnableDomain(1, subscriber, resourceDomain));
}

} // namespace
} // namespace unspill::injection

/// Returns 1, for success, even after a failure: the application goes on unwatched.
extern "C" int InitializeInjection() {
  using namespace unspill;
  static std::atomic_flag hasStarted;
  device::Journal *journal = device::Journal::get();
  const char *task = std::getenv(device::taskVariable);
  if (!journal || !task || hasStarted.test_and_set())
    return 1;
  try {
    journal->append(device::Trace{.hasStarted = true});
    injection::start(*journal, task);
  } catch (const std::exception &error) {
    injection::report(error);
  }
  return 1;
}
