#include "Workers.h"

#include "launch/Errors.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace unspill::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<std::string(std::size_t)>;

// Clang and the analyses recurse once for each level of an expression. Only pages that are touched
// cost memory.
constexpr unsigned stackBytes = 512U << 20;
constexpr std::chrono::milliseconds watchInterval(100);

struct Reply {
  std::size_t size = 0;
  std::size_t threw = 0;
};

template <typename Byte, typename Call> bool transfer(Byte *bytes, std::size_t size, Call call) {
  while (size != 0) {
    ssize_t moved = llvm::sys::RetryAfterSignal(-1, call, bytes, size);
    if (moved <= 0)
      return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

bool sendAll(int socket, const void *bytes, std::size_t size) {
  return transfer(static_cast<const char *>(bytes), size, [&](const char *from, std::size_t left) {
    return send(socket, from, left, MSG_NOSIGNAL);
  });
}

bool receiveAll(int socket, void *bytes, std::size_t size) {
  return transfer(static_cast<char *>(bytes), size,
                  [&](char *into, std::size_t left) { return recv(socket, into, left, 0); });
}

void serve(int socket, const Task &task) {
  for (std::size_t index = 0; receiveAll(socket, &index, sizeof index);) {
    Reply reply;
    std::string output;
    try {
      output = task(index);
    } catch (const std::exception &error) {
      reply.threw = 1;
      output = device::explain(error);
    }
    reply.size = output.size();
    if (!sendAll(socket, &reply, sizeof reply) || !sendAll(socket, output.data(), output.size()))
      break;
  }
  _exit(0);
}

class Worker {
public:
  explicit Worker(const Task &task) {
    int ends[2];
    pid_t parent = getpid();
    llvm::outs().flush();
    pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
    if (pid == 0) {
      close(ends[0]);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() == parent)
        llvm::thread(std::optional(stackBytes), [&] { serve(ends[1], task); }).join();
      _exit(0);
    }
    close(ends[1]);
    socket = ends[0];
  }
  ~Worker() { stop(); }
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;

  void start(std::size_t next) {
    index = next;
    started = lastWatched = Clock::now();
    // If the worker has died, `collect` finds that out.
    sendAll(socket, &index, sizeof index);
  }

  TaskOutcome collect() {
    if (Reply reply; receiveAll(socket, &reply, sizeof reply)) {
      std::string output(reply.size, '\0');
      if (receiveAll(socket, output.data(), output.size()))
        return reply.threw ? TaskOutcome{.fault = "failed: " + output}
                           : TaskOutcome{std::move(output)};
    }
    int status = stop();
    return {.fault = WIFSIGNALED(status)
                         ? std::string("crashed (") + strsignal(WTERMSIG(status)) + ")"
                         : "stopped with exit status " + std::to_string(WEXITSTATUS(status))};
  }

  std::optional<TaskOutcome> enforce(const WorkerLimits &limits) {
    if (Clock::now() - lastWatched < watchInterval)
      return std::nullopt;
    lastWatched = Clock::now();
    std::string fault;
    if (limits.seconds != 0 && lastWatched - started > std::chrono::seconds(limits.seconds))
      fault = "took more than " + std::to_string(limits.seconds) + " s (see --time-limit)";
    else if (limits.megabytes != 0 && residentBytes() >> 20 > limits.megabytes)
      fault = "needed more than " + std::to_string(limits.megabytes) + " MB (see --memory-limit)";
    else
      return std::nullopt;
    stop();
    return TaskOutcome{.fault = fault};
  }

  bool alive() const { return pid > 0; }

  int socket = -1;
  std::size_t index = 0;

private:
  std::size_t residentBytes() const {
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> mapped >> resident;
    return resident * getpagesize();
  }

  /// Returns the wait status.
  int stop() {
    int status = 0;
    if (alive()) {
      kill(pid, SIGKILL);
      llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
      close(socket);
      pid = 0;
    }
    return status;
  }

  pid_t pid = 0;
  Clock::time_point started;
  Clock::time_point lastWatched;
};

} // namespace

void runInWorkers(std::size_t count, const WorkerLimits &limits, const Task &task,
                  const std::function<void(std::size_t, TaskOutcome)> &done) {
  const unsigned wanted = llvm::hardware_concurrency(limits.workers).compute_thread_count();
  // Every worker in the list has a task.
  std::list<Worker> workers;
  for (std::size_t next = 0; next < count || !workers.empty();) {
    while (next < count && workers.size() < wanted)
      workers.emplace_back(task).start(next++);

    std::vector<pollfd> sockets;
    for (const Worker &worker : workers)
      sockets.push_back({.fd = worker.socket, .events = POLLIN});
    poll(sockets.data(), sockets.size(), watchInterval.count());

    // Reported after the loop: `done` may block on a pager, which must not count against a task
    // that has already answered.
    std::vector<std::pair<std::size_t, TaskOutcome>> outcomes;
    auto worker = workers.begin();
    for (const pollfd &socket : sockets) {
      std::optional<TaskOutcome> outcome =
          socket.revents != 0 ? worker->collect() : worker->enforce(limits);
      if (outcome)
        outcomes.emplace_back(worker->index, std::move(*outcome));
      if (!outcome)
        ++worker;
      else if (worker->alive() && next < count)
        (worker++)->start(next++);
      else
        worker = workers.erase(worker);
    }
    for (auto &[index, outcome] : outcomes)
      done(index, std::move(outcome));
  }
}

} // namespace unspill::cli
