// The input of a search: a grid's shape, the rules of movement, and the cells of one layer.
#pragma once

#include <cstdlib>

#include "grid/packer.h"

namespace mazevec {

// A cell of a two-dimensional grid. A path is an array of these.
struct Point {
  int32_t row, col;
  bool operator==(const Point&) const = default;
};

inline int manhattan(Point one, Point other) {
  return std::abs(one.row - other.row) + std::abs(one.col - other.col);
}

// A cell of any grid. In two dimensions its floor is 0.
struct Cell {
  int32_t floor, row, col;
  Point point() const { return {row, col}; }
  Cell operator+(Cell move) const { return {floor + move.floor, row + move.row, col + move.col}; }
  Cell operator-(Cell move) const { return {floor - move.floor, row - move.row, col - move.col}; }
  bool operator==(const Cell&) const = default;
};

// A cell's *flat index* is its number in reading order. A grid has at most 2³⁰ cells.
struct Shape {
  int ndim, floors, rows, cols;

  Index cells() const { return Index(floors) * rows * cols; }
  Index flat_index(Cell cell) const {
    return (Index(cell.floor) * rows + cell.row) * cols + cell.col;
  }
  Cell cell_at(Index flat) const {
    const int line = int(flat) / cols, col = int(flat) % cols;
    return ndim == 2 ? Cell{0, line, col} : Cell{line / rows, line % rows, col};
  }
  bool operator==(const Shape&) const = default;
};

enum class Diagonal : uint8_t { kNone, kUnit, kEuclidean };
enum class Corners : uint8_t { kAvoid, kTouch, kCut };

// These have the same meaning as in `mazevec.Movement`.
struct Rules {
  Diagonal diagonal = Diagonal::kNone;
  Corners corners = Corners::kAvoid;
  bool pays_mean = false;
  bool weighted = false;                   // some cell costs other than 1
  std::array<double, 3> spacing{1, 1, 1};  // of floors, rows and columns

  bool has_diagonals() const { return diagonal != Diagonal::kNone; }
  bool is_spaced() const { return spacing[0] != 1 || spacing[1] != 1 || spacing[2] != 1; }
  // Whether the cost of a path is a sum of floating-point numbers, which may round.
  bool inexact_sums() const { return weighted || is_spaced(); }
  // Whether every move costs 1.
  bool is_unit() const { return !inexact_sums() && diagonal != Diagonal::kEuclidean; }
  bool checks_corners() const { return has_diagonals() && corners != Corners::kCut; }
  bool operator==(const Rules&) const = default;
};

// A view of one grid, which may be part of a stack. The walls are bits in reading order, followed
// by a spare word.
struct Layer {
  Shape shape{};
  const uint8_t* walls = nullptr;
  Index first = 0;  // the offset of its first cell in the walls and the costs
  // A weighted grid has its costs in one of these two, with inf on walls.
  const float* singles = nullptr;
  const double* doubles = nullptr;
  double cheapest = 1;           // the lowest cost
  Word identity = 0;             // layers with the same identity have the same cells
  LazyPacker* packer = nullptr;  // if it is set, call `pack_rows` before reading any rows

  // Makes sure that some rows are packed. They may extend beyond the grid.
  void pack_rows(int top, int height) const {
    if (!packer) return;
    const int first = std::max(top, 0), end = std::min(top + height, shape.rows);
    if (first < end) packer->pack_between(flat_index(first, 0), flat_index(end, 0) - 1);
  }

  // Returns a bit for each open cell among the 64 from a flat index. They need not be packed yet.
  Word peek(Index flat) const {
    return packer ? ~pack_word(packer->cells() + flat) : open(flat, 64);
  }

  // Returns a bit for each open cell among the `count` from a flat index. The count must be at
  // least 1, and is capped at 64.
  Word open(Index flat, Index count) const {
    const Index at = first + flat;
    const uint8_t* from = walls + (at >> 3);
    return ~(load<Word>(from) >> (at & 7) | load<Word>(from + 1) << (8 - (at & 7))) &
           low_bits(count);
  }

  // Returns the same for four flat indices, each `apart` from the last.
  Words open_four(Index flat, Index apart, Index count) const {
    const Index at = first + flat;
    auto read = [&](int later) {
      auto line = [&](int k) { return load<Word>(walls + ((at + k * apart) >> 3) + later); };
      return Words{line(0), line(1), line(2), line(3)};
    };
    const Words skipped = (Words{0, Word(apart), Word(2 * apart), Word(3 * apart)} + Word(at)) & 7;
    return ~(read(0) >> skipped | read(1) << (8 - skipped)) & low_bits(count);
  }

  // Returns the same for 32 cells, which may continue into the next row.
  uint32_t open32(Index flat) const {
    const Index at = first + flat;
    return ~uint32_t(load<Word>(walls + (at >> 3)) >> (at & 7));
  }

  bool is_open(Index flat) const {
    if (packer) packer->pack_between(flat, flat);
    return open32(flat) & 1;
  }
  Index flat_index(int row, int col) const { return Index(row) * shape.cols + col; }
  double cost(Index flat) const { return singles ? singles[first + flat] : doubles[first + flat]; }
  // Returns a cost in two dimensions, or inf outside the grid.
  double cost_at(int row, int col) const {
    const bool is_inside =
        unsigned(row) < unsigned(shape.rows) && unsigned(col) < unsigned(shape.cols);
    return is_inside ? cost(flat_index(row, col)) : kInfinity;
  }
};

}  // namespace mazevec
