// The memory that the application has allocated and that a kernel could use.
#pragma once

#include "injection/Cuda.h"

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

namespace unspill::injection {

/// Sizes by their start. No two overlap.
using Extents = std::map<Address, std::uint64_t>;

/// The extent that `address` points into or just past; `extents.end()` if there is none.
Extents::const_iterator findExtent(const Extents &extents, Address address);

/// Memory that a call has just made, and whose contents nobody has set.
struct FreshMemory {
  Address start = 0;
  std::uint64_t bytes = 0;
  /// The stream in whose order it becomes usable, if it is not at once.
  std::optional<Handle> stream;
};

class Allocations {
public:
  /// Takes note of a call that has succeeded, if it makes or ends an allocation or a surface.
  std::optional<FreshMemory> follow(const Call &call);
  void forget(Handle context);

  Extents extents() const;
  bool isSurface(std::uint64_t handle) const;

private:
  void add(Address start, std::uint64_t bytes, Handle context);

  mutable std::mutex mutex;
  Extents live;
  std::map<Address, Handle> owners;
  std::set<std::uint64_t> surfaces;
};

} // namespace unspill::injection
