#include "source/parse/Compilation.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticIDs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/Lookup.h>
#include <clang/Serialization/ASTDeserializationListener.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace unspill {
namespace {

/// Tokens and macro calls in one parse. The largest hashcat kernel has a tenth of this.
constexpr size_t MaxTokens = 30'000'000;
/// Tokens between two of `; , { }`. An operator chain makes a tree as deep as it is long.
constexpr size_t MaxExpressionTokens = 50'000;
/// Clang's parser recurses on nesting, and a thread has 8 MB.
constexpr std::ptrdiff_t MaxStackBytes = 4 << 20;

/// Clang's parser cannot be told to stop, so this is thrown through it.
struct LimitPassed {
  unsigned offset;
  const char *reason;
};

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(Parse &parse) : parse(parse) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Warning)
      return;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    const unsigned id = diagnostic.getID();
    const bool isLexical = diag::DIAG_START_LEX <= id && id < diag::DIAG_START_PARSE;
    (level == DiagnosticsEngine::Warning ? parse.warnings : parse.errors)
        .push_back({diagnostic.getLocation(), text.str().str(), id,
                    isLexical || level == DiagnosticsEngine::Fatal});
  }

private:
  Parse &parse;
};

/// Records the files that are included, and enforces the limits.
class Watcher : public PPCallbacks {
public:
  Watcher(const Preprocessor &preprocessor, Parse &parse)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()), parse(parse) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID, SourceLocation) override {
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry || kind != SrcMgr::C_User ||
        file == sources.getMainFileID())
      return;
    const auto [includer, offset] = sources.getDecomposedIncludedLoc(file);
    const auto known = entered.find(includer);
    Parse::Inclusion inclusion{entry->getName().str(), Parse::Inclusion::InOptions, offset};
    if (known != entered.end())
      inclusion.includer = known->second;
    else if (includer == sources.getMainFileID())
      inclusion.includer = Parse::Inclusion::InText;
    // A file beside its includer is found before any folder of the options is searched.
    const OptionalFileEntryRef from = sources.getFileEntryRefForID(includer);
    const StringRef rest = sources.getBufferData(includer).substr(offset);
    const std::string beside =
        from ? (from->getDir().getName() + "/").str() + rest.drop_front().split('"').first.str()
             : "";
    inclusion.hasNamesake =
        from && !llvm::sys::fs::equivalent(beside, entry->getName()) &&
        !llvm::sys::fs::equivalent(from->getDir().getName(), entry->getDir().getName()) &&
        Files::hasNamesake(entry->getName());
    entered[file] = parse.inclusions.size();
    parse.inclusions.push_back(std::move(inclusion));
  }

  void MacroExpands(const Token &name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    count(name);
  }

  /// Sees the tokens of directives and macro arguments too.
  void watch(const Token &token) {
    count(token);
    if (preprocessor.getTokenCount() == parsed)
      return;
    parsed = preprocessor.getTokenCount();
    parse.trace.record(token, sources);
    if (token.isOneOf(tok::semi, tok::comma, tok::l_brace, tok::r_brace))
      expressionStart = parsed;
    if (parsed - expressionStart > MaxExpressionTokens)
      stop(token, "this expression is longer than 50,000 tokens");
  }

  const char *stackStart = nullptr;

private:
  void count(const Token &token) {
    if (++seen > MaxTokens)
      stop(token, "the program expands to more than 30 million tokens");
    if (stackStart - static_cast<const char *>(__builtin_frame_address(0)) > MaxStackBytes)
      stop(token, "the code is nested too deeply");
  }

  [[noreturn]] void stop(const Token &token, const char *reason) const {
    auto [file, offset] = sources.getDecomposedExpansionLoc(token.getLocation());
    while (file.isValid() && file != sources.getMainFileID())
      std::tie(file, offset) = sources.getDecomposedIncludedLoc(file);
    throw LimitPassed{offset, reason};
  }

  const Preprocessor &preprocessor;
  const SourceManager &sources;
  Parse &parse;
  llvm::DenseMap<FileID, int> entered;
  size_t seen = 0;
  unsigned parsed = 0;
  unsigned expressionStart = 0;
};

