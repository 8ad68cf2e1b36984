// What is searched: the shape of a grid, the rules of moving on it, and one layer of its cells.
#pragma once

#include <cstdlib>

#include "grid/packer.h"

namespace mazevec {

// A cell of a grid of two dimensions, as it lies in a path.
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

// A cell's *place* is its number in reading order. A grid has at most 2³⁰.
struct Shape {
  int ndim, floors, rows, cols;

  Index cells() const { return Index(floors) * rows * cols; }
  Index flat_index(Cell cell) const {
    return (Index(cell.floor) * rows + cell.row) * cols + cell.col;
  }
  Cell cell_at(Index place) const {
    const int line = int(place) / cols, col = int(place) % cols;
    return ndim == 2 ? Cell{0, line, col} : Cell{line / rows, line % rows, col};
  }
  bool operator==(const Shape&) const = default;
};

enum class Diagonal : uint8_t { kNone, kUnit, kEuclidean };
enum class Corners : uint8_t { kAvoid, kTouch, kCut };

// These mean what they do in `mazevec.Movement`.
struct Rules {
  Diagonal diagonal = Diagonal::kNone;
  Corners corners = Corners::kAvoid;
  bool pays_mean = false;
  bool weighted = false;                   // some cell costs other than 1
  std::array<double, 3> spacing{1, 1, 1};  // of floors, rows and columns

  bool has_diagonals() const { return diagonal != Diagonal::kNone; }
  bool is_spaced() const { return spacing[0] != 1 || spacing[1] != 1 || spacing[2] != 1; }
  bool inexact_sums() const { return weighted || is_spaced(); }
  bool is_unit() const { return !inexact_sums() && diagonal != Diagonal::kEuclidean; }
  bool checks_corners() const { return has_diagonals() && corners != Corners::kCut; }
  bool operator==(const Rules&) const = default;
};

// One grid of a stack. Its walls are bits in reading order, and a spare word follows the last.
struct Layer {
  Shape shape{};
  const uint8_t* walls = nullptr;
  Index first = 0;                 // the bit, and the cost, of its first cell
  const float* singles = nullptr;  // a weighted grid's costs are in one of these, with inf on walls
  const double* doubles = nullptr;
  double cheapest = 1;
  Word identity = 0;         // layers with the same one have the same cells
  Packer* packer = nullptr;  // if there is one, a kernel must `need` the rows that it reads

  // The rows may reach beyond the grid.
  void need(int top, int height) const {
    if (!packer) return;
    const int first = std::max(top, 0), end = std::min(top + height, shape.rows);
    if (first < end) packer->pack_between(flat_index(first, 0), flat_index(end, 0) - 1);
  }

  // Returns the open cells among the 64 from a place, which need not be packed.
  Word peek(Index place) const {
    return packer ? ~pack_word(packer->cells() + place) : open(place, 64);
  }

  // Returns the open cells among the `count` from a place: at least one, and at most 64.
  Word open(Index place, Index count) const {
    const Index at = first + place;
    const uint8_t* from = walls + (at >> 3);
    return ~(load<Word>(from) >> (at & 7) | load<Word>(from + 1) << (8 - (at & 7))) &
           low_bits(count);
  }

  // Returns the same for four places, `apart` from each other.
  Words open_four(Index place, Index apart, Index count) const {
    const Index at = first + place;
    auto read = [&](int later) {
      auto line = [&](int k) { return load<Word>(walls + ((at + k * apart) >> 3) + later); };
      return Words{line(0), line(1), line(2), line(3)};
    };
    const Words skipped = (Words{0, Word(apart), Word(2 * apart), Word(3 * apart)} + Word(at)) & 7;
    return ~(read(0) >> skipped | read(1) << (8 - skipped)) & low_bits(count);
  }

  // Returns the open cells among the 32 from a place, which may run on into the next row.
  uint32_t open32(Index place) const {
    const Index at = first + place;
    return ~uint32_t(load<Word>(walls + (at >> 3)) >> (at & 7));
  }

  bool is_open(Index place) const {
    if (packer) packer->pack_between(place, place);
    return open32(place) & 1;
  }
  Index flat_index(int row, int col) const { return Index(row) * shape.cols + col; }
  double cost(Index place) const {
    return singles ? singles[first + place] : doubles[first + place];
  }
  double cost_at(int row, int col) const {  // on a plane, or outside it
    const bool is_inside =
        unsigned(row) < unsigned(shape.rows) && unsigned(col) < unsigned(shape.cols);
    return is_inside ? cost(flat_index(row, col)) : kInfinity;
  }
};

}  // namespace mazevec
