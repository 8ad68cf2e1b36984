// Records, in bits, the step at which a wave reaches each cell, and converts those bits to numbers.
//
// A wave is fastest as bits, since one instruction then moves hundreds of cells. Writing a number
// to each newly reached cell would lose that. So the numbers are *bit-sliced*: there is one tile of
// bits for each binary digit, and a cell's number is made of its bit in each of those tiles. A
// *tile* is 32×32 bits, held in four vectors that are called *quarters*; read `tile.h` first.
//
// The wave moves in turns of 16 steps. The high digits are the number of the turn, from 1, and are
// written once a turn. The low digits count within the turn, in Gray code, where only one digit
// changes at each step. After a step, *every* cell reached so far flips that one digit. The table
// shows a turn of 8 counts, as when only pairs of steps are counted:
//
//     count                          0   1   2   3   4   5   6   7
//     Gray digit 0                   0   1   1   0   0   1   1   0
//     Gray digit 1                   0   0   1   1   1   1   0   0
//     Gray digit 2                   0   0   0   0   1   1   1   1
//     the digit that flips next      0   1   0   2   0   1   0   2
//
// That is one exclusive or, with no need to know which cells are new. The flips of a whole turn
// cancel, so cells from earlier turns end up unchanged. A cell that joins at count 5 gets only the
// last three flips, of digits 1, 0 and 2. That leaves it with 1 1 1, which is the Gray code of 5.
//
// At the end, `read_steps` converts the Gray digits to binary ones, each the exclusive or of its
// Gray digit and the higher ones. It then transposes eight tiles of bits into a byte for each cell.
#pragma once

#include "kernel.h"
#include "wave/tiling.h"

namespace mazevec {

// How a wave spreads.
enum class Spread : uint8_t {
  // By straight moves from one cell. It reaches the black and the white cells of a chessboard
  // alternately. So only pairs of steps are counted, and a cell's colour gives the lowest digit.
  kChequered,
  kStraight,  // by straight moves, from several cells or without a chessboard
  kKing,      // to all eight neighbours
};

constexpr int count_low_digits(Spread how) { return how == Spread::kChequered ? 3 : 4; }

template <Spread How>
struct Counting {
  static constexpr int kLowDigits = count_low_digits(How);
  static constexpr int kCountsPerTurn = 1 << kLowDigits;

