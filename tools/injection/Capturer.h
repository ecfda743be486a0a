// Saves all the memory that one launch can reach: what its arguments and its module's variables
// point to, what that points to, and so on. Any aligned word that holds such an address counts.
#pragma once

#include "injection/Allocations.h"
#include "injection/Variables.h"
#include "recorder/Journal.h"

namespace unspill::injection {

class Capturer {
public:
  /// Waits for the device, and reads the memory as it is before the launch. `capture` says which
  /// launch it is. If it has an obstacle, the device is left alone.
  Capturer(device::Capture capture, const LaunchParameters &launch, const Allocations &allocations,
           const Variables &variables, device::Journal &journal);

  /// Waits for the launch, which the driver answered with `result`, and saves the memory.
  device::Capture finish(Result result) &&;

private:
  void readInputs(const LaunchParameters &launch, const Allocations &allocations,
                  const Variables &variables);
  std::string readArguments(Handle function, void **values, const Allocations &allocations);
  /// The index of the region that starts at `start`, which is added if it is new.
  std::size_t regionAt(Address start);
  /// Replaces the addresses in `bytes`. Before the launch, those of new allocations add regions.
  void replaceAddresses(std::string &bytes, bool addsRegions);
  std::string read(std::size_t region, bool addsRegions);

  device::Capture capture;
  device::Journal &journal;
  /// Allocations and variables.
  Extents extents;
  /// The start of each of the capture's regions.
  std::vector<Address> starts;
  /// What stands for the start of an allocation or a variable.
  std::map<Address, std::uint64_t> standIns;
  std::uint64_t reachedAllocations = 0;
};

} // namespace unspill::injection
