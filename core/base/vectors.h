// Vectors of 32 bytes, which the kernels use on every processor.
//
// `Vector<T>` has the usual operators, lane by lane, and a scalar operand stands for a vector of
// copies. `Vector<U>(vector)` reinterprets its bits, and `vector[k]` reads a lane. With AVX2 it is
// one register (`vectors_256.h`). Elsewhere it is two registers of SSE or NEON (`vectors_128.h`).
// Both files define these operations too, and must agree to the bit:
//
//   equal(a, b)                   all bits set in each lane where they are equal, and else 0
//   lesser(a, b)                  the minimum, or b where a is NaN; b must not be NaN
//   at_least(numbers, least)      the maximum, taking the lanes to be signed
//   less_bits(a, b)               a bit for each lane where a < b
//   any(vector)                   whether any bit is set
//   to_bits(bytes)                a bit for each byte that is not 0
//   from_bits(bits)               a byte for each bit: 255 if it is set, and else 0
//   look_up(table, indices)       for each byte, which must be below 16, that entry of the table
//   mirror(words)                 each word with its bits reversed
//   join_halves(a, b)             the first half of a, and the second half of b
//   from_previous(before, here)   each lane gets the one before it; the first, `before`'s last
//   from_next(here, after)        each lane gets the one after it; the last, `after`'s first
//   find_zeros(bytes)             reads four bytes, each 0 or 1: a word of all ones for each 0
//   widen(from)                   reads eight signed numbers of one or two bytes as `Ints`
//   truncate(doubles)             four 32-bit integers, in a vector of 16 bytes
//   deinterleave(from, a, b)      reads eight floats or doubles: the even into a, the odd into b
//   zip(low, high, to, adjust)    writes `adjust` of 32 numbers, given their low and high bytes
#pragma once

#if defined(__AVX2__)
#include "base/vectors_256.h"
#else
#include "base/vectors_128.h"
#endif

namespace mazevec {

inline constexpr Doubles kInfinities{kInfinity, kInfinity, kInfinity, kInfinity};

inline Doubles absolute(Doubles numbers) { return Doubles(Words(numbers) & ~kTop); }

// Writes one lane of a vector that is in memory.
template <class V>
inline void set_lane(V& vector, Index lane, std::remove_cvref_t<decltype(vector[0])> value) {
  store(reinterpret_cast<char*>(&vector) + lane * sizeof value, value);
}

// Writes as much of a vector as fits before `end`.
template <class T, class V>
inline void store_before(T* to, V vector, const T* end) {
  constexpr auto kCount = Index(sizeof(V) / sizeof(T));
  if (end - to >= kCount) [[likely]] {
    store(to, vector);
  } else if (end > to) {
    const V copy = vector;  // so that only this branch needs it in memory
    std::memcpy(to, &copy, (end - to) * sizeof(T));
  }
}

// Exchanges the upper `Size` bits of each group in `low` with the lower ones in `high`. Doing that
// at every size transposes a square of bits.
//
//     low    a b c d        a b A B
//     high   A B C D   ->   c d C D      with a size of 2, and the lowest bit first
template <int Size, class V>
inline void trade(V& low, V& high) {
  constexpr Word kLower = kAll / ((Word{1} << Size) + 1);
  using Wide = std::conditional_t<std::is_integral_v<V>, Word, Words>;
  const Wide changes = (Wide(low) >> Size ^ Wide(high)) & kLower;
  low ^= V(changes << Size);
  high ^= V(changes);
}

// Trades between all the lines of a square that lie `Size` apart.
template <int Size, int Count, class V>
inline void trade_all(V* lines) {
#pragma GCC unroll 32
  for (int k = 0; k < Count / 2; ++k) {
    const int line = k / Size * 2 * Size + k % Size;
    trade<Size>(lines[line], lines[line + Size]);
  }
}

}  // namespace mazevec
