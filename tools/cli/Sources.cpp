#include "Sources.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace unspill::cli {
namespace {

const std::string tooLarge =
    "the file is larger than the limit of " + std::to_string(Sources::maxFileBytes >> 20) + " MB";

void take(SourceFile &file, llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> buffer) {
  if (buffer)
    file.bytes = (*buffer)->getBuffer();
  else
    file.problem = "cannot read the file: " + buffer.getError().message();
}

void read(SourceFile &file) {
  llvm::sys::fs::file_status status;
  bool exists = !llvm::sys::fs::status(file.path, status);
  if (exists && !llvm::sys::fs::is_regular_file(status))
    file.problem = "not a regular file; to read from a pipe, use '-'";
  else if (exists && status.getSize() > Sources::maxFileBytes)
    file.problem = tooLarge;
  else
    take(file, llvm::MemoryBuffer::getFile(file.path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false, /*IsVolatile=*/true));
}

} // namespace

const SourceFile &Sources::get(const std::string &path) {
  const SourceFile *&known = byName[path];
  if (!known) {
    std::string realPath = realPathOf(path);
    auto [entry, isNew] = byRealPath.try_emplace(realPath, SourceFile{path, realPath});
    if (isNew)
      read(entry->second);
    known = &entry->second;
  }
  return *known;
}

const SourceFile &Sources::readStdin(const std::string &path) {
  std::string realPath = realPathOf(path);
  SourceFile &file = byRealPath[realPath] = {path, realPath};
  take(file, llvm::MemoryBuffer::getSTDIN());
  if (file.bytes.size() > maxFileBytes)
    file.problem = tooLarge;
  return file;
}

std::string realPathOf(const std::string &path) {
  if (llvm::SmallString<256> real; !llvm::sys::fs::real_path(path, real))
    return std::string(real);
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::absolute(path, error);
  std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : real;
}

} // namespace unspill::cli
