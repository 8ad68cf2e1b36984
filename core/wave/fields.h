// Fields from the wave of bits, for four neighbours or all eight: on one tile, or on many.
#pragma once

#include "tuning.h"
#include "wave/digits.h"

namespace mazevec {

// A grid that is a single tile, whose wave stays in registers.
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
    std::array<Tile, Count::kLow + 7> digits;  // no way on a tile takes 128 turns
    for (int k = 0; k < Count::kLow; ++k) digits[k] = none;
    Point source{};
    for (Index k = 0; k < field.source_count; ++k) {
      source = field.source(k).point();
      digits[Count::kLow - 1][quarter_of(source.row, source.col)] |= only_cell(source);
    }
    Tile reached = digits[Count::kLow - 1];
    int used = Count::kLow;
    auto wanted = reinterpret_cast<uintptr_t>(field.steps);
    for (int turn = 1;; ++turn) {
      bool moving = true;
      const Tile counted = reached;
      unroll<Count::kCounts>([&](auto count) __attribute__((always_inline)) {
        if (!moving) return;
        fetch(wanted), fetch(wanted + 64), fetch(wanted + 128),
            wanted += 192;  // the memory comes meanwhile
        const Tile before = reached;
        const Tile& from = How == Spread::kChequered ? reached : before;
        auto set = [&](int down, int right) -> const Tile& { return down || right ? none : from; };
        unroll<4>([&](auto k) __attribute__((always_inline)) {
          constexpr int kQ = quarter_in(k / 2, k % 2);  // black, and then white
          reached[kQ] |= dilate<kQ, How == Spread::kKing>(set) & open[kQ];
          digits[Count::digit_after(count + 1)][kQ] ^= reached[kQ];
        });
        if ((count + 1) % 4) return;
        Quarter frontier{};
        unroll<4>([&](auto k) { frontier |= reached[k] ^ before[k]; });
        if ((moving = any(frontier))) return;
        // The flips that the rest of the turn would make come to the Gray code of this count.
        constexpr int kCount = (count + 1) % Count::kCounts;
        for (unsigned rest = kCount ^ kCount >> 1; rest; rest &= rest - 1)
          unroll<4>([&](auto k) { digits[lowest_bit(rest)][k] ^= reached[k]; });
      });
      if (turn >> (used - Count::kLow)) digits[used++] = none;
      for (unsigned rest = turn; rest; rest &= rest - 1)
        unroll<4>(
            [&](auto k) { digits[Count::kLow + lowest_bit(rest)][k] |= reached[k] ^ counted[k]; });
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

// A larger grid. It gives up in corridors, where a tile holds few new cells.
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
    std::array<Tile, 2> reached;  // steps write to them in turn; a chequered wave needs only one
    Tile counted;                 // what was reached when the turn began
    std::array<Tile, 4> low;      // digits
  };
  using Node = Tiling<Waves>::Node;

  // Takes one step of a turn, counted from 0.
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
        const Quarter had = node->reached[kFrom][kQ];
        const Quarter reached = had | (dilate<kQ, How == Spread::kKing>(set) & node->open[kQ]);
        node->reached[kTo][kQ] = reached;
        node->low[digit][kQ] ^= reached;
        frontier |= reached ^ had;
      });
      if (is_last) node->frontier = frontier;
    }
  }

  // Writes a turn's number to the cells that it reached. Returns about how wide the frontier is.
  Index number_turn(int turn) {
    if (turn >> high_used_) {
      Array<Tile>& digit = high_[high_used_++];
      digit.size() ? digit.zero() : void(digit = {tiling_.size(), Start::kZeroed});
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
      for (Tile* tile : {&node->reached[0], &node->counted, &node->low[Count::kLow - 1]})
        (*tile)[quarter_of(source.row, source.col)] |= only_cell(source);
      node->frontier |= only_cell(source);
      field.work.pass(1);
    }
    Index credit = tuning::kFieldCredit + field.layer.shape.cells() / tuning::kCellsPerFieldCredit;
    for (int turn = 1; tiling_.wake(field.layer, awake_), !awake_.empty(); ++turn) {
      if ((turn - 1) * kTurn > field.most_steps() + 1) break;
      if (credit < 0 || turn > kMostTurns) return false;
      for (int pair = 1; pair <= kTurn / 2; ++pair) {
        constexpr bool kPairs = How == Spread::kChequered;
        const int digit = Count::digit_after(kPairs ? pair : 2 * pair);
        step<How>(std::integral_constant<int, 0>{}, kPairs ? digit : 0, false);
        step<How>(std::integral_constant<int, 1>{}, digit, pair == kTurn / 2);
      }
      credit += kTurn * number_turn(turn) - tuning::kCellsPerTileTurn * awake_.size();
      field.work.pass(kTurn * awake_.size());
    }
    const Shape& shape = field.layer.shape;
    const int white_source = colour_of(field.source(0).point());
    const Index pitch = band_.size() / kTileSide;
    for (int top = 0; top < shape.rows; top += kTileSide) {
      const int height = std::min(shape.rows - top, kTileSide);
      for (int left = 0; left < shape.cols; left += kTileSide) {
        const Node* node = tiling_.node_at(top, left);
        const Index number = tiling_.number_of(node);
        auto digit = [&](int k) -> const Tile& {
          return k < Count::kLow ? node->low[k] : high_[k - Count::kLow][number];
        };
        read_steps<How>(digit, Count::kLow + high_used_, height, white_source, &band_[left], pitch);
      }
      write_rows(band_.data(), pitch, top, height, field);
      field.work.pass(shape.cols);
    }
    return true;
  }

  Tiling<Waves> tiling_;
  Tiling<Waves>::Awake awake_;
  Array<int16_t> band_;  // the steps of one row of tiles
  std::array<Array<Tile>, kHighDigits> high_;
  int high_used_ = 0;
  bool is_king_;
};

}  // namespace mazevec