class LoadedFunctions : public DelegatingDeserializationListener {
public:
  LoadedFunctions(Parse &parse, ASTDeserializationListener *next)
      : DelegatingDeserializationListener(next, /*DeletePrevious=*/false), parse(parse) {}

  void DeclRead(GlobalDeclID id, const Decl *decl) override {
    DelegatingDeserializationListener::DeclRead(id, decl);
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      parse.headerFunctions.push_back(function);
  }

private:
  Parse &parse;
};

/// Left to itself, Clang makes all the overloads of a built-in anew for every call.
class BuiltinsOnce : public ExternalSemaSource {
public:
  BuiltinsOnce(Sema &sema, LangOptions &language) : sema(sema), language(language) {
    language.DeclareOpenCLBuiltins = false;
  }

  bool LookupUnqualified(LookupResult &result, Scope *) override {
    if (result.getLookupKind() != Sema::LookupOrdinaryName || result.isForRedeclaration())
      return false;
    const auto [overloads, isNew] = known.try_emplace(result.getLookupName());
    if (isNew) {
      language.DeclareOpenCLBuiltins = true;
      sema.LookupBuiltin(result);
      language.DeclareOpenCLBuiltins = false;
      overloads->second.assign(result.begin(), result.end());
    } else {
      for (NamedDecl *overload : overloads->second)
        result.addDecl(overload);
      result.resolveKind();
    }
    return !result.empty();
  }

private:
  Sema &sema;
  LangOptions &language;
  llvm::DenseMap<DeclarationName, std::vector<NamedDecl *>> known;
};

/// Clang leaves the operand of as_type an lvalue, so that its tree would show no load there.
void addMissingLoads(const ASTContext &ast, const Decl *decl) {
  forEach<AsTypeExpr>(decl->getBody(), [&](const AsTypeExpr *view) {
    if (Expr *operand = view->getSrcExpr(); operand->isGLValue())
      *const_cast<AsTypeExpr *>(view)->child_begin() =
          ImplicitCastExpr::Create(ast, operand->getType().getUnqualifiedType(), CK_LValueToRValue,
                                   operand, nullptr, VK_PRValue, {});
  });
}

/// The bodies of a library's functions for the host take most of the time, and say nothing.
template <class Consumer> class SkipsHostLibraries : public Consumer {
public:
  using Consumer::Consumer;

  bool shouldSkipFunctionBody(Decl *decl) override {
    const FunctionDecl *function = decl->getAsFunction();
    return function && isInLibrary(*function) && !function->hasAttr<CUDADeviceAttr>();
  }
};

void collectPatterns(const Decl *decl, Parse &parse) {
  if (const auto *generic = dyn_cast<TemplateDecl>(decl))
    decl = generic->getTemplatedDecl();
  if (const auto *function = dyn_cast_or_null<FunctionDecl>(decl))
    parse.patterns.push_back(function);
  else if (const auto *record = dyn_cast_or_null<CXXRecordDecl>(decl))
    for (const Decl *inner : record->decls())
      collectPatterns(inner, parse);
}

/// Adds the declarations of the main text within `decl`, and the functions of other files.
void collect(const Decl *decl, Parse &parse) {
  const SourceManager &sources = parse.ast->getSourceManager();
  const bool isInText = sources.isWrittenInMainFile(sources.getExpansionLoc(decl->getLocation()));
  if (decl->isImplicit() || (!isInText && decl->isFromASTFile()))
    return;
  const auto collectAll = [&](const auto &decls) {
    for (const Decl *inner : decls)
      collect(inner, parse);
  };
  if (isInText && decl->isTemplated())
    collectPatterns(decl, parse);
  const auto *function = dyn_cast<FunctionDecl>(decl);
  if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) {
    if (!isInLibrary(*decl) || isInText)
      collectAll(cast<DeclContext>(decl)->noload_decls());
  } else if (!isInText) {
    if (function)
      parse.headerFunctions.push_back(function);
  } else if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(decl)) {
    collectAll(pattern->specializations());
  } else if (const auto *generic = dyn_cast<ClassTemplateDecl>(decl)) {
    collectAll(generic->specializations());
  } else if (const auto *befriended = dyn_cast<FriendDecl>(decl)) {
    if (befriended->getFriendDecl())
      collect(befriended->getFriendDecl(), parse);
  } else if (!decl->isTemplated()) {
    parse.declarations.push_back(decl);
    if (const auto *record = dyn_cast<CXXRecordDecl>(decl))
      collectAll(record->decls());
  }
}

