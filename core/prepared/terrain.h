// A grid's cells, costs and moves in the padded layout: all that a search over any movement needs.
// This mirrors `backends/terrain.py`, and its sums round in the same way.
#pragma once

#include "grid/layout.h"
#include "grid/move_cost.h"
#include "kernel.h"
#include "prepared/exit_table.h"

namespace mazevec {

inline constexpr int kLanesPastEnd = 4;  // a vector may read this far beyond the padded layout

// The walls and costs of a layer, copied into the padded layout.
struct PaddedCells final : Table {
  static constexpr TableId kId = TableId::kPaddedCells;

  const Layout layout;
  Array<uint8_t> open;       // 1 on open cells, and 0 on walls and padding
  Array<double> costs;       // inf on walls and padding; empty unless the grid is weighted
  Array<double> move_costs;  // those of each cell side by side, if the grid has them

  PaddedCells(const Shape& shape, const Rules& rules)
      : layout(shape),
        open(layout.size + kBytesPastEnd, Start::kZeroed),
        move_count_(Moves(layout, rules).size()) {}

  void build(const Layer& layer, Work& work) {
    copy_to_padded(layer, layout, {}, last_cell(layout.shape), 1, open.data(), work);
    if (layer.costs) {
      if (!costs.size()) allocate_costs(work);
      layer.costs.visit([&](const auto* given) { copy_costs(given, work); });
    }
    if (layer.move_costs) {
      if (!move_costs.size()) move_costs = {layout.size * move_count_, Start::kUnset};
      layer.move_costs.visit([&](const auto* given) { copy_move_costs(given, work); });
    }
  }

 private:
  // Fills only the padding, which is the same for every layer.
  void allocate_costs(Work& work) {
    costs = {layout.size + kLanesPastEnd, Start::kUnset};
    double* row_end = costs.data();
    layout.for_each_row(work, [&](Index, Index index) {
      std::fill(row_end, &costs[index], kInfinity);
      row_end = &costs[index + layout.shape.cols];
    });
    std::fill(row_end, costs.end(), kInfinity);
  }

  template <class Cost>
  void copy_costs(const Cost* given, Work& work) {
    layout.for_each_row(work, [&, cols = layout.shape.cols](Index flat, Index index) {
      for (Index col = 0; col < cols; ++col) costs[index + col] = given[flat + col];
    });
  }

  template <class Cost>
  void copy_move_costs(const Cost* given, Work& work) {
    const Index cols = layout.shape.cols;
    const Index plane = layout.shape.cells();
    layout.for_each_row(work, [&](Index flat, Index index) {
      double* to = &move_costs[index * move_count_];
      for (Index col = 0; col < cols; ++col)
        for (Index k = 0; k < move_count_; ++k) *to++ = given[k * plane + flat + col];
    });
  }

  Index move_count_;
};

// A kernel's view of those cells, with the moves between them and a heuristic. Its methods take
// padded indices.
class Terrain {
 public:
  const Layout layout;
  const Moves moves;
  const Rules rules;
  const uint8_t* open = nullptr;  // these two point into the `PaddedCells`
  const double* costs = nullptr;

  Terrain(const Shape& shape, const Rules& with)
      : layout(shape),
        moves(layout, with),
        rules(with),
        move_cost_(with, false),
        zone_offsets_(layout, moves, with) {}

  void prepare(const Layer& layer, TableCache& tables, Work& work) {
    const auto& cells = tables.get<PaddedCells>(layer, work);
    open = cells.open.data();
    costs = cells.costs.data();
    move_costs_ = cells.move_costs.data();
    if (!rules.is_regular())
      exits_ = {get_exits(tables, layer, false, work), get_exits(tables, layer, true, work)};
    // The shortest distance to a neighbour that differs on 0, 1, 2 or 3 axes.
    std::array<double, 4> lengths{0, moves[0].length, 2 * moves[0].length, 3 * moves[0].length};
    for (int k = 0; k < moves.size(); ++k) lengths[count_axes(moves[k].delta)] = moves[k].length;
    for (int k = 0; k < 3; ++k) rates_[k] = (lengths[k + 1] - lengths[k]) * layer.cheapest;
    if (rules.is_spaced()) measure_spaced_steps(layer.cheapest);
  }

  // Returns a bit for each move that is allowed from a cell. A `backward` search may make the moves
  // whose opposites lead to the cell.
  uint32_t find_exits(Index cell, bool backward = false) const {
    if (exits_[0]) return exits_[backward][cell] & kMoveBits;
    uint32_t around = 0;
    for (int k = 0; k < moves.size(); ++k) around |= uint32_t{open[cell + moves[k].offset]} << k;
    uint32_t exits = around;
    for (int k = 2 * layout.shape.ndim; k < moves.size() && rules.checks_corners(); ++k)
      exits &= ~(uint32_t{!moves[k].clears_corners(around)} << k);
    return exits;
  }

