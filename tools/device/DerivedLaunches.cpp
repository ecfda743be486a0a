#include "device/DerivedLaunches.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/bit.h>

#include <cstring>

namespace unspill::device {
namespace {

// All are set by what Oclgrind simulates in seconds.
constexpr std::uint64_t largestValue = 1 << 16;
constexpr std::uint64_t usualWorkItems = 64;
constexpr std::uint64_t bufferBytes = 2 << 20;

constexpr std::uint64_t largestGroup = 1024;

/// Values on both sides of each constant. Those well above come first, since they also give a tiled
/// loop a second, short tile.
llvm::SmallSetVector<std::uint64_t, 8> valuesAround(std::set<std::uint64_t> constants) {
  // A loop may have run no trips.
  constants.insert(2);
  llvm::SmallSetVector<std::uint64_t, 8> values;
  for (std::uint64_t constant : llvm::reverse(constants))
    if (constant <= largestValue)
      values.insert_range(std::array{constant + (constant / 8) + 1, constant,
                                     std::max<std::uint64_t>(constant, 1) - 1});
  return values;
}

/// At most two groups, side by side.
Launch withFewGroups(Launch launch) {
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    std::uint64_t extent = d == 0 ? usualWorkItems : 2;
    if (!launch.local.empty())
      extent = launch.local[d] * (d == 0 && product(launch.local) <= usualWorkItems ? 2 : 1);
    launch.global[d] = std::min(launch.global[d], extent);
  }
  return launch;
}

/// Returns false unless it is a new value that the argument can hold, signed or not.
bool setInteger(Argument &argument, std::uint64_t value) {
  const std::size_t bytes = argument.value.size();
  if (argument.kind != ArgumentKind::Value || bytes == 0 || bytes > sizeof value ||
      value >> ((8 * bytes) - 1) != 0 || std::memcmp(argument.value.data(), &value, bytes) == 0)
    return false;
  std::memcpy(argument.value.data(), &value, bytes);
  return true;
}

} // namespace

std::vector<DerivedLaunch> deriveLaunches(const DerivedLaunch &from, const Controls &controls) {
  const Launch small = withFewGroups(from.launch);
  std::vector<DerivedLaunch> derived;
  auto add = [&](Launch launch, const std::string &change) {
    const bool changesRange =
        from.changesRange || launch.local != small.local || launch.offset != small.offset;
    derived.push_back({std::move(launch), from.change + (from.change.empty() ? "" : ", ") + change,
                       changesRange});
  };
  if (controls.offset) {
    Launch launch = small;
    const bool hasOffset = small.offset != Sizes(small.offset.size(), 0);
    launch.offset.assign(launch.global.size(), hasOffset ? 0 : 1);
    add(launch, hasOffset ? "no offset" : "an offset");
  }
  // Twice the constant lies beyond it, and is a power of two if the constant is.
  for (std::uint64_t constant : llvm::reverse(controls.constants))
    for (std::uint64_t size : {2 * constant, constant})
      if (controls.groupSize && constant > 1 && constant <= largestGroup && size <= largestGroup &&
          size != product(small.local)) {
        Launch launch = small;
        launch.local.assign(launch.global.size(), 1);
        launch.local[0] = size;
        launch.global = launch.local;
        add(launch, "another group size");
      }
  for (std::uint64_t value : valuesAround(controls.constants))
    for (const auto &[index, name] : controls.arguments)
      if (Launch launch = small;
          index < launch.arguments.size() && setInteger(launch.arguments[index], value))
        add(launch, name + " = " + std::to_string(value));
  return derived;
}

Launch withOtherBuffers(Launch launch) {
  for (std::uint32_t index = 0; index < launch.memories.size(); ++index) {
    Memory &memory = launch.memories[index];
    auto users = llvm::make_filter_range(launch.arguments, [&](const Argument &argument) {
      return argument.kind == ArgumentKind::Memory && argument.memory == index;
    });
    // Images and sub-buffers keep their shapes.
    if (memory.image.type ||
        llvm::any_of(users, [&](const Argument &user) { return user.bytes != memory.bytes; }))
      continue;
    memory.bytes = llvm::bit_floor(bufferBytes / launch.memories.size());
    for (Argument &user : users)
      user.bytes = memory.bytes;
  }
  return launch;
}

} // namespace unspill::device
