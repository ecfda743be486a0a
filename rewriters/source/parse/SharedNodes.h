// Clang lets the instances of a template share each node that no argument changes. Such a node has
// several parents, so what surrounds a `break` or a global's name could not be asked.
#pragma once

#include <clang/AST/ASTContext.h>

namespace unspill {

/// Gives an instance its own copy of those nodes. Returns one that cannot be copied, if any.
const clang::Stmt *unshareNodes(clang::FunctionDecl &function);

} // namespace unspill
