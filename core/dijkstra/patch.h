// Finds the best costs in one tile of 16×8 cells, given those of the *rim* of cells round it.
//
// There is no priority queue. As in the fast iterative method (Jeong and Whitaker, 2008), every
// cell is relaxed again and again until nothing changes:
//
//     best = min(best, best of a neighbour + cost of the move from that neighbour)
//
// A *sweep* applies that to each row in turn, a whole row at once, and sweeps go down and up
// alternately. Here every cell costs 1, and the wave enters from one cell of the rim above:
//
//     rim   0 . . .        0 . . .        0 . . .
//           . # . .        1 # . .        1 # 7 8        A cost travels any distance along a sweep,
//           . # . .        2 # . .        2 # 6 7        but only a cell or two sideways.
//           . . . .        3 4 . .        3 4 5 6
//           at first       down           then up
//
// Uneven costs take about a dozen sweeps. But a sweep spends a few vector instructions on a row,
// where a queue would spend as many on each cell.
//
// `TileWave` uses a `Patch` in this order: `read_costs`, `read_best`, `settle`, `write_best`, and
// `wake_neighbours`.
#pragma once

#include "dijkstra/entry_costs.h"

namespace mazevec {

// A working copy of one tile and its rim. The tile is in lines 1 to 16 and columns 0 to 7. The rim
// is in lines 0 and 17, and columns -1 and 8.
class Patch {
 public:
  static constexpr int kHeight = 16, kWidth = 8;

  using Row = Halves;  // as it is stored
  using Rows = std::array<Row, kHeight>;

  Patch(const EntryCosts& entries, Point corner) : entries_(entries), corner_(corner) {}

  // Reads the cost of each cell. Those outside the grid are walls.
  void read_costs() {
    const Layer& layer = entries_.layer();
    if (layer.costs)
      layer.costs.visit([&](const auto* costs) { read_given_costs(layer, costs); });
    else if (!layer.move_costs)
      read_unit_costs(layer);
  }

  // Reads the best costs so far. `tile(down, right)` gives the rows of the tile at that offset.
  template <class Tiles>
  void read_best(const Tiles& tile) {
    auto read = [&](int down, int first_row, int count, int line) __attribute__((always_inline)) {
      const Rows &left = tile(down, -1), &middle = tile(down, 0), &right = tile(down, 1);
      for (int row = first_row; row < first_row + count; ++row, ++line) {
        sides_[line] = join_halves(right[row][0], left[row][1]);
        set_line(line, middle[row]);
      }
    };
    read(-1, kHeight - 1, 1, 0);  // the last row of the tiles above
    read(0, 0, kHeight, 1);
    read(1, 0, 1, kHeight + 1);  // the first row of the tiles below
  }

  // Sweeps until nothing changes. `Neighbours` is 4 or 8. It calls `meanwhile(k)` before sweep k.
  // On a directed grid it does so at least for each k below `Neighbours`.
  template <int Neighbours, bool Directed, class Meanwhile>
  void settle(const Meanwhile& meanwhile) {
    // Compute once what it costs to enter each cell from each neighbour. If that does not depend on
    // the neighbour, one table is enough.
    const PlaneMoveCosts moves = entries_.moves;
    std::array<Rows, Neighbours> tables;
    std::array<const Rows*, Neighbours> entry_costs{};
    unroll<Neighbours>([&](auto k) __attribute__((always_inline)) {
      const bool shares_table = !Directed && moves.is_plain() && k > 0;
      entry_costs[k] = &tables[shares_table ? 0 : int{k}];
      if (shares_table) return;
      if (Directed && entries_.layer().move_costs) {
        entries_.read_move_costs(corner_, k, tables[k]);
        return;
      }
      for (int row = 0; row < kHeight; ++row) {
        const Row costs = price_row(moves, row + 1, k);
        tables[k][row][0] = costs[0];
        tables[k][row][1] = costs[1];
      }
    });
    for (int row = 0; row < kHeight && Directed; ++row) {
      const Words entrances = entries_.read_entrances({corner_.row + row, corner_.col});
      constexpr Word kEveryMove = ((Word{1} << Neighbours) - 1) * (1 + (Word{1} << 32));
      if (!any(~entrances & kEveryMove)) continue;
      unroll<Neighbours>([&](auto k) { EntryCosts::forbid(tables[k][row], entrances, k); });
    }
    // Start from whichever of the top and the bottom is cheaper, and sweep at least once each way.
    bool upward = best_.back()[1][2] < best_[0][1][2];
    int sweeps = 0;
    for (bool changed = true; changed || sweeps < 2; ++sweeps) {
      meanwhile(sweeps);
      changed = upward ? sweep<-1>(entry_costs) : sweep<1>(entry_costs);
      upward = !upward;
    }
    for (; sweeps < Neighbours && Directed; ++sweeps) meanwhile(sweeps);
  }

