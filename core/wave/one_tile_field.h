// The distance field of a grid that fits in one tile, for four or eight neighbours. Its wave stays
// in registers. `digits.h` explains how the steps are counted.
#pragma once

#include "wave/digits.h"

namespace mazevec {

class OneTileField final : public Kernel {
 public:
  OneTileField(const Shape&, const Rules& rules) : rules_(rules) {}

  bool fill(const Field& field) override {
    with_spread(choose_spread(field, rules_), [&](auto how) { spread<how>(field); });
    return true;
  }

 private:
  template <Spread How>
  static void spread(const Field& field) {
    using Count = Counting<How>;
    const Tile open = read_tile(field.layer, {}), none{};
    std::array<Tile, Count::kLowDigits + 7> digits;  // no path on a tile takes 128 turns
    for (int k = 0; k < Count::kLowDigits; ++k) digits[k] = none;
    // The sources are one count before the first, whose Gray code has only its top digit set.
    Point source{};
    for (Index k = 0; k < field.source_count; ++k) {
      source = field.source(k).point();
      digits[Count::kLowDigits - 1][quarter_of(source.row, source.col)] |= only_cell(source);
    }
    Tile reached = digits[Count::kLowDigits - 1];
    int used = Count::kLowDigits;  // how many digits are in use
    auto output = field.out->address();
    for (int turn = 1;; ++turn) {
      bool moving = true;
      const Tile counted = reached;
      unroll<Count::kCountsPerTurn>([&](auto count) __attribute__((always_inline)) {
        if (!moving) return;
        // Prefetch the output array while the wave spreads.
        prefetch(output);
        prefetch(output + 64);
        prefetch(output + 128);
        output += 192;
        const Tile before = reached;
        const Tile& from = How == Spread::kChequered ? reached : before;
        auto set = [&](int down, int right) -> const Tile& { return down || right ? none : from; };
        unroll<4>([&](auto k) __attribute__((always_inline)) {
          constexpr int kQ = quarter_in(k / 2, k % 2);  // black, and then white
          reached[kQ] |= dilate<kQ, How == Spread::kKing>(set) & open[kQ];
          digits[Count::digit_to_flip(count + 1)][kQ] ^= reached[kQ];
        });
        if ((count + 1) % 4) return;  // check only now and then whether the wave has stopped
        Quarter frontier{};
        unroll<4>([&](auto k) { frontier |= reached[k] ^ before[k]; });
        moving = any(frontier);
        if (moving) return;
        // Apply the flips of the rest of the turn, which add up to the Gray code of this count.
        constexpr int kCount = (count + 1) % Count::kCountsPerTurn;
        for (unsigned rest = kCount ^ kCount >> 1; rest; rest &= rest - 1)
          unroll<4>([&](auto k) { digits[lowest_bit(rest)][k] ^= reached[k]; });
      });
      // Write the turn's number to the cells that it reached.
      if (turn >> (used - Count::kLowDigits)) digits[used++] = none;
      for (unsigned rest = turn; rest; rest &= rest - 1)
        unroll<4>([&](auto k) {
          digits[Count::kLowDigits + lowest_bit(rest)][k] |= reached[k] ^ counted[k];
        });
      if (!moving) break;
    }
    alignas(64) std::array<int16_t, size_t{kTileSide} * kTileSide> steps;
    const int rows = field.layer.shape.rows;
    read_steps<How>([&](int k) -> const Tile& { return digits[k]; }, used, rows, colour_of(source),
                    steps.data(), kTileSide);
    steps[source.row * kTileSide + source.col] = 0;  // the count of a chequered wave's is off
    write_rows(steps.data(), kTileSide, rows, field);
  }

  Rules rules_;
};

}  // namespace mazevec