  // Returns whether the corner rule allows a move to an open cell.
  bool clears_corners(Index cell, const Move& move) const {
    int count = 0;
    for (uint32_t rest = move.beside; rest; rest &= rest - 1)
      count += open[cell + moves[lowest_bit(rest)].offset];
    return count >= move.open_needed;
  }

  // Returns where a move leads, which may be across a seam.
  Index neighbour(Index cell, int move) const {
    return cell + (exits_[0] ? zone_offsets_.of(exits_[0][cell])[move] : moves[move].offset);
  }

  // Returns what a search pays for the move from a cell to its neighbour. A `backward` one pays for
  // the opposite move.
  double move_cost(Index cell, Index near, int move, bool backward = false) const {
    if (backward) {
      std::swap(cell, near);
      move = moves[move].opposite;
    }
    if (move_costs_) return move_costs_[cell * moves.size() + move];
    const double length = moves[move].length;
    return rules.weighted ? move_cost_(length, costs[cell], costs[near]) : length;
  }

  // On a grid that is not regular, prefetches what those three read of a cell.
  [[gnu::always_inline]] void prefetch_cell(Index cell, bool backward) const {
    __builtin_prefetch(exits_[0] + cell);
    __builtin_prefetch(exits_[backward] + cell);
    if (costs) __builtin_prefetch(costs + cell);
    if (move_costs_) __builtin_prefetch(move_costs_ + cell * moves.size());
  }

  // The heuristic: the cost between two cells if there were no walls, and every cell were as cheap
  // as the cheapest. On a periodic axis it goes the shorter way round.
  double estimate(Cell one, Cell other) const {
    int floors = std::abs(one.floor - other.floor);
    int rows = std::abs(one.row - other.row);
    int cols = std::abs(one.col - other.col);
    if (exits_[0]) {
      if (rules.wraps[0]) floors = std::min(floors, layout.shape.floors - floors);
      if (rules.wraps[1]) rows = std::min(rows, layout.shape.rows - rows);
      if (rules.wraps[2]) cols = std::min(cols, layout.shape.cols - cols);
    }
    if (spaced_steps_[7] > 0) {
      // Go along all three axes, then along the two with the most left, and then along one.
      std::array<std::pair<int, int>, 3> axes{{{floors, 4}, {rows, 2}, {cols, 1}}};
      std::sort(axes.begin(), axes.end());
      const auto [least, middle, most] = axes;
      return spaced_steps_[7] * least.first +
             spaced_steps_[7 ^ least.second] * (middle.first - least.first) +
             spaced_steps_[most.second] * (most.first - middle.first);
    }
    const int longest = std::max({floors, rows, cols});
    const int shortest = std::min({floors, rows, cols});
    const int middle = floors + rows + cols - longest - shortest;
    return rates_[0] * longest + rates_[1] * middle + rates_[2] * shortest;
  }

  double cheapest_move() const { return rates_[0]; }

 private:
  void measure_spaced_steps(double cheapest) {
    rates_[0] = kInfinity;
    for (int axes = 1; axes < 8; ++axes) {
      // If no single move goes along all these axes, take the lowest one and then the others.
      spaced_steps_[axes] = 0;
      spaced_steps_[axes] = spaced_steps_[axes & -axes] + spaced_steps_[axes & (axes - 1)];
      for (int k = 0; k < moves.size(); ++k) {
        const Cell delta = moves[k].delta;
        if (axes == 4 * std::abs(delta.floor) + 2 * std::abs(delta.row) + std::abs(delta.col))
          spaced_steps_[axes] = moves[k].length;
        rates_[0] = std::min(rates_[0], cheapest * moves[k].length);
      }
    }
    for (double& step : spaced_steps_) step *= cheapest;
  }

  MoveCost move_cost_;
  ZoneOffsets zone_offsets_;
  std::array<const uint32_t*, 2> exits_{};  // forward and backward; null on a regular grid
  const double* move_costs_ = nullptr;
  // The heuristic's cost for each cell along the longest, the middle and the shortest axis.
  std::array<double, 3> rates_{};
  // If the axes have a spacing: the least cost of one step along each set of axes.
  std::array<double, 8> spaced_steps_{};
};

// A path as padded indices, which a search collects as it walks back.
class PaddedPath : public List<uint32_t> {
 public:
  void reverse() { std::reverse(begin(), end()); }
  Index steps() const { return size() - 1; }

  void write(const Layout& layout, const Path& path) const {
    for (Index step = 0; step < size(); ++step) path.set(step, layout.cell_at((*this)[step]));
  }
};

}  // namespace mazevec
