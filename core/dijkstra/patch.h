// Settling one tile of 16×8 cells with costs, given the *rim* of cells round it.
//
// No order is kept. A *sweep* goes down or up its rows, and gives each whole row
//
//     best = min(best, best of a neighbour + price of coming from it)
//
// for the neighbours in that row and the one before, until nothing changes. That is a dozen sweeps
// on rough ground, but each takes a few vector instructions a row, where a queue would take as many
// a cell (Jeong and Whitaker, 2008).
#pragma once

#include "dijkstra/prices.h"

namespace mazevec {

// A tile and its rim, while it is worked on. Row 0 is the rim's, and so are columns -1 and 8.
class Patch {
 public:
  static constexpr int kHeight = 16, kWidth = 8;

  // A row is two vectors: its even columns and its odd ones.
  using Row = std::array<Doubles, 2>;
  using Rows = std::array<Row, kHeight>;

  explicit Patch(const Prices& prices) : prices_(prices) {}

  template <class Cost>
  void read_costs(const Layer& layer, const Cost* costs, Point corner) {
    const Index rows = layer.shape.rows, cols = layer.shape.cols;
    const bool has_sides = corner.col && corner.col + kWidth < cols;
    for (int row = corner.row - 1; Line& line : costs_) {
      std::array<Cost, kWidth + 2> some;
      const Cost* first = some.data();
      if (has_sides && Word(row) < Word(rows)) [[likely]]
        first = costs + layer.first + row * cols + corner.col - 1;
      else
        for (int k = 0; k < kWidth + 2; ++k) some[k] = Cost(layer.cost_at(row, corner.col - 1 + k));
      deinterleave(first, line[0], line[1]), deinterleave(first + 2, line[2], line[3]), ++row;
    }
  }

  // `tile(down, right)` gives the costs so far of this tile, and of those round it.
  template <class Tiles>
  void read_best(const Tiles& tile) {
    auto read = [&](int down, int first, int count, int to) __attribute__((always_inline)) {
      const Rows &left = tile(down, -1), &own = tile(down, 0), &right = tile(down, 1);
      for (int row = first; row < first + count; ++row, ++to) {
        sides_[to] = join_halves(right[row][0], left[row][1]);
        set_line(to, own[row]);
      }
    };
    read(-1, kHeight - 1, 1, 0), read(0, 0, kHeight, 1), read(1, 0, 1, kHeight + 1);
  }

  // `Count` is how many neighbours a cell has.
  template <int Count>
  void settle() {
    const Prices prices = prices_;
    std::array<Rows, Count> tables;  // of prices, by the neighbour. If they are plain, one serves
    std::array<const Rows*, Count> from{};
    unroll<Count>([&](auto k) __attribute__((always_inline)) {
      from[k] = &tables[prices.is_plain() ? 0 : k];
      for (int row = 0; row < kHeight && from[k] == &tables[k]; ++row)
        for (const int half : {0, 1})
          tables[k][row][half] = prices.of(kKingMoves[k], [&](int down, int right) {
            return costs_[row + 1 + down][half + 1 + right];
          });
    });
    bool upward = best_.back()[1][2] < best_[0][1][2];
    for (int done = 0; (upward ? sweep<-1>(from) : sweep<1>(from)) || !done; ++done)
      upward = !upward;
  }

  // Returns a bit for each row whose first or last cell this changes.
  unsigned write_best(Rows& rows) const {
    unsigned changed = 0;
    for (int row = 0; row < kHeight; ++row) {
      const Doubles even = best_[row + 1][1], odd = best_[row + 1][2];
      const unsigned lanes =
          less_bits(join_halves(even, odd), join_halves(rows[row][0], rows[row][1]));
      changed |= unsigned{(lanes & 0b1001) != 0} << row;
      rows[row][0] = even, rows[row][1] = odd;
    }
    return changed;
  }

