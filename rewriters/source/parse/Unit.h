// One parse of the program's text under one set of build options.
#pragma once

#include "source/text/Refusal.h"
#include "source/parse/Trace.h"
#include "source/parse/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include <memory>
#include <unordered_map>

namespace unspill {

class Macros;
class Style;

/// What the parser hands over.
struct Parse {
  Text text;
  Trace trace;
  /// Keeps `ast` and `preprocessor` alive.
  std::shared_ptr<void> owner;
  clang::ASTContext *ast = nullptr;
  clang::Preprocessor *preprocessor = nullptr;
  /// The top-level declarations of the main text, in order.
  std::vector<const clang::Decl *> declarations;
  /// The functions of included files. Grows as they are loaded from a precompiled header.
  std::vector<const clang::FunctionDecl *> headerFunctions;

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

  struct Inclusion {
    static constexpr int InText = -1;
    static constexpr int InOptions = -2;

    std::string path;
    /// The file that has the #include, as an index into `inclusions`, and its place there.
    int includer = InText;
    unsigned offset = 0;
    llvm::StringRef text;
    std::uint64_t hash = 0;
  };
  /// Without the built-in headers.
  std::vector<Inclusion> inclusions;
  /// The buffers in which the leading directives were precompiled, by name, each with the offset
  /// in the text of the #include that it ends in.
  llvm::StringMap<unsigned> prelude;
  /// The origins of the pieces in whose place other programs have other text.
  std::vector<Range> varying;
  bool isShared = false;
};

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
  bool isShared() const { return parse->isShared; }
  /// Whether something at file scope has this name. Looking it up in the translation unit would
  /// miss what precompiled headers declare.
  bool isDeclared(llvm::StringRef name) const { return ast().Idents.get(name).getFETokenInfo(); }
  bool isTypeName(llvm::StringRef name) const;
  const Macros &macros() const;
  const Style &style() const;

  /// The unit's one object of type `Memo`, in which an analysis can keep its answers.
  template <class Memo> Memo &memo() const {
    static const char key = 0;
    std::shared_ptr<void> &slot = memos[&key];
    if (!slot)
      slot = std::make_shared<Memo>();
    return *static_cast<Memo *>(slot.get());
  }

  /// The functions that the main text defines, in order.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const { return defined; }
  const clang::FunctionDecl *function(llvm::StringRef name) const;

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

  /// Answers about variables that take a pass over their uses, kept for the analysis that gives
  /// them.
  struct VariableFacts {
    std::optional<bool> isPlain;
    std::optional<const clang::Expr *> onlyValue;
    std::optional<const clang::Expr *> configurableLayout;
  };
  VariableFacts &factsAbout(const clang::VarDecl *variable) const { return facts[variable]; }

  // From the tree to the text.

  bool isInText(clang::SourceLocation location) const;
  /// Where the token, or the outermost macro call that yields it, starts in the text.
  unsigned offset(clang::SourceLocation location) const;
  /// The text that holds `range`, widened to whole macro calls.
  Range extent(clang::SourceRange range) const;
  /// The text that spells exactly `range`, unless a macro hides one of its ends.
  std::optional<Range> spelled(clang::SourceRange range) const;
  /// A statement's tokens, with the semicolon that Clang leaves out.
  clang::SourceRange withSemicolon(const clang::Stmt *statement) const;
  llvm::ArrayRef<ExpandedToken> tokens(clang::SourceRange range) const;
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
  mutable Index index;
  mutable std::unordered_map<const clang::VarDecl *, VariableFacts> facts;
  mutable std::unique_ptr<Macros> lazyMacros;
  mutable std::unique_ptr<Style> lazyStyle;
  mutable llvm::SmallDenseMap<const void *, std::shared_ptr<void>> memos;
};

inline bool isKernel(const clang::FunctionDecl &function) {
  return function.hasAttr<clang::DeviceKernelAttr>();
}

/// The definition of what `call` calls; null for a built-in or a function with no body.
const clang::FunctionDecl *definitionCalledBy(const clang::CallExpr *call);
/// The name of the built-in that `call` calls; empty for any other function.
llvm::StringRef builtinCalledBy(const clang::CallExpr *call);

/// A name in quotes, for a message.
inline std::string quote(const clang::NamedDecl *decl) {
  return "'" + decl->getNameAsString() + "'";
}

} // namespace unspill
