#include "engine/CompileCommands.h"

#include "engine/ProgramEntries.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

using namespace clang::tooling;

namespace unspill {
namespace {

namespace fs = std::filesystem;

/// The arguments of a compiler's command that clBuildProgram takes too.
BuildOptions buildOptionsIn(llvm::ArrayRef<std::string> command, const std::string &directory) {
  const auto flags = {"-D", "-U", "-I", "-isystem", "-iquote", "-include"};
  BuildOptions options;
  for (size_t i = 0; i < command.size(); ++i) {
    const llvm::StringRef word = command[i];
    if (llvm::is_contained(flags, word) && i + 1 < command.size())
      options.insert(options.end(), {word.str(), command[++i]});
    else if (word.starts_with("-cl-") || word.starts_with_insensitive("-std=cl") ||
             (!word.starts_with("-include-") &&
              llvm::any_of(flags, [&](const char *flag) { return word.starts_with(flag); })))
      options.push_back(word.str());
  }
  return withPathsFrom(directory, std::move(options));
}

} // namespace

CompileCommands::Database CompileCommands::databaseFor(const std::string &directory) {
  if (const auto known = byDirectory.find(directory); known != byDirectory.end())
    return known->second;
  for (const char *name :
       {"compile_flags.txt", "compile_commands.json", "build/compile_commands.json"}) {
    const fs::path path = fs::path(directory) / name;
    if (!llvm::sys::fs::is_regular_file(path.native()))
      continue;
    std::string error;
    std::unique_ptr<CompilationDatabase> database;
    if (path.extension() == ".txt")
      database = FixedCompilationDatabase::loadFromFile(path.native(), error);
    else
      database =
          JSONCompilationDatabase::loadFromFile(path.native(), error, JSONCommandLineSyntax::Gnu);
    if (!database)
      throw RulesError({{path}, "cannot read the compilation database: " + error});
    return byDirectory[directory] =
               expandResponseFiles(std::move(database), llvm::vfs::createPhysicalFileSystem());
  }
  const std::string parent = fs::path(directory).parent_path();
  return byDirectory[directory] = parent == directory ? nullptr : databaseFor(parent);
}

std::vector<BuildOptions> CompileCommands::buildsOf(const std::string &path) {
  const fs::path file = fs::absolute(path).lexically_normal();
  std::vector<BuildOptions> builds;
  if (const Database database = databaseFor(file.parent_path()))
    for (const CompileCommand &command : database->getCompileCommands(file.native()))
      builds.push_back(buildOptionsIn(command.CommandLine, command.Directory));
  return builds;
}

} // namespace unspill
