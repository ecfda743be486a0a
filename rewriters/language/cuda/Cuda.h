// CUDA and HIP, which differ in their headers and in little else.
#pragma once

#include "language/Language.h"

namespace unspill {

const Language &cuda();
const Language &hip();

/// `callee` is declared by the compiler or in a system header.
Builtin describeCudaBuiltin(const clang::FunctionDecl &callee);

/// For `threadIdx.x` and its kin: a call that takes the dimension. Null for any other expression.
clang::Expr *callForCoordinate(clang::Expr *expr, clang::ASTContext &ast);

/// Puts a message in CUDA's terms.
std::string inCudaTerms(llvm::StringRef message);

} // namespace unspill
