// Writes what C++ has of its own on an array's path as C would, for the steps that follow.
//
//   std::array<int, 4> a;   =>   int a[4];
//   for (int &x : a)        =>   for (int x_at = 0; x_at < 4; x_at++) { int &x = a[x_at]; ...
//   int &x = a[i]; x++;     =>   a[i]++;
//   memset(a, 0, sizeof a)  =>   for (...) a[element] = 0;
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// One round, for one variable. Makes no edit once none of these is left, and removes the lambdas
/// that capture it and are no longer called.
Outcome writePlainly(Edits &edits, const clang::VarDecl *variable);

} // namespace unspill
