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

  // Sweeps until nothing changes. `Neighbours` is 4 or 8.
  template <int Neighbours, bool Directed>
  void settle() {
    // Compute once what it costs to enter each cell from each neighbour. If that does not depend on
    // the neighbour, one table is enough.
    const PlaneMoveCosts moves = entries_.moves;
    std::array<Rows, Neighbours> tables;
    std::array<const Rows*, Neighbours> entry_costs{};
    unroll<Neighbours>([&](auto k) __attribute__((always_inline)) {
      const bool shares_table = !Directed && moves.is_plain() && k > 0;
      entry_costs[k] = &tables[shares_table ? 0 : int{k}];
      if (shares_table) return;
      for (int row = 0; row < kHeight; ++row) {
        const Row costs = entering_row<Directed>(moves, row + 1, k);
        tables[k][row][0] = costs[0];
        tables[k][row][1] = costs[1];
      }
    });
    // Start from whichever of the top and the bottom is cheaper, and sweep at least once each way.
    bool upward = best_.back()[1][2] < best_[0][1][2];
    for (int sweeps = 1;; ++sweeps) {
      const bool changed = upward ? sweep<-1>(entry_costs) : sweep<1>(entry_costs);
      if (!changed && sweeps > 1) break;
      upward = !upward;
    }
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

    // Returns the keys of four rim cells, in line `line` and columns `cols`. `via(from)` is their
    // cost through the neighbour at that offset, and `old` their cost so far. Their neighbours in
    // the tile are one step `inward`, and from `first` to `last` steps along the rim.
    auto find_keys = [&](const auto& via, Doubles old, auto inward, int first, int last, int line,
                         Doubles cols) __attribute__((always_inline)) {
      Doubles best = old;
      unroll<3>([&](auto k) __attribute__((always_inline)) {
        constexpr Point kInward = kKingMoves[inward];
        constexpr int kAlong = k - 1;
        constexpr int kFrom =
            find_king_move(kInward.row ? Point{kInward.row, kAlong} : Point{kAlong, kInward.col});
        if (first <= kAlong && kAlong <= last) best = lesser(best, via(kFrom));
      });
      const Doubles keys = best + potential(Doubles{} + (line - 1), cols);
      // Where nothing improved, set all the bits. That is a NaN, which `lesser` turns into inf.
      return lesser(Doubles(Words(keys) | Words(equal(best, old))), kInfinities);
    };

    // The tiles above and below.
    unroll<2>([&](auto below) __attribute__((always_inline)) {
      constexpr int kLine = below ? kHeight + 1 : 0, kDown = below ? 1 : -1;
      Doubles keys = kInfinities;
      unroll<2>([&](auto half) __attribute__((always_inline)) {
        auto via = [&](int from) __attribute__((always_inline)) {
          return best_[kLine - kDown][half + 1 + kKingMoves[from].col] +
                 entering_row<Directed>(moves, kLine, from)[half];
        };
        const std::integral_constant<int, find_king_move({-kDown, 0})> inward;
        const Doubles cols = Doubles{0, 2, 4, 6} + int{half};
        const Doubles old = best_[kLine][half + 1];
        keys = lesser(keys, find_keys(via, old, inward, -kReach, kReach, kLine, cols));
      });
      wake(kDown, 0, std::min({keys[0], keys[1], keys[2], keys[3]}));
    });

    // The tiles on both sides at once.
    auto find_side_keys = [&](int line, int first, int last) __attribute__((always_inline)) {
      auto via = [&](int from) __attribute__((always_inline)) {
        return read_sides(best_, line + kKingMoves[from].row, 1) +
               entering_sides<Directed>(moves, line, from);
      };
      const std::integral_constant<int, find_king_move({0, 1})> inward;
      const Doubles old = read_sides(best_, line, 0);
      return find_keys(via, old, inward, first, last, line, Doubles{-1, 0, 0, kWidth});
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

  // Returns the cost of entering each cell of a line from one of its neighbours.
  template <bool Directed>
  [[gnu::always_inline]] Row entering_row(const PlaneMoveCosts& moves, int line, int from) const {
    auto by_cells = [&]() __attribute__((always_inline)) {
      auto even = [&](int down, int right) { return costs_[line + down][1 + right]; };
      auto odd = [&](int down, int right) { return costs_[line + down][2 + right]; };
      return Row{moves.entering(kKingMoves[from], even), moves.entering(kKingMoves[from], odd)};
    };
    if constexpr (!Directed) return by_cells();
    return entries_.apply_directions_to_row({corner_.row + line - 1, corner_.col}, from, by_cells);
  }

  // The same for the two side cells of a line, in the lanes of `read_sides`. The neighbour is that
  // of the left one. For the right one it is mirrored.
  template <bool Directed>
  [[gnu::always_inline]] Doubles entering_sides(const PlaneMoveCosts& moves, int line,
                                                int from) const {
    auto cost = [&](int down, int right) { return read_sides(costs_, line + down, right); };
    auto by_cells = [&]() __attribute__((always_inline)) {
      return moves.entering(kKingMoves[from], cost);
    };
    if constexpr (!Directed) return by_cells();
    const int row = corner_.row + line - 1;
    const double left =
        entries_.apply_directions({row, corner_.col - 1}, from, [&] { return by_cells()[0]; });
    const double right = entries_.apply_directions({row, corner_.col + kWidth}, from ^ 1,
                                                   [&] { return by_cells()[3]; });
    return Doubles{left, left, right, right};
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