  // Calls `wake(down, right, key)` for tiles round this one. The key is the least that a cell of
  // the rim there could improve to, plus `lean(rows, cols)` of that cell, or else inf.
  template <int Count, class Lean, class Wake>
  void wake_around(unsigned changed, const Lean& lean, const Wake& wake) const {
    constexpr int kAside = Count > 4;
    const Prices prices = prices_;
    // `at(lines, down, right)` reads round four cells of the rim. The tile's cells that touch them
    // lie `inward`, and from `first` to `last` along the rim.
    auto find_keys = [&](const auto& at, Point inward, int first, int last, int row,
                         Doubles cols) __attribute__((always_inline)) {
      auto cost = [&](int down, int right) { return at(costs_, down, right); };
      const Doubles old = at(best_, 0, 0);
      Doubles least = old;
      unroll<3>([&](auto k) __attribute__((always_inline)) {
        const int aside = k - 1;
        const Point from{inward.row + aside * !inward.row, inward.col + aside * !inward.col};
        if (first <= aside && aside <= last)
          least = lesser(least, at(best_, from.row, from.col) + prices.of(from, cost));
      });
      const Doubles key = least + lean(Doubles{} + (row - 1), cols);
      return lesser(Doubles(Words(key) | Words(equal(least, old))), kInfinities);
    };
    unroll<2>([&](auto below) __attribute__((always_inline)) {
      constexpr int kRow = below ? kHeight + 1 : 0, kDown = below ? 1 : -1;
      Doubles keys = kInfinities;
      unroll<2>([&](auto half) __attribute__((always_inline)) {
        auto at = [&](const Lines& lines, int down, int right) {
          return lines[kRow + down][half + 1 + right];
        };
        keys = lesser(keys, find_keys(at, {-kDown, 0}, -kAside, kAside, kRow,
                                      Doubles{0, 2, 4, 6} + int{half}));
      });
      wake(kDown, 0, std::min({keys[0], keys[1], keys[2], keys[3]}));
    });
    // The first lane is for the left side, and the last for the right, as in a mirror.
    auto find_side_keys = [&](int row, int first, int last) __attribute__((always_inline)) {
      auto at = [&](const Lines& lines, int down, int right) {
        return join_halves(lines[row + down][right], lines[row + down][3 - right]);
      };
      return find_keys(at, {0, 1}, first, last, row, Doubles{-1, 0, 0, kWidth});
    };
    auto wake_sides = [&](int down, Doubles keys) {
      wake(down, -1, keys[0]), wake(down, 1, keys[3]);
    };
    Doubles keys = kInfinities;
    for (auto near = uint16_t(changed | changed << kAside | changed >> kAside); near;
         near &= near - 1)
      keys = lesser(keys, find_side_keys(lowest_bit(near) + 1, -kAside, kAside));
    wake_sides(0, keys);
    if (kAside && changed & 1) wake_sides(-1, find_side_keys(0, 1, 1));
    if (kAside && changed >> (kHeight - 1)) wake_sides(1, find_side_keys(kHeight + 1, -1, -1));
  }

 private:
  // Each half of a row has the other as its neighbours on one side, and the other moved by a lane
  // on the other side. A line has all four, so that neighbours lie in the vectors before and after:
  //
  //     -1 1 3 5      0 2 4 6      1 3 5 7      2 4 6 8
  using Line = std::array<Doubles, 4>;
  using Lines = std::array<Line, kHeight + 2>;

  [[gnu::always_inline]] Line set_line(int row, const Row& own) {
    const Line line{from_previous(sides_[row], own[1]), own[0], own[1],
                    from_next(own[0], sides_[row])};
    unroll<4>([&](auto k) { best_[row][k] = line[k]; });
    return line;
  }

  // Improves the rows in turn, and says if any cell changed.
  template <int Direction, size_t Count>
  bool sweep(const std::array<const Rows*, Count>& from) {
    constexpr int kFirst = Direction > 0 ? 1 : kHeight, kBehind = Direction < 0;
    Words changed{};
    Line last = best_[kFirst - Direction];
    for (int done = 0, row = kFirst; done < kHeight; ++done, row += Direction) {
      Line own = {best_[row][0], best_[row][1], best_[row][2], best_[row][3]};
      unroll<2>([&](auto half) __attribute__((always_inline)) {
        auto by = [&](const Line& line, int move) __attribute__((always_inline)) {
          return line[half + 1 + kKingMoves[move].col] + (*from[move])[row - 1][half];
        };
        // What must wait for the row before comes last.
        const Doubles old = own[half + 1];
        const Line& level = Count == 4 ? own : best_[row];  // with diagonals, waiting would not pay
        Doubles least = lesser(lesser(lesser(by(level, 2), by(level, 3)), old), by(last, kBehind));
        if constexpr (Count > 4) {
          constexpr int kSooner = 5 + 2 * kBehind - half;  // the diagonal that needs no shift
          least = lesser(lesser(least, by(last, kSooner)), by(last, kSooner ^ 1));
        }
        changed |= Words(least) ^ Words(old);
        own[half + 1] = least;
        if (Count == 4 && !half) own[3] = from_next(least, sides_[row]);
      });
      last = set_line(row, {own[1], own[2]});
    }
    return any(changed);
  }

  const Prices& prices_;
  Lines best_, costs_;
  std::array<Doubles, kHeight + 2> sides_;  // column 8 in the first lane, and -1 in the last
};

}  // namespace mazevec
