// Gives the tree of a C++ function the shapes that the same code has in C, so that one set of
// analyses reads both languages. The text does not change.
//
//   c ? a[i] : b[i]     picks one of two loads, and is no load of one of two lvalues
//   std::min(i, n)      takes the values of i and n, not references to them
//   float4 v = w[0];    is a load, not a call of a constructor
//   [&] { ... }         is an unknown call that is given all that it captures
#pragma once

#include "source/parse/Frontend.h"

namespace unspill {

/// Returns the first construct that has no such shape and that no analysis knows, or null.
const clang::Stmt *lower(clang::FunctionDecl &function, const Frontend &frontend);

/// The lambda that `call` stands for, if it stands for one.
const clang::LambdaExpr *lambdaBehind(const clang::Expr *call);

/// Its call operator or, if that is a template, the first instantiation; null if there is none.
const clang::FunctionDecl *bodyOf(const clang::LambdaExpr &lambda);

/// Whether declaring an object of this type with no initialiser runs no code, and copying or
/// destroying it runs none either.
bool isPlainData(clang::QualType type);

/// Whether the function could keep, or compute with, the address of an argument that it takes by
/// reference, or of its object.
bool mayTakeAddresses(const clang::FunctionDecl &function);

/// Whether it is `return *this = ...`, the one assignment that stays an lvalue.
bool returnsStore(const clang::Stmt *node);

} // namespace unspill
