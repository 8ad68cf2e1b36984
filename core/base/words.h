// Operations on 64 cells at a time. Bit k of a word is the k-th cell from the left.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace mazevec {

static_assert(std::endian::native == std::endian::little, "words are read from any byte");

using Word = uint64_t;
using Index = int64_t;  // a count or a position, which in a stack may exceed 2³¹

inline constexpr Word kAll = ~Word{0};
inline constexpr Word kTop = Word{1} << 63;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Reads a value from an address that need not be aligned.
template <class T>
inline T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
inline void store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

// Prefetches a cache line. The address need not be valid.
[[gnu::always_inline]] inline void prefetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

inline int count_bits(Word word) { return std::popcount(word); }

// These two need a word that is not 0.
inline int lowest_bit(Word word) { return __builtin_ctzll(word); }
inline int highest_bit(Word word) { return 63 - __builtin_clzll(word); }

// Returns a mask of the lowest `count` bits. The count must be at least 1, and is capped at 64.
inline Word low_bits(Index count) { return kAll >> (count < 64 ? 64 - count : 0); }

// Reverses the order of the bits.
inline Word mirror(Word word) {
  word = __builtin_bswap64(word);
  word = (word >> 4 & 0x0F0F0F0F0F0F0F0F) | (word & 0x0F0F0F0F0F0F0F0F) << 4;
  word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
  return (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
}

// Floods from `seeds` toward higher bits, and returns the bits of `free` that were not flooded. The
// seeds must be in `free`. One addition does it, since a carry runs through set bits until a wall
// stops it. With the lowest bit first:
//
//     free                              1 1 1 1 0 1 1
//     seeds                             0 1 0 0 0 0 0
//     free + seeds                      1 0 0 0 1 1 1
//     (free + seeds) & (free ^ seeds)   1 0 0 0 0 1 1
inline Word missed_by_flood(Word seeds, Word free) { return (free + seeds) & (free ^ seeds); }

// Returns `condition ? yes : no`, with no branch to mispredict.
template <class T>
inline T select(bool condition, T yes, T no) {
  return no ^ ((yes ^ no) & -T(condition));
}

inline int sign(Index value) { return int(value > 0) - int(value < 0); }

// Calls `body` with 0, 1, … as constants, so that arrays which they index can stay in registers.
template <int Count, class Body>
[[gnu::always_inline]] inline void unroll(Body&& body) {
  [&]<int... K>(std::integer_sequence<int, K...>) __attribute__((always_inline)) {
    (body(std::integral_constant<int, K>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

}  // namespace mazevec
