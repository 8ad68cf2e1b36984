// The padded layout of a grid, in which a neighbour is at a fixed offset and needs no bounds check,
// and the table of moves. They mirror `backends/layout.py` and `model/movement.py`.
//
// Each row is followed by padding, which is also the padding before the next row. Here are the
// *padded indices* of a 2×3 grid, whose `width` is 4:
//
//     .  .  .  .
//     .  5  6  7        up is -4, and down +4
//     .  9 10 11        left is -1, and right +1
//     .  .  .  .
#pragma once

#include <cmath>
#include <stdexcept>

#include "base/work.h"
#include "grid/grid.h"

namespace mazevec {

struct Layout {
  Shape shape;
  Index width;   // the offset from one row to the next
  Index area;    // the offset from one floor to the next
  Index origin;  // the index of the first cell
  Index size;

  // If the width were near a power of two, the cells of a column would all compete for a few sets
  // of the processor's cache. So a long row is padded to an odd multiple of 16.
  explicit Layout(const Shape& of)
      : shape(of),
        width(of.cols < 256 ? of.cols + 1 : ((of.cols / 16 + 1) | 1) * Index{16}),
        area((of.rows + 1) * width),
        origin((of.ndim == 3 ? area : 0) + width + 1),
        size(index_of({of.floors - 1, of.rows - 1, of.cols}) + origin) {
    if (size >> 32)
      throw std::length_error("this volume is too thin; leave out its axes of length 1");
  }

  Index offset(Cell move) const { return move.floor * area + move.row * width + move.col; }
  Index index_of(Cell cell) const { return origin + offset(cell); }
  Cell cell_at(Index index) const {
    auto rest = uint32_t(index - origin);
    uint32_t floor = 0;
    if (shape.floors > 1) {
      floor = rest / uint32_t(area);
      rest %= uint32_t(area);
    }
    return {int(floor), int(rest / uint32_t(width)), int(rest % uint32_t(width))};
  }

  // Calls `body(flat, index)` with the flat index and the padded index of each row's first cell.
  template <class Body>
  void for_each_row(Work& work, const Body& body) const {
    Index flat = 0, index = origin;
    for (int floor = 0; floor < shape.floors; ++floor) {
      for (int row = 0; row < shape.rows; ++row) {
        body(flat, index);
        flat += shape.cols;
        index += width;
        work.tick(shape.cols / 8 + 1);
      }
      index += width;
    }
  }
};

struct Move {
  Cell delta;
  Index offset;     // in the padded layout
  double length;    // in units of 1 / `Moves::scale`
  uint32_t beside;  // for a diagonal, a bit for each move to a cell whose corner it passes
  int open_needed;  // how many of those cells must be open
  int opposite;     // the number of the move that undoes it

  // `around` has a bit for each move that ends on an open cell. The moves in `beside` come before
  // this one in the table, so their bits are enough.
  bool clears_corners(uint32_t around) const { return count_bits(around & beside) >= open_needed; }
};

// Returns the straight moves, axis by axis, and then the diagonals.
constexpr std::array<Cell, 26> list_deltas(int ndim) {
  constexpr int kFloors = 4, kRows = 2, kCols = 1;  // the bits of a set of axes
  std::array<Cell, 26> deltas{};
  int count = 0;
  for (const int axes : {4, 2, 1, 6, 5, 3, 7}) {
    if (axes & kFloors && ndim == 2) continue;
    for (int forward = 0; forward < 8; ++forward) {  // each subset of the axes
      if (forward & ~axes) continue;
      auto step = [&](int axis) {
        if (!(axes & axis)) return 0;
        return forward & axis ? 1 : -1;
      };
      deltas[count++] = {step(kFloors), step(kRows), step(kCols)};
    }
  }
  return deltas;
}

inline int count_axes(Cell delta) {
  return std::abs(delta.floor) + std::abs(delta.row) + std::abs(delta.col);
}

// The moves that some rules allow, in the order of `list_deltas`. Each one's opposite is among
// them.
class Moves {
 public:
  // Without costs, Euclidean lengths are scaled to integers, so that equally long paths tie
  // exactly.
  const double scale;

  Moves(const Layout& layout, const Rules& rules) : scale(find_scale(layout.shape.ndim, rules)) {
    const int ndim = layout.shape.ndim;
    const int with_diagonals = ndim == 2 ? 8 : 26;
    const int count = rules.has_diagonals() ? with_diagonals : 2 * ndim;
    for (const Cell delta : list_deltas(ndim)) {
      if (count_ == count) break;
      const uint32_t beside = rules.corners == Corners::kCut ? 0 : find_beside(delta);
      const int needed = rules.corners == Corners::kTouch ? int(beside != 0) : count_bits(beside);
      moves_[count_] = {delta, layout.offset(delta), find_length(delta, rules), beside, needed, 0};
      for (int earlier = 0; earlier < count_; ++earlier) {
        if (moves_[earlier].delta + delta != Cell{}) continue;
        moves_[earlier].opposite = count_;
        moves_[count_].opposite = earlier;
      }
      ++count_;
    }
  }

