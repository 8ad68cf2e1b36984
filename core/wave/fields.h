// Distance fields from a bit-parallel wave, for four or eight neighbours, on one tile or on many.
// `digits.h` explains how the steps are counted.
#pragma once

#include "tuning.h"
#include "wave/digits.h"

namespace mazevec {

// For a grid that fits in one tile. Its wave stays in registers.
class OneTileField final : public Kernel {
 public:
  OneTileField(const Shape&, const Rules& rules) : is_king_(rules.has_diagonals()) {}

  bool fill(const Field& field) override {
    return fill_by_spread(field, is_king_, [&](auto how) { return spread<how>(field); });
  }

 private:
  template <Spread How>
  static bool spread(const Field& field) {
    using Count = Counting<How>;
    const Tile open = read_tile(field.layer, {0, 0}), none{};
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
    auto output = reinterpret_cast<uintptr_t>(field.steps);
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
    write_rows(steps.data(), kTileSide, 0, rows, field);
    return true;
  }

  bool is_king_;
};

// For a larger grid. It gives up in corridors, where a tile has few new cells at each step.
class TileField final : public Kernel {
 public:
  TileField(const Shape& shape, const Rules& rules)
      : tiling_(shape, rules.has_diagonals()),
        band_(kTileSide * kTileSide * (tiling_.across() | 1), Start::kUnset),
        is_king_(rules.has_diagonals()) {}

  bool fill(const Field& field) override {
    return fill_by_spread(field, is_king_, [&](auto how) { return spread<how>(field); });
  }

 private:
  struct Waves {
    std::array<Tile, 2> reached;  // written alternately; a chequered wave needs only the first
    Tile counted;                 // what was reached when the turn began
    std::array<Tile, 4> low;      // the low digits
  };
  using Node = Tiling<Waves>::Node;

  // Takes one step, and flips a digit. `odd` is the parity of the step in its turn, counted from 0.
  template <Spread How>
  [[gnu::always_inline]] void step(auto odd, int digit, bool is_last) {
    constexpr bool kChequered = How == Spread::kChequered;
    constexpr int kFrom = kChequered ? 0 : odd, kTo = kChequered ? 0 : 1 - odd;
    const Index across = tiling_.across();
    for (Node* node : awake_) {
      auto set = [=](int down, int right) -> const Tile& {
        return node[down * across + right].reached[kFrom];
      };
      Quarter frontier{};
      unroll<kChequered ? 2 : 4>([&](auto k) __attribute__((always_inline)) {
        constexpr int kQ = kChequered ? quarter_in(decltype(odd)::value, k) : k;
        const Quarter before = node->reached[kFrom][kQ];
        const Quarter reached = before | (dilate<kQ, How == Spread::kKing>(set) & node->open[kQ]);
        node->reached[kTo][kQ] = reached;
        node->low[digit][kQ] ^= reached;
        frontier |= reached ^ before;
      });
      if (is_last) node->frontier = frontier;
    }
  }

  // Writes a turn's number to the cells that it reached. Returns an estimate of the frontier's
  // size.
  Index number_turn(int turn) {
    if (turn >> high_used_) {
      Array<Tile>& digit = high_[high_used_++];
      if (digit.size())
        digit.zero();
      else
        digit = {tiling_.size(), Start::kZeroed};
    }
    Index frontier = 0;
    for (Node* node : awake_) {
      Tile fresh;
      unroll<4>([&](auto k) { fresh[k] = node->reached[0][k] ^ node->counted[k]; });
      node->counted = node->reached[0];
      for (unsigned rest = turn; rest; rest &= rest - 1) {
        Tile& digit = high_[lowest_bit(rest)][tiling_.number_of(node)];
        unroll<4>([&](auto k) { digit[k] |= fresh[k]; });
      }
      frontier += count_bits(to_bits(Bytes(node->frontier)));
    }
    return frontier;
  }

  template <Spread How>
  bool spread(const Field& field) {
    using Count = Counting<How>;
    tiling_.restart();
    awake_.clear();
    high_used_ = 0;
    for (Index k = 0; k < field.source_count; ++k) {
      const Point source = field.source(k).point();
      Node* node = tiling_.node_at(source.row, source.col);
      if (!any(node->frontier)) awake_.push(node);
      for (Tile* tile : {&node->reached[0], &node->counted, &node->low[Count::kLowDigits - 1]})
        (*tile)[quarter_of(source.row, source.col)] |= only_cell(source);
      node->frontier |= only_cell(source);
      field.work.tick(1);
    }
    // The credit is how many cells the wave is ahead of what the queue would have reached by now.
    Index credit = tuning::kFieldCredit + field.layer.shape.cells() / tuning::kCellsPerFieldCredit;
    for (int turn = 1;; ++turn) {
      tiling_.wake(field.layer, awake_);
      if (awake_.empty() || (turn - 1) * kTurnSteps > field.max_steps() + 1) break;
      if (credit < 0 || turn > kMaxTurns) return false;
      for (int pair = 1; pair <= kTurnSteps / 2; ++pair) {
        constexpr bool kPairs = How == Spread::kChequered;
        const int digit = Count::digit_to_flip(kPairs ? pair : 2 * pair);
        step<How>(std::integral_constant<int, 0>{}, kPairs ? digit : 0, false);
        step<How>(std::integral_constant<int, 1>{}, digit, pair == kTurnSteps / 2);
      }
      credit += kTurnSteps * number_turn(turn) - tuning::kCellsPerTileTurn * awake_.size();
      field.work.tick(kTurnSteps * awake_.size());
    }
    write<How>(field);
    return true;
  }

  // Converts the digits to numbers, one row of tiles at a time.
  template <Spread How>
  void write(const Field& field) {
    using Count = Counting<How>;
    const Shape& shape = field.layer.shape;
    const Colour source_colour = colour_of(field.source(0).point());
    const Index pitch = band_.size() / kTileSide;
    for (int top = 0; top < shape.rows; top += kTileSide) {
      const int height = std::min(shape.rows - top, kTileSide);
      for (int left = 0; left < shape.cols; left += kTileSide) {
        const Node* node = tiling_.node_at(top, left);
        const Index number = tiling_.number_of(node);
        auto digit = [&](int k) -> const Tile& {
          return k < Count::kLowDigits ? node->low[k] : high_[k - Count::kLowDigits][number];
        };
        read_steps<How>(digit, Count::kLowDigits + high_used_, height, source_colour, &band_[left],
                        pitch);
      }
      write_rows(band_.data(), pitch, top, height, field);
      field.work.tick(shape.cols);
    }
  }

  Tiling<Waves> tiling_;
  Tiling<Waves>::Nodes awake_;
  Array<int16_t> band_;                        // the steps of one row of tiles
  std::array<Array<Tile>, kHighDigits> high_;  // each high digit, for every tile
  int high_used_ = 0;
  bool is_king_;
};

}  // namespace mazevec
