// Which memory an object is in. Where types do not say, the way to the object does.
#pragma once

#include "language/Language.h"

namespace unspill {

/// Both give Space::Generic if it could be any.
Space spaceOf(const Unit &unit, const clang::Expr *lvalue);
/// Of what a pointer, or an array that stands for one, leads to.
Space spaceBehind(const Unit &unit, const clang::Expr *pointer);

} // namespace unspill
