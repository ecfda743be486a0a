// The parts of a call, whether it is written as one, as a method or as an operator.
#pragma once

#include <clang/AST/ExprCXX.h>

namespace unspill {

/// Whether the compiler or a system header declares it.
bool isInLibrary(const clang::Decl &decl);

/// Empty for an operator, a constructor and the like.
inline llvm::StringRef identifierOf(const clang::NamedDecl *decl) {
  return decl->getIdentifier() ? decl->getName() : llvm::StringRef();
}

/// The definition of what `call` calls; null for a library's function, for one with no body, and
/// for a virtual one.
const clang::FunctionDecl *definitionCalledBy(const clang::CallExpr *call);

/// The object of a method, or the pointer to it; null for any other call.
const clang::Expr *objectOf(const clang::CallExpr *call);

/// Whether the object, or what it points to, has the type that a template's parameter stands for.
bool isOfParameterType(const clang::Expr *object);

/// One for each parameter: without the object.
llvm::ArrayRef<const clang::Expr *> argumentsOf(const clang::CallExpr *call);

/// Whether a build option chooses what the call does.
inline bool isOpaqueCall(const clang::CallExpr *call) {
  return llvm::isa<clang::OpaqueValueExpr>(call->getCallee()->IgnoreParenImpCasts());
}

/// Whether the type is an array, or a struct or union with one in it.
bool holdsArray(clang::QualType type);

} // namespace unspill
