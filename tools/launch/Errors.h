// Exceptions in words for the user.
#pragma once

#include <exception>
#include <string>

namespace unspill::device {

/// The project throws std::runtime_error with a message for the user, which is returned as it is.
/// What a library says in an exception is for programmers, and is never returned.
std::string explain(const std::exception &error);

} // namespace unspill::device
