// Builds and runs kernels for the CLI. It is a process of its own because drivers bring their own
// LLVM, and so that a kernel that hangs or crashes can be killed.
#include "launch/Channel.h"
#include "launch/Encoding.h"
#include "launch/Errors.h"
#include "runner/Stage.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

using namespace unspill::device;

namespace {

class Server {
public:
  Reply answer(const Request &request) {
    try {
      return perform(request);
    } catch (const cl::Error &error) {
      return {.error = describe(error)};
    } catch (const std::exception &error) {
      return {.error = explain(error)};
    }
  }

private:
  Reply perform(const Request &request) {
    switch (request.action) {
    case Action::Open:
      return {.device = device.emplace(request.device).device.getInfo<CL_DEVICE_NAME>(),
              .isGpu = device->isGpu()};
    case Action::Build:
      return {.kernels = device.value().resources(request.codes.at(0))};
    case Action::SetBaseline:
      stage.emplace(device.value(), request.launch, request.codes.at(0), request.chooseGroupSize);
      return {.wrote = stage->originalWrote()};
    case Action::Compare:
      return stage.value().compare(request.codes.at(0), request.tolerance, request.packsBits);
    case Action::Time:
      return {.timings = stage.value().time(request.codes)};
    case Action::Probe:
      return {.marks = stage.value().probe(request.codes.at(0), request.marks)};
    }
    return {.error = "unknown request"};
  }

  std::optional<Device> device;
  std::optional<Stage> stage;
};

/// A kernel that never ends must not outlive the CLI.
void exitOnHangUp() {
  pollfd channel{runnerChannel, POLLRDHUP, 0};
  while (poll(&channel, 1, -1) <= 0) {
  }
  _exit(0);
}

} // namespace

int main() {
  if (fcntl(runnerChannel, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("unspill-runner is started by 'unspill verify', 'tune' and 'report'\n", stderr);
    return 2;
  }
  std::thread(exitOnHangUp).detach();
  Server server;
  while (std::optional<std::string> message = receive(runnerChannel))
    if (!send(runnerChannel, encode(server.answer(decode<Request>(*message)))))
      break;
  _exit(0);
}
