// The operations that `vectors.h` describes, for AVX2.
#pragma once

#include <immintrin.h>

#include "base/native_vector.h"

namespace mazevec {

inline constexpr int kRegisterBytes = 32;

template <class T>
using Vector = NativeVector<T, 32 / sizeof(T)>;

using Bytes = Vector<uint8_t>;
using Shorts = Vector<uint16_t>;
using Ints = Vector<int32_t>;
using Words = Vector<Word>;
using Doubles = Vector<double>;

template <class V>
inline V equal(V one, V other) {
  return V(one == other);
}

inline Doubles lesser(Doubles one, Doubles other) { return _mm256_min_pd(one, other); }

inline Shorts at_least(Shorts numbers, int16_t least) {
  return Shorts(_mm256_max_epi16(__m256i(numbers), _mm256_set1_epi16(least)));
}

inline unsigned less_bits(Doubles one, Doubles other) {
  return _mm256_movemask_pd(_mm256_cmp_pd(one, other, _CMP_LT_OQ));
}

template <class V>
inline bool any(V vector) {
  return !_mm256_testz_si256(__m256i(vector), __m256i(vector));
}

inline uint32_t to_bits(Bytes bytes) {
  return ~uint32_t(_mm256_movemask_epi8(__m256i(bytes == 0)));
}

// Each byte gets a copy of the byte of `bits` that holds its bit, and then tests that bit.
inline Bytes from_bits(uint32_t bits) {
  constexpr Word kEach = 0x0101010101010101;
  const auto own_bit = Bytes(Words{} + 0x8040201008040201);
  const auto which = __m256i(Words{0, kEach, 2 * kEach, 3 * kEach});
  const auto copies = Bytes(_mm256_shuffle_epi8(_mm256_set1_epi32(int(bits)), which));
  return equal(copies & own_bit, own_bit);
}

inline Bytes look_up(const uint8_t* table, Bytes indices) {
  const __m256i twice = _mm256_broadcastsi128_si256(load<__m128i>(table));
  return Bytes(_mm256_shuffle_epi8(twice, __m256i(indices)));
}

// Reverses the bytes, and then looks up the reverse of each nibble.
inline Words mirror(Words words) {
  const auto backward = __m256i(
      Words{0x0001020304050607, 0x08090A0B0C0D0E0F, 0x0001020304050607, 0x08090A0B0C0D0E0F});
  const auto nibbles =
      Words{0x0E060A020C040800, 0x0F070B030D050901, 0x0E060A020C040800, 0x0F070B030D050901};
  constexpr Word kLow = 0x0F0F0F0F0F0F0F0F;
  words = Words(_mm256_shuffle_epi8(__m256i(words), backward));
  return Words(_mm256_shuffle_epi8(__m256i(nibbles << 4), __m256i(words & kLow))) |
         Words(_mm256_shuffle_epi8(__m256i(nibbles), __m256i(words >> 4 & kLow)));
}

inline Doubles join_halves(Doubles first, Doubles last) {
  return _mm256_blend_pd(first, last, 0b1100);
}

template <class V>
inline V from_previous(V before, V here) {
  constexpr int kSize = sizeof here[0];
  const auto middle = _mm256_permute2x128_si256(__m256i(before), __m256i(here), 0x21);
  return V(_mm256_alignr_epi8(__m256i(here), middle, 16 - kSize));
}

template <class V>
inline V from_next(V here, V after) {
  constexpr int kSize = sizeof here[0];
  const auto middle = _mm256_permute2x128_si256(__m256i(here), __m256i(after), 0x21);
  return V(_mm256_alignr_epi8(middle, __m256i(here), kSize));
}

inline Words find_zeros(const uint8_t* bytes) {
  return Words(_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(load<int32_t>(bytes)))) - 1;
}

inline Ints widen(const int8_t* from) {
  return Ints(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(load<int64_t>(from))));
}

inline Ints widen(const int16_t* from) { return Ints(_mm256_cvtepi16_epi32(load<__m128i>(from))); }

inline NativeVector<int32_t, 4> truncate(Doubles numbers) {
  return __builtin_convertvector(numbers, NativeVector<int32_t, 4>);
}

inline void deinterleave(const float* from, Doubles& even, Doubles& odd) {
  const __m128 low = _mm_loadu_ps(from);
  const __m128 high = _mm_loadu_ps(from + 4);
  even = _mm256_cvtps_pd(_mm_shuffle_ps(low, high, 0x88));
  odd = _mm256_cvtps_pd(_mm_shuffle_ps(low, high, 0xDD));
}

inline void deinterleave(const double* from, Doubles& even, Doubles& odd) {
  const auto low = _mm256_loadu2_m128d(from + 4, from);
  const auto high = _mm256_loadu2_m128d(from + 6, from + 2);
  even = _mm256_unpacklo_pd(low, high);
  odd = _mm256_unpackhi_pd(low, high);
}

// AVX2 interleaves within each half, so the four halves are written in another order.
template <class Adjust>
[[gnu::always_inline]] inline void zip(Bytes low, Bytes high, int16_t* to, const Adjust& adjust) {
  const auto first = __m256i(adjust(Shorts(_mm256_unpacklo_epi8(__m256i(low), __m256i(high)))));
  const auto second = __m256i(adjust(Shorts(_mm256_unpackhi_epi8(__m256i(low), __m256i(high)))));
  store(to, _mm256_castsi256_si128(first));
  store(to + 8, _mm256_castsi256_si128(second));
  store(to + 16, _mm256_extracti128_si256(first, 1));
  store(to + 24, _mm256_extracti128_si256(second, 1));
}

}  // namespace mazevec
