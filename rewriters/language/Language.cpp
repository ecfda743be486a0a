#include "language/Language.h"

#include "language/opencl/OpenCL.h"
#include "source/parse/Parser.h"
#include "source/text/Document.h"

using namespace clang;

namespace unspill {

const Language &languageOf(const Program &) { return openCL(); }

const Language &languageOf(const ASTContext &ast) {
  invariant(ast.getLangOpts().OpenCL, "every parse is of a known language");
  return openCL();
}

std::shared_ptr<const Unit> parseProgram(const Program &program) {
  return Parser(program, languageOf(program), {})
      .parse(Document(program).text(), {program.builds.front()});
}

std::optional<Builtin> builtinOf(const FunctionDecl *callee) {
  if (!callee || !callee->getIdentifier() || callee->getDefinition())
    return std::nullopt;
  const ASTContext &ast = callee->getASTContext();
  if (!callee->isImplicit() && !ast.getSourceManager().isInSystemHeader(callee->getLocation()))
    return std::nullopt;
  return languageOf(ast).describe(*callee);
}

std::string nameOf(const Unit &unit, QualType type) {
  const std::string name = languageOf(unit).nameOf(type);
  return name.empty() ? type.getUnqualifiedType().getAsString() : name;
}

} // namespace unspill
