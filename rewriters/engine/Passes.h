// The rules, in the order in which they get their turn at a function.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace unspill {

class Site;

using Pass = void (*)(Site &);

llvm::ArrayRef<Pass> passes();

} // namespace unspill
