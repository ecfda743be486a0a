// Messages of any length over a socket or a file.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace unspill::device {

using Clock = std::chrono::steady_clock;

/// `message` with its length in front, as `receive` reads it.
std::string frame(std::string_view message);

/// Returns false if the other end has gone.
bool send(int socket, std::string_view message);

/// Returns nothing at the end of the input or at the deadline.
std::optional<std::string> receive(int descriptor,
                                   Clock::time_point deadline = Clock::time_point::max());

} // namespace unspill::device