  int size() const { return count_; }
  const Move& operator[](int number) const { return moves_[number]; }

 private:
  static double find_scale(int ndim, const Rules& rules) {
    if (rules.diagonal != Diagonal::kEuclidean || rules.inexact_sums()) return 1;
    return ndim == 2 ? 1311738121 : 1580818405;  // see `WHOLE_LENGTHS` in `model/movement.py`
  }

  double find_length(Cell delta, const Rules& rules) const {
    if (rules.diagonal == Diagonal::kUnit) return 1;
    auto square = [&](int axis, int step) {
      return step ? rules.spacing[axis] * rules.spacing[axis] : 0;
    };
    const double length =
        std::sqrt(square(0, delta.floor) + square(1, delta.row) + square(2, delta.col));
    return scale == 1 ? length : std::round(length * scale);
  }

  // Returns the moves so far that go along some of the axes of `delta`, in the same directions.
  uint32_t find_beside(Cell delta) const {
    auto within = [](int part, int whole) { return part == 0 || part == whole; };
    uint32_t beside = 0;
    for (int k = 0; k < count_; ++k) {
      const Cell part = moves_[k].delta;
      if (within(part.floor, delta.floor) && within(part.row, delta.row) &&
          within(part.col, delta.col))
        beside |= 1U << k;
    }
    return beside;
  }

  std::array<Move, 26> moves_{};
  int count_ = 0;
};

// The eight moves in two dimensions, in the order of `Moves`: up, down, left, right, diagonals.
inline constexpr std::array<Point, 8> kKingMoves{
    {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}};

// These take and give the number of such a move.
constexpr int find_king_move(Point delta) {
  if (!delta.col) return int{delta.row > 0};
  return (delta.row ? 4 + 2 * int{delta.row > 0} : 2) + int{delta.col > 0};
}
constexpr int opposite_king_move(int move) { return move < 4 ? move ^ 1 : move ^ 3; }

inline constexpr int kBytesPastEnd = 32;  // `copy_to_padded` needs this many after the layout

// Copies the box from `low` to `high`, inclusive, into a padded array of bytes. Open cells get
// `value`, and walls get 0.
inline void copy_to_padded(const Layer& layer, const Layout& layout, Cell low, Cell high,
                           uint8_t value, uint8_t* bytes, Work& work) {
  const int count = high.col + 1 - low.col;
  const bool has_whole_rows = count == layer.shape.cols;
  for (Cell line = low; line.floor <= high.floor; ++line.floor) {
    // With whole rows, a vector may overrun into the next row, which is written later anyway. That
    // is allowed up to here. Preserving those bytes would mean waiting for the previous store.
    const uint8_t* overrun_end =
        bytes + (has_whole_rows ? layout.index_of({line.floor, high.row, high.col}) : 0);
    line.row = low.row;
    // Several short rows share one vector.
    const int rows = has_whole_rows ? 32 / int(layout.width) : 0;
    for (; rows > 1 && line.row + rows <= high.row; line.row += rows) {
      uint32_t open = layer.open32(layer.shape.flat_index(line));
      uint32_t padded = 0;
      for (int k = 0; k < rows; ++k) {
        padded |= (open & uint32_t(low_bits(count))) << k * (count + 1);
        open >>= count;
      }
      store(bytes + layout.index_of(line), from_bits(padded) & value);
      work.tick(2);
    }
    for (; line.row <= high.row; ++line.row) {
      const Index flat = layer.shape.flat_index(line);
      uint8_t* to = bytes + layout.index_of(line);
      for (int col = 0; col < count; col += 32) {
        const Bytes inside = from_bits(uint32_t(low_bits(count - col)));
        const Bytes open = from_bits(layer.open32(flat + col)) & value;
        const bool may_overrun = to + col + 32 <= overrun_end;
        const Bytes outside = may_overrun ? Bytes{} : load<Bytes>(to + col) & ~inside;
        store(to + col, (open & inside) | outside);
      }
      work.tick(count / 32 + 1);
    }
  }
}

inline Cell last_cell(const Shape& shape) {
  return {shape.floors - 1, shape.rows - 1, shape.cols - 1};
}

}  // namespace mazevec
