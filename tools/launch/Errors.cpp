#include "launch/Errors.h"

#include <filesystem>
#include <stdexcept>

namespace unspill::device {

std::string explain(const std::exception &error) {
  if (const auto *file = dynamic_cast<const std::filesystem::filesystem_error *>(&error)) {
    // The calls that take no path, or a relative one, ask for the current directory.
    std::string place =
        file->path1().empty() ? "the current directory" : "'" + file->path1().string() + "'";
    return "cannot use " + place + ": " + file->code().message();
  }
  if (dynamic_cast<const std::runtime_error *>(&error))
    return error.what();
  if (dynamic_cast<const std::bad_alloc *>(&error) ||
      dynamic_cast<const std::length_error *>(&error))
    return "there is not enough memory";
  return "unspill has a bug; please report it, with the input and the command line";
}

} // namespace unspill::device
