// One parse of the program's text under one set of build options.
#pragma once

#include "source/parse/Calls.h"
#include "source/parse/Trace.h"
#include "source/parse/Walk.h"
#include "source/text/Refusal.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <memory>
#include <unordered_map>

namespace unspill {

class Frontend;
class Macros;
class Options;
class Style;
struct Directives;

/// How far the builds that were not listed are looked for.
struct BuildSearch {
  bool areAllListed = false;
  unsigned mostBuilds = 0;
};

/// What a parse cannot tell from its text.
struct Context {
  const Frontend *frontend = nullptr;
  std::shared_ptr<const Style> style;
  /// The origins of the pieces in whose place other programs have other text.
  std::vector<Range> varying;
  bool isShared = false;
  BuildSearch search;
  bool hasOneBuild = false;
  /// The macros that the listed builds do not all define alike.
  llvm::StringSet<> differing;
  /// The names that are used in the functions which are left out of the text.
  llvm::StringSet<> calledElsewhere;
  /// For a shared text: the definitions that its includers have.
  std::string includersText;
  std::shared_ptr<const Directives> includers;
};

/// What the parser hands over.
struct Parse {
  Text text;
  std::shared_ptr<const Context> context;
  Trace trace;
  /// Keeps `ast` and `preprocessor` alive.
  std::shared_ptr<void> owner;
  clang::ASTContext *ast = nullptr;
  clang::Preprocessor *preprocessor = nullptr;
  /// Which instantiation of each template stands for it, counted from the largest.
  unsigned instance = 0;
  /// Whether there is host code that could not be read.
  bool hasUnreadCode = false;
  /// The declarations of the main text outside functions, in order, with the members of namespaces
  /// and classes. A template is there as its instantiations.
  std::vector<const clang::Decl *> declarations;
  /// The functions of included files. Grows as they are loaded from a precompiled header.
  std::vector<const clang::FunctionDecl *> headerFunctions;
  /// The text's templates of functions and of methods, as they are written.
  std::vector<const clang::FunctionDecl *> patterns;

  struct Error {
    clang::SourceLocation location;
    std::string text;
    /// Clang's number for it.
    unsigned id = 0;
    /// Whether it may have changed what follows it, even from within a function.
    bool spoilsAll = false;
    /// The build option that could be missing.
    std::string hint;
  };
  std::vector<Error> errors;
  std::vector<Error> warnings;

  struct Inclusion {
    static constexpr int InText = -1;
    static constexpr int InOptions = -2;

    std::string path;
    /// The file that has the #include, as an index into `inclusions`, and its place there.
    int includer = InText;
    unsigned offset = 0;
    llvm::StringRef text;
    std::uint64_t hash = 0;
    /// Whether a folder beside its own has a file of the same name, which another -I would find.
    bool hasNamesake = false;
  };
  /// Without the built-in headers.
  std::vector<Inclusion> inclusions;
  /// The buffers in which the leading directives were precompiled, by name, each with the offset
  /// in the text of the #include that it ends in.
  llvm::StringMap<unsigned> prelude;
};

/// Names a declaration in every parse of the program, whatever steps lie between.
struct DeclId {
  Origin origin = 0;
  std::string name;
  /// Tells apart the namesakes that one macro call declares.
  unsigned rank = 0;
  auto operator<=>(const DeclId &) const = default;
};

/// A value that each build may set as it likes, such as a number from -D.
struct Option {
  llvm::StringRef name;
  /// Whether no build compiles unless it is an integer constant. If not, it may be any expression.
  bool isConstant;
  /// Whether its type is the same in every build, and it is one operand.
  bool isTyped = false;
};

/// The tree shows one build. What another build could change there without a conditional is opaque:
/// a value is an OpaqueValueExpr, and any other code is wrapped in a call of one.
class Unit {
public:
  explicit Unit(std::unique_ptr<Parse> parse);
  ~Unit();

