#include "language/Language.h"

#include "language/cuda/Cuda.h"
#include "language/opencl/OpenCL.h"
#include "source/parse/Parser.h"
#include "source/text/Document.h"

using namespace clang;

namespace unspill {

const Language &languageOf(const Program &program) {
  return program.language == SourceLanguage::OpenCL ? openCL()
         : program.language == SourceLanguage::Cuda ? cuda()
                                                    : hip();
}

const Language &languageOf(const ASTContext &ast) {
  const LangOptions &options = ast.getLangOpts();
  invariant(options.OpenCL || options.CUDA, "every parse is of a known language");
  return options.OpenCL ? openCL() : options.HIP ? hip() : cuda();
}

std::shared_ptr<const Unit> parseProgram(const Program &program) {
  return Parser(program, languageOf(program), {})
      .parse(Document(program).text(), {program.builds.front()});
}

std::optional<Builtin> builtinOf(const FunctionDecl *callee) {
  if (!callee || !isInLibrary(*callee))
    return std::nullopt;
  const ASTContext &ast = callee->getASTContext();
  if (!ast.getLangOpts().CPlusPlus && (!callee->getIdentifier() || callee->getDefinition()))
    return std::nullopt;
  return languageOf(ast).describe(*callee);
}

std::string nameOf(const Unit &unit, QualType type) {
  const std::string name = languageOf(unit).nameOf(type);
  return name.empty() ? type.getUnqualifiedType().getAsString() : name;
}

} // namespace unspill
