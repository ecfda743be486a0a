// Writes files so that a kill, a full disk or another editor loses nothing.
#pragma once

#include "unspill/Finding.h"

#include <optional>
#include <span>
#include <string_view>

namespace unspill::cli {

struct FileWrite {
  std::string path;
  std::string_view bytes;
  /// What the file must still hold. Without it, the file is replaced or created.
  std::optional<std::string_view> expected;
  /// The file whose mode a new file gets.
  std::string model;
};

/// Writes all of the files or, if it returns an error, none. Follows symbolic links, and keeps
/// the mode and, where permitted, the owner.
std::optional<Message> writeFiles(std::span<const FileWrite> writes);

/// Writes a report to a file, a device or, for "-", standard output. Throws on an error.
void writeOutput(const std::string &path, std::string_view bytes);

} // namespace unspill::cli
