// The padded, flat form of a grid, in which a neighbour is an offset that needs no bounds check,
// and the table of moves. They are twins of `backends/layout.py` and `model/movement.py`.
//
// Each row is followed by padding, which also lies just before the next row. Here are the *indices*
// of a 2×3 grid, whose `width` is 4:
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
  Index width, area, origin, size;

  // Near a power of two, the cells of a column would all compete for the same few places in the
  // processor's cache. So a long row is an odd multiple of 16.
  explicit Layout(const Shape& of)
      : shape(of),
        width(of.cols < 256 ? of.cols + 1 : ((of.cols / 16 + 1) | 1) * Index{16}),
        area((of.rows + 1) * width),
        origin(area * (of.ndim == 3) + width + 1),
        size(index_of({of.floors - 1, of.rows - 1, of.cols}) + origin) {
    if (size >> 32)
      throw std::length_error("this volume is too thin; leave out its axes of length 1");
  }

  Index offset(Cell move) const { return move.floor * area + move.row * width + move.col; }
  Index index_of(Cell cell) const { return origin + offset(cell); }
  Cell cell_at(Index index) const {
    auto rest = uint32_t(index - origin), floor = 0U;
    if (shape.floors > 1) floor = rest / uint32_t(area), rest %= uint32_t(area);
    return {int(floor), int(rest / uint32_t(width)), int(rest % uint32_t(width))};
  }

  // Calls `body(place, index)` with the first cell of each row.
  template <class Body>
  void for_each_row(Work& work, const Body& body) const {
    for (Index floor = 0, place = 0, index = origin; floor < shape.floors; ++floor, index += width)
      for (int row = 0; row < shape.rows; ++row, place += shape.cols, index += width)
        body(place, index), work.pass(shape.cols / 8 + 1);
  }
};

struct Move {
  Cell delta;
  Index offset;
  double length;    // in units of 1 / `Moves::scale`
  uint32_t beside;  // a bit for each move that ends on a cell which this one passes
  int needed;       // so many of those must be open

  // `around` has a bit for each move that ends on open ground. Those beside this one come first.
  bool passes(uint32_t around) const { return count_bits(around & beside) >= needed; }
};

// Returns the straight moves, axis by axis, and then the diagonals.
constexpr std::array<Cell, 26> list_deltas(int ndim) {
  std::array<Cell, 26> deltas{};
  int count = 0;
  for (const int axes :
       {4, 2, 1, 6, 5, 3, 7}) {  // with the floors as bit 2, and the columns as bit 0
    for (int forward = 0; forward < 8 && !(axes & 4 && ndim == 2); ++forward) {
      auto side = [&](int axis) { return !(axes & axis) ? 0 : forward & axis ? 1 : -1; };
      if (!(forward & ~axes)) deltas[count++] = {side(4), side(2), side(1)};
    }
  }
  return deltas;
}

inline int count_axes(Cell delta) {
  return std::abs(delta.floor) + std::abs(delta.row) + std::abs(delta.col);
}

// Those of `list_deltas` that some rules allow. A move's opposite is a move too.
class Moves {
 public:
  // Euclidean lengths are added as whole numbers, so that equally long paths tie exactly.
  const double scale;

  Moves(const Layout& layout, const Rules& rules) : scale(find_scale(layout.shape.ndim, rules)) {
    const int ndim = layout.shape.ndim, count = !rules.has_diagonals() ? 2 * ndim
                                                : ndim == 2            ? 8
                                                                       : 26;
    for (const Cell delta : list_deltas(ndim)) {
      if (count_ == count) break;
      auto square = [&](int axis, int side) {
        return side ? rules.spacing[axis] * rules.spacing[axis] : 0;
      };
      double length =
          rules.diagonal == Diagonal::kUnit
              ? 1
              : std::sqrt(square(0, delta.floor) + square(1, delta.row) + square(2, delta.col));
      if (scale != 1) length = std::round(length * scale);
      const uint32_t beside = rules.corners == Corners::kCut ? 0 : find_beside(delta);
      const int needed = rules.corners == Corners::kTouch ? int(beside != 0) : count_bits(beside);
      moves_[count_++] = {delta, layout.offset(delta), length, beside, needed};
    }
  }

  int size() const { return count_; }
  int opposite(int number) const {
    int found = 0;
    while (moves_[found].delta + moves_[number].delta != Cell{}) ++found;
    return found;
  }
  const Move& operator[](int number) const { return moves_[number]; }

 private:
  static double find_scale(int ndim, const Rules& rules) {
    if (rules.diagonal != Diagonal::kEuclidean || rules.inexact_sums()) return 1;
    return ndim == 2 ? 1311738121 : 1580818405;  // `WHOLE_LENGTHS` says why
  }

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

// The moves of a king, in the order of `Moves`.
inline constexpr std::array<Point, 8> kKingMoves{
    {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}};

// Sets the bytes of a box of a padded grid, whose last cell is `high`: `value` where it is open,
// and 0 on walls.
inline void lay_bytes(const Layer& layer, const Layout& layout, Cell low, Cell high, uint8_t value,
                      uint8_t* bytes, Work& work) {
  const int count = high.col + 1 - low.col;
  for (Cell line = low; line.floor <= high.floor; ++line.floor) {
    // Whole rows may run on into the next. Keeping those bytes would wait for the last write.
    const uint8_t* free =
        bytes + (count == layer.shape.cols ? layout.index_of({line.floor, high.row, high.col}) : 0);
    line.row = low.row;
    // Short rows share a vector. What it spills into the row after them is then written over.
    for (const int rows = count == layer.shape.cols ? 32 / int(layout.width) : 0;
         rows > 1 && line.row + rows <= high.row; line.row += rows, work.pass(2)) {
      uint32_t open = layer.open32(layer.shape.flat_index(line)), padded = 0;
      for (int k = 0; k < rows; ++k, open >>= count)
        padded |= (open & uint32_t(low_bits(count))) << k * (count + 1);
      store(bytes + layout.index_of(line), from_bits(padded) & value);
    }
    for (; line.row <= high.row; ++line.row) {
      const Index place = layer.shape.flat_index(line);
      uint8_t* to = bytes + layout.index_of(line);
      for (int col = 0; col < count; col += 32) {
        const Bytes inside = from_bits(uint32_t(low_bits(count - col)));
        const Bytes open = from_bits(layer.open32(place + col)) & value;
        const Bytes kept = to + col + 32 <= free ? Bytes{} : load<Bytes>(to + col) & ~inside;
        store(to + col, (open & inside) | kept);
      }
      work.pass(count / 32 + 1);
    }
  }
}

inline constexpr int kBytesPast = 32;  // that `lay_bytes` needs after the layout's own

inline Cell last_cell(const Shape& shape) {
  return {shape.floors - 1, shape.rows - 1, shape.cols - 1};
}

}  // namespace mazevec
