// The input of a search: a grid's shape, the rules of movement, and the cells of one layer.
#pragma once

#include <cstdlib>
#include <optional>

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
  // Brings a cell that is at most one step outside back in, at the opposite edge.
  Cell wrap(Cell cell) const {
    auto along = [](int at, int side) { return at + side * (int{at < 0} - int{at >= side}); };
    return {along(cell.floor, floors), along(cell.row, rows), along(cell.col, cols)};
  }
  bool contains(Cell cell) const { return wrap(cell) == cell; }
  bool operator==(const Shape&) const = default;
};

enum class Diagonal : uint8_t { kNone, kUnit, kEuclidean };
enum class Corners : uint8_t { kAvoid, kTouch, kCut };

// These have the same meaning as in `mazevec.Movement` and `mazevec.Map`.
struct Rules {
  Diagonal diagonal = Diagonal::kNone;
  Corners corners = Corners::kAvoid;
  bool pays_mean = false;
  bool weighted = false;                   // some cell costs other than 1
  std::array<double, 3> spacing{1, 1, 1};  // of floors, rows and columns
  std::array<bool, 3> wraps{};             // whether each of those axes is periodic
  bool directed = false;                   // each cell says which moves it forbids
  bool has_move_costs = false;             // each cell also says what its moves cost

  bool is_periodic() const { return wraps[0] || wraps[1] || wraps[2]; }
  // Whether a move depends on the walls alone, and has the same offset everywhere.
  bool is_regular() const { return !directed && !is_periodic(); }
  bool has_diagonals() const { return diagonal != Diagonal::kNone; }
  bool is_spaced() const { return spacing[0] != 1 || spacing[1] != 1 || spacing[2] != 1; }
  // Whether the cost of a path is a sum of floating-point numbers, which may round.
  bool inexact_sums() const { return weighted || has_move_costs || is_spaced(); }
  // Whether every move costs 1.
  bool is_unit() const { return !inexact_sums() && diagonal != Diagonal::kEuclidean; }
  bool checks_corners() const { return has_diagonals() && corners != Corners::kCut; }
  bool operator==(const Rules&) const = default;
};

// Takes a cell that is at most one step outside a grid. Returns the cell of the grid that it stands
// for, which may be across a seam, or nothing if it is beyond an edge.
inline std::optional<Cell> find_cell(const Shape& shape, const Rules& rules, Cell cell) {
  const Cell inside = shape.wrap(cell);
  const bool exists = (rules.wraps[0] || inside.floor == cell.floor) &&
                      (rules.wraps[1] || inside.row == cell.row) &&
                      (rules.wraps[2] || inside.col == cell.col);
  return exists ? std::optional(inside) : std::nullopt;
}

// A view of an array of floats or of doubles, or of none.
struct Costs {
  const float* singles = nullptr;
  const double* doubles = nullptr;

  explicit operator bool() const { return singles || doubles; }
  double operator[](Index at) const { return singles ? singles[at] : doubles[at]; }
  Costs operator+(Index skipped) const {
    return {singles ? singles + skipped : nullptr, doubles ? doubles + skipped : nullptr};
  }

  // Calls `body` with the typed pointer, so that a loop need not test the type for each item.
  template <class Body>
  [[gnu::always_inline]] auto visit(const Body& body) const {
    return singles ? body(singles) : body(doubles);
  }
};

// A view of one grid, which may be part of a stack. The walls are bits in reading order, followed
// by a spare word.
struct Layer {
  Shape shape{};
  const uint8_t* walls = nullptr;
  Index first = 0;  // the offset of its first cell in the walls
  Costs costs{};    // of each cell, with inf on walls, if the grid is weighted
  // A directed grid has a plane of bits for each move, set on the cells from which it is forbidden.
  const uint8_t* forbidden = nullptr;
  Index first_forbidden = 0;     // the offset of its first plane in those bits
  Costs move_costs{};            // it may also have a plane of costs for each move
  double cheapest = 1;           // the lowest cost of a cell, or else of a move
  Word identity = 0;             // layers with the same identity have the same cells
  LazyPacker* packer = nullptr;  // if it is set, call `pack_rows` before reading any rows

  // Returns a layer whose open cells are those from which a move is not forbidden.
  Layer permitted(int move) const {
    return {shape, forbidden, first_forbidden + move * shape.cells()};
  }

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

  // Returns the same for the 64 cells of a row from `first`, which may begin one step outside the
  // grid. The cells one step outside come from across a seam, or else count as walls.
  Word open_from(Cell first, const Rules& rules) const {
    const std::optional<Cell> line = find_cell(shape, rules, {first.floor, first.row, 0});
    if (!line) return 0;
    const Index flat = shape.flat_index(*line);
    const int begin = std::max(first.col, 0);
    const int to_edge = shape.cols - first.col;
    Word cells = 0;
    if (to_edge > 0) cells = open(flat + begin, shape.cols - begin) << (begin - first.col);
    if (rules.wraps[2] && first.col < 0) cells |= open(flat + shape.cols - 1, 1);
    if (rules.wraps[2] && to_edge < 64) cells |= open(flat, 1) << to_edge;
    return cells;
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
  bool contains(int row, int col) const {
    return unsigned(row) < unsigned(shape.rows) && unsigned(col) < unsigned(shape.cols);
  }
  // Returns a cell's cost in two dimensions: 1 if there are no costs, and inf outside the grid.
  double cost_at(int row, int col) const {
    if (!contains(row, col)) return kInfinity;
    if (costs) return costs[flat_index(row, col)];
    return open32(flat_index(row, col)) & 1 ? 1 : kInfinity;
  }
};

}  // namespace mazevec
