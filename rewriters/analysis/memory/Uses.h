// How variables are used. A use that is not known to be a plain read or write exposes the
// variable's address.
#pragma once

#include "analysis/values/Types.h"
#include "source/parse/Unit.h"

namespace unspill {

/// What is done to an lvalue, or to a member or vector component of it.
struct Access {
  enum Kind { Read, Write, Update, Address, Unevaluated };
  Kind kind;
  /// The lvalue with the members, components and subscripts that are picked from it.
  const clang::Expr *target;
  /// The assignment or increment, or what takes the address, if that is an expression.
  const clang::Expr *operation = nullptr;

  bool writes() const { return kind == Write || kind == Update; }
};

Access accessOf(const Unit &unit, const clang::Expr *lvalue);

/// Whether the member lies within its object, unlike a reference, a static one or a method.
bool isOwnMember(const clang::MemberExpr *member);

/// The call to which an access lends its target, by reference or as a method's object, if that
/// keeps no address of it. Null for any other access.
const clang::CallExpr *borrowerOf(const Unit &unit, const Access &access);

/// The array or vector that a subscript picks from directly; null if it goes through a pointer.
const clang::Expr *aggregateOf(const clang::ArraySubscriptExpr *subscript);
/// The variable that an lvalue is a part of; null if it is reached through a pointer.
const clang::VarDecl *variableHolding(const clang::Expr *lvalue);
/// What an assignment or increment stores to; null for any other node.
const clang::Expr *storedBy(const clang::Stmt *node);

bool isPrivate(const clang::VarDecl *variable);
/// A private variable that is not volatile and whose address is never taken, so that only code
/// that names it can change it.
bool isPlain(const Unit &unit, const clang::VarDecl *variable);
/// The assignments and increments of `variable`, or of a part of it, in `region`.
llvm::SmallVector<const clang::Expr *, 2> writesIn(const Unit &unit, const clang::VarDecl *variable,
                                                   const clang::Stmt *region);
bool isDeclaredIn(const Unit &unit, const clang::VarDecl *variable, const clang::Stmt *region);
/// The initialiser of a plain variable that nothing else writes.
const clang::Expr *onlyValueOf(const Unit &unit, const clang::VarDecl *variable);
/// What `name` means at `place` among the function's own declarations; null if none has it.
const clang::NamedDecl *localNamed(const Unit &unit, const clang::FunctionDecl &function,
                                   llvm::StringRef name, const clang::Stmt *place);

/// Whether `node` is evaluated every time that `outer`, which encloses it, is; jumps aside.
bool isUnconditionalIn(const Unit &unit, const clang::Stmt *node, const clang::Stmt *outer);
/// Whether `expr` is a floating-point product, which an addition around it may fuse with.
bool isContractible(const clang::Expr *expr);

/// Whether a reference is bound to the value, which must then not be rewritten as an lvalue.
bool isCopiedForReference(const Unit &unit, const clang::Expr *value);

} // namespace unspill
