// The files that the parses of one program see. Each is read once, so every step sees the same.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace unspill {

/// Holds Clang's own headers, which are built into the library.
inline constexpr llvm::StringLiteral BuiltinDirectory = "/<built-in>";
/// No source file or header may be larger.
inline constexpr size_t MaxFileBytes = 64 << 20;

class Files : public llvm::vfs::ProxyFileSystem {
public:
  Files();

  struct File {
    llvm::ErrorOr<llvm::vfs::Status> status = std::errc::no_such_file_or_directory;
    /// Followed by a null byte.
    llvm::StringRef bytes;
    /// Differs when the bytes do; 0 for a file that is missing.
    std::uint64_t hash = 0;
    std::shared_ptr<const void> owner;
  };
  const File &get(llvm::StringRef path);
  /// Whether a folder beside that of `path` has a file of the same name.
  static bool hasNamesake(llvm::StringRef path);

  /// Makes `path` hold `bytes`, whatever is on disk.
  void add(llvm::StringRef path, llvm::StringRef bytes, std::shared_ptr<const void> owner = {});

  /// The hash of each path that was looked for.
  using Lookups = std::map<std::string, std::uint64_t>;
  /// Returns the lookups that Clang has made since the last call.
  Lookups takeLookups() { return std::exchange(lookups, {}); }
  bool areUnchanged(const Lookups &earlier);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return bool(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

private:
  File read(llvm::StringRef path);
  const File &lookUp(const llvm::Twine &path);

  llvm::StringMap<File> files;
  Lookups lookups;
};

/// Without `.` components.
std::string absolutePath(llvm::StringRef path);

} // namespace unspill
