#include "Jobs.h"

#include "RulesFinder.h"
#include "unspill/Programs.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <set>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;

class Planner {
public:
  Planner(const Options &options, Sources &sources)
      : options(options), sources(sources), finder(options) {}

  Plan plan() && {
    if (options.readsStdin())
      addFile(sources.readStdin(options.stdinName).path, /*named=*/true);
    else
      for (const std::string &path : options.paths)
        addPath(path);
    for (auto &[rules, inputs] : groups)
      try {
        addJobs(rules, std::move(inputs));
      } catch (const RulesError &error) {
        addError(error);
      }
    for (const std::string &directory : barrenDirectories)
      if (llvm::none_of(result.inputs, [&](const SourceFile *file) {
            return matchesGlob("*", directory, file->path);
          }))
        result.warnings.push_back({{directory}, "no kernel sources in this directory"});
    return std::move(result);
  }

private:
  void addJobs(const std::shared_ptr<const Rules> &rules, Inputs inputs) {
    inputs.options = options.buildOptions;
    inputs.read = [&](const std::string &path) {
      const SourceFile &file = sources.get(path);
      return file.problem.empty() ? std::optional(file.bytes) : std::nullopt;
    };
    Programs found = programsOf(inputs, *rules);
    llvm::append_range(result.errors, found.errors);
    for (Program &program : found.programs) {
      for (const Piece &piece : program.pieces)
        if (piece.editable && seen.insert(&sources.get(piece.path)).second)
          result.inputs.push_back(&sources.get(piece.path));
      const std::string path = pathOf(program);
      result.jobs.push_back({path, std::move(program), rules});
    }
  }

  void addPath(const std::string &path) {
    if (std::error_code unreadable; !fs::is_directory(path, unreadable))
      return addFile(path, /*named=*/true);
    if (!addDirectory(path))
      barrenDirectories.push_back(path);
  }

  /// Returns whether there was a source file in it, or something that could not be read.
  bool addDirectory(const fs::path &directory) {
    std::error_code error;
    std::set<fs::directory_entry> entries;
    for (fs::directory_iterator entry(directory, error); !error && entry != fs::end(entry);
         entry.increment(error))
      entries.insert(*entry);
    bool found = bool(error);
    if (error)
      result.errors.push_back({{directory}, "cannot read the directory: " + error.message()});
    for (const fs::directory_entry &entry : entries) {
      std::string path = directory == "." ? entry.path().filename() : entry.path();
      if (entry.path().filename().native().starts_with('.'))
        continue;
      if (entry.is_directory(error)) {
        if (!entry.is_symlink(error) && !skips(path))
          found |= addDirectory(path);
      } else if (isKernelFile(path)) {
        addFile(path, /*named=*/false);
        found = true;
      } else if (mayHoldKernels(path) && !excludedByOption(path)) {
        if (const auto rules = rulesFor(path); rules && !rules->excludes(path))
          groupOf(rules).candidates.push_back(path);
      }
    }
    return found;
  }

  bool skips(const std::string &directory) {
    if (!options.outputDir.empty() && realPathOf(directory) == realPathOf(options.outputDir))
      return true;
    std::shared_ptr<const Rules> rules = rulesFor(directory);
    return excludedByOption(directory) || (rules && rules->excludes(directory));
  }

  bool excludedByOption(const std::string &path) const {
    return llvm::any_of(options.exclude, [&](const std::string &glob) {
      return matchesGlob(glob, ".", path) ||
             llvm::any_of(options.paths,
                          [&](const std::string &root) { return matchesGlob(glob, root, path); }) ||
             matchesGlob(glob, fs::path(path).parent_path(), path);
    });
  }

  void addFile(const std::string &path, bool named) {
    if (excludedByOption(path))
      return;
    std::shared_ptr<const Rules> rules = rulesFor(path);
    if (rules && rules->excludes(path))
      return;
    const SourceFile &file = sources.get(path);
    if (!seen.insert(&file).second)
      return;
    result.inputs.push_back(&file);
    if (!file.problem.empty())
      result.errors.push_back({{path}, file.problem});
    else if (file.bytes.starts_with("\xFF\xFE") || file.bytes.starts_with("\xFE\xFF"))
      result.errors.push_back({{path},
                               "the file is in UTF-16, which compilers do not read; "
                               "save it as UTF-8"});
    else if (llvm::StringRef(file.bytes).rtrim('\0').contains('\0') || file.bytes.starts_with('\0'))
      result.errors.push_back({{path}, "the file is binary, not source code"});
    else if (file.bytes.empty())
      (named ? result.errors : result.warnings).push_back({{path}, "the file is empty"});
    else if (rules)
      groupOf(rules).files.push_back(file.path);
  }

  std::shared_ptr<const Rules> rulesFor(const std::string &path) {
    try {
      return finder.forFile(path);
    } catch (const RulesError &error) {
      addError(error);
      return nullptr;
    }
  }

  void addError(const RulesError &error) {
    if (reported.insert(error.what()).second)
      result.errors.push_back(error.message);
  }

  Inputs &groupOf(const std::shared_ptr<const Rules> &rules) {
    auto group = std::ranges::find(groups, rules, &Group::first);
    return (group == groups.end() ? groups.emplace_back(Group{rules, {}}) : *group).second;
  }

  using Group = std::pair<std::shared_ptr<const Rules>, Inputs>;

  const Options &options;
  Sources &sources;
  RulesFinder finder;
  Plan result;
  std::vector<Group> groups;
  std::set<const SourceFile *> seen;
  std::set<std::string> reported;
  /// Directories that hold kernels only if a C++ file there does.
  std::vector<std::string> barrenDirectories;
};

} // namespace

Plan planJobs(const Options &options, Sources &sources) { return Planner(options, sources).plan(); }

} // namespace unspill::cli
