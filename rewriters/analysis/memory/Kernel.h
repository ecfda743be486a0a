// What a kernel asks of its launches and of the device.
#pragma once

#include "analysis/values/Types.h"
#include "source/parse/Unit.h"
#include "unspill/Settings.h"

namespace unspill {

struct RequiredSize {
  /// What reqd_work_group_size says in this build, on the definition or on a prototype.
  GroupSize size;
  /// The most work-items that its attribute allows in this build, where that is all it says.
  std::optional<unsigned> mostItems;
  /// Set if build options set the size.
  Outcome dependsOnBuild;
  /// Of the attribute, or else of the kernel.
  Place place;

  /// The size that holds in every build.
  GroupSize fixed() const { return dependsOnBuild ? std::nullopt : size; }
  /// The most work-items in any build.
  std::optional<unsigned> limit() const;
};

RequiredSize requiredGroupSize(const Unit &unit, const clang::FunctionDecl &kernel);

inline unsigned itemCount(const std::array<unsigned, 3> &size) {
  return size[0] * size[1] * size[2];
}
/// "32, 1, 1".
std::string toString(const std::array<unsigned, 3> &size);

/// Refuses if a launch could fail because fewer of the kernel's groups fit on the device.
Outcome checkMayTakeMore(const Unit &unit, const clang::FunctionDecl &kernel);

/// Refuses unless `function` is a kernel that nothing calls, in any build. Only such a one can gain
/// __local variables and barriers.
Outcome checkOnlyLaunched(const Unit &unit, const clang::FunctionDecl &function);

struct LocalMemory {
  /// In this build: its variables with their padding, and `local-argument-bytes`.
  std::uint64_t used = 0;
  /// What it may still declare. Zero if `unknown` is set.
  std::uint64_t room = 0;
  /// Set if the host passes __local arguments of unknown size, if another build could use more, or
  /// if the target has no fast __local memory.
  Outcome unknown;

  /// Refuses, pointing at `place`, unless `bytes` more fit.
  Outcome checkRoomFor(std::uint64_t bytes, const Place &place) const;
};

LocalMemory localMemoryOf(const Unit &unit, const clang::FunctionDecl &kernel,
                          const Settings &settings);

/// A kernel's own arguments and variables in constant memory.
struct ConstantUse {
  std::uint64_t bytes = 0;
  unsigned count = 0;
  /// Counts the variable, which may be null, if it is such a one.
  void add(const Unit &unit, const clang::VarDecl *variable);
};

ConstantUse constantUseOf(const Unit &unit, const clang::FunctionDecl &kernel);

} // namespace unspill