class Compilation {
public:
  Compilation(Request request, const IntrusiveRefCntPtr<Files> &files, Parse &parse);

  /// `output`, if given, receives the precompiled header `outputPath`.
  void run(const std::shared_ptr<PCHBuffer> &output = {}, StringRef outputPath = {});

private:
  void parseAll();
  void handOver();

  std::string buffer, predefines, precompiled;
  Files &files;
  Parse &parse;
  ErrorCollector errors;
  CompilerInstance compiler;
};

Compilation::Compilation(Request request, const IntrusiveRefCntPtr<Files> &files, Parse &parse)
    : buffer(std::move(request.buffer)), predefines(std::move(request.predefines)),
      precompiled(std::move(request.precompiled)), files(*files), parse(parse), errors(parse),
      compiler(std::make_shared<CompilerInvocation>(*request.setup.invocation)) {
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  compiler.createTarget();
  compiler.createFileManager();
  compiler.createSourceManager();
  SourceManager &sources = compiler.getSourceManager();
  const FileEntryRef main =
      compiler.getFileManager().getVirtualFileRef(request.path, buffer.size(), 0);
  sources.overrideFileContents(main, llvm::MemoryBufferRef(buffer, main.getName()));
  sources.setMainFileID(sources.createFileID(main, {}, SrcMgr::C_User));
  // A prefix is spared the checks at the end of a file, which would load whole headers.
  compiler.createPreprocessor(TU_Prefix);
  compiler.createASTContext();
}

void Compilation::run(const std::shared_ptr<PCHBuffer> &output, StringRef outputPath) {
  Preprocessor &preprocessor = compiler.getPreprocessor();
  std::unique_ptr<ASTConsumer> consumer =
      output ? std::unique_ptr<ASTConsumer>(std::make_unique<SkipsHostLibraries<PCHGenerator>>(
                   preprocessor, compiler.getModuleCache(), outputPath, "", output,
                   compiler.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
                   /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false))
             : std::make_unique<SkipsHostLibraries<ASTConsumer>>();
  compiler.getASTContext().setASTMutationListener(consumer->GetASTMutationListener());
  if (precompiled.empty()) {
    preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                     preprocessor.getLangOpts());
    predefines.insert(0, preprocessor.getPredefines());
  } else {
    compiler.createPCHExternalASTSource(
        precompiled, DisableValidationForModuleKind::All, /*AllowPCHWithCompilerErrors=*/false,
        static_cast<ASTDeserializationListener *>(
            new LoadedFunctions(parse, consumer->GetASTDeserializationListener())),
        /*OwnDeserializationListener=*/true);
  }
  preprocessor.setPredefines(predefines);
  compiler.setASTConsumer(std::move(consumer));
  compiler.createSema(TU_Prefix, nullptr);
  if (LangOptions &language = compiler.getLangOpts(); language.DeclareOpenCLBuiltins)
    compiler.getSema().addExternalSource(
        llvm::makeIntrusiveRefCnt<BuiltinsOnce>(compiler.getSema(), language));
  parseAll();
  if (output && parse.errors.empty()) {
    // Clang cannot tell where the last expansion of a precompiled header ends, so add one more.
    SourceManager &sources = compiler.getSourceManager();
    const SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
    sources.createExpansionLoc(start, start, start, 1);
    compiler.getASTConsumer().HandleTranslationUnit(compiler.getASTContext());
  }
  handOver();
}

