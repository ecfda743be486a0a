// What the injection library sees of a CUDA application, and what a recording keeps of one.
#pragma once

#include "launch/Recording.h"

namespace unspill::device {

/// What the library is to do; one of the three below.
inline constexpr const char *taskVariable = "UNSPILL_CUDA_TASK";
/// Note each way in which a kernel is launched.
inline constexpr std::string_view observeTask = "observe";
/// Save what some launches of the watched kernels write.
inline constexpr std::string_view captureTask = "capture";
/// Add up the device's own time for each kernel.
inline constexpr std::string_view timeTask = "time";
/// The names of the watched kernels, without scopes, separated by colons.
inline constexpr const char *watchedVariable = "UNSPILL_CUDA_KERNELS";
/// The files that may be CUPTI, separated by colons.
inline constexpr const char *cuptiVariable = "UNSPILL_CUDA_CUPTI";
/// The file in `folderVariable` to which every process appends pieces of the trace.
inline constexpr const char *traceFile = "trace";

/// Starts the name of a __device__ variable that only says which text its module was built from.
inline constexpr std::string_view markPrefix = "unspill_mark_";

/// A pointer among a launch's arguments.
struct Pointer {
  std::uint32_t argument = 0;
  /// Where it is in the argument, which may be a struct.
  std::uint64_t field = 0;
  /// Where it points in its region.
  std::uint64_t offset = 0;
};

/// An allocation that a launch can reach, or a variable of its module. Addresses differ from run to
/// run, so those in its contents are replaced by numbers that do not.
struct Region {
  /// The variable's symbol. Allocations have none, and come in the order in which they are reached.
  std::string variable;
  std::vector<Pointer> pointers;
  /// A hash of the contents before the launch.
  std::uint64_t before = 0;
  /// The file that holds the contents after it.
  std::string after;
  bool isWritten = false;
};

/// One launch of a watched kernel.
struct Capture {
  std::string symbol;
  Sizes grid;
  Sizes block;
  std::uint64_t sharedBytes = 0;
  /// Counts the process's launches of this symbol, from 1.
  std::uint64_t number = 0;
  /// A hash of the arguments.
  std::uint64_t arguments = 0;
  std::vector<Region> regions;
  /// The symbols of the marks in its module.
  std::vector<std::string> marks;
  /// Why its memory was not saved, if it was not.
  std::string obstacle;
  /// The driver's name for the way in which it failed, if it did.
  std::string error;
};

/// Launches of one symbol.
struct Tally {
  std::string symbol;
  std::uint64_t launches = 0;
  std::uint64_t nanoseconds = 0;
};

struct Trace {
  /// The driver loaded the library.
  bool hasStarted = false;
  /// Why the library cannot work, if it cannot.
  std::string problem;
  std::string device;
  /// Each names its kernel by its symbol.
  std::vector<Observation> observations;
  std::vector<Capture> captures;
  std::vector<Tally> tallies;
};

inline constexpr unsigned applicationVersion = 1;

/// The file .unspill/application.json: how to run a recorded CUDA application again.
struct Application {
  unsigned version = applicationVersion;
  std::vector<std::string> command;
  /// The shell command that builds it; empty if none was given.
  std::string build;
  /// How the recorded run ended, as waitpid gives it, and how long it took.
  int status = 0;
  double seconds = 0;
  std::uint64_t launchCap = 0;
  std::uint64_t totalCap = 0;
  /// Each names its kernel by its symbol.
  std::vector<Observation> observations;
};

} // namespace unspill::device
