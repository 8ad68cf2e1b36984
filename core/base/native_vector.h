// The vector types of GCC and Clang, which have the usual operators on any processor. They are
// fast only at a width that the processor has.
#pragma once

#include "base/words.h"

namespace mazevec {

template <class T, int Lanes>
struct NativeVectorOf {
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T))));  // NOLINT(modernize-use-using)
};

template <class T, int Lanes>
using NativeVector = typename NativeVectorOf<T, Lanes>::Type;

}  // namespace mazevec
