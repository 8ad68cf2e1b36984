// What a wave pays to enter a cell of a two-dimensional grid from each of its neighbours, or inf if
// it may not. A neighbour is named by the number in `kKingMoves` of its offset from the cell.
//
// On a regular grid that follows from the costs of the cells, by `PlaneMoveCosts`. A directed grid
// also forbids some moves, and may have a cost for each.
#pragma once

#include "grid/move_cost.h"
#include "prepared/exit_table.h"

namespace mazevec {

// Eight cells of a row as two vectors, or *halves*: the even columns, and the odd ones.
using Halves = std::array<Doubles, 2>;

class EntryCosts {
 public:
  const PlaneMoveCosts moves;
  const int neighbours;

  EntryCosts(const Shape& shape, const Rules& rules, bool backward)
      : moves(shape, rules, backward),
        neighbours(rules.has_diagonals() ? 8 : 4),
        layout_(shape),
        backward_(backward) {
    // A forward wave enters by the neighbour's move to the cell, and a backward one by the cell's
    // move to the neighbour.
    for (int k = 0; k < neighbours; ++k) {
      const Index from = Index{kKingMoves[k].row} * shape.cols + kKingMoves[k].col;
      offsets_[k] = backward ? k * shape.cells() : opposite_king_move(k) * shape.cells() + from;
    }
  }

  void prepare(const Layer& layer, TableCache& tables, Work& work) {
    layer_ = layer;
    // A cell's entrances are its exits in the other direction.
    if (layer.forbidden) entrances_ = get_exits(tables, layer, !backward_, work);
  }

  const Layer& layer() const { return layer_; }
  bool is_directed() const { return entrances_; }

  // Returns the cost for one cell, which may be outside the grid.
  double entering(Point cell, int from) const {
    auto cost = [&](int down, int right) {
      return Doubles{} + layer_.cost_at(cell.row + down, cell.col + right);
    };
    auto by_cells = [&] { return moves.entering(kKingMoves[from], cost)[0]; };
    return is_directed() ? apply_directions(cell, from, by_cells) : by_cells();
  }

  // The same on a directed grid, where `by_cells()` is what it would cost on a regular one.
  template <class ByCells>
  [[gnu::always_inline]] double apply_directions(Point cell, int from,
                                                 const ByCells& by_cells) const {
    if (!layer_.contains(cell.row, cell.col) || !(*entrances_at(cell) >> from & 1))
      return kInfinity;
    if (!layer_.move_costs) return by_cells();
    return layer_.move_costs[layer_.flat_index(cell.row, cell.col) + offsets_[from]];
  }

  // The same for eight cells of a row. The first one's column is inside the grid.
  template <class ByCells>
  [[gnu::always_inline]] Halves apply_directions_to_row(Point first, int from,
                                                        const ByCells& by_cells) const {
    if (unsigned(first.row) >= unsigned(layer_.shape.rows)) return {kInfinities, kInfinities};
    Halves costs = layer_.move_costs ? read_move_costs(first, from) : by_cells();
    // Each lane holds the word of an even column, and then that of an odd one.
    const auto pairs = Words(read_entrances(first));
    for (const int half : {0, 1}) {
      const Words is_forbidden = (pairs >> (32 * half + from) & 1) - 1;
      costs[half] = lesser(Doubles(Words(costs[half]) | is_forbidden), kInfinities);  // NaN to inf
    }
    return costs;
  }

  // Prefetches what is read for `count` cells of a row, which must all be inside the grid. This
  // must be inlined: GCC removes a call to a function that only prefetches.
  [[gnu::always_inline]] void prefetch_row(Point first, int count) const {
    const Index flat = layer_.flat_index(first.row, first.col);
    auto prefetch_run = [&](const auto* items, Index at) __attribute__((always_inline)) {
      prefetch_far(reinterpret_cast<uintptr_t>(items) + sizeof *items * at);
      prefetch_far(reinterpret_cast<uintptr_t>(items) + sizeof *items * (at + count - 1));
    };
    if (layer_.costs.singles) prefetch_run(layer_.costs.singles, flat);
    if (layer_.costs.doubles) prefetch_run(layer_.costs.doubles, flat);
    if (!is_directed()) return;
    prefetch_run(entrances_at(first), 0);
    for (int k = 0; k < neighbours; ++k) {
      if (layer_.move_costs.singles) prefetch_run(layer_.move_costs.singles, flat + offsets_[k]);
      if (layer_.move_costs.doubles) prefetch_run(layer_.move_costs.doubles, flat + offsets_[k]);
    }
  }

 private:
  // Into the second-level cache. The rows of a tile would compete for a few sets of the first.
  [[gnu::always_inline]] static void prefetch_far(uintptr_t address) {
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
  }

  const uint32_t* entrances_at(Point cell) const {
    return entrances_ + layout_.index_of({0, cell.row, cell.col});
  }

  // Returns the words of eight cells, with 0 for those beyond the edge.
  Ints read_entrances(Point first) const {
    const Ints beyond_edge = Ints{0, 1, 2, 3, 4, 5, 6, 7} + (first.col - layer_.shape.cols);
    return load<Ints>(entrances_at(first)) & beyond_edge >> 31;
  }

  // A move that does not exist gets some other move's cost. None lies before the array: only the
  // planes after the first have a negative offset.
  Halves read_move_costs(Point first, int from) const {
    const Index at = layer_.flat_index(first.row, first.col) + offsets_[from];
    const Index available = neighbours * layer_.shape.cells() - at;
    Halves costs;
    if (available >= 8) [[likely]] {
      layer_.move_costs.visit([&](const auto* all) { deinterleave(all + at, costs[0], costs[1]); });
    } else {
      std::array<double, 8> clipped{};
      for (Index k = 0; k < available; ++k) clipped[k] = layer_.move_costs[at + k];
      deinterleave(clipped.data(), costs[0], costs[1]);
    }
    return costs;
  }

  Layout layout_;
  bool backward_;
  std::array<Index, 8> offsets_{};  // from a cell's flat index to each entry in `move_costs`
  Layer layer_;
  const uint32_t* entrances_ = nullptr;  // null unless the grid is directed
};

}  // namespace mazevec
