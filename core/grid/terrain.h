// A grid's cells, costs and moves in the padded layout: all that a search over any movement has to
// know. It is the twin of `backends/terrain.py`, and adds and rounds just as that does.
#pragma once

#include "base/memory.h"
#include "grid/layout.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

inline constexpr int kLanesPast = 4;  // that a vector may read after the layout's last index

// Returns a cost that few cells are below: the second least of a sample. Where a few roads are
// free, that says more of the ground than its cheapest cell does.
inline double guess_cheap(const Layer& layer) {
  if (!layer.singles && !layer.doubles) return layer.cheapest;
  double least = kInfinity, next = kInfinity;
  const Index cells = layer.shape.cells();
  for (Index k = 0; k < std::min(cells, tuning::kCostSamples); ++k) {
    const double cost = layer.cost(Index(Word(k) * 0x9E3779B1 % Word(cells)));
    next = std::min(next, std::max(least, cost)), least = std::min(least, cost);
  }
  return next == kInfinity || next < tuning::kRareCheapness * layer.cheapest ? layer.cheapest
                                                                             : next;
}

class Terrain {
 public:
  const Layout layout;
  const Moves moves;
  const Rules rules;
  Array<uint8_t> open;
  Array<double> costs;  // with inf on walls and padding; empty unless the grid is weighted

  Terrain(const Shape& shape, const Rules& with)
      : layout(shape),
        moves(layout, with),
        rules(with),
        open(layout.size + kBytesPast, Start::kZeroed) {}

  void lay(const Layer& layer, Work& work) {
    const Shape& shape = layout.shape;
    lay_bytes(layer, layout, {}, last_cell(shape), 1, open.data(), work);
    std::array<double, 4> across{0, moves[0].length, 2 * moves[0].length, 3 * moves[0].length};
    for (int k = 0; k < moves.size(); ++k) across[count_axes(moves[k].delta)] = moves[k].length;
    for (int k = 0; k < 3; ++k) rates_[k] = (across[k + 1] - across[k]) * layer.cheapest;
    if (rules.is_spaced()) measure_spans(layer.cheapest);
    if (!rules.weighted) return;
    if (!costs.size()) {
      costs = {layout.size + kLanesPast, Start::kUnset};
      double* end = costs.data();
      layout.for_each_row(work, [&](Index, Index index) {
        std::fill(end, &costs[index], kInfinity), end = &costs[index + shape.cols];
      });
      std::fill(end, costs.end(), kInfinity);
    }
    auto copy = [&](const auto* given) {
      layout.for_each_row(work, [&, cols = shape.cols](Index place, Index index) {
        for (Index col = 0; col < cols; ++col) costs[index + col] = given[place + col];
      });
    };
    layer.singles ? copy(layer.singles + layer.first) : copy(layer.doubles + layer.first);
  }

  // Returns a bit for each move that is allowed from a cell.
  uint32_t find_exits(Index cell) const {
    uint32_t around = 0;
    for (int k = 0; k < moves.size(); ++k) around |= uint32_t{open[cell + moves[k].offset]} << k;
    uint32_t exits = around;
    for (int k = 2 * layout.shape.ndim; k < moves.size() && rules.checks_corners(); ++k)
      exits &= ~(uint32_t{!moves[k].passes(around)} << k);
    return exits;
  }

  // Says whether the corners allow a move whose end is open.
  bool passes(Index cell, const Move& move) const {
    int count = 0;
    for (uint32_t rest = move.beside; rest; rest &= rest - 1)
      count += open[cell + moves[lowest_bit(rest)].offset];
    return count >= move.needed;
  }

  double price(Index cell, Index near, const Move& move) const {
    if (!rules.weighted) return move.length;
    return move.length * (rules.pays_mean ? (costs[cell] + costs[near]) / 2 : costs[near]);
  }

  // Returns the cost between two cells if there were no walls, and every cell were the cheapest.
  double estimate(Cell one, Cell other) const {
    const int a = std::abs(one.floor - other.floor), b = std::abs(one.row - other.row),
              c = std::abs(one.col - other.col);
    if (spans_[7] > 0) {
      std::array<std::pair<int, int>, 3> axes{{{a, 4}, {b, 2}, {c, 1}}};
      std::sort(axes.begin(), axes.end());
      const auto [least, middle, most] = axes;
      return spans_[7] * least.first + spans_[7 ^ least.second] * (middle.first - least.first) +
             spans_[most.second] * (most.first - middle.first);
    }
    const int longest = std::max({a, b, c}), shortest = std::min({a, b, c});
    return rates_[0] * longest + rates_[1] * (a + b + c - longest - shortest) +
           rates_[2] * shortest;
  }
  double cheapest_move() const { return rates_[0]; }

 private:
  void measure_spans(double cheapest) {
    rates_[0] = kInfinity;
    for (int axes = 1; axes < 8; ++axes) {
      spans_[axes] = 0;
      spans_[axes] = spans_[axes & -axes] + spans_[axes & (axes - 1)];
      for (int k = 0; k < moves.size(); ++k) {
        const Cell delta = moves[k].delta;
        if (axes == 4 * std::abs(delta.floor) + 2 * std::abs(delta.row) + std::abs(delta.col))
          spans_[axes] = moves[k].length;
        rates_[0] = std::min(rates_[0], cheapest * moves[k].length);
      }
    }
    for (double& span : spans_) span *= cheapest;
  }

  std::array<double, 3> rates_{};
  std::array<double, 8> spans_{};  // with a spacing: a step along each set of axes
};

// A path as indices of a layout, which a search gathers as it walks back.
class Way : public List<uint32_t> {
 public:
  void turn_round() { std::reverse(begin(), end()); }
  Index steps() const { return size() - 1; }

  void write(const Layout& layout, const Path& path) const {
    for (Index step = 0; step < size(); ++step) path.set(step, layout.cell_at((*this)[step]));
  }
};

}  // namespace mazevec
