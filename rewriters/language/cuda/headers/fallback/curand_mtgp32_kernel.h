// Clang includes this header of cuRAND, which not every installation has.
