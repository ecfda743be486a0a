#include "steps/group/RequireGroupSize.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Kernel.h"

using namespace clang;

namespace unspill {

namespace {

/// The definition passes it on to the declarations after it, and need not repeat those before.
Outcome addBeforeName(Edits &edits, const FunctionDecl &kernel, const Text &attribute) {
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  const FunctionDecl &definition = pattern ? *pattern : kernel;
  const SourceLocation name = definition.getQualifier() ? definition.getQualifierLoc().getBeginLoc()
                                                        : definition.getLocation();
  if (const auto range = edits.locate(name))
    edits.insert(range->begin, attribute + " ");
  return std::nullopt;
}

} // namespace

Outcome requireGroupSize(Edits &edits, const FunctionDecl &kernel,
                         const std::array<unsigned, 3> &size) {
  const Unit &unit = edits.unit;
  const RequiredSize required = requiredGroupSize(unit, kernel);
  if (required.dependsOnBuild)
    return required.dependsOnBuild;
  if (required.size == size || (required.mostItems && *required.mostItems <= itemCount(size)))
    return std::nullopt;
  if (required.mostItems)
    return Refusal{required.place,
                   "the kernel allows groups of " + std::to_string(*required.mostItems)};
  if (const CallExpr *call =
          has(unit, Feature::LaunchSites) ? codeRunBy(unit, kernel).openCall : nullptr)
    return Refusal{unit.place(call),
                   "what is called here may need more registers than launch bounds leave it"};
  if (has(unit, Feature::LaunchSites))
    return addBeforeName(edits, kernel, languageOf(unit).groupAttribute(size));
  if (required.size)
    return Refusal{required.place, "the kernel requires groups of " + toString(*required.size)};

  for (const FunctionDecl *declaration : kernel.redecls()) {
    // A prototype in an included file inherits the attribute.
    const SourceLocation begin = declaration->getBeginLoc();
    // So does one that shares its specifiers with another kernel's.
    const auto sharesBegin = [&](const Decl *other) {
      return other != declaration && other->getBeginLoc() == begin;
    };
    if (!unit.isInText(begin) || llvm::any_of(unit.declarations(), sharesBegin))
      continue;
    if (unit.tokensIn(unit.extent(begin)).front().location != begin) {
      edits.requireWritten(begin);
      continue;
    }
    const unsigned offset = unit.offset(begin);
    const StringRef before = unit.text().str().take_front(offset).rtrim(" \t");
    const bool startsLine = before.empty() || before.ends_with("\n");
    edits.insert(offset, languageOf(unit).groupAttribute(size) + (startsLine ? "\n" : " "));
  }
  return std::nullopt;
}

} // namespace unspill
