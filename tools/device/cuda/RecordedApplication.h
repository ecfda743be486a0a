// The part of a recording that is about a CUDA application. Failures throw.
#pragma once

#include "device/Build.h"
#include "device/RecordedRules.h"
#include "launch/Trace.h"

namespace unspill::device {

inline constexpr const char *applicationFile = "application.json";

struct RecordedApplication : Application {
  /// The directory in which it runs, and the one in which it was recorded.
  std::string root;
  std::string recordedRoot;
};

/// Joins the pieces that the processes of one run have written in `folder`, and removes them.
Trace takeTrace(const std::string &folder);

/// The files under the current directory that hold CUDA device code, by their short paths.
Files cudaSourcesHere();

/// A kernel is put down to each file that could define it, since a recording knows no options to
/// parse them with. One that no file names, such as a library's, is left out.
Sightings sightingsOf(const std::vector<Observation> &observations, const Files &sources);

/// `folder` is a recording's .unspill. Null if that has no CUDA application.
std::shared_ptr<const RecordedApplication> loadApplication(const std::string &folder);

} // namespace unspill::device
