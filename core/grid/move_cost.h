// What a move costs. Every kernel gets that from this file, so they all round in the same way.
//
//     cost = length × the cost of the cell that it enters              by default
//     cost = length × the mean of the cells that it leaves and enters  with `pays_mean`
//     cost = length                                                    on a grid with no costs
//     cost = what `move_costs` has for that move from the cell it leaves
//
// The lengths come from `Moves`, in `layout.h`.
#pragma once

#include "grid/layout.h"

namespace mazevec {

// The cost of a move on a weighted grid.
class MoveCost {
 public:
  MoveCost() = default;

  // A `backward` search follows each move in reverse, and so pays for the cell that it leaves.
  MoveCost(const Rules& rules, bool backward)
      : from_share_(rules.pays_mean ? 0.5 : double(backward)), to_share_(1 - from_share_) {}

  bool pays_only_on_entry() const { return from_share_ == 0; }

  // Takes the move's length and the costs of its two cells. Each may be a `double`, or `Doubles`
  // for four moves at once. If either cell is a wall, the result is inf or NaN.
  template <class Length, class From, class To>
  [[gnu::always_inline]] To operator()(Length length, From from, To to) const {
    return length * (from_share_ * from + to_share_ * to);
  }

 private:
  double from_share_ = 0, to_share_ = 1;
};

// The cost of each move in two dimensions, with the corner rule applied, for four cells at a time.
// Like the lengths in `Moves`, costs are in units of 1 / `scale`.
class PlaneMoveCosts {
 public:
  PlaneMoveCosts() = default;

  PlaneMoveCosts(const Shape& shape, const Rules& rules, bool backward)
      : move_cost_(rules, backward),
        corners_(rules.has_diagonals() ? rules.corners : Corners::kCut) {
    const Moves moves(Layout(shape), rules);
    const double down = moves[0].length;
    const double across = moves[2].length;
    const double diagonal = rules.has_diagonals() ? moves[4].length : down + across;
    scale_ = moves.scale;
    lengths_ = {0, across, down, diagonal};
    longest_ = std::max({down, across, rules.has_diagonals() ? diagonal : 0});
    is_plain_ = move_cost_.pays_only_on_entry() && corners_ == Corners::kCut &&
                !rules.is_spaced() && longest_ == 1;
  }

  // Whether every move costs exactly what the cell that it enters does.
  bool is_plain() const { return is_plain_; }
  double scale() const { return scale_; }
  double longest() const { return longest_; }
  double shortest() const { return std::min(lengths_[1], lengths_[2]); }

  // Returns the cost of entering four cells from their neighbours at the offset `from`, or inf
  // where that is not allowed. `cost(down, right)` gives the costs of the cells at an offset from
  // the four.
  template <class Read>
  [[gnu::always_inline]] Doubles entering(Point from, const Read& cost) const {
    if (is_plain_) return cost(0, 0);
    const double length = lengths_[2 * (from.row != 0) + (from.col != 0)];
    Doubles result = move_cost_(length, cost(from.row, from.col), cost(0, 0));
    if (from.row && from.col && corners_ != Corners::kCut) {
      // A wall costs inf, and 0 × inf is NaN. So this adds 0, or NaN if a corner blocks the move.
      const Doubles one = cost(from.row, 0), other = cost(0, from.col);
      result += 0 * (corners_ == Corners::kAvoid ? one + other : lesser(one, other));
    }
    return lesser(result, kInfinities);  // turns NaN into inf
  }

  // Returns the length of a path with no walls that crosses the given numbers of rows and columns.
  template <int Neighbours>
  Doubles distance(Doubles rows, Doubles cols) const {
    if (Neighbours == 4) return lengths_[2] * rows + lengths_[1] * cols;
    const Doubles both = lesser(rows, cols);
    return lengths_[3] * both + lengths_[2] * (rows - both) + lengths_[1] * (cols - both);
  }
  double distance(Point one, Point other) const {
    return distance<8>(Doubles{} + std::abs(one.row - other.row),
                       Doubles{} + std::abs(one.col - other.col))[0];
  }

 private:
  MoveCost move_cost_;
  Corners corners_ = Corners::kCut;
  std::array<double, 4> lengths_{};  // of no move, a horizontal, a vertical and a diagonal one
  double scale_ = 1;
  double longest_ = 1;
  bool is_plain_ = true;
};

// The costs of moves on a two-dimensional grid with no costs or spacing, as exact integers.
struct IntegerLengths {
  Index straight, diagonal;

  IntegerLengths(const Shape& shape, const Rules& rules) {
    const Moves moves(Layout(shape), rules);
    straight = Index(moves[0].length);
    diagonal = rules.has_diagonals() ? Index(moves[7].length) : 2;
  }

  // Takes the number of a move in `kKingMoves`.
  Index of(int move) const { return move < 4 ? straight : diagonal; }

  // Returns the length of a path with no walls.
  Index distance(Point one, Point other) const {
    const Index down = std::abs(one.row - other.row), right = std::abs(one.col - other.col);
    return std::max(down, right) * straight + std::min(down, right) * (diagonal - straight);
  }
};

}  // namespace mazevec
