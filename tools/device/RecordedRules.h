// A recording in the terms of a rules file.
#pragma once

#include "launch/Recording.h"

#include <map>

namespace unspill::device {

/// What was seen of each kernel, by its file and its name.
using Sightings = std::map<std::pair<std::string, std::string>, std::vector<Observation>>;

struct RecordedRules {
  /// The text of .unspill/rules.yaml: the programs, and the group sizes as observations.
  std::string observed;
  /// The overrides by which the user would promise that the host always launches as it was seen
  /// to. Empty if there is nothing to promise.
  std::string suggested;
};

/// `folder` holds the recording's data, and the current directory is its root. `cuda` is what
/// was seen of CUDA kernels, which belong to none of the recording's builds.
RecordedRules rulesOf(const Recording &recording, const std::string &folder, const Sightings &cuda);

/// `text` as a YAML scalar.
std::string yamlString(const std::string &text);
/// A pattern that matches `path` alone. A relative one starts from the rules file's directory.
std::string yamlGlob(const std::string &path);

} // namespace unspill::device
