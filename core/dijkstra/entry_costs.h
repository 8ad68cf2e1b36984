// What a wave pays to enter a cell of a two-dimensional grid from each of its neighbours, or inf if
// it may not. A neighbour is named by the number in `kKingMoves` of its offset from the cell.
//
// On a regular grid that follows from the costs of the cells, by `PlaneMoveCosts`. A directed grid
// also forbids some moves, and may have a cost for each.
#pragma once

#include <span>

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
        backward_(backward),
        move_count_(neighbours * shape.cells()) {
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
    if (is_directed() && !(read_entrance(cell) >> from & 1)) return kInfinity;
    if (layer_.move_costs) return read_move_cost(cell, from);
    auto cost = [&](int down, int right) {
      return Doubles{} + layer_.cost_at(cell.row + down, cell.col + right);
    };
    return moves.entering(kKingMoves[from], cost)[0];
  }

  // The rest is for directed grids. This returns a cell's word in the table of entrances, or 0 if
  // it is outside the grid.
  [[gnu::always_inline]] uint32_t read_entrance(Point cell) const {
    return layer_.contains(cell.row, cell.col) ? *entrances_at(cell) : 0;
  }

  // Returns the entry in `move_costs`. A move that does not exist gets some other move's cost.
  [[gnu::always_inline]] double read_move_cost(Point cell, int from) const {
    const Index at = layer_.flat_index(cell.row, cell.col) + offsets_[from];
    return layer_.move_costs[Word(at) < Word(move_count_) ? at : 0];
  }

  // The same for eight cells in each of some rows, from `first` down.
  [[gnu::always_inline]] void read_move_costs(Point first, int from, std::span<Halves> rows) const {
    const Index cols = layer_.shape.cols;
    Index at = layer_.flat_index(first.row, first.col) + offsets_[from];
    if (at >= 0 && at + (Index(rows.size()) - 1) * cols + 8 <= move_count_) [[likely]] {
      layer_.move_costs.visit([&](const auto* costs) __attribute__((always_inline)) {
        for (Halves& row : rows) deinterleave(costs + std::exchange(at, at + cols), row[0], row[1]);
      });
      return;
    }
    for (Halves& row : rows) {
      std::array<double, 8> clipped{};
      for (int k = 0; k < 8; ++k) clipped[k] = read_move_cost({first.row, first.col + k}, from);
      deinterleave(clipped.data(), row[0], row[1]);
      ++first.row;
    }
  }

  // `read_entrance` for eight cells of a row, whose first column is inside the grid. Each lane
  // holds the word of an even column, and then that of an odd one.
  [[gnu::always_inline]] Words read_entrances(Point first) const {
    if (unsigned(first.row) >= unsigned(layer_.shape.rows)) return Words{};
    const Ints beyond_edge = Ints{0, 1, 2, 3, 4, 5, 6, 7} + (first.col - layer_.shape.cols);
    return Words(load<Ints>(entrances_at(first)) & beyond_edge >> 31);
  }

  // Returns some costs, with inf in the lanes where `entrances` lacks the wanted bit.
  [[gnu::always_inline]] static Doubles forbid(Doubles costs, Words entrances, Words wanted) {
    const Words is_forbidden = equal(entrances & wanted, Words{});
    return lesser(Doubles(Words(costs) | is_forbidden), kInfinities);  // turns NaN into inf
  }

  // The same for a row and the result of `read_entrances`.
  [[gnu::always_inline]] static void forbid(Halves& costs, Words entrances, int from) {
    costs[0] = forbid(costs[0], entrances, Words{} + (Word{1} << from));
    costs[1] = forbid(costs[1], entrances, Words{} + (Word{1} << (32 + from)));
  }

  // Prefetches what is read for a tile and its rim. Part k is plane k of the `move_costs`, and part
  // 0 has all else too. This must be inlined: GCC removes a call to a function that only
  // prefetches.
  [[gnu::always_inline]] void prefetch_part(int part, Point corner, Point size) const {
    auto prefetch_box = [](const auto* items, Index first, Index pitch, int rows,
                           int cols) __attribute__((always_inline)) {
      auto address = reinterpret_cast<uintptr_t>(items) + sizeof *items * first;
      for (int row = 0; row < rows; ++row, address += sizeof *items * pitch) {
        prefetch_far(address);
        prefetch_far(address + sizeof *items * (cols - 1));
      }
    };
    auto prefetch_costs = [&](const Costs& costs, Index first, int rows, int cols)
                              __attribute__((always_inline)) {
                                if (costs.singles)
                                  prefetch_box(costs.singles, first, layer_.shape.cols, rows, cols);
                                if (costs.doubles)
                                  prefetch_box(costs.doubles, first, layer_.shape.cols, rows, cols);
                              };
    if (part == 0) {
      const Cell rim{0, corner.row - 1, corner.col - 1};
      prefetch_costs(layer_.costs, layer_.flat_index(rim.row, rim.col), size.row + 2, size.col + 2);
      if (is_directed())
        prefetch_box(entrances_, layout_.index_of(rim), layout_.width, size.row + 2, size.col + 2);
    }
    if (part < neighbours) {  // only the side of the rim opposite that neighbour is entered from it
      const Point from = kKingMoves[part];
      const Index first =
          layer_.flat_index(corner.row - int{from.row > 0}, corner.col - int{from.col > 0});
      prefetch_costs(layer_.move_costs, first + offsets_[part], size.row + std::abs(from.row),
                     size.col + std::abs(from.col));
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

  Layout layout_;
  bool backward_;
  Index move_count_;                // the size of a layer's `move_costs`
  std::array<Index, 8> offsets_{};  // from a cell's flat index to each entry in `move_costs`
  Layer layer_;
  const uint32_t* entrances_ = nullptr;  // null unless the grid is directed
};

}  // namespace mazevec
