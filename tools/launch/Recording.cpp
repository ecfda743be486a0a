#include "launch/Recording.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace unspill::device {
namespace {

/// Stored recordings depend on this hash, which is part of libstdc++'s ABI.
std::string stemFor(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>()(bytes)) + "-" + std::to_string(bytes.size());
}

} // namespace

std::string storeData(const std::string &folder, std::string_view bytes, std::string_view suffix) {
  std::string name = stemFor(bytes) + std::string(suffix);
  std::string path = folder + "/" + name;
  if (std::filesystem::exists(path))
    return name;
  // Another thread or process may be storing the same bytes.
  std::string draft = path + "." + std::to_string(gettid());
  std::ofstream file(draft, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) {
    int cause = errno;
    std::filesystem::remove(draft);
    throw std::system_error(cause, std::generic_category(), "cannot write in " + folder);
  }
  std::filesystem::rename(draft, path);
  return name;
}

std::string loadData(const std::string &path) {
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = std::move(stream).str();
  if (stemFor(bytes) != std::filesystem::path(path).stem())
    throw std::runtime_error("the recording's file '" + path +
                             "' is missing or damaged; run 'unspill record' again");
  return bytes;
}

} // namespace unspill::device
