#include "injection/Capturer.h"

#include "launch/Errors.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace unspill::injection {
namespace {

/// A stand-in is this, plus the number of its allocation times `standInStride`, plus the offset.
constexpr std::uint64_t standInBase = std::uint64_t{0xA} << 60;
constexpr std::uint64_t standInStride = std::uint64_t{1} << 40;

std::uint64_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::uint64_t wordAt(std::string_view bytes, std::size_t at) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return word;
}

void check(Result result, const std::string &what) {
  if (result != 0)
    throw std::runtime_error(what + " (" + nameOfError(result) + ")");
}

} // namespace

Capturer::Capturer(device::Capture given, const LaunchParameters &launch,
                   const Allocations &allocations, const Variables &variables,
                   device::Journal &journal)
    : capture(std::move(given)), journal(journal) {
  try {
    if (capture.obstacle.empty())
      readInputs(launch, allocations, variables);
  } catch (const std::exception &error) {
    capture.obstacle = device::explain(error);
  }
}

void Capturer::readInputs(const LaunchParameters &launch, const Allocations &allocations,
                          const Variables &variables) {
  check(driver().cuCtxSynchronize(), "an earlier launch had failed");
  // The runtime passes a kernel, which stands for one function in each context.
  Handle function = launch.function, module = nullptr;
  if (driver().cuFuncGetModule(&module, function) != 0) {
    check(driver().cuKernelGetFunction(&function, launch.function), "it cannot be loaded");
    check(driver().cuFuncGetModule(&module, function), "its module is not known");
  }

  extents = allocations.extents();
  for (const Variable &variable : variables.of(module)) {
    if (variable.symbol.find(device::markPrefix) != std::string::npos) {
      capture.marks.push_back(variable.symbol);
      continue;
    }
    extents[variable.start] = variable.bytes;
    // A rewrite may add variables, so they are not numbered.
    standIns[variable.start] = standInBase;
    starts.push_back(variable.start);
    capture.regions.push_back({variable.symbol});
  }
  capture.arguments = hashOf(readArguments(function, launch.arguments, allocations));

  // Reading a region may add more.
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < starts.size(); ++index) {
    total += extents.at(starts[index]);
    if (!journal.allows(total))
      continue;
    const std::uint64_t hash = hashOf(read(index, /*addsRegions=*/true));
    capture.regions[index].before = hash;
  }
  capture.obstacle = journal.reserve(total);
}

std::string Capturer::readArguments(Handle function, void **values,
                                    const Allocations &allocations) {
  std::string all;
  std::size_t offset = 0, size = 0;
  for (std::uint32_t index = 0; driver().cuFuncGetParamInfo(function, index, &offset, &size) == 0;
       ++index) {
    if (!values)
      throw std::runtime_error("its arguments are passed in one buffer");
    std::string bytes(static_cast<const char *>(values[index]), size);
    for (std::size_t field = 0; field + sizeof(Address) <= size; field += sizeof(Address)) {
      const Address word = wordAt(bytes, field);
      if (allocations.isSurface(word))
        throw std::runtime_error("it may write to a surface, which is not compared");
      if (auto extent = findExtent(extents, word); extent != extents.end()) {
        const std::size_t region = regionAt(extent->first);
        capture.regions[region].pointers.push_back({index, field, word - extent->first});
      }
    }
    replaceAddresses(bytes, /*addsRegions=*/true);
    all += bytes;
  }
  return all;
}

std::size_t Capturer::regionAt(Address start) {
  if (standIns.contains(start))
    return std::ranges::find(starts, start) - starts.begin();
  standIns[start] = standInBase + (++reachedAllocations * standInStride);
  starts.push_back(start);
  capture.regions.emplace_back();
  return starts.size() - 1;
}

void Capturer::replaceAddresses(std::string &bytes, bool addsRegions) {
  if (extents.empty())
    return;
  const Address lowest = extents.begin()->first;
  const Address highest = extents.rbegin()->first + extents.rbegin()->second;
  for (std::size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    const Address word = wordAt(bytes, at);
    auto extent = word < lowest || word > highest ? extents.end() : findExtent(extents, word);
    if (extent == extents.end())
      continue;
    if (addsRegions && !standIns.contains(extent->first))
      regionAt(extent->first);
    if (auto standIn = standIns.find(extent->first); standIn != standIns.end()) {
      const std::uint64_t replacement = standIn->second + (word - extent->first);
      std::memcpy(&bytes[at], &replacement, sizeof replacement);
    }
  }
}

std::string Capturer::read(std::size_t region, bool addsRegions) {
  std::string bytes(extents.at(starts[region]), '\0');
  check(driver().cuMemcpy(reinterpret_cast<Address>(bytes.data()), starts[region], bytes.size()),
        "its memory cannot be read");
  replaceAddresses(bytes, addsRegions);
  return bytes;
}

device::Capture Capturer::finish(Result result) && {
  if (result == 0 && capture.obstacle.empty())
    result = driver().cuCtxSynchronize();
  if (result != 0)
    capture.error = nameOfError(result);
  try {
    for (std::size_t index = 0; index < starts.size() && result == 0 && capture.obstacle.empty();
         ++index) {
      const std::string bytes = read(index, /*addsRegions=*/false);
      device::Region &region = capture.regions[index];
      region.isWritten = hashOf(bytes) != region.before;
      region.after = journal.store(bytes, ".bin");
    }
  } catch (const std::exception &error) {
    capture.obstacle = device::explain(error);
  }
  return std::move(capture);
}

} // namespace unspill::injection
