#include "support/Scratch.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace unspill::test {

std::string readFile(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << "cannot read " << path;
  return {std::istreambuf_iterator<char>(file), {}};
}

void writeFile(const std::filesystem::path &path, std::string_view bytes) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  std::ofstream file(path, std::ios::binary);
  EXPECT_TRUE(file << bytes << std::flush) << "cannot write " << path;
}

std::ostream &operator<<(std::ostream &stream, const Exit &exit) {
  return stream << "exit status " << exit.status << '\n' << exit.out << exit.err;
}

Exit runCommand(const std::vector<std::string> &command, const std::filesystem::path &folder) {
  const Scratch streams;
  const std::string out = streams.path() / "out", err = streams.path() / "err";
  std::vector<llvm::StringRef> arguments = {"env", "-C", folder.c_str()};
  arguments.insert(arguments.end(), command.begin(), command.end());
  const int status =
      llvm::sys::ExecuteAndWait("/usr/bin/env", arguments, std::nullopt, {"", out, err});
  return {status, readFile(out), readFile(err)};
}

Scratch::Scratch() {
  llvm::SmallString<64> name;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("unspill-test", name))
    throw std::system_error(error);
  folder = name.c_str();
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

std::string Scratch::write(const std::string &name, std::string_view bytes) const {
  writeFile(folder / name, bytes);
  return folder / name;
}

} // namespace unspill::test
