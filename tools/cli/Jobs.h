// From the paths on the command line to the programs that are to be optimised.
#pragma once

#include "Options.h"
#include "Sources.h"
#include "unspill/Rules.h"

namespace unspill::cli {

struct Job {
  /// The file to blame if the job fails.
  std::string path;
  Program program;
  std::shared_ptr<const Rules> rules;
};

struct Plan {
  /// The files that were named or found, less the excluded ones, in a fixed order. No other file
  /// is ever changed.
  std::vector<const SourceFile *> inputs;
  std::vector<Job> jobs;
  /// Inputs that cannot be processed, and broken rules files. Each is here once.
  std::vector<Message> errors;
  std::vector<Message> warnings;
};

Plan planJobs(const Options &options, Sources &sources);

} // namespace unspill::cli
