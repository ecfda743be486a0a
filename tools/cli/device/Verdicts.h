// The outcome of a verification, for people and as an exit status.
#pragma once

#include "Command.h"
#include "device/Verifier.h"

#include <llvm/Support/raw_ostream.h>

namespace unspill::cli {

/// A line for each launch, then the sum. `quiet` leaves out what passed.
void printVerdicts(llvm::raw_ostream &out, std::span<const device::KernelVerdict> verdicts,
                   device::Verifier &verifier, bool quiet);

/// `Found` for a rewrite that failed, else `Failure` for one that could not be judged.
ExitStatus statusOf(std::span<const device::KernelVerdict> verdicts);

} // namespace unspill::cli