  // Stores the result. Returns a bit for each row whose first or last cell improved.
  unsigned write_best(Rows& rows) const {
    unsigned changed = 0;
    for (int row = 0; row < kHeight; ++row) {
      const Doubles even = best_[row + 1][1], odd = best_[row + 1][2];
      const unsigned lanes =
          less_bits(join_halves(even, odd), join_halves(rows[row][0], rows[row][1]));
      changed |= unsigned{(lanes & 0b1001) != 0} << row;
      rows[row][0] = even;
      rows[row][1] = odd;
    }
    return changed;
  }

  // Tells each neighbouring tile how urgent it is, by calling `wake(down, right, key)`. Take that
  // tile's cells that border this one and can now be improved. `key` is the lowest of their new
  // costs plus `potential(rows, cols)`, which is A*'s heuristic. It is inf if there are no such
  // cells. `changed` is the result of `write_best`.
  template <int Neighbours, bool Directed, class Potential, class Wake>
  void wake_neighbours(unsigned changed, const Potential& potential, const Wake& wake) const {
    constexpr int kReach = Neighbours > 4 ? 1 : 0;  // how far a move goes along the rim
    const PlaneMoveCosts moves = entries_.moves;

    // Calls `body(from)` for the neighbours of a rim cell that are in the tile. They are one step
    // `inward`, and from `first` to `last` steps along the rim.
    auto for_each_inward = [](Point inward, int first, int last,
                              const auto& body) __attribute__((always_inline)) {
      unroll<3>([&](auto k) __attribute__((always_inline)) {
        const int along = k - 1;
        const Point from = inward.row ? Point{inward.row, along} : Point{along, inward.col};
        if (first <= along && along <= last) body(find_king_move(from));
      });
    };

    // Returns the keys of four rim cells in some columns of a line, from their old and new costs.
    auto find_keys = [&](Doubles old, Doubles best, int line,
                         Doubles cols) __attribute__((always_inline)) {
      const Doubles keys = best + potential(Doubles{} + (line - 1), cols);
      // Where nothing improved, set all the bits. That is a NaN, which `lesser` turns into inf.
      return lesser(Doubles(Words(keys) | Words(equal(best, old))), kInfinities);
    };

    // The tiles above and below.
    unroll<2>([&](auto below) __attribute__((always_inline)) {
      constexpr int kLine = below ? kHeight + 1 : 0, kDown = below ? 1 : -1;
      const Line& rim = best_[kLine];
      Doubles even = rim[1];
      Doubles odd = rim[2];
      for_each_inward({-kDown, 0}, -kReach, kReach, [&](int from) __attribute__((always_inline)) {
        const Row costs = entering_row<Directed>(moves, kLine, from);
        even = lesser(even, best_[kLine - kDown][1 + kKingMoves[from].col] + costs[0]);
        odd = lesser(odd, best_[kLine - kDown][2 + kKingMoves[from].col] + costs[1]);
      });
      const Doubles keys = lesser(find_keys(rim[1], even, kLine, Doubles{0, 2, 4, 6}),
                                  find_keys(rim[2], odd, kLine, Doubles{1, 3, 5, 7}));
      wake(kDown, 0, std::min({keys[0], keys[1], keys[2], keys[3]}));
    });

    // The tiles on both sides at once.
    auto find_side_keys = [&](int line, int first, int last) __attribute__((always_inline)) {
      const Words entrances = Directed ? read_side_entrances(line) : Words{};
      const Doubles old = read_sides(best_, line, 0);
      Doubles best = old;
      for_each_inward({0, 1}, first, last, [&](int from) __attribute__((always_inline)) {
        const Doubles costs = entering_sides<Directed>(moves, line, from, entrances);
        best = lesser(best, read_sides(best_, line + kKingMoves[from].row, 1) + costs);
      });
      return find_keys(old, best, line, Doubles{-1, 0, 0, kWidth});
    };
    auto wake_sides = [&](int down, Doubles keys) {
      wake(down, -1, keys[0]);
      wake(down, 1, keys[3]);
    };
    Doubles keys = kInfinities;
    auto rows = uint16_t(changed | changed << kReach | changed >> kReach);
    for (; rows; rows &= rows - 1)
      keys = lesser(keys, find_side_keys(lowest_bit(rows) + 1, -kReach, kReach));
    wake_sides(0, keys);

    // The tiles across the corners.
    if (kReach && changed & 1) wake_sides(-1, find_side_keys(0, 1, 1));
    if (kReach && changed >> (kHeight - 1)) wake_sides(1, find_side_keys(kHeight + 1, -1, -1));
  }

