// Counting a wave's steps in bits, and writing them out as numbers.
//
// A wave moves fastest as bits, so its count is kept as bits too: a tile for each binary digit.
// Within a turn the count is in Gray code, where one digit changes at a time:
//
//     count      0   1   2   3   4   5   6   7
//     digit 0    0   1   1   0   0   1   1   0        A binary digit is the exclusive or
//     digit 1    0   0   1   1   1   1   0   0        of its Gray digit and the higher ones.
//     digit 2    0   0   0   0   1   1   1   1
//
// After each step, all the cells reached flip the digit that changes. A whole turn's flips cancel
// out, so a cell keeps the count at which it came in. The higher digits number the turn, from 1.
#pragma once

#include <span>

#include "kernel.h"
#include "wave/tiling.h"

namespace mazevec {

// How a wave spreads. One from a single cell by straight moves is `kChequered`: it goes to black
// and to white in turn, and counts only pairs of steps, since a cell's colour tells the rest.
enum class Spread : uint8_t { kChequered, kStraight, kKing };

template <Spread How>
struct Counting {
  static constexpr int kLow = How == Spread::kChequered ? 3 : 4;  // the digits within a turn
  static constexpr int kCounts = 1 << kLow;                       // in a turn
  static constexpr int digit_after(int count) {
    return std::min(std::countr_zero(unsigned(count)), kLow - 1);
  }
};

inline constexpr int kMostTurns = 2040;  // so that steps fit 15 bits
inline constexpr int kHighDigits = 11;

// Returns a byte for each cell of eight rows of a tile: every second one from `top`. Its bits are
// the cell's in eight tiles, which `tile(k)` gives.
template <class Tiles>
[[gnu::always_inline]] inline std::array<Quarter, 8> read_bytes(int top, const Tiles& tile) {
  std::array<Quarter, 8> lines;
  unroll<8>([&](auto k) __attribute__((always_inline)) {
    const Quarter even = tile(k, quarter_of(top, 0)), odd = tile(k, quarter_of(top, 1));
    lines[k] = top < 16 ? (even & 0xFF) | odd << 8 : even >> 8 | (odd & 0xFF00);
  });
  trade_all<4, 8>(lines.data()), trade_all<2, 8>(lines.data()), trade_all<1, 8>(lines.data());
  return lines;
}

// Writes the steps of a tile's first rows, `pitch` apart. `digit(k)` gives its k-th digit, of which
// there are `digits`.
template <Spread How, class Digit>
void read_steps(const Digit& digit, int digits, int height, int white_source, int16_t* to,
                Index pitch) {
  using Count = Counting<How>;
  constexpr int kPairs = How == Spread::kChequered;  // then a cell's colour is its lowest bit
  auto bit = [&](int number, int quarter) __attribute__((always_inline)) {
    const int k = number - kPairs;
    if (k < 0) return quarter == 1 || quarter == 2 ? ~Quarter{} : Quarter{};
    if (k >= Count::kLow) return k < digits ? digit(k)[quarter] : Quarter{};
    Quarter binary{};
    for (int higher = k; higher < Count::kLow; ++higher) binary ^= digit(higher)[quarter];
    return binary;
  };
  // An unreached cell has the count 0, and so comes out below 0.
  const Quarter bias =
      Quarter{} + uint16_t((1 - Count::kCounts) * (1 + kPairs) + kPairs * (white_source - 2));
  for (const int top : {0, 1, 16, 17}) {
    if (top >= height) return;
    const auto low = read_bytes(top, bit);
    auto write = [&](const std::array<Quarter, 8>& high) __attribute__((always_inline)) {
      unroll<8>([&](auto k) __attribute__((always_inline)) {
        zip(Bytes(low[k]), Bytes(high[k]), to + (top + 2 * k) * pitch,
            [&](Quarter count) { return at_least(count + bias, kNoPath); });
      });
    };
    if (digits + kPairs <= 8)
      write({});
    else
      write(read_bytes(top, [&](int k, int quarter) { return bit(8 + k, quarter); }));
  }
}

// Copies rows of steps into a field.
inline void write_rows(const int16_t* from, Index pitch, int top, int height, const Field& field) {
  const Index cols = field.layer.shape.cols, last = cols - 8;
  for (int32_t* to = field.steps + top * cols; height--; to += cols, from += pitch) {
    if (last < 0) [[unlikely]] {
      std::copy_n(from, cols, to);
      continue;
    }
    for (Index col = 0; col < last; col += 8) store(to + col, widen(from + col));
    store(to + last, widen(from + last));
  }
}

// Calls `fill` with the way in which a field's wave spreads, as a constant.
template <class Fill>
bool fill_by_spread(const Field& field, bool king, const Fill& fill) {
  const bool is_chequered = !king && field.source_count == 1;
  const bool is_done = king           ? fill(std::integral_constant<Spread, Spread::kKing>{})
                       : is_chequered ? fill(std::integral_constant<Spread, Spread::kChequered>{})
                                      : fill(std::integral_constant<Spread, Spread::kStraight>{});
  if (!is_done) return false;
  if (is_chequered)
    field.steps[field.sources[0]] = 0;  // a black source is a pair of steps ahead of its count
  if (field.limit < kInfinity) {
    const int32_t most = field.most_steps();
    for (int32_t& steps : std::span(field.steps, field.layer.shape.cells()))
      steps = steps > most ? kNoPath : steps;
  }
  return true;
}

}  // namespace mazevec
