#include "engine/ProgramEntries.h"

#include "language/HostOptions.h"

#include <filesystem>

namespace unspill {
namespace {

namespace fs = std::filesystem;

Source readSource(const RulesValue &value) {
  if (value.kind != RulesValue::Kind::Map)
    return {.path = value.asPath(), .value = &value};
  value.allowKeys({"file", "string", "generated", "text"});
  if (const RulesValue *text = value.find("text")) {
    if (value.entries().size() > 1)
      value.fail("'text' goes with no other key");
    text->asString();
    return {.isGenerated = true, .value = text};
  }
  const RulesValue &file = value.require("file");
  Source source{.path = file.asPath(), .value = &file};
  if (const RulesValue *string = value.find("string")) {
    source.string = string->asUnsigned();
    if (source.string == 0)
      string->fail("raw strings are counted from 1");
  }
  if (const RulesValue *generated = value.find("generated"))
    source.isGenerated = generated->asBool();
  return source;
}

/// A string as the host passes it, or a list of such strings.
BuildOptions readOptions(const RulesValue &value, const std::string &directory) {
  const BuildOptions options = splitBuildOptions(llvm::join(value.asStrings(), " "));
  for (const std::string &error : HostOptions(options).errors)
    value.fail(error);
  return withPathsFrom(directory, options);
}

ProgramEntry readEntry(const RulesValue &value) {
  value.allowKeys(
      {"files", "prefix", "sources", "options", "builds", "drop-includes", "work-group-sizes"});
  ProgramEntry entry{.directory = fs::absolute(value.location.path).parent_path()};
  for (const RulesValue &field : value.entries()) {
    if (field.key == "files")
      entry.globs = field.asStrings();
    else if (field.key == "options")
      entry.options = readOptions(field, entry.directory);
    else if (field.key == "drop-includes")
      entry.dropsIncludes = field.asBool();
    else if (field.key == "work-group-sizes")
      for (const RulesValue &size : field.entries())
        entry.workGroupSizes[size.key] = size.asGroupSize();
    else if (field.key == "builds")
      for (const RulesValue &build : field.items())
        entry.builds.push_back(readOptions(build, entry.directory));
    else
      llvm::transform(field.items(),
                      std::back_inserter(field.key == "prefix" ? entry.prefix : entry.sources),
                      readSource);
  }
  if (entry.globs.empty() == entry.sources.empty())
    value.fail("a program needs either 'files' or 'sources'");
  if (!entry.sources.empty() && !entry.prefix.empty())
    value.require("prefix").fail("'prefix' goes with 'files'; put these first in 'sources'");
  return entry;
}

} // namespace

bool ProgramEntry::matches(const std::string &path) const {
  return llvm::any_of(globs,
                      [&](const std::string &glob) { return matchesGlob(glob, directory, path); });
}

bool ProgramEntry::names(const std::string &path) const {
  return llvm::any_of(globs, [&](const std::string &glob) {
    return fs::path(glob).filename() == fs::path(path).filename() &&
           matchesGlob(glob, directory, path);
  });
}

std::vector<ProgramEntry> readProgramEntries(const Rules &rules) {
  std::vector<ProgramEntry> entries;
  for (const RulesValue *section : rules.sections("programs"))
    llvm::transform(section->items(), std::back_inserter(entries), readEntry);
  return entries;
}

BuildOptions withPathsFrom(const std::string &directory, BuildOptions options) {
  const HostOptions host(options);
  for (size_t i = 0; i < options.size(); ++i)
    for (const std::string flag : {"-I", "-isystem", "-iquote", "-include", "-imacros"}) {
      if (!options[i].starts_with(flag))
        continue;
      const size_t start = options[i] == flag ? 0 : flag.size();
      if (start == 0 && ++i == options.size())
        break;
      const std::string name = options[i].substr(start);
      options[i].replace(start, std::string::npos,
                         flag == "-include" || flag == "-imacros"
                             ? host.findInclude(name, directory)
                             : (fs::path(directory) / name).native());
      break;
    }
  return options;
}

} // namespace unspill
