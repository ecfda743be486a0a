#include "language/Hints.h"

#include "source/parse/Directives.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>

using namespace clang;

namespace unspill {
namespace {

constexpr size_t MaxHintedMacros = 8;

/// The macro that the conditional around the #error at `offset` tests.
std::string macroTestedAt(const Parse &parse, unsigned offset) {
  const Directives directives(parse.text.str(), parse.ast->getLangOpts(), /*keepWords=*/false);
  std::vector<std::string> tested;
  for (const Directive &directive : directives.all) {
    if (directive.range.begin > offset)
      break;
    if (directive.kind == Directive::If)
      tested.push_back(directive.name);
    else if (directive.kind == Directive::EndIf && !tested.empty())
      tested.pop_back();
  }
  return tested.empty() ? "" : tested.back();
}

} // namespace

StringRef undeclaredName(const Parse::Error &error) {
  if (error.id != diag::err_undeclared_var_use && error.id != diag::err_unknown_typename)
    return {};
  return StringRef(error.text).split('\'').second.split('\'').first;
}

void addHints(Parse &parse) {
  const SourceManager &sources = parse.ast->getSourceManager();
  // Hosts that pass one macro mostly pass several.
  llvm::SmallSetVector<StringRef, 8> macros;
  for (const Parse::Error &error : parse.errors)
    if (const StringRef name = undeclaredName(error); !name.empty() && name == name.upper())
      macros.insert(name);
  for (Parse::Error &error : parse.errors) {
    std::string name = undeclaredName(error).str();
    if (error.id == diag::err_pp_hash_error && sources.isWrittenInMainFile(error.location))
      name = macroTestedAt(parse, sources.getFileOffset(error.location));
    if (!name.empty()) {
      error.hint = "if the host defines it, add '-- -D" + name + "=VALUE";
      for (const StringRef other : macros.getArrayRef().take_front(MaxHintedMacros))
        error.hint += other == name ? "" : " -D" + other.str() + "=VALUE";
      error.hint += "' or list the options under 'programs' in .unspill.yaml";
    }
    if (error.id == diag::err_pp_file_not_found)
      error.hint = "add '-- -I DIRECTORY', or set 'drop-includes' under 'programs' in "
                   ".unspill.yaml if the host removes this line";
  }
}

} // namespace unspill
