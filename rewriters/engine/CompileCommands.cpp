#include "engine/CompileCommands.h"

#include "engine/ProgramEntries.h"
#include "language/HostOptions.h"
#include "language/cuda/Toolkit.h"

#include <clang/Options/Options.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

using namespace clang::tooling;

namespace unspill {
namespace {

namespace fs = std::filesystem;

/// Adds the arguments that clBuildProgram takes too, each in its plainest spelling. `visibility`
/// says whether they are for Clang's driver or for its front end.
void addBuildOptions(llvm::ArrayRef<std::string> words, unsigned visibility,
                     BuildOptions &options) {
  using namespace clang::options;
  static const std::map<unsigned, const char *> flags = {{OPT_D, "-D"},
                                                         {OPT_U, "-U"},
                                                         {OPT_I, "-I"},
                                                         {OPT_isystem, "-isystem"},
                                                         {OPT_idirafter, "-isystem"},
                                                         {OPT_iquote, "-iquote"},
                                                         {OPT_include, "-include"},
                                                         {OPT_imacros, "-imacros"}};
  const auto pointers =
      llvm::map_to_vector(words, [](const std::string &word) { return word.c_str(); });
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList arguments = clang::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(visibility));
  std::vector<std::string> forwarded;
  for (const llvm::opt::Arg *argument : arguments) {
    const unsigned id = argument->getOption().getID();
    const llvm::StringRef word = words[argument->getIndex()];
    const llvm::StringRef value = argument->getNumValues() ? argument->getValue() : "";
    if (id == OPT_Xclang || id == OPT_Xpreprocessor || id == OPT_Wp_COMMA) {
      llvm::append_range(forwarded, argument->getValues());
    } else if (id == OPT_include && llvm::sys::path::filename(value).starts_with("opencl-c")) {
      // The built-ins are declared in every parse.
    } else if (const auto flag = flags.find(id); flag != flags.end()) {
      if (word == flag->second || id == OPT_include || id == OPT_imacros)
        options.insert(options.end(), {flag->second, value.str()});
      else
        options.push_back(flag->second + value.str());
    } else if (id == OPT_std_EQ && value.starts_with_insensitive("cl")) {
      options.push_back("-std=" + value.str());
    } else if (word.starts_with("-cl-")) {
      options.push_back(word.str());
    }
  }
  if (!forwarded.empty())
    addBuildOptions(forwarded, CC1Option, options);
}

/// nvcc names a response file with an option of its own.
BuildOptions withOptionsFiles(const CompileCommand &command) {
  BuildOptions words;
  for (const auto [index, word] : llvm::enumerate(command.CommandLine)) {
    const bool isFile = index > 0 && llvm::is_contained({"--options-file", "-optf"},
                                                        command.CommandLine[index - 1]);
    if (!isFile)
      words.push_back(word);
    else if (const auto buffer =
                 llvm::MemoryBuffer::getFile((fs::path(command.Directory) / word).native()))
      llvm::append_range(words, splitBuildOptions((*buffer)->getBuffer()));
  }
  return words;
}

BuildOptions buildOptionsIn(llvm::ArrayRef<std::string> command, const std::string &directory) {
  BuildOptions options;
  addBuildOptions(command, clang::options::ClangOption, options);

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

std::vector<BuildOptions> CompileCommands::buildsOf(const std::string &path,
                                                    SourceLanguage language) {
  const fs::path file = fs::absolute(path).lexically_normal();
  std::vector<BuildOptions> builds;
  if (const Database database = databaseFor(file.parent_path()))
    for (const CompileCommand &command : database->getCompileCommands(file.native()))
      builds.push_back(
          language == SourceLanguage::OpenCL
              ? buildOptionsIn(command.CommandLine, command.Directory)
              : withPathsFrom(command.Directory, plainCudaOptions(withOptionsFiles(command))));
  return builds;
}

std::optional<SourceLanguage> CompileCommands::languageOf(const std::string &path) {
  const fs::path file = fs::absolute(path).lexically_normal();
  if (const Database database = databaseFor(file.parent_path()))
    for (const CompileCommand &command : database->getCompileCommands(file.native()))
      if (const auto language = languageAskedFor(command.CommandLine))
        return language;
  return std::nullopt;
}

} // namespace unspill