  const Text &text() const { return parse->text; }
  const Trace &trace() const { return parse->trace; }
  clang::ASTContext &ast() const { return *parse->ast; }
  clang::Preprocessor &preprocessor() const { return *parse->preprocessor; }
  const clang::SourceManager &sources() const { return ast().getSourceManager(); }
  llvm::ArrayRef<Parse::Error> errors() const { return parse->errors; }
  llvm::ArrayRef<const clang::Decl *> declarations() const { return parse->declarations; }
  const Parse &parsed() const { return *parse; }
  /// Whether the text is a header or a piece of several programs, so that code which this parse
  /// does not see may call its functions and use its variables.
  bool isShared() const { return parse->context->isShared; }
  /// Whether code that is not in this tree may call the function.
  bool mayHaveUnseenCallers(const clang::FunctionDecl &function) const;
  /// Whether the text or an included file has the function's name in a place that is neither one of
  /// its declarations nor among `uses`.
  bool isNamedElsewhere(const clang::FunctionDecl &function,
                        llvm::DenseSet<clang::SourceLocation> uses) const;
  /// Whether text that this build skips has its name.
  bool mayHaveUnseenUses(const clang::VarDecl &variable) const;
  /// Whether something at file scope has this name. Looking it up in the translation unit would
  /// miss what precompiled headers declare.
  bool isDeclared(llvm::StringRef name) const;

  const Style &style() const { return *parse->context->style; }

  /// The option that the node stands for, if it is an opaque value.
  std::optional<Option> optionAt(const clang::Stmt *node) const;
  /// Whether an option has this name, and is not known to be an integer constant in every build.
  bool mayBeAnyValue(llvm::StringRef name) const;
  /// Whether the type is a parameter of the build, so that code for it must suit any other.
  bool isGeneric(clang::TypeLoc type) const;

  // For the source layer alone.
  const Macros &macros() const { return *ownMacros; }
  const Options &options() const { return *ownOptions; }

  /// The unit's one object of type `Memo`, in which an analysis can keep its answers.
  template <class Memo> Memo &memo() const {
    static const char key = 0;
    std::shared_ptr<void> &slot = memos[&key];
    if (!slot)
      slot = std::make_shared<Memo>();
    return *static_cast<Memo *>(slot.get());
  }

  /// The functions for the device that the main text defines, in order, with one instantiation of
  /// each template.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const { return defined; }
  /// All the instantiations of the function's template, the largest first; or else the function.
  llvm::ArrayRef<const clang::FunctionDecl *>
  instancesOf(const clang::FunctionDecl &function) const;
  /// Every function with a body that the text defines or reaches, for the host too.
  std::vector<const clang::FunctionDecl *> reachedFunctions() const;
  /// Those at file scope, in included files too. In C++, only those that the text reaches.
  std::vector<const clang::Decl *> allDeclarations() const;
  /// Refuses if the function has C++ that the analyses do not know.
  Outcome checkIsKnown(const clang::FunctionDecl &function) const;
  /// Whether the tokens name a parameter of a template that they are in.
  bool namesTemplateParameter(clang::SourceRange range) const;
  /// Whether they do, or name an option or a constant that follows from one.
  bool restsOnBuild(clang::SourceRange range) const;
  /// Null if this build does not define it.
  const clang::FunctionDecl *function(const DeclId &id) const;

  DeclId idOf(const clang::NamedDecl &decl) const;

  // The tree, upwards.

