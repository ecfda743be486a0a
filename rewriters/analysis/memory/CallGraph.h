// Who calls whom, in the main text and in the files that it includes.
//
// The unit may leave out functions that are unrelated to the one that is being rewritten, so a list
// of callers is complete only where Unit::mayHaveUnseenCallers says no.
#pragma once

#include "source/parse/Unit.h"

#include <llvm/ADT/SetVector.h>

namespace unspill {

struct CallSite {
  const clang::FunctionDecl *caller;
  const clang::CallExpr *call;
};

std::vector<CallSite> callsTo(const Unit &unit, const clang::FunctionDecl &function);

/// `function` and every definition that it calls, directly or not. Callers come before callees.
std::vector<const clang::FunctionDecl *> functionsReachedBy(const clang::FunctionDecl &function);

/// All that can run in a call of a function. In C++ that is more than the bodies of what it calls.
struct CodeRun {
  /// With those of libraries, destructors, and those whose address is taken.
  llvm::SmallSetVector<const clang::FunctionDecl *, 8> functions;
  /// Those that it declares or names, in default arguments and initialisers too.
  llvm::SmallSetVector<const clang::VarDecl *, 8> variables;
  /// A call that is virtual, through a pointer or to another file, which may run more.
  const clang::CallExpr *openCall = nullptr;
  /// A call for which all the groups of a launch must fit on the device together.
  const clang::CallExpr *gridCall = nullptr;
};
const CodeRun &codeRunBy(const Unit &unit, const clang::FunctionDecl &function);

/// The kernels that are `function` or call it.
std::vector<const clang::FunctionDecl *> kernelsReaching(const Unit &unit,
                                                         const clang::FunctionDecl &function);

/// Whether the text is a whole program: it has `main`, and needs no function from another file.
bool isWholeProgram(const Unit &unit);

} // namespace unspill
