// The CLI's end of a runner process.
#pragma once

#include "device/Process.h"
#include "launch/Channel.h"
#include "launch/Protocol.h"

namespace unspill::device {

/// After a crash, a hang or a failed launch, the next request starts a new process and brings it to
/// where the old one was, so that a bad kernel costs only itself.
class Runner {
public:
  /// `wrapper` is a command line that the runner's is appended to. Throws if the device cannot be
  /// opened.
  explicit Runner(std::string device, std::vector<std::string> wrapper = {});
  Runner(const Runner &) = delete;
  Runner &operator=(const Runner &) = delete;
  ~Runner();

  /// A crash or a time-out comes back as the reply's error.
  Reply ask(const Request &request, Seconds limit);

  const std::string &deviceName() const { return opened.device; }
  bool isGpu() const { return opened.isGpu; }

private:
  void open();
  Reply exchange(const Request &request, Seconds limit);
  /// Returns the status as waitpid gives it.
  int stop();

  std::string device;
  std::vector<std::string> command;
  Reply opened;
  pid_t child = -1;
  int socket = -1;
  Request baseline;
  Seconds baselineLimit{};
  bool baselineIsLost = false;
};

} // namespace unspill::device
