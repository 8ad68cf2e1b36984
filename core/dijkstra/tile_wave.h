// Dijkstra's search over the tiles of a two-dimensional grid with costs. `Patch` settles each tile.
//
// A settled tile *wakes* each neighbouring tile in which it could improve a cell. That tile's key
// is the lowest such cost, plus the cell's potential if the wave has a target. The tile with the
// lowest key is visited next. So every visit makes at least one cell final, and a tile is visited
// about twice. Rounding preserves the order of sums, so the costs equal those of a search by cells,
// to the last bit.
#pragma once

#include <span>

#include "base/memory.h"
#include "dijkstra/patch.h"

namespace mazevec {

class TileWave {
 public:
  static constexpr int kHeight = Patch::kHeight, kWidth = Patch::kWidth;

  // A cell's potential is `rate` × (its distance to the target - its distance to the origin).
  struct Aim {
    Point origin, target;
    double rate;
  };

  // These counts include a border of tiles round the grid.
  static Index count_across(const Shape& shape) { return (shape.cols + kWidth - 1) / kWidth + 2; }
  static Index count_tiles(const Shape& shape) {
    return ((shape.rows + kHeight - 1) / kHeight + 2) * count_across(shape);
  }

  TileWave(const Shape& shape, const Rules& rules)
      : has_diagonals_(rules.has_diagonals()),
        across_(count_across(shape)),
        numbers_(count_tiles(shape), Start::kZeroed),
        tiles_(count_tiles(shape) + 1, Start::kUnset) {
    tiles_[0].best.fill({kInfinities, kInfinities});
  }

  void begin(const Layer& layer, const PlaneMoveCosts& moves, const Aim& aim) {
    for (; tile_count_; --tile_count_) numbers_[slot(tiles_[tile_count_].corner)] = 0;
    waiting_.clear();
    layer_ = layer;
    moves_ = moves;
    aim_ = aim;
  }

  void add_source(Point cell) {
    Tile& tile = wake(cell, -kInfinity);
    set_lane(tile.best[cell.row & 15][cell.col & 1], cell.col >> 1 & 3, 0);
    tile.has_new_sources = true;
  }

  Index tile_count() const { return tile_count_; }
  bool has_tile(Point cell) const { return numbers_[slot(cell)]; }
  const Patch::Rows& rows_at(Point cell) const { return tiles_[numbers_[slot(cell)]].best; }
  double best_at(Point cell) const {
    return rows_at(cell)[cell.row & 15][cell.col & 1][cell.col >> 1 & 3];
  }

  // Returns the lowest key of a tile that is awake, or inf.
  double lowest_key() {
    while (!waiting_.empty()) {
      if (waiting_.top().key == tiles_[waiting_.top().number].key) return waiting_.top().key;
      waiting_.pop();  // it is stale: that tile was woken again with a lower key
    }
    return kInfinity;
  }

  // After `lowest_key`, visits that tile and returns its corner.
  Point advance(Work& work) {
    Tile& tile = tiles_[waiting_.pop().number];
    visit(tile, work);
    return tile.corner;
  }

  // Visits each tile that is awake and `is_wanted(corner)` once, and then calls `after(corner)`.
  template <class Wanted, class After>
  void visit_awake(const Wanted& is_wanted, const After& after, Work& work) {
    for (Tile& tile : std::span(&tiles_[1], tile_count_)) {
      if (tile.key < kInfinity && is_wanted(tile.corner)) {
        visit(tile, work);
        after(tile.corner);
      }
    }
  }

  // Appends the cells by which the wave reached a cell, back to the source. Returns false if a move
  // was too cheap to change the sum, since the walk could then go in circles.
  bool walk_back(Point at, List<Point>& path) const {
    for (double cost = best_at(at); cost > 0;) {
      at = step_back(at);
      if (best_at(at) >= cost) return false;
      cost = best_at(at);
      path.push(at);
    }
    return true;
  }

  // Writes the best costs as a field.
  void write(double* costs, Work& work) const {
    for (int top = 0; top < layer_.shape.rows; top += kRowsAtOnce) {
      write_rows(top, costs + layer_.flat_index(top, 0));
      work.tick(layer_.shape.cols);
    }
  }

 private:
  // For `write`: enough rows to read a tile in long runs, and few enough not to crowd the cache.
  static constexpr int kRowsAtOnce = 4;

  // Tiles are made when the wave comes near. Tile 0 stands for all the others, and stays unreached.
  struct alignas(64) Tile {
    Patch::Rows best;
    double key;            // inf unless it is awake
    bool has_new_sources;  // which its neighbours have not yet been woken for
    Point corner;
  };

  struct Waiting {
    double key;
    uint32_t number;
    bool operator<(const Waiting& other) const { return key < other.key; }
  };

  Index slot(Point cell) const { return ((cell.row >> 4) + 1) * across_ + (cell.col >> 3) + 1; }

