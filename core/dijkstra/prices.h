// What moves cost on a plane with costs, for four cells at a time. It rounds as `Terrain` does.
#pragma once

#include "grid/layout.h"

namespace mazevec {

class Prices {
 public:
  Prices() = default;

  // A wave that is `backward` makes each move the other way, and so pays for the other cell.
  Prices(const Shape& shape, const Rules& rules, bool backward)
      : left_(rules.pays_mean ? 0.5 : backward),
        corners_(rules.has_diagonals() ? rules.corners : Corners::kCut) {
    const Moves moves(Layout(shape), rules);
    const double down = moves[0].length / moves.scale, across = moves[2].length / moves.scale;
    lengths_ = {0, across, down, moves.size() > 4 ? moves[4].length / moves.scale : down + across};
    longest_ = std::max({down, across, moves.size() > 4 ? lengths_[3] : 0});
    is_plain_ = !left_ && corners_ == Corners::kCut && !rules.is_spaced() && longest_ == 1;
  }

  // Whether every move costs just what the cell that it enters does.
  bool is_plain() const { return is_plain_; }
  double longest() const { return longest_; }
  double shortest() const { return std::min(lengths_[1], lengths_[2]); }

  // Returns the price of coming from a neighbour, or inf. `cost(down, right)` gives the costs of
  // the cells so far from those that are entered.
  template <class Costs>
  [[gnu::always_inline]] Doubles of(Point from, const Costs& cost) const {
    if (is_plain_) return cost(0, 0);
    Doubles price = lengths_[2 * (from.row != 0) + (from.col != 0)] *
                    (left_ * cost(from.row, from.col) + (1 - left_) * cost(0, 0));
    if (from.row && from.col && corners_ != Corners::kCut) {
      const Doubles one = cost(from.row, 0), other = cost(0, from.col);
      price += 0 * (corners_ == Corners::kAvoid ? one + other : lesser(one, other));
    }
    return lesser(price, kInfinities);  // 0 times a wall is NaN, which this turns into inf
  }

  // Returns the length of a way with no walls, over so many rows and columns.
  template <int Count>
  Doubles measure(Doubles rows, Doubles cols) const {
    if (Count == 4) return lengths_[2] * rows + lengths_[1] * cols;
    const Doubles both = lesser(rows, cols);
    return lengths_[3] * both + lengths_[2] * (rows - both) + lengths_[1] * (cols - both);
  }
  double measure(Point one, Point other) const {
    return measure<8>(Doubles{} + std::abs(one.row - other.row),
                      Doubles{} + std::abs(one.col - other.col))[0];
  }

 private:
  double left_ = 0;  // the share of a price that is for the cell left
  Corners corners_ = Corners::kCut;
  std::array<double, 4> lengths_{};  // by the axes of a move, with the rows as bit 1
  double longest_ = 1;
  bool is_plain_ = true;
};

}  // namespace mazevec