 private:
  // A working line has the two halves of a row in the middle, and a shifted copy of each outside
  // them. The left and right neighbours of a half are then simply the vectors before and after it:
  //
  //     vector       0             1            2            3
  //     columns   -1 1 3 5      0 2 4 6      1 3 5 7      2 4 6 8
  using Line = std::array<Doubles, 4>;
  using Lines = std::array<Line, kHeight + 2>;

  template <class Cost>
  void read_given_costs(const Layer& layer, const Cost* costs) {
    const Index rows = layer.shape.rows, cols = layer.shape.cols;
    const bool has_both_sides = corner_.col && corner_.col + kWidth < cols;
    int row = corner_.row - 1;
    for (Line& line : costs_) {
      std::array<Cost, kWidth + 2> clipped;
      const Cost* first = clipped.data();
      if (has_both_sides && Word(row) < Word(rows)) [[likely]] {
        first = costs + row * cols + corner_.col - 1;
      } else {
        for (int k = 0; k < kWidth + 2; ++k)
          clipped[k] = Cost(layer.cost_at(row, corner_.col - 1 + k));
      }
      deinterleave(first, line[0], line[1]);
      deinterleave(first + 2, line[2], line[3]);
      ++row;
    }
  }

  // Gives open cells a cost of 1, and walls inf.
  void read_unit_costs(const Layer& layer) {
    const int left = std::max(corner_.col - 1, 0);
    const Word inside = low_bits(layer.shape.cols - left);
    int row = corner_.row - 1;
    for (Line& line : costs_) {
      Word open = 0;  // bit 0 is the left rim
      if (layer.contains(row, left))
        open = (layer.open32(layer.flat_index(row, left)) & inside) << int{corner_.col == 0};
      unroll<4>([&](auto k) {
        const Words is_wall = equal(Words{1 << k, 4 << k, 16 << k, 64 << k} & open, Words{});
        line[k] = Doubles(Words(Doubles{} + 1) | (is_wall & Words(kInfinities)));  // inf covers 1
      });
      ++row;
    }
  }

  // Returns the left rim of a line in the first lane, and the right rim in the last. With an
  // `inward` of 1, it is the cells one step into the tile from those.
  [[gnu::always_inline]] static Doubles read_sides(const Lines& lines, int line, int inward) {
    return join_halves(lines[line][inward], lines[line][3 - inward]);
  }

  // Returns the cost of entering each cell of a line from one of its neighbours, on a regular grid.
  [[gnu::always_inline]] Row price_row(const PlaneMoveCosts& moves, int line, int from) const {
    auto even = [&](int down, int right) { return costs_[line + down][1 + right]; };
    auto odd = [&](int down, int right) { return costs_[line + down][2 + right]; };
    return {moves.entering(kKingMoves[from], even), moves.entering(kKingMoves[from], odd)};
  }

  // The same on any grid.
  template <bool Directed>
  [[gnu::always_inline]] Row entering_row(const PlaneMoveCosts& moves, int line, int from) const {
    if constexpr (!Directed) return price_row(moves, line, from);
    const Point first{corner_.row + line - 1, corner_.col};
    Row costs;
    if (entries_.layer().move_costs)
      entries_.read_move_costs(first, from, {&costs, 1});
    else
      costs = price_row(moves, line, from);
    EntryCosts::forbid(costs, entries_.read_entrances(first), from);
    return costs;
  }

