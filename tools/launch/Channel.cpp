#include "launch/Channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdint>

namespace unspill::device {
namespace {

using Length = std::uint32_t;

bool readAll(int descriptor, char *to, std::size_t size, Clock::time_point deadline) {
  while (size > 0) {
    auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd input{descriptor, POLLIN, 0};
    int ready = poll(&input, 1, static_cast<int>(std::clamp<std::int64_t>(left, 0, INT_MAX)));
    ssize_t count = ready > 0 ? read(descriptor, to, size) : ready;
    if (count < 0 && errno == EINTR)
      continue;
    if (count <= 0)
      return false;
    to += count;
    size -= count;
  }
  return true;
}

} // namespace

std::string frame(std::string_view message) {
  auto length = static_cast<Length>(message.size());
  return std::string(reinterpret_cast<const char *>(&length), sizeof length).append(message);
}

bool send(int socket, std::string_view message) {
  std::string framed = frame(message);
  for (std::string_view rest = framed; !rest.empty();) {
    ssize_t count = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR)
      return false;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

std::optional<std::string> receive(int descriptor, Clock::time_point deadline) {
  Length length = 0;
  if (!readAll(descriptor, reinterpret_cast<char *>(&length), sizeof length, deadline))
    return std::nullopt;
  std::string message(length, '\0');
  if (!readAll(descriptor, message.data(), length, deadline))
    return std::nullopt;
  return message;
}

} // namespace unspill::device
