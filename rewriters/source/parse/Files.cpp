#include "source/parse/Files.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <mutex>

using namespace llvm;

namespace unspill {
namespace {

struct BuiltinHeader {
  StringLiteral path;
  StringLiteral text;
};

constexpr BuiltinHeader BuiltinHeaders[] = {
#include "ClangHeaders.inc"
};

vfs::Status statusInMemory(StringRef path, sys::fs::file_type type, size_t size) {
  return {
      path, sys::fs::UniqueID(~0ULL, xxh3_64bits(path)), {}, 0, 0, size, type, sys::fs::all_read};
}

class OpenFile : public vfs::File {
public:
  OpenFile(vfs::Status status, StringRef bytes) : known(std::move(status)), bytes(bytes) {}

  ErrorOr<vfs::Status> status() override { return known; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                   bool) override {
    return MemoryBuffer::getMemBuffer(bytes, name.str(), /*RequiresNullTerminator=*/false);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status known;
  StringRef bytes;
};

} // namespace

std::string absolutePath(StringRef path) {
  SmallString<256> result(path);
  if (!sys::fs::make_absolute(result))
    sys::path::remove_dots(result);
  return result.str().str();
}

Files::Files() : ProxyFileSystem(vfs::getRealFileSystem()) {

  for (const auto &[name, text] : BuiltinHeaders) {
    const std::string path = (BuiltinDirectory + "/" + name).str();
    const StringRef folder = sys::path::parent_path(path);
    files[folder].status = statusInMemory(folder, sys::fs::file_type::directory_file, 0);
    add(path, text);
  }
}

void Files::add(StringRef path, StringRef bytes, std::shared_ptr<const void> owner) {
  files[absolutePath(path)] = {statusInMemory(path, sys::fs::file_type::regular_file, bytes.size()),
                               bytes, bytes.size() + 1, std::move(owner)};
}

Files::File Files::read(StringRef path) {
  const ErrorOr<vfs::Status> found = getUnderlyingFS().status(path);
  if (!found)
    return {found};
  if (found->isDirectory())
    return {found, {}, 1};
  // Reading a device or a pipe might never end.
  if (!found->isRegularFile())
    return {std::errc::invalid_argument};
  if (found->getSize() > MaxFileBytes)
    return {std::errc::file_too_large};
  auto buffer = getUnderlyingFS().getBufferForFile(path, -1, /*RequiresNullTerminator=*/true,
                                                   /*IsVolatile=*/true);
  if (!buffer)
    return {buffer.getError()};
  const StringRef bytes = (*buffer)->getBuffer();
  return {vfs::Status::copyWithNewSize(*found, bytes.size()), bytes, xxh3_64bits(bytes),
          std::shared_ptr<MemoryBuffer>(std::move(*buffer))};
}

const Files::File &Files::get(StringRef path) {
  const auto [entry, isNew] = files.try_emplace(absolutePath(path));
  if (isNew)
    entry->second = read(entry->first());
  return entry->second;
}

bool Files::hasNamesake(StringRef path) {
  static std::mutex mutex;
  static StringMap<bool> known;
  const std::string whole = absolutePath(path);
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = known.try_emplace(whole, false);
  if (!isNew)
    return entry->second;
  const StringRef folder = sys::path::parent_path(whole);
  std::error_code error;
  for (sys::fs::directory_iterator beside(sys::path::parent_path(folder), error), end;
       beside != end && !error && !entry->second; beside.increment(error))
    entry->second = beside->path() != folder &&
                    sys::fs::is_regular_file(beside->path() + "/" + sys::path::filename(whole));
  return entry->second;
}

const Files::File &Files::lookUp(const Twine &path) {
  const std::string name = path.str();
  const File &file = get(name);
  if (!StringRef(name).starts_with(BuiltinDirectory))
    lookups[name] = file.hash;
  return file;
}

bool Files::areUnchanged(const Lookups &earlier) {
  return all_of(earlier, [&](const auto &old) { return get(old.first).hash == old.second; });
}

ErrorOr<vfs::Status> Files::status(const Twine &path) {
  const File &file = lookUp(path);
  if (!file.status)
    return file.status;
  return vfs::Status::copyWithNewName(*file.status, path);
}

ErrorOr<std::unique_ptr<vfs::File>> Files::openFileForRead(const Twine &path) {
  const File &file = lookUp(path);
  if (!file.status)
    return file.status.getError();
  return std::make_unique<OpenFile>(vfs::Status::copyWithNewName(*file.status, path), file.bytes);
}

} // namespace unspill