  // Returns the Gray digit that flips on going from `count - 1` to `count`.
  static constexpr int digit_to_flip(int count) {
    return std::min(std::countr_zero(unsigned(count)), kLowDigits - 1);
  }
};

inline constexpr int kMaxTurns = 2040;  // so that the steps fit in 15 bits
inline constexpr int kHighDigits = 11;  // enough for that many turns

// Transposes eight tiles of bits into bytes, for the rows `top`, `top + 2`, ..., `top + 14`.
// Returns a vector for each of those rows. Bit k of a cell's byte comes from `tile(k, quarter)`.
template <class Tiles>
[[gnu::always_inline]] inline std::array<Quarter, 8> read_bytes(int top, const Tiles& tile) {
  std::array<Quarter, 8> lines;
  unroll<8>([&](auto k) __attribute__((always_inline)) {
    // Interleave the even and the odd columns, so that each column has a byte of eight rows.
    const Quarter even = tile(k, quarter_of(top, 0)), odd = tile(k, quarter_of(top, 1));
    lines[k] = top < 16 ? (even & 0xFF) | odd << 8 : even >> 8 | (odd & 0xFF00);
  });
  trade_all<4, 8>(lines.data());
  trade_all<2, 8>(lines.data());
  trade_all<1, 8>(lines.data());
  return lines;
}

// Writes the steps of at least the first `height` rows of a tile to `to`, with rows `pitch` apart.
// `digit(k)` gives the tile of digit k, for k below `digits`.
template <Spread How, class Digit>
void read_steps(const Digit& digit, int digits, int height, Colour source_colour, int16_t* to,
                Index pitch) {
  using Count = Counting<How>;
  constexpr int kColourBits = How == Spread::kChequered ? 1 : 0;

  // Returns one binary digit of the cells in a quarter. From the lowest, these are the colour if
  // the wave is chequered, the low digits, and the turn.
  auto binary_digit = [&](int number, int quarter) __attribute__((always_inline)) {
    const int k = number - kColourBits;
    if (k < 0) return quarter == 1 || quarter == 2 ? ~Quarter{} : Quarter{};
    if (k >= Count::kLowDigits) return k < digits ? digit(k)[quarter] : Quarter{};
    Quarter binary{};
    for (int higher = k; higher < Count::kLowDigits; ++higher) binary ^= digit(higher)[quarter];
    return binary;
  };

  // The first move has count 0 of turn 1, and this offset turns that into 1 step. An unreached cell
  // has turn 0, so it comes out negative and is raised to -1.
  constexpr int kOffset = 1 - Count::kCountsPerTurn;
  const int offset = How == Spread::kChequered ? 2 * kOffset + source_colour - 2 : kOffset;
  const Quarter offsets = Quarter{} + uint16_t(offset);
  auto to_steps = [&](Quarter count) { return at_least(count + offsets, kNoPath); };

  for (const int top : {0, 1, 16, 17}) {
    if (top >= height) return;
    const auto low_bytes = read_bytes(top, binary_digit);
    auto write = [&](const std::array<Quarter, 8>& high_bytes) __attribute__((always_inline)) {
      unroll<8>([&](auto k) __attribute__((always_inline)) {
        zip(Bytes(low_bytes[k]), Bytes(high_bytes[k]), to + (top + 2 * k) * pitch, to_steps);
      });
    };
    if (digits + kColourBits <= 8)
      write({});
    else
      write(read_bytes(top, [&](int k, int quarter) { return binary_digit(8 + k, quarter); }));
  }
}

// `read_steps` for one cell that the wave has reached, other than a chequered wave's source. If
// some high digits are left out, the result is still right modulo `kTurnSteps`.
template <class Digit>
int read_step_count(Spread how, const Digit& digit, int digits, Colour source_colour, Point cell) {
  const int low_digits = count_low_digits(how);
  int count = 0;
  int binary = 0;
  for (int k = digits - 1; k >= 0; --k) {
    const int bit = tile_has(digit(k), cell.row, cell.col);
    binary = k < low_digits - 1 ? binary ^ bit : bit;
    count = 2 * count + binary;
  }
  const int moves = count + 1 - (1 << low_digits);
  return how == Spread::kChequered ? 2 * moves + colour_of(cell) + source_colour - 2 : moves;
}

// Writes `height` rows of 16-bit steps as the next rows of a field.
inline void write_rows(const int16_t* from, Index pitch, int height, const Field& field) {
  const Index cols = field.layer.shape.cols;
  const Index last = cols - 8;  // the last vector of a row overlaps the one before
  auto* to = field.out->next<int32_t>(height * cols);
  for (; height > 0; --height, to += cols, from += pitch) {
    if (last < 0) [[unlikely]] {
      std::copy_n(from, cols, to);
      continue;
    }
    for (Index col = 0; col < last; col += 8) {
      prefetch(reinterpret_cast<uintptr_t>(to + col) + 4096);
      store(to + col, widen(from + col));
    }
    store(to + last, widen(from + last));
  }
}

// Calls `body` with a kind of `Spread` as a compile-time constant.
template <class Body>
auto with_spread(Spread how, const Body& body) {
  if (how == Spread::kKing) return body(std::integral_constant<Spread, Spread::kKing>{});
  if (how == Spread::kStraight) return body(std::integral_constant<Spread, Spread::kStraight>{});
  return body(std::integral_constant<Spread, Spread::kChequered>{});
}

// The colours of a chessboard do not alternate across every seam, and floors would swap them.
inline Spread choose_spread(const Field& field, const Rules& rules) {
  if (rules.has_diagonals()) return Spread::kKing;
  const bool alternates = field.layer.shape.ndim == 2 && !rules.is_periodic();
  return field.source_count == 1 && alternates ? Spread::kChequered : Spread::kStraight;
}

}  // namespace mazevec