  Tile& wake(Point cell, double key) {
    uint32_t& number = numbers_[slot(cell)];
    if (!number) {
      number = ++tile_count_;
      Tile& tile = tiles_[number];
      tile.best.fill({kInfinities, kInfinities});
      tile.key = kInfinity;
      tile.has_new_sources = false;
      tile.corner = {cell.row & -kHeight, cell.col & -kWidth};
    }
    if (key < tiles_[number].key) {
      tiles_[number].key = key;
      waiting_.push({key, number});
    }
    return tiles_[number];
  }

  void visit(Tile& tile, Work& work) {
    tile.key = kInfinity;
    if (has_diagonals_)
      settle<8>(tile);
    else
      settle<4>(tile);
    work.expand(Index{std::min(layer_.shape.rows - tile.corner.row, kHeight)} *
                std::min(layer_.shape.cols - tile.corner.col, kWidth));
  }

  template <int Neighbours>
  [[gnu::noinline]] void settle(Tile& tile) {
    const Point corner = tile.corner;
    const uint32_t* number = &numbers_[slot(corner)];
    Patch patch(moves_);
    if (layer_.singles)
      patch.read_costs(layer_, layer_.singles, corner);
    else
      patch.read_costs(layer_, layer_.doubles, corner);
    patch.read_best(
        [&](int down, int right) -> auto& { return tiles_[number[down * across_ + right]].best; });
    if (!waiting_.empty()) prefetch_costs(tiles_[waiting_.top().number].corner);
    patch.settle<Neighbours>();
    unsigned changed = patch.write_best(tile.best);
    if (tile.has_new_sources) changed = 0xFFFF;  // a source may be in any row
    tile.has_new_sources = false;

    auto potential = [&, aim = aim_](Doubles rows, Doubles cols) __attribute__((always_inline)) {
      auto distance = [&](Point to) __attribute__((always_inline)) {
        return moves_.distance<Neighbours>(absolute(rows + (corner.row - to.row)),
                                           absolute(cols + (corner.col - to.col)));
      };
      return aim.rate == 0 ? Doubles{} : aim.rate * (distance(aim.target) - distance(aim.origin));
    };
    patch.wake_neighbours<Neighbours>(changed, potential, [&](int down, int right, double key) {
      if (key < kInfinity) wake({corner.row + down * kHeight, corner.col + right * kWidth}, key);
    });
  }

  // The rows of a tile are far apart in memory, so the processor cannot predict that they are
  // needed next. This must be inlined: GCC removes a call to a function that only prefetches.
  [[gnu::always_inline]] void prefetch_costs(Point corner) const {
    const Shape& shape = layer_.shape;
    const Index size = layer_.singles ? sizeof(float) : sizeof(double);
    const auto* costs = layer_.singles ? reinterpret_cast<const char*>(layer_.singles)
                                       : reinterpret_cast<const char*>(layer_.doubles);
    const int left = std::max(corner.col - 1, 0);
    const int width = std::min(kWidth + 1, shape.cols - 1 - left);
    const int bottom = std::min(corner.row + kHeight + 1, shape.rows);
    for (int row = std::max(corner.row - 1, 0); row < bottom; ++row) {
      const char* first = costs + size * (layer_.first + layer_.flat_index(row, left));
      __builtin_prefetch(first, 0, 2);
      __builtin_prefetch(first + size * width, 0, 2);
    }
  }

  // Returns the neighbour through which a cell is cheapest to reach.
  Point step_back(Point at) const {
    auto cost = [&](int down, int right) {
      return Doubles{} + layer_.cost_at(at.row + down, at.col + right);
    };
    Point cheapest = at;
    double lowest = kInfinity;
    for (const Point from : std::span(kKingMoves).first(has_diagonals_ ? 8 : 4)) {
      const Point near{at.row + from.row, at.col + from.col};
      const double total = best_at(near) + moves_.entering(from, cost)[0];
      if (total < lowest) {
        lowest = total;
        cheapest = near;
      }
    }
    return cheapest;
  }

  void write_rows(int top, double* to) const {
    const Index cols = layer_.shape.cols, height = std::min(layer_.shape.rows - top, kRowsAtOnce);
    const uint32_t* number = &numbers_[slot({top, 0})];
    const Tile* tiles = tiles_.data();
    for (Index col = 0; col < cols; col += kWidth, ++number) {
      const Patch::Row* own = &tiles[*number].best[top % kHeight];
      const Patch::Row* later = &tiles[number[3]].best[top % kHeight];
      for (Index row = 0; row < height; ++row) {
        __builtin_prefetch(later + row);
        const Doubles even = own[row][0], odd = own[row][1];
        double *line = to + row * cols, *end = line + cols;
        store_before(line + col, Doubles{even[0], odd[0], even[1], odd[1]}, end);
        store_before(line + std::min(col + 4, cols), Doubles{even[2], odd[2], even[3], odd[3]},
                     end);
      }
    }
  }

  bool has_diagonals_;
  Index across_;
  Array<uint32_t> numbers_;  // for each slot of the grid, the number of its tile, or 0
  Array<Tile> tiles_;
  uint32_t tile_count_ = 0;
  Heap<Waiting> waiting_;
  Layer layer_;
  PlaneMoveCosts moves_;
  Aim aim_{};
};

}  // namespace mazevec
