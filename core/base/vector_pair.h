// A vector of 32 bytes as two registers of 16, with the operators of a native vector.
//
// GCC accepts a native vector that is wider than the processor's registers, but keeps it in memory
// and often works on it lane by lane, which is up to ten times slower. It keeps the two members of
// a struct in registers.
#pragma once

#include "base/native_vector.h"

namespace mazevec {

template <class T>
using Half = NativeVector<T, 16 / sizeof(T)>;

template <class T>
struct Vector {
  static constexpr int kHalfLanes = 16 / sizeof(T);

  Half<T> low, high;

  Vector() = default;
  [[gnu::always_inline]] constexpr Vector(Half<T> first, Half<T> second)
      : low(first), high(second) {}

  // From a value for each lane.
  template <class... Values>
    requires(sizeof...(Values) == 2 * kHalfLanes)
  [[gnu::always_inline]] constexpr Vector(Values... values)
      : Vector({T(values)...}, std::make_integer_sequence<int, kHalfLanes>{}) {}

  // From the bits of another type of vector.
  template <class Other>
  [[gnu::always_inline]] constexpr explicit Vector(Vector<Other> other)
      : low(Half<T>(other.low)), high(Half<T>(other.high)) {}

  [[gnu::always_inline]] T operator[](Index lane) const {
    if (__builtin_constant_p(lane)) return lane < kHalfLanes ? low[lane] : high[lane - kHalfLanes];
    return load<T>(reinterpret_cast<const char*>(this) + lane * sizeof(T));
  }

  [[gnu::always_inline]] constexpr Vector operator~() const { return {~low, ~high}; }

// Defines a binary operator between vectors, with a scalar on either side, and as an assignment.
#define MAZEVEC_OPERATOR(op)                                                       \
  [[gnu::always_inline]] friend constexpr Vector operator op(Vector a, Vector b) { \
    return {a.low op b.low, a.high op b.high};                                     \
  }                                                                                \
  [[gnu::always_inline]] friend constexpr Vector operator op(Vector a, T b) {      \
    return {a.low op b, a.high op b};                                              \
  }                                                                                \
  [[gnu::always_inline]] friend constexpr Vector operator op(T a, Vector b) {      \
    return {a op b.low, a op b.high};                                              \
  }                                                                                \
  template <class Operand>                                                         \
  [[gnu::always_inline]] Vector& operator op## = (Operand b) {                     \
    const Vector result = *this op b;                                              \
    low = result.low;                                                              \
    high = result.high;                                                            \
    return *this;                                                                  \
  }

  MAZEVEC_OPERATOR(+)
  MAZEVEC_OPERATOR(-)
  MAZEVEC_OPERATOR(*)
  MAZEVEC_OPERATOR(/)
  MAZEVEC_OPERATOR(&)
  MAZEVEC_OPERATOR(|)
  MAZEVEC_OPERATOR(^)
  MAZEVEC_OPERATOR(<<)
  MAZEVEC_OPERATOR(>>)
#undef MAZEVEC_OPERATOR

 private:
  template <int... K>
  [[gnu::always_inline]] constexpr Vector(const std::array<T, 2 * kHalfLanes>& lanes,
                                          std::integer_sequence<int, K...>)
      : low{lanes[K]...}, high{lanes[kHalfLanes + K]...} {}
};

template <class V>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<Vector<T>> = true;

// These take the place of the general `load` and `store`, whose copy of the whole struct would send
// it through the stack.
template <class V>
  requires kIsVector<V>
[[gnu::always_inline]] inline V load(const void* from) {
  using Part = decltype(V::low);
  return {load<Part>(from), load<Part>(static_cast<const char*>(from) + 16)};
}

template <class T>
[[gnu::always_inline]] inline void store(void* to, const Vector<T>& vector) {
  store(to, Half<T>(vector.low));
  store(static_cast<char*>(to) + 16, Half<T>(vector.high));
}

}  // namespace mazevec
