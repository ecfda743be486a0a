// Build options from compile_commands.json and compile_flags.txt, as clang-tidy finds them.
#pragma once

#include "unspill/Program.h"

#include <memory>
#include <optional>

namespace clang::tooling {
class CompilationDatabase;
} // namespace clang::tooling

namespace unspill {

class CompileCommands {
public:
  /// One set of options for each command that compiles the file, from the nearest database in or
  /// above its directory, or in a `build` directory there. Throws RulesError if that is broken.
  std::vector<BuildOptions> buildsOf(const std::string &path, SourceLanguage language);
  /// Set if a command compiles the file as CUDA or HIP.
  std::optional<SourceLanguage> languageOf(const std::string &path);

private:
  using Database = std::shared_ptr<clang::tooling::CompilationDatabase>;
  Database databaseFor(const std::string &directory);

  std::map<std::string, Database> byDirectory;
};

} // namespace unspill
