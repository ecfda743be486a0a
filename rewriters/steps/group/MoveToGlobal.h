// Moves a read-only table to global memory, under the name that it has.
//
//   __constant__ int primes[64] = {...};   =>   __device__ int primes[64] = {...};
//   const int steps[16] = {...};           =>   static const int steps[16] = {...};     in a
//   function
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// The table must have a declaration of its own.
Outcome moveToGlobal(Edits &edits, const clang::VarDecl *table);

} // namespace unspill
