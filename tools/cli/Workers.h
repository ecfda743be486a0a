// Runs tasks in child processes, so that a crash, a hang or a runaway costs only its own task.
#pragma once

#include <functional>
#include <string>

namespace unspill::cli {

struct WorkerLimits {
  /// 0 means one for each core.
  unsigned workers = 0;
  /// For each task. 0 means no limit.
  unsigned seconds = 120;
  unsigned megabytes = 4096;
};

struct TaskOutcome {
  std::string output;
  /// Empty if the task returned. Otherwise it completes "the task ...", as in "crashed".
  std::string fault;
};

/// Calls `task` with every index below `count`, in forked workers that each serve many tasks on a
/// large stack. Calls `done` in this process as each ends. The caller must have no other threads.
void runInWorkers(std::size_t count, const WorkerLimits &limits,
                  const std::function<std::string(std::size_t)> &task,
                  const std::function<void(std::size_t, TaskOutcome)> &done);

} // namespace unspill::cli
