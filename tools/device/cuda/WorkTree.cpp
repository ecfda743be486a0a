#include "device/cuda/WorkTree.h"

#include "device/Build.h"

#include <llvm/ADT/STLExtras.h>

#include <unistd.h>

#include <fstream>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;
using Entry = WorkTree::Entry;

/// What CMake and Meson generate names the user's tree by its absolute path, and would build there.
bool isLeftOut(const fs::path &path) {
  const std::string name = path.filename();
  if (llvm::is_contained({".git", ".unspill", "CMakeCache.txt", "CMakeFiles", "meson-private"},
                         name))
    return true;
  return (name == "Makefile" || name == "build.ninja") &&
         (fs::exists(path.parent_path() / "CMakeFiles") ||
          fs::exists(path.parent_path() / "meson-private"));
}

Entry entryOf(const fs::path &path) {
  Entry entry{fs::symlink_status(path).type()};
  if (entry.type == fs::file_type::regular)
    return {entry.type, fs::last_write_time(path), fs::file_size(path), path};
  if (entry.type == fs::file_type::symlink)
    entry.source = fs::read_symlink(path);
  return entry;
}

bool isSame(const Entry &one, const Entry &other) {
  return one.type == other.type && one.time == other.time && one.size == other.size &&
         (one.type != fs::file_type::symlink || one.source == other.source);
}

} // namespace

WorkTree::WorkTree(const std::string &root, const std::vector<std::string> &others)
    : top(realPath(folder.path()) + "/tree") {
  State originals;
  addOriginal(root, root, originals);
  for (const std::string &path : others)
    addOriginal(path, root, originals);
  fs::create_directory(top);
  restore(originals);
}

void WorkTree::addOriginal(const fs::path &path, const std::string &root, State &state) const {
  std::error_code unreadable;
  if (path == fs::path(top).parent_path() || (access(path.c_str(), R_OK) != 0 && errno == EACCES))
    return;
  for (fs::path above = path.parent_path(); above.has_relative_path() && !state.contains(above);
       above = above.parent_path())
    state[above] = {fs::file_type::directory};
  Entry &entry = state[path] = entryOf(path);
  if (entry.type == fs::file_type::symlink) {
    const std::string target = realPath(path.parent_path() / entry.source);
    entry.source = fs::path(shortPath(target, root)).is_relative() ? placeOf(target) : target;
  } else if (entry.type == fs::file_type::directory) {
    for (const fs::path &child : fs::directory_iterator(path, unreadable))
      if (!isLeftOut(child))
        addOriginal(child, root, state);
  }
}

WorkTree::State WorkTree::scan() const {
  State state;
  for (const fs::path &path : fs::recursive_directory_iterator(top))
    state[path.native().substr(top.size())] = entryOf(path);
  return state;
}

void WorkTree::write(const std::string &path, const std::string &bytes) {
  const fs::path place = placeOf(path);
  // A link that leads out of the copy must not be written through.
  if (!realPath(place.parent_path()).starts_with(top))
    throw std::runtime_error("cannot copy '" + shortPath(path) + "', which lies behind a link");
  fs::create_directories(place.parent_path());
  fs::remove(place);
  if (!(std::ofstream(place, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write in " + folder.path());
  // A file system's own clock is coarser, and may not have moved since the last build.
  fs::last_write_time(place, fs::file_time_type::clock::now());
}

WorkTree::State WorkTree::save() {
  State state = scan();
  for (auto &[path, entry] : state) {
    if (auto known = latest.find(path); known != latest.end() && isSame(known->second, entry)) {
      entry = known->second;
    } else if (entry.type == fs::file_type::regular) {
      entry.source = folder.path() + "/" + std::to_string(++savedFiles);
      fs::copy_file(placeOf(path), entry.source);
    }
  }
  return latest = state;
}

void WorkTree::restore(const State &state) {
  const State present = scan();
  auto isKept = [&](const std::string &path) {
    auto now = present.find(path), wanted = state.find(path);
    return now != present.end() && wanted != state.end() && isSame(now->second, wanted->second);
  };
  for (const std::string &path : llvm::make_first_range(llvm::reverse(present)))
    if (!isKept(path))
      fs::remove_all(placeOf(path));
  // A directory sorts before what is in it.
  for (const auto &[path, entry] : state) {
    if (isKept(path))
      continue;
    if (entry.type == fs::file_type::directory) {
      fs::create_directory(placeOf(path));
    } else if (entry.type == fs::file_type::symlink) {
      fs::create_symlink(entry.source, placeOf(path));
    } else if (entry.type == fs::file_type::regular) {
      fs::copy_file(entry.source, placeOf(path));
      fs::last_write_time(placeOf(path), entry.time);
    }
  }
  latest = state;
}

} // namespace unspill::device
