#include "recorder/Tracker.h"

#include <cstring>
#include <filesystem>

namespace unspill::device {
namespace {

// A loop that changes a scalar each time must leave room for later launches of another size.
constexpr unsigned snapshotsPerSize = 4;
constexpr unsigned snapshotsPerKernel = 12;

struct Hash {
  std::uint64_t value = 0;

  Hash &add(std::uint64_t word) {
    value = (value + word + 1) * 0x9e3779b97f4a7c15;
    value ^= value >> 32;
    return *this;
  }
  template <typename T> Hash &add(std::span<const T> words) {
    for (T word : words)
      add(word);
    return add(words.size());
  }
};

} // namespace

RecordedBuild Tracker::buildOf(cl_program program) {
  std::scoped_lock lock(mutex);
  return programs[program];
}

void Tracker::setBuild(cl_program program, RecordedBuild build) {
  std::scoped_lock lock(mutex);
  programs[program] = std::move(build);
}

std::optional<RecordedBuild> Tracker::addBuild(cl_program program, cl_program from,
                                               std::optional<std::string> options) {
  std::scoped_lock lock(mutex);
  RecordedBuild build = programs[from];
  if (options) {
    build.options = std::move(*options);
    std::error_code ignored;
    build.directory = std::filesystem::current_path(ignored);
  }
  programs[program] = build;
  return build.source.empty() ? std::nullopt : std::optional(build);
}

void Tracker::addKernel(cl_kernel kernel, cl_program program, const std::string &name) {
  std::scoped_lock lock(mutex);
  const RecordedBuild &build = programs[program];
  if (build.source.empty()) {
    kernels.erase(kernel);
    return;
  }
  std::string key = name + '\0' + build.source + '\0' + build.options + '\0' + build.directory;
  kernels[kernel] = {&histories.try_emplace(key, History{build, name}).first->second};
}

void Tracker::addClone(cl_kernel clone, cl_kernel kernel) {
  std::scoped_lock lock(mutex);
  kernels.erase(clone);
  if (auto found = kernels.find(kernel); found != kernels.end())
    kernels.emplace(clone, found->second);
}

void Tracker::addMemory(cl_mem memory) {
  std::scoped_lock lock(mutex);
  samplers.erase(memory);
  memories[memory] = ++lastSerial;
}

void Tracker::removeMemory(cl_mem memory) {
  std::scoped_lock lock(mutex);
  memories.erase(memory);
}

void Tracker::addSampler(cl_sampler sampler, std::vector<std::uint8_t> state) {
  std::scoped_lock lock(mutex);
  memories.erase(sampler);
  samplers[sampler] = std::move(state);
}

BoundArgument *Tracker::findArgument(cl_kernel kernel, cl_uint index) {
  auto found = kernels.find(kernel);
  if (found == kernels.end())
    return nullptr;
  std::vector<BoundArgument> &arguments = found->second.arguments;
  if (index >= arguments.size())
    arguments.resize(index + 1);
  return &arguments[index];
}

// Asking the driver for a parameter's type would need a build option that the program did not
// give, so an argument is an object if its value is the address of one.
void Tracker::setArgument(cl_kernel kernel, cl_uint index, std::size_t size, const void *value) {
  std::scoped_lock lock(mutex);
  BoundArgument *bound = findArgument(kernel, index);
  if (!bound)
    return;
  Argument &argument = bound->argument;
  argument.bytes = size;
  argument.value.clear();
  bound->serial = 0;
  bound->isSharedVirtualMemory = false;
  if (!value) {
    argument.kind = ArgumentKind::Local;
    return;
  }
  if (size == sizeof(void *)) {
    void *address = nullptr;
    std::memcpy(static_cast<void *>(&address), value, size);
    if (auto memory = memories.find(address); memory != memories.end()) {
      argument.kind = ArgumentKind::Memory;
      bound->memory = static_cast<cl_mem>(address);
      bound->serial = memory->second;
      return;
    }
    if (auto sampler = samplers.find(address); sampler != samplers.end()) {
      argument.kind = ArgumentKind::Sampler;
      argument.value = sampler->second;
      return;
    }
  }
  argument.kind = ArgumentKind::Value;
  const auto *bytes = static_cast<const std::uint8_t *>(value);
  argument.value.assign(bytes, bytes + size);
}

void Tracker::setSharedVirtualMemory(cl_kernel kernel, cl_uint index) {
  std::scoped_lock lock(mutex);
  if (BoundArgument *bound = findArgument(kernel, index))
    *bound = {.isSharedVirtualMemory = true};
}

std::optional<SnapshotKey> Tracker::claimSnapshot(const Kernel &kernel, const Range &range) {
  History &history = *kernel.history;
  if (history.snapshotCount == snapshotsPerKernel)
    return std::nullopt;
  Hash sizes = Hash().add(range.global).add(range.local).add(range.offset);
  std::set<std::uint64_t> &taken = history.snapshots[sizes.value];
  if (taken.size() == snapshotsPerSize)
    return std::nullopt;
  Hash arguments;
  for (const BoundArgument &bound : kernel.arguments)
    arguments.add(bound.serial).add(bound.argument.bytes).add(std::span(bound.argument.value));
  if (!taken.insert(arguments.value).second)
    return std::nullopt;
  ++history.snapshotCount;
  return SnapshotKey{sizes.value, arguments.value};
}

std::optional<Novelty> Tracker::addLaunch(cl_kernel handle, const Range &range) {
  std::scoped_lock lock(mutex);
  auto found = kernels.find(handle);
  if (found == kernels.end())
    return std::nullopt;
  const Kernel &kernel = found->second;
  History &history = *kernel.history;

  std::uint64_t localBytes = 0;
  for (const BoundArgument &bound : kernel.arguments)
    if (bound.argument.kind == ArgumentKind::Local)
      localBytes += bound.argument.bytes;
  bool hasOffset = false, hasShortGroup = false;
  for (std::size_t offset : range.offset)
    hasOffset |= offset != 0;
  for (std::size_t d = 0; d < range.local.size(); ++d)
    hasShortGroup |= range.local[d] == 0 || range.global[d] % range.local[d] != 0;
  Hash observation = Hash().add(range.local).add(localBytes).add(hasOffset).add(hasShortGroup);

  bool isNew = history.observed.insert(observation.value).second;
  std::optional<SnapshotKey> snapshot = claimSnapshot(kernel, range);
  if (!isNew && !snapshot)
    return std::nullopt;
  Novelty novelty{history.build, &history, observation.value, snapshot, kernel.arguments};
  // Some drivers let a program launch with a buffer that it has released, if the kernel ignores it.
  for (BoundArgument &bound : novelty.arguments)
    if (auto live = memories.find(bound.memory);
        bound.serial && (live == memories.end() || live->second != bound.serial))
      bound = {{.value = std::vector<std::uint8_t>(sizeof(cl_mem))}};
  if (isNew)
    novelty.build.observations.push_back({history.name,
                                          Sizes(range.local.begin(), range.local.end()), localBytes,
                                          hasOffset, hasShortGroup});
  return novelty;
}

void Tracker::removeLaunch(const Novelty &novelty) {
  std::scoped_lock lock(mutex);
  History &history = *novelty.history;
  if (!novelty.build.observations.empty())
    history.observed.erase(novelty.observation);
  if (novelty.snapshot)
    history.snapshotCount -=
        history.snapshots[novelty.snapshot->sizes].erase(novelty.snapshot->arguments);
}

} // namespace unspill::device
