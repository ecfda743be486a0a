#include "device/ParsedCode.h"

#include "device/Build.h"
#include "source/parse/Parser.h"
#include "source/text/Document.h"

#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace unspill::device {
namespace {

/// A device runs this one build. If others were allowed for, a macro that they could define
/// otherwise would hide the calls in it.
std::shared_ptr<const Unit> parse(const Code &code) {
  const char *name = code.language == SourceLanguage::OpenCL ? "<program>.cl" : "<program>.cu";
  const Program program{
      .pieces = {{name, code.source}}, .builds = {code.options}, .language = code.language};
  return Parser(program, languageOf(program), {.areAllListed = true})
      .parse(Document(program).text(), {code.options});
}

} // namespace

ParsedCode::ParsedCode(Code given) : code(std::move(given)), parsed(parse(code)) {
  for (const Decl *decl : parsed->ast().getTranslationUnitDecl()->decls())
    if (const auto *function = dyn_cast<FunctionDecl>(decl);
        function && isKernel(*function) && function->doesThisDeclarationHaveABody())
      defined.push_back(function);
}

const FunctionDecl *ParsedCode::kernel(const std::string &name) const {
  auto found = std::ranges::find(defined, name, &FunctionDecl::getNameAsString);
  return found == defined.end() ? nullptr : *found;
}

Spot ParsedCode::spotOf(SourceLocation location) const {
  const SourceManager &sources = parsed->sources();
  auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (file == sources.getMainFileID() || !entry)
    return {"", offset};
  std::string header = realPath(entry->getName().str());
  if (header.starts_with(code.mirror + "/"))
    header.erase(0, code.mirror.size());
  return {header, offset};
}

std::pair<std::string, unsigned> ParsedCode::placeOf(SourceLocation location) const {
  auto [header, offset] = spotOf(location);
  if (!header.empty())
    return {shortPath(header), offset};
  const auto &[start, path] = *std::prev(code.origins.upper_bound(offset));
  return {path.empty() ? "<text>" : shortPath(path), path.empty() ? offset : offset - start};
}

std::vector<const FunctionDecl *> functionsRunBy(const FunctionDecl *function) {
  llvm::SetVector<const FunctionDecl *, std::vector<const FunctionDecl *>> functions;
  functions.insert(function);
  for (std::size_t next = 0; next < functions.size(); ++next)
    forEach<CallExpr>(functions[next]->getBody(), [&](const CallExpr *call) {
      if (const FunctionDecl *callee = call->getDirectCallee(); callee && callee->getDefinition())
        functions.insert(callee->getDefinition());
    });
  return functions.takeVector();
}

} // namespace unspill::device
