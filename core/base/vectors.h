// Vectors of 32 bytes. GCC and Clang give them the usual operators on any processor. This file has
// the few operations that they lack, for AVX2 and in a portable form.
#pragma once

#include <algorithm>
#include <array>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

#include "base/words.h"

namespace mazevec {

template <class T, int Lanes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T))));  // NOLINT(modernize-use-using)
};

template <class T, int Lanes = 32 / sizeof(T)>
using Vector = typename VectorOf<T, Lanes>::Type;

using Bytes = Vector<uint8_t>;
using Shorts = Vector<uint16_t>;
using Ints = Vector<int32_t>;
using Words = Vector<Word>;
using Doubles = Vector<double>;

inline constexpr Doubles kInfinities{kInfinity, kInfinity, kInfinity, kInfinity};

// Applies an operation on 16 bytes to both halves. GCC would compare wider vectors lane by lane.
template <class T, class Operation>
inline Vector<T> by_halves(Vector<T> one, Vector<T> other, Operation operation) {
#if defined(__AVX2__)
  return Vector<T>(operation(one, other));
#else
  using Half = Vector<T, 16 / sizeof(T)>;
  const auto a = std::bit_cast<std::array<Word, 4> >(one), b = std::bit_cast<decltype(a)>(other);
  Vector<T> both;
  for (int half : {0, 2}) {
    const auto result = operation(load<Half>(&a[half]), load<Half>(&b[half]));
    store(reinterpret_cast<Word*>(&both) + half, result);
  }
  return both;
#endif
}

// A lane that is true has all its bits set.
template <class T>
inline Vector<T> equal(Vector<T> one, Vector<T> other) {
  return by_halves<T>(one, other, [](auto a, auto b) { return a == b; });
}

inline Doubles lesser(Doubles one, Doubles other) {
#if defined(__AVX2__)
  return _mm256_min_pd(one, other);
#else
  return by_halves<double>(one, other, [](auto a, auto b) { return a < b ? a : b; });
#endif
}

inline Doubles absolute(Doubles numbers) { return Doubles(Words(numbers) & ~kTop); }

// Returns the first half of one vector, and the second half of another.
inline Doubles join_ends(Doubles first, Doubles last) {
#if defined(__AVX2__)
  return _mm256_blend_pd(first, last, 0b1100);
#else
  return Doubles{first[0], first[1], last[2], last[3]};
#endif
}

// Reads eight numbers, and deals them to two vectors in turn.
template <class T>
inline void deal(const T* from, Doubles& even, Doubles& odd) {
#if defined(__AVX2__)
  if constexpr (std::is_same_v<T, float>) {
    const __m128 low = _mm_loadu_ps(from), high = _mm_loadu_ps(from + 4);
    even = _mm256_cvtps_pd(_mm_shuffle_ps(low, high, 0x88));
    odd = _mm256_cvtps_pd(_mm_shuffle_ps(low, high, 0xDD));
  } else {
    const auto low = _mm256_loadu2_m128d(from + 4, from),
               high = _mm256_loadu2_m128d(from + 6, from + 2);
    even = _mm256_unpacklo_pd(low, high), odd = _mm256_unpackhi_pd(low, high);
  }
#else
  even = Doubles{from[0], from[2], from[4], from[6]},
  odd = Doubles{from[1], from[3], from[5], from[7]};
#endif
}

// Returns a bit for each lane that is less in `one`.
inline unsigned less_bits(Doubles one, Doubles other) {
#if defined(__AVX2__)
  return _mm256_movemask_pd(_mm256_cmp_pd(one, other, _CMP_LT_OQ));
#else
  unsigned bits = 0;
  for (int k = 0; k < 4; ++k) bits |= unsigned{one[k] < other[k]} << k;
  return bits;
#endif
}

// Reads four bytes, each 0 or 1, and returns all bits set for a 0.
inline Words find_zeros(const uint8_t* bytes) {
#if defined(__AVX2__)
  return Words(_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(load<int32_t>(bytes)))) - 1;
#else
  return Words{bytes[0], bytes[1], bytes[2], bytes[3]} - 1;
#endif
}

template <class V>
inline bool any(V vector) {
#if defined(__AVX2__)
  return !_mm256_testz_si256(__m256i(vector), __m256i(vector));
#else
  const auto words = Words(vector);
  return (words[0] | words[1] | words[2] | words[3]) != 0;
#endif
}

// Returns a bit for each byte that is not 0.
inline uint32_t to_bits(Bytes bytes) {
#if defined(__AVX2__)
  return ~uint32_t(_mm256_movemask_epi8(__m256i(bytes == 0)));
#elif defined(__SSE2__)
  auto zeros = [&](int half) {
    const auto some = load<__m128i>(reinterpret_cast<const __m128i*>(&bytes) + half);
    return uint32_t(_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_setzero_si128())));
  };
  return ~(zeros(0) | zeros(1) << 16);
#else
  const auto ones = Words(~equal<uint8_t>(bytes, Bytes{}) & 1);
  uint32_t bits = 0;
  for (int k = 0; k < 4; ++k) bits |= uint32_t(ones[k] * 0x0102040810204080 >> 56) << 8 * k;
  return bits;
#endif
}

