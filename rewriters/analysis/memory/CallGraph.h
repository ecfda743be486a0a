// Who calls whom, in the main text and in the files that it includes.
//
// The unit may leave out functions that are unrelated to the one that is being rewritten, so a list
// of callers is complete only where Unit::mayHaveUnseenCallers says no.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

struct CallSite {
  const clang::FunctionDecl *caller;
  const clang::CallExpr *call;
};

std::vector<CallSite> callsTo(const Unit &unit, const clang::FunctionDecl &function);

/// `function` and every definition that it calls, directly or not. Callers come before callees.
std::vector<const clang::FunctionDecl *> functionsReachedBy(const clang::FunctionDecl &function);

/// The kernels that are `function` or call it.
std::vector<const clang::FunctionDecl *> kernelsReaching(const Unit &unit,
                                                         const clang::FunctionDecl &function);

} // namespace unspill
