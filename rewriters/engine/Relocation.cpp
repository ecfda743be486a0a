#include "engine/Relocation.h"

#include "language/HostOptions.h"
#include "unspill/RulesValue.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace unspill {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

std::string bytesOf(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// The paths of the recorded sources and headers. Those within the root are relative to it.
std::vector<std::string> recordedFiles(const std::string &folder) {
  std::vector<std::string> paths;
  const std::optional<llvm::json::Value> recording =
      llvm::expectedToOptional(llvm::json::parse(bytesOf(folder + "/recording.json")));
  const llvm::json::Object *object = recording ? recording->getAsObject() : nullptr;
  if (const llvm::json::Array *files = object ? object->getArray("files") : nullptr)
    for (const llvm::json::Value &file : *files)
      if (const llvm::json::Object *entry = file.getAsObject())
        paths.push_back(entry->getString("path").value_or("").str());
  return paths;
}

/// For a recording that does not name its root. The include directories of a program that has an
/// #include end with those of its sources and with the one that it ran in.
std::string inferRoot(const std::string &folder) {
  const std::string path = folder + "/rules.yaml";
  const RulesValue rules = RulesValue::parse(bytesOf(path), path);
  std::vector<std::string> directories;
  if (const RulesValue *programs = rules.find("programs"))
    for (const RulesValue &program : programs->items())
      if (const RulesValue *builds = program.find("builds"))
        for (const std::string &options : builds->asStrings())
          llvm::append_range(directories,
                             HostOptions(splitBuildOptions(options)).includeDirectories);
  const std::vector<std::string> files = recordedFiles(folder);
  const auto holdsFile = [&](const std::string &directory) {
    return llvm::any_of(files, [&](StringRef file) { return file.starts_with(directory + "/"); });
  };
  // A directory that holds a file with an absolute path lay outside the project.
  std::erase_if(directories, holdsFile);
  if (directories.empty())
    return {};
  // One that ends in a folder of the project's lay just as deep within it. The last is as a rule
  // the root, whose own name may be that of such a folder.
  std::vector<std::string> roots;
  for (const std::string &directory : directories)
    for (size_t at = 0; (at = directory.find('/', at + 1)) != std::string::npos;)
      if (holdsFile(directory.substr(at + 1)))
        roots.push_back(directory.substr(0, at));
  return roots.empty() || llvm::is_contained(roots, directories.back()) ? directories.back()
                                                                        : roots.front();
}

} // namespace

std::string Relocation::apply(const std::string &options) const {
  if (from.empty() || from == to)
    return options;
  BuildOptions words = splitBuildOptions(options);
  // A path is a word, or the value of an option, as in -I/path and -DKERNELS="/path".
  for (std::string &word : words) {
    const size_t start = word.find('/');
    StringRef path = StringRef(word).substr(start);
    const StringRef head = StringRef(word).substr(0, start);
    const bool isAbsolute = head.empty() || head.ends_with('=') || head.ends_with('"') ||
                            llvm::is_contained({"-I", "-isystem", "-iquote", "-include"}, head);
    if (isAbsolute && path.consume_front(from) &&
        (path.empty() || path.starts_with('/') || path.starts_with('"')))
      word.replace(start, from.size(), to);
  }
  return joinBuildOptions(words);
}

Relocation relocationOf(const std::string &folder) {
  std::string from = StringRef(bytesOf(folder + "/" + recordedRootFile)).rtrim('\n').str();
  return {from.empty() ? inferRoot(folder) : from,
          fs::weakly_canonical(fs::absolute(folder)).parent_path()};
}

std::string joinBuildOptions(const BuildOptions &options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::interleave(
      options, out,
      [&](StringRef option) { llvm::sys::printArg(out, option, /*Quote=*/option.contains('\'')); },
      " ");
  return text;
}

} // namespace unspill
