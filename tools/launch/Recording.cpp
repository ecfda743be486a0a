#include "launch/Recording.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <system_error>

namespace unspill::device {

std::string storeData(const std::string &folder, std::string_view bytes, std::string_view suffix) {
  std::string name = std::to_string(std::hash<std::string_view>()(bytes)) + "-" +
                     std::to_string(bytes.size()) + std::string(suffix);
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

} // namespace unspill::device