// Returns a byte for each bit: 255 if it is set, and else 0.
inline Bytes from_bits(uint32_t bits) {
  constexpr Word kEach = 0x0101010101010101;
  const auto own = Bytes(Words{} + 0x8040201008040201);
#if defined(__AVX2__)
  const auto which = __m256i(Words{0, kEach, 2 * kEach, 3 * kEach});
  const auto copies = Bytes(_mm256_shuffle_epi8(_mm256_set1_epi32(int(bits)), which));
#else
  const auto copies = Bytes(Words{(bits & 255) * kEach, (bits >> 8 & 255) * kEach,
                                  (bits >> 16 & 255) * kEach, (bits >> 24) * kEach});
#endif
  return equal<uint8_t>(copies & own, own);
}

// Gives each lane what the lane before it holds. The first gets the last of `before`.
template <class V>
inline V from_previous(V before, V here) {
  constexpr int kSize = sizeof here[0];
#if defined(__AVX2__)
  const auto middle = _mm256_permute2x128_si256(__m256i(before), __m256i(here), 0x21);
  return V(_mm256_alignr_epi8(__m256i(here), middle, 16 - kSize));
#else
  const auto own = Words(here);
  const Words moved{Words(before)[3], own[0], own[1], own[2]};
  return V(own << (8 * kSize - 1) << 1 | moved >> (64 - 8 * kSize));
#endif
}

// Gives each lane what the lane after it holds. The last gets the first of `after`.
template <class V>
inline V from_next(V here, V after) {
  constexpr int kSize = sizeof here[0];
#if defined(__AVX2__)
  const auto middle = _mm256_permute2x128_si256(__m256i(here), __m256i(after), 0x21);
  return V(_mm256_alignr_epi8(middle, __m256i(here), kSize));
#else
  const auto own = Words(here);
  const Words moved{own[1], own[2], own[3], Words(after)[0]};
  return V(own >> (8 * kSize - 1) >> 1 | moved << (64 - 8 * kSize));
#endif
}

// Reads eight signed numbers of one or two bytes each.
template <class T>
inline Ints widen(const T* from) {
#if defined(__AVX2__)
  if constexpr (sizeof(T) == 1)
    return Ints(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load<int64_t>(from))));
  else
    return Ints(_mm256_cvtepi16_epi32(load<__m128i>(from)));
#else
  return __builtin_convertvector(load<Vector<T, 8> >(from), Ints);
#endif
}

// Takes its lanes to be signed.
inline Shorts at_least(Shorts numbers, int16_t least) {
  using Signed = Vector<int16_t>;
  return Shorts(by_halves<int16_t>(Signed(numbers), Signed{} + least,
                                   [](auto a, auto b) { return a > b ? a : b; }));
}

// Writes 32 numbers, given their low bytes and their high ones, after `mend` has seen them.
template <class Mend>
[[gnu::always_inline]] inline void zip(Bytes low, Bytes high, int16_t* to, const Mend& mend) {
#if defined(__AVX2__)
  const auto first = __m256i(mend(Shorts(_mm256_unpacklo_epi8(__m256i(low), __m256i(high)))));
  const auto second = __m256i(mend(Shorts(_mm256_unpackhi_epi8(__m256i(low), __m256i(high)))));
  store(to, _mm256_castsi256_si128(first));
  store(to + 8, _mm256_castsi256_si128(second));
  store(to + 16, _mm256_extracti128_si256(first, 1));
  store(to + 24, _mm256_extracti128_si256(second, 1));
#else
  for (Index k = 0; k < 32; ++k) to[k] = int16_t(low[k] | high[k] << 8);
  for (const int half : {0, 16}) store(to + half, mend(load<Shorts>(to + half)));
#endif
}

// Reverses the bits of each word.
inline Words mirror(Words words) {
#if defined(__AVX2__)
  const auto backward = __m256i(
      Words{0x0001020304050607, 0x08090A0B0C0D0E0F, 0x0001020304050607, 0x08090A0B0C0D0E0F});
  const auto nibbles =
      Words{0x0E060A020C040800, 0x0F070B030D050901, 0x0E060A020C040800, 0x0F070B030D050901};
  constexpr Word kLow = 0x0F0F0F0F0F0F0F0F;
  words = Words(_mm256_shuffle_epi8(__m256i(words), backward));
  return Words(_mm256_shuffle_epi8(__m256i(nibbles << 4), __m256i(words & kLow))) |
         Words(_mm256_shuffle_epi8(__m256i(nibbles), __m256i(words >> 4 & kLow)));
#else
  return Words{mirror(words[0]), mirror(words[1]), mirror(words[2]), mirror(words[3])};
#endif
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
// at every size mirrors a square of bits in its diagonal.
//
//     low    a b c d        a b A B
//     high   A B C D   ->   c d C D      with a size of 2, and the lowest bit first
template <int Size, class V>
inline void trade(V& low, V& high) {
  constexpr Word kLower = kAll / ((Word{1} << Size) + 1);
  if constexpr (std::is_integral_v<V>) {
    const V changes = (low >> Size ^ high) & kLower;
    low ^= changes << Size, high ^= changes;
  } else {
    const Words changes = (Words(low) >> Size ^ Words(high)) & kLower;
    low ^= V(changes << Size), high ^= V(changes);
  }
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