void Compilation::parseAll() {
  Preprocessor &preprocessor = compiler.getPreprocessor();
  auto watcher = std::make_unique<Watcher>(preprocessor, parse);
  watcher->stackStart = static_cast<const char *>(__builtin_frame_address(0));
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&seer = *watcher](const Token &token) { seer.watch(token); });
  preprocessor.addPPCallbacks(std::move(watcher));
  parse.trace.attach(preprocessor);

  // Not ParseAST, which would load every function that the precompiled header declares.
  clang::Parser parser(preprocessor, compiler.getSema(),
                       /*SkipFunctionBodies=*/compiler.getLangOpts().CUDA);
  preprocessor.EnterMainSourceFile();
  parser.Initialize();
  // LimitPassed unwinds past Clang's own clean-up, and the parser frees only its innermost scope.
  const llvm::scope_exit freeOuterScopes([&] {
    for (clang::Scope *scope = parser.getCurScope()->getParent(); scope;)
      delete std::exchange(scope, scope->getParent());
  });
  for (bool atEnd = false; !atEnd;) {
    clang::Parser::DeclGroupPtrTy group;
    Sema::ModuleImportState imports = Sema::ModuleImportState::NotACXX20Module;
    atEnd = parser.ParseTopLevelDecl(group, imports);
    for (const Decl *decl : group.get())
      if (compiler.getLangOpts().OpenCL)
        addMissingLoads(compiler.getASTContext(), decl);
  }
  if (compiler.getLangOpts().CPlusPlus) {
    // Clang has closed it at the end of the file, and an instantiation may declare a built-in.
    const llvm::SaveAndRestore reopened(compiler.getSema().TUScope, parser.getCurScope());
    compiler.getSema().PerformPendingInstantiations();
  }
  preprocessor.setTokenWatcher(nullptr);
}

void Compilation::handOver() {
  parse.ast = &compiler.getASTContext();
  parse.preprocessor = &compiler.getPreprocessor();
  const SourceManager &sources = compiler.getSourceManager();
  for (const Decl *decl : parse.ast->getTranslationUnitDecl()->noload_decls())
    collect(decl, parse);
  // A template may be declared several times, and be instantiated in any order.
  if (compiler.getLangOpts().CPlusPlus) {
    parse.declarations = llvm::SetVector<const Decl *, std::vector<const Decl *>>(
                             parse.declarations.begin(), parse.declarations.end())
                             .takeVector();
    std::ranges::stable_sort(parse.declarations, {}, [&](const Decl *decl) {
      return sources.getExpansionLoc(decl->getBody() ? decl->getBody()->getBeginLoc()
                                                     : decl->getLocation());
    });
  }
  for (Parse::Inclusion &inclusion : parse.inclusions) {
    const Files::File &file = files.get(inclusion.path);
    inclusion.text = file.bytes;
    inclusion.hash = file.hash;
  }
}

} // namespace

void compile(Request request, const IntrusiveRefCntPtr<Files> &files, Parse &parse) {
  Request nothing{request.setup, request.path, std::string(request.buffer.size(), ' ')};
  try {
    auto compilation = std::make_shared<Compilation>(std::move(request), files, parse);
    compilation->run();
    parse.owner = std::move(compilation);
  } catch (const LimitPassed &limit) {
    parse = {.text = std::move(parse.text), .context = std::move(parse.context)};
    compile(std::move(nothing), files, parse);
    const SourceManager &sources = parse.ast->getSourceManager();
    parse.errors.push_back({sources.getComposedLoc(sources.getMainFileID(), limit.offset),
                            limit.reason, 0, /*spoilsAll=*/true});
  }
}

SmallVector<char, 0> precompile(Request request, const IntrusiveRefCntPtr<Files> &files,
                                Parse &parse, StringRef outputPath) {
  const auto output = std::make_shared<PCHBuffer>();
  try {
    Compilation(std::move(request), files, parse).run(output, outputPath);
  } catch (const LimitPassed &) {
    return {};
  }
  return std::move(output->Data);
}

void blankOut(std::string &buffer, Range range, StringRef start) {
  std::replace_if(
      buffer.begin() + range.begin, buffer.begin() + range.end, [](char c) { return c != '\n'; },
      ' ');
  buffer.replace(range.begin, start.size(), start);
}

} // namespace unspill
