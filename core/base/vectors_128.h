// The operations that `vectors.h` describes, on pairs of 16-byte registers.
//
// Most are shuffles, from which the compiler picks the instructions. The others have a form for
// SSE4, one for NEON, and a plain one for any other processor.
#pragma once

#if defined(__SSE4_1__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "base/vector_pair.h"

namespace mazevec {

inline constexpr int kRegisterBytes = 16;

using Bytes = Vector<uint8_t>;
using Shorts = Vector<uint16_t>;
using Ints = Vector<int32_t>;
using Words = Vector<Word>;
using Doubles = Vector<double>;

// Returns a register whose lane k is lane `Source(k)` of two registers laid end to end.
template <auto Source, class Register>
[[gnu::always_inline]] inline Register shuffle(Register first, Register second) {
  return [&]<int... K>(std::integer_sequence<int, K...>) __attribute__((always_inline)) {
#if defined(__clang__)
    return __builtin_shufflevector(first, second, Source(K)...);
#else
    using Indices = decltype(first == second);
    return __builtin_shuffle(first, second, Indices{Source(K)...});
#endif
  }(std::make_integer_sequence<int, 16 / sizeof first[0]>{});
}

// Sources for `shuffle`.
template <int First, int Stride = 1>
constexpr int lanes_from(int lane) {
  return First + Stride * lane;
}
template <int First, int Lanes>
constexpr int interleaved_from(int lane) {
  return First + lane / 2 + lane % 2 * Lanes;
}
template <int First>
constexpr int eight_copies_from(int lane) {
  return First + lane / 8;
}

template <class T>
[[gnu::always_inline]] inline Vector<T> equal(Vector<T> one, Vector<T> other) {
  return {Half<T>(one.low == other.low), Half<T>(one.high == other.high)};
}

[[gnu::always_inline]] inline Doubles lesser(Doubles one, Doubles other) {
#if defined(__SSE4_1__)
  return {_mm_min_pd(one.low, other.low), _mm_min_pd(one.high, other.high)};
#elif defined(__aarch64__)
  return {vminnmq_f64(one.low, other.low), vminnmq_f64(one.high, other.high)};
#else
  return {one.low < other.low ? one.low : other.low, one.high < other.high ? one.high : other.high};
#endif
}

[[gnu::always_inline]] inline Shorts at_least(Shorts numbers, int16_t least) {
  const Vector<int16_t> own(numbers);
  const Half<int16_t> floor = Half<int16_t>{} + least;
  return Shorts(
      Vector<int16_t>{own.low > floor ? own.low : floor, own.high > floor ? own.high : floor});
}

[[gnu::always_inline]] inline unsigned less_bits(Doubles one, Doubles other) {
  const auto four = shuffle<lanes_from<0, 2>>(Half<float>(one.low < other.low),
                                              Half<float>(one.high < other.high));
#if defined(__SSE4_1__)
  return _mm_movemask_ps(four);
#else
  const auto bits = Half<uint32_t>(four) & Half<uint32_t>{1, 2, 4, 8};
#if defined(__aarch64__)
  return vaddvq_u32(bits);
#else
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
#endif
}

template <class T>
[[gnu::always_inline]] inline bool any(Vector<T> vector) {
  const auto both = Half<Word>(vector.low) | Half<Word>(vector.high);
#if defined(__SSE4_1__)
  return !_mm_testz_si128(__m128i(both), __m128i(both));
#elif defined(__aarch64__)
  return Half<Word>(vpmaxq_u32(uint32x4_t(both), uint32x4_t(both)))[0] != 0;
#else
  return (both[0] | both[1]) != 0;
#endif
}

// Byte k has bit k % 8 set.
inline constexpr Word kOwnBits = 0x8040201008040201;

[[gnu::always_inline]] inline uint32_t to_bits(Bytes bytes) {
  const Bytes zeros = equal(bytes, Bytes{});
#if defined(__SSE4_1__)
  return ~(uint32_t(_mm_movemask_epi8(__m128i(zeros.low))) |
           uint32_t(_mm_movemask_epi8(__m128i(zeros.high))) << 16);
#else
  // Each byte keeps its own bit, and then every eight are added up.
  const Bytes bits = ~zeros & Bytes(Words{} + kOwnBits);
#if defined(__aarch64__)
  const uint8x16_t twos = vpaddq_u8(bits.low, bits.high);
  const uint8x16_t fours = vpaddq_u8(twos, twos);
  return Half<uint32_t>(vpaddq_u8(fours, fours))[0];
#else
  const Words sums = Words(bits) * 0x0101010101010101 >> 56;
  return uint32_t(sums[0] | sums[1] << 8 | sums[2] << 16 | sums[3] << 24);
#endif
#endif
}

// Each byte gets a copy of the byte of `bits` that holds its bit, and then tests that bit.
[[gnu::always_inline]] inline Bytes from_bits(uint32_t bits) {
  const auto four = Half<uint8_t>(Half<uint32_t>{} + bits);
  const Bytes copies{shuffle<eight_copies_from<0>>(four, four),
                     shuffle<eight_copies_from<2>>(four, four)};
  const auto own_bit = Bytes(Words{} + kOwnBits);
  return equal(copies & own_bit, own_bit);
}

[[gnu::always_inline]] inline Bytes look_up(const uint8_t* table, Bytes indices) {
  auto sixteen = [=](Half<uint8_t> half) __attribute__((always_inline)) {
#if defined(__SSE4_1__)
    return Half<uint8_t>(_mm_shuffle_epi8(load<__m128i>(table), __m128i(half)));
#elif defined(__aarch64__)
    return Half<uint8_t>(vqtbl1q_u8(vld1q_u8(table), uint8x16_t(half)));
#else
    Half<uint8_t> entries{};
    for (int lane = 0; lane < 16; ++lane) entries[lane] = table[half[lane]];
    return entries;
#endif
  };
  return {sixteen(indices.low), sixteen(indices.high)};
}

[[gnu::always_inline]] inline Half<Word> mirror(Half<Word> words) {
#if defined(__SSE4_1__)
  // Reverses the bytes, and then looks up the reverse of each nibble.
  const auto backward = __m128i(Half<Word>{0x0001020304050607, 0x08090A0B0C0D0E0F});
  const Half<Word> nibbles{0x0E060A020C040800, 0x0F070B030D050901};
  constexpr Word kLow = 0x0F0F0F0F0F0F0F0F;
  words = Half<Word>(_mm_shuffle_epi8(__m128i(words), backward));
  return Half<Word>(_mm_shuffle_epi8(__m128i(nibbles << 4), __m128i(words & kLow)) |
                    _mm_shuffle_epi8(__m128i(nibbles), __m128i(words >> 4 & kLow)));
#elif defined(__aarch64__)
  return Half<Word>(vrbitq_u8(vrev64q_u8(uint8x16_t(words))));
#else
  return Half<Word>{mirror(words[0]), mirror(words[1])};
#endif
}

[[gnu::always_inline]] inline Words mirror(Words words) {
  return {mirror(words.low), mirror(words.high)};
}

[[gnu::always_inline]] inline Doubles join_halves(Doubles first, Doubles last) {
  return {first.low, last.high};
}

template <class T>
[[gnu::always_inline]] inline Vector<T> from_previous(Vector<T> before, Vector<T> here) {
  constexpr auto kSource = lanes_from<Vector<T>::kHalfLanes - 1>;
  return {shuffle<kSource>(before.high, here.low), shuffle<kSource>(here.low, here.high)};
}

template <class T>
[[gnu::always_inline]] inline Vector<T> from_next(Vector<T> here, Vector<T> after) {
  return {shuffle<lanes_from<1>>(here.low, here.high),
          shuffle<lanes_from<1>>(here.high, after.low)};
}

[[gnu::always_inline]] inline Words find_zeros(const uint8_t* bytes) {
  const auto four = Half<uint8_t>(Half<uint32_t>{load<uint32_t>(bytes)});
  const auto zeros = Half<uint8_t>(four == 0);
  return Words(Bytes{shuffle<eight_copies_from<0>>(zeros, zeros),
                     shuffle<eight_copies_from<2>>(zeros, zeros)});
}

template <class T>
[[gnu::always_inline]] inline Ints widen(const T* from) {
#if defined(__SSE4_1__)
  auto four = [](const T* first) __attribute__((always_inline)) {
    if constexpr (sizeof(T) == 1)
      return Half<int32_t>(_mm_cvtepi8_epi32(_mm_cvtsi32_si128(load<int32_t>(first))));
    else
      return Half<int32_t>(_mm_cvtepi16_epi32(_mm_cvtsi64_si128(load<int64_t>(first))));
  };
  return {four(from), four(from + 4)};
#elif defined(__aarch64__)
  int16x8_t eight;
  if constexpr (sizeof(T) == 1)
    eight = vmovl_s8(vld1_s8(from));
  else
    eight = vld1q_s16(from);
  return {vmovl_s16(vget_low_s16(eight)), vmovl_high_s16(eight)};
#else
  return {from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
#endif
}

[[gnu::always_inline]] inline Half<int32_t> truncate(Doubles numbers) {
#if defined(__SSE4_1__)
  return Half<int32_t>(
      _mm_unpacklo_epi64(_mm_cvttpd_epi32(numbers.low), _mm_cvttpd_epi32(numbers.high)));
#else
  return shuffle<lanes_from<0, 2>>(
      Half<int32_t>(__builtin_convertvector(numbers.low, Half<int64_t>)),
      Half<int32_t>(__builtin_convertvector(numbers.high, Half<int64_t>)));
#endif
}

// Reads four numbers as doubles.
[[gnu::always_inline]] inline Doubles load_four(const double* from) { return load<Doubles>(from); }

[[gnu::always_inline]] inline Doubles load_four(const float* from) {
#if defined(__SSE4_1__)
  const __m128 four = _mm_loadu_ps(from);
  return {_mm_cvtps_pd(four), _mm_cvtps_pd(_mm_movehl_ps(four, four))};
#elif defined(__aarch64__)
  const float32x4_t four = vld1q_f32(from);
  return {vcvt_f64_f32(vget_low_f32(four)), vcvt_high_f64_f32(four)};
#else
  return {from[0], from[1], from[2], from[3]};
#endif
}

template <class T>
[[gnu::always_inline]] inline void deinterleave(const T* from, Doubles& even, Doubles& odd) {
  const Doubles first = load_four(from);
  const Doubles second = load_four(from + 4);
  even = {shuffle<lanes_from<0, 2>>(first.low, first.high),
          shuffle<lanes_from<0, 2>>(second.low, second.high)};
  odd = {shuffle<lanes_from<1, 2>>(first.low, first.high),
         shuffle<lanes_from<1, 2>>(second.low, second.high)};
}

template <class Adjust>
[[gnu::always_inline]] inline void zip(Bytes low, Bytes high, int16_t* to, const Adjust& adjust) {
  auto interleave = [](Half<uint8_t> one, Half<uint8_t> other) __attribute__((always_inline)) {
    return Shorts(Bytes{shuffle<interleaved_from<0, 16>>(one, other),
                        shuffle<interleaved_from<8, 16>>(one, other)});
  };
  store(to, adjust(interleave(low.low, high.low)));
  store(to + 16, adjust(interleave(low.high, high.high)));
}

}  // namespace mazevec
