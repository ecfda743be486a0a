// Parses the headers at the top of a program once per process, however many files and steps
// include them.
//
// Each leading #include adds one link to a chain of precompiled headers, so programs share the
// chain as far as their directives agree. A function's body is loaded only if something asks for
// it.
#pragma once

#include "source/parse/Compilation.h"

namespace unspill {

/// Makes `request` start from the longest chain that fits, and blanks what the chain covers out of
/// its buffer. Tells `parse` which files that includes. A link is built when it is first wanted a
/// second time.
void skipPrelude(Request &request, const llvm::IntrusiveRefCntPtr<Files> &files, Parse &parse);

} // namespace unspill
