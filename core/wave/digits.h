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

// Writes the steps of a tile. `digit(k)` gives its k-th digit, of which there are `digits`. A row
// may run on past the grid's last column, so the tiles on the right must be written first.
template <Spread How, class Digit>
void write_tile(const Field& field, Point corner, int digits, const Digit& digit) {
  using Count = Counting<How>;
  const int height = std::min(field.layer.shape.rows - corner.row, kTileSide);
  const int width = std::min(field.layer.shape.cols - corner.col, kTileSide);
  const Quarter most = Quarter{} + uint16_t(std::min(field.most_steps(), 0x7FFF));
  const int white_source = How == Spread::kChequered && colour_of(field.source(0).point());

  std::array<std::array<Quarter, 16>, 4> steps;
  for (int quarter = 0; quarter < 4; ++quarter) {
    // Mirroring 16 digits of 16 rows gives 16 rows of numbers.
    std::array<Quarter, 16> lines;
    unroll<8>([&](auto k) { lines[k] = k < digits ? digit(k)[quarter] : Quarter{}; });
    for (int k = Count::kLow - 1; k > 0; --k) lines[k - 1] ^= lines[k];
    auto mirror_eight = [](Quarter* eight) __attribute__((always_inline)) {
      trade_all<4, 8>(eight), trade_all<2, 8>(eight), trade_all<1, 8>(eight);
    };
    mirror_eight(lines.data());
    unroll<8>([&](auto k) { lines[8 + k] = 8 + k < digits ? digit(8 + k)[quarter] : Quarter{}; });
    if (digits > 8) mirror_eight(lines.data() + 8);
    trade_all<8, 16>(lines.data());

    // An unreached cell has the number 0, and so comes out below 0.
    constexpr int kShift = How == Spread::kChequered;
    const int white = quarter == 1 || quarter == 2;
    const auto bias = uint16_t((1 - Count::kCounts) * (1 + kShift) + kShift * (white_source + white - 2));
    unroll<16>([&](auto line) {
      const Quarter count = (lines[line] << kShift) + bias;
      steps[quarter][line] = count | greater<uint16_t>(count, most);
    });
  }

  const Index cols = field.layer.shape.cols;
  const int32_t* end = field.steps + field.layer.shape.cells();
  int32_t* first = field.steps + field.layer.place_of(corner.row, corner.col);
  for (int row = 0; row < height; ++row) {
    std::array<int16_t, kTileSide> line;
    zip(steps[quarter_of(row, 0)][row / 2], steps[quarter_of(row, 1)][row / 2], line.data());
    int32_t* to = first + row * cols;
    if (end - to >= kTileSide) {
      unroll<4>([&](auto k) {
        if (8 * k < width) store(to + 8 * k, widen(&line[8 * k]));
      });
    } else {
      std::copy_n(line.begin(), width, to);
    }
  }
}

// Calls `fill` with the way in which a field's wave spreads, as a constant.
template <class Fill>
bool fill_by_spread(const Field& field, bool king, const Fill& fill) {
  if (king) return fill(std::integral_constant<Spread, Spread::kKing>{});
  if (field.source_count > 1) return fill(std::integral_constant<Spread, Spread::kStraight>{});
  if (!fill(std::integral_constant<Spread, Spread::kChequered>{})) return false;
  field.steps[field.sources[0]] = 0;  // a black source is a pair of steps ahead of its count
  return true;
}

}  // namespace mazevec
