#include "source/Parser.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace clang;

namespace unspill {
namespace {

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(Parse &parse) : parse(parse) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error)
      return;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    parse.errors.push_back({diagnostic.getLocation(), text.str().str()});
  }

private:
  Parse &parse;
};

class TracedParse : public ASTFrontendAction {
public:
  explicit TracedParse(Parse &parse) : parse(parse) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    parse.trace.attach(compiler.getPreprocessor());
    return std::make_unique<ASTConsumer>();
  }

private:
  Parse &parse;
};

struct Compilation {
  explicit Compilation(Parse &parse) : errors(parse), action(parse) {}
  ~Compilation() {
    if (!action.getCurrentInput().isEmpty())
      action.EndSourceFile();
  }

  ErrorCollector errors;
  CompilerInstance compiler;
  TracedParse action;
};

} // namespace

std::shared_ptr<const Unit> Parser::parse(Text text, size_t build, StringRef) {
  auto parse = std::make_unique<Parse>();
  parse->text = std::move(text);
  const std::string &path = program.pieces.back().path;
  std::vector<const char *> arguments = {"-triple",
                                         "spir64",
                                         "-x",
                                         "cl",
                                         "-w",
                                         "-finclude-default-header",
                                         "-fdeclare-opencl-builtins",
                                         "-resource-dir",
                                         "/usr/lib/llvm-22/lib/clang/22",
                                         "-internal-isystem",
                                         "/usr/lib/llvm-22/lib/clang/22/include",
                                         path.c_str()};
  for (const std::string &option : program.builds[build])
    arguments.push_back(option.c_str());

  auto compilation = std::make_shared<Compilation>(*parse);
  CompilerInstance &compiler = compilation->compiler;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&compilation->errors, /*ShouldOwnClient=*/false);
  CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                     compiler.getDiagnostics());
  compiler.getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBuffer(parse->text.str(), path).release());
  compiler.createTarget();
  compilation->action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front());
  llvm::consumeError(compilation->action.Execute());

  parse->ast = &compiler.getASTContext();
  parse->preprocessor = &compiler.getPreprocessor();
  const SourceManager &sources = compiler.getSourceManager();
  for (const Decl *decl : parse->ast->getTranslationUnitDecl()->decls())
    if (!decl->isImplicit() &&
        sources.isWrittenInMainFile(sources.getExpansionLoc(decl->getLocation())))
      parse->declarations.push_back(decl);
  parse->owner = std::move(compilation);
  return std::make_shared<Unit>(std::move(parse));
}

} // namespace unspill