  /// Null for a function's body. The parent of an initialiser is its DeclStmt.
  const clang::Stmt *parent(const clang::Stmt *node) const;
  /// The nearest ancestor that is not a parenthesis or an implicit cast.
  const clang::Stmt *user(const clang::Stmt *node) const;
  /// Whether `inner` is `outer` or lies within it.
  bool encloses(const clang::Stmt *outer, const clang::Stmt *inner) const;
  /// Whether `node` stands as a statement, unlike an operand or a part of a loop's header.
  bool isStatement(const clang::Stmt *node) const;
  /// The innermost statement that contains `node`, with any pragmas that are attached to it.
  const clang::Stmt *statementOf(const clang::Stmt *node) const;
  /// Null for a parameter or a file-scope variable.
  const clang::DeclStmt *declaration(const clang::VarDecl *variable) const;
  /// The references to a function's own variable, in source order.
  llvm::ArrayRef<const clang::DeclRefExpr *> uses(const clang::VarDecl *variable) const;

  // From the tree to the text.

  bool isInText(clang::SourceLocation location) const;
  /// Where a declaration starts, with any `template <...>` or `extern "C"` before it.
  clang::SourceLocation startOf(const clang::Decl &decl) const;
  /// Whether the token is written where it stands, in the text or in an included file.
  bool isWritten(clang::SourceLocation location) const { return location.isFileID(); }
  /// The text of a range in any file; empty if it is not written out as a whole.
  Text spellingOf(clang::SourceRange range) const;
  /// Where the token, or the outermost macro call that yields it, starts in the text.
  unsigned offset(clang::SourceLocation location) const;
  /// The text that holds `range`, widened to whole macro calls.
  Range extent(clang::SourceRange range) const;
  /// The text that spells exactly `range`, unless a macro hides one of its ends.
  std::optional<Range> spelled(clang::SourceRange range) const;
  /// Whether the text reaches the parser once and as it is, unlike an argument that its macro
  /// repeats or pastes.
  bool standsOnce(Range range) const;
  /// A statement's tokens, with the semicolon that Clang leaves out.
  clang::SourceRange withSemicolon(const clang::Stmt *statement) const;
  llvm::ArrayRef<ExpandedToken> tokens(clang::SourceRange range) const;
  llvm::ArrayRef<ExpandedToken> tokensIn(Range range) const { return trace().tokensIn(range); }
  Place place(clang::SourceLocation location) const;
  Place place(const clang::Stmt *node) const { return place(node->getBeginLoc()); }
  /// An expression on one line and in quotes, for a message.
  std::string quote(const clang::Expr *expr) const;

private:
  struct Index {
    llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> parents;
    llvm::DenseMap<const clang::VarDecl *, const clang::DeclStmt *> declarations;
    // Not a DenseMap: callers hold on to the lists while more functions are indexed.
    std::unordered_map<const clang::VarDecl *, std::vector<const clang::DeclRefExpr *>> uses;
    llvm::DenseSet<const clang::Decl *> functions;
  };
  /// Clang ends the range of a splat such as `(float4)(x)` before its last parenthesis.
  clang::SourceRange closed(clang::SourceRange range) const;
  void addToIndex(const clang::Decl *function) const;

  std::unique_ptr<Parse> parse;
  std::vector<const clang::FunctionDecl *> defined;
  /// By the name in the text.
  llvm::MapVector<clang::SourceLocation, llvm::SmallVector<const clang::FunctionDecl *, 1>>
      instances;
  mutable Index index;
  llvm::StringMap<llvm::SmallVector<const clang::FunctionDecl *, 1>> byName;
  std::unique_ptr<Macros> ownMacros;
  std::unique_ptr<Options> ownOptions;
  mutable llvm::SmallDenseMap<const void *, std::shared_ptr<void>> memos;
};

/// Whether the node is an argument of an opaque call, which another build may repeat, drop or take
/// apart.
bool isInOpaqueCall(const Unit &unit, const clang::Stmt *node);

/// The declaration's name, marked so that a step is refused if it means anything else where it
/// lands.
inline Text refer(const clang::NamedDecl *decl) {
  return Text(identifierOf(decl)).meaning(decl->getLocation().getRawEncoding());
}

/// A name in quotes, for a message.
inline std::string quote(const clang::NamedDecl *decl) {
  return "'" + decl->getNameAsString() + "'";
}

} // namespace unspill
