// Who calls whom, in the main text and in the files that it includes.
//
// A transaction's later parses may leave out callers, so ask about them before its first step.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

struct CallSite {
  const clang::FunctionDecl *caller;
  const clang::CallExpr *call;
};

std::vector<CallSite> callsTo(const clang::FunctionDecl &function);

/// `function` and every definition that it calls, directly or not. Callers come before callees.
std::vector<const clang::FunctionDecl *> functionsReachedBy(const clang::FunctionDecl &function);

/// Where the main text names `function` in code that this build does not see, other than to
/// declare it.
std::optional<Origin> findHiddenCall(const Unit &unit, const clang::FunctionDecl &function);

} // namespace unspill
