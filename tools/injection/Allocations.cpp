#include "injection/Allocations.h"

#include <cstring>

namespace unspill::injection {
namespace {

/// Every parameter that is read here, and every one before it, is as wide as a pointer.
template <typename Type = std::uint64_t> Type parameter(const Call &call, std::size_t index) {
  Type value{};
  std::memcpy(static_cast<void *>(&value),
              static_cast<const std::uint64_t *>(call.parameters) + index, sizeof(std::uint64_t));
  return value;
}

std::uint64_t output(const Call &call, std::size_t index) {
  return *parameter<const std::uint64_t *>(call, index);
}

std::optional<FreshMemory> madeBy(const Call &call) {
  const std::string_view name = call.function;
  if (name == "cuMemAlloc_v2" || name == "cuMemAllocManaged" || name == "cuMemAllocHost_v2" ||
      name.starts_with("cuMemHostAlloc"))
    return FreshMemory{output(call, 0), parameter(call, 1)};
  if (name == "cuMemAllocPitch_v2")
    return FreshMemory{output(call, 0), output(call, 1) * parameter(call, 3)};
  const bool isFromPool = name.starts_with("cuMemAllocFromPoolAsync");
  if (!isFromPool && !name.starts_with("cuMemAllocAsync"))
    return std::nullopt;
  Handle stream = parameter<Handle>(call, isFromPool ? 3 : 2);
  if (!stream && name.ends_with("_ptsz"))
    std::memcpy(static_cast<void *>(&stream), &perThreadStream, sizeof stream);
  return FreshMemory{output(call, 0), parameter(call, 1), stream};
}

} // namespace

Extents::const_iterator findExtent(const Extents &extents, Address address) {
  auto next = extents.upper_bound(address);
  if (next == extents.begin())
    return extents.end();
  auto extent = std::prev(next);
  return address - extent->first <= extent->second ? extent : extents.end();
}

void Allocations::add(Address start, std::uint64_t bytes, Handle context) {
  live.erase(live.lower_bound(start), live.lower_bound(start + bytes));
  live[start] = bytes;
  owners[start] = context;
}

std::optional<FreshMemory> Allocations::follow(const Call &call) {
  const std::string_view name = call.function;
  if (!name.starts_with("cuMem") && !name.starts_with("cuSurfObject"))
    return std::nullopt;
  const std::scoped_lock lock(mutex);
  std::optional<FreshMemory> fresh = madeBy(call);
  if (fresh)
    add(fresh->start, fresh->bytes, call.context);
  else if (name == "cuMemMap" || name.starts_with("cuMemHostRegister"))
    add(parameter(call, 0), parameter(call, 1), call.context);
  else if (name.starts_with("cuMemFree") || name == "cuMemHostUnregister")
    live.erase(parameter(call, 0));
  else if (name == "cuMemUnmap")
    live.erase(live.lower_bound(parameter(call, 0)),
               live.lower_bound(parameter(call, 0) + parameter(call, 1)));
  else if (name == "cuSurfObjectCreate")
    surfaces.insert(output(call, 0));
  else if (name == "cuSurfObjectDestroy")
    surfaces.erase(parameter(call, 0));
  return fresh;
}

void Allocations::forget(Handle context) {
  const std::scoped_lock lock(mutex);
  std::erase_if(live, [&](const auto &extent) { return owners[extent.first] == context; });
}

Extents Allocations::extents() const {
  const std::scoped_lock lock(mutex);
  return live;
}

bool Allocations::isSurface(std::uint64_t handle) const {
  const std::scoped_lock lock(mutex);
  return surfaces.contains(handle);
}

} // namespace unspill::injection