  [[gnu::always_inline]] Words read_side_entrances(int line) const {
    const int row = corner_.row + line - 1;
    return Words{entries_.read_entrance({row, corner_.col - 1}), 0, 0,
                 entries_.read_entrance({row, corner_.col + kWidth})};
  }

  // `entering_row` for the two side cells of a line, in the lanes of `read_sides`. The neighbour is
  // that of the left one. The right one has its mirror image, whose number differs in the last bit.
  template <bool Directed>
  [[gnu::always_inline]] Doubles entering_sides(const PlaneMoveCosts& moves, int line, int from,
                                                Words entrances) const {
    Doubles costs;
    if (Directed && entries_.layer().move_costs) {
      const int row = corner_.row + line - 1;
      costs = Doubles{entries_.read_move_cost({row, corner_.col - 1}, from), 0, 0,
                      entries_.read_move_cost({row, corner_.col + kWidth}, from ^ 1)};
    } else {
      auto cost = [&](int down, int right) { return read_sides(costs_, line + down, right); };
      costs = moves.entering(kKingMoves[from], cost);
    }
    if constexpr (!Directed) return costs;
    return EntryCosts::forbid(costs, entrances,
                              Words{Word{1} << from, 0, 0, Word{1} << (from ^ 1)});
  }

  [[gnu::always_inline]] Line set_line(int number, const Row& row) {
    const Line line{from_previous(sides_[number], row[1]), row[0], row[1],
                    from_next(row[0], sides_[number])};
    unroll<4>([&](auto k) { best_[number][k] = line[k]; });
    return line;
  }

  // Relaxes the rows in order, downward if `Direction` is 1 and upward if it is -1. Each cell looks
  // at its neighbours in its own row and in the previous one. Returns whether any cell changed.
  template <int Direction, size_t Neighbours>
  bool sweep(const std::array<const Rows*, Neighbours>& entry_costs) {
    constexpr int kFirst = Direction > 0 ? 1 : kHeight;
    // Neighbours, by their numbers in `kKingMoves`. The one behind is in the previous row.
    constexpr int kBehind = Direction > 0 ? 0 : 1, kLeft = 2, kRight = 3;
    Words changed{};
    Line previous = best_[kFirst - Direction];
    for (int done = 0, row = kFirst; done < kHeight; ++done, row += Direction) {
      Line current = {best_[row][0], best_[row][1], best_[row][2], best_[row][3]};
      unroll<2>([&](auto half) __attribute__((always_inline)) {
        auto via = [&](const Line& line, int neighbour) __attribute__((always_inline)) {
          const Doubles entry_cost = (*entry_costs[neighbour])[row - 1][half];
          return line[half + 1 + kKingMoves[neighbour].col] + entry_cost;
        };
        // With four neighbours, the odd half uses the new values of the even half. With eight,
        // waiting for those costs more than it gains.
        const Line& beside = Neighbours == 4 ? current : best_[row];
        const Doubles old = current[half + 1];
        Doubles best = lesser(lesser(via(beside, kLeft), via(beside, kRight)), old);
        // The previous row has only just been computed, so it is used last.
        best = lesser(best, via(previous, kBehind));
        if constexpr (Neighbours > 4) {
          constexpr int kUnshifted = 5 + 2 * kBehind - half;  // the diagonal that is ready sooner
          best = lesser(lesser(best, via(previous, kUnshifted)), via(previous, kUnshifted ^ 1));
        }
        changed |= Words(best) ^ Words(old);
        current[half + 1] = best;
        if (Neighbours == 4 && half == 0) current[3] = from_next(best, sides_[row]);
      });
      previous = set_line(row, {current[1], current[2]});
    }
    return any(changed);
  }

  const EntryCosts& entries_;
  Point corner_;
  Lines best_;                              // the best cost so far of reaching each cell
  Lines costs_;                             // the cost of each cell itself
  std::array<Doubles, kHeight + 2> sides_;  // of `best_`: column 8 in lane 0, and -1 in lane 3
};

}  // namespace mazevec
