#include "device/Runner.h"

#include "launch/Encoding.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace unspill::device {
namespace {

constexpr Seconds timeToOpen{120};

} // namespace

Runner::Runner(std::string device, std::vector<std::string> wrapper)
    : device(std::move(device)), command(std::move(wrapper)) {
  command.push_back(installedFile("bin/unspill-runner"));
  open();
}

Runner::~Runner() { stop(); }

void Runner::open() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the runner");
  socket = ends[0];
  // NVIDIA reports registers only when it compiles.
  child = start({command, {{"CUDA_CACHE_DISABLE", "1"}}, "/dev/null", ends[1]});
  close(ends[1]);
  Reply reply = exchange({.action = Action::Open, .device = device}, timeToOpen);
  if (!reply.error.empty()) {
    stop();
    throw std::runtime_error("cannot open a device: " + reply.error);
  }
  opened = reply;
}

int Runner::stop() {
  if (child < 0)
    return 0;
  kill(child, SIGKILL);
  close(socket);
  baselineIsLost = true;
  return waitFor(std::exchange(child, -1));
}

Reply Runner::exchange(const Request &request, Seconds limit) {
  auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);
  if (send(socket, encode(request)))
    if (std::optional<std::string> answer = receive(socket, deadline))
      return decode<Reply>(*answer);
  bool isLate = Clock::now() >= deadline;
  int status = stop();
  if (isLate || WIFSIGNALED(status))
    return {.error = "it " + describeEnd(isLate ? std::nullopt : std::optional(status), limit)};
  // The dynamic loader's status.
  if (WEXITSTATUS(status) == 127)
    return {.error = "the runner lacks a library; install an OpenCL loader (Debian: "
                     "ocl-icd-libopencl1)"};
  return {.error = "the driver " + describeEnd(status, limit)};
}

Reply Runner::ask(const Request &request, Seconds limit) {
  if (child < 0)
    open();
  if (request.action == Action::SetBaseline) {
    baseline = request;
    baselineLimit = limit;
    baselineIsLost = false;
  } else if (request.action != Action::Build && std::exchange(baselineIsLost, false)) {
    if (Reply reply = exchange(baseline, baselineLimit); !reply.error.empty()) {
      stop();
      return {.error = "the original failed when it was run again: " + reply.error};
    }
  }
  Reply reply = exchange(request, limit);
  // A failed launch can leave a context unusable, and a wrong one may have overwritten the inputs.
  if ((!reply.error.empty() && request.action != Action::Build) || !reply.difference.empty())
    stop();
  return reply;
}

} // namespace unspill::device
