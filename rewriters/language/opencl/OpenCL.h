// OpenCL C, versions 1.0 to 3.0.
#pragma once

#include "language/Language.h"

namespace unspill {

const Language &openCL();

Builtin describeOpenCLBuiltin(const clang::FunctionDecl &callee);

} // namespace unspill
