// Dijkstra's wave over the tiles of a plane with costs, each of which is settled as a `Patch`.
//
// A settled tile *wakes* each tile beside it in which it could improve a cell. That tile's key is
// the least such cost, plus the cell's *lean* if the wave has an aim. The tile of least key goes
// next, so every visit makes a cell final, and a tile is visited about twice. Rounding keeps sums
// in order, so the costs are to the last bit those of a search by cells.
#pragma once

#include <span>

#include "base/memory.h"
#include "dijkstra/patch.h"

namespace mazevec {

class TileWave {
 public:
  static constexpr int kHeight = Patch::kHeight, kWidth = Patch::kWidth;

  // A cell's lean is `rate` times its distance to the target, less the same to the origin.
  struct Aim {
    Point origin, target;
    double rate;
  };

  // A ring of tiles lies round the grid.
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

  void begin(const Layer& layer, const Prices& prices, const Aim& aim) {
    for (; made_; --made_) numbers_[slot(tiles_[made_].corner)] = 0;
    waiting_.clear();
    layer_ = layer, prices_ = prices, aim_ = aim;
  }

  void add_source(Point cell) {
    Tile& tile = wake(cell, -kInfinity);
    set_lane(tile.best[cell.row & 15][cell.col & 1], cell.col >> 1 & 3, 0);
    tile.has_sources = true;
  }

  Index count_made() const { return made_; }
  bool has_made(Point cell) const { return numbers_[slot(cell)]; }
  const Patch::Rows& rows_at(Point cell) const { return tiles_[numbers_[slot(cell)]].best; }
  double best_at(Point cell) const {
    return rows_at(cell)[cell.row & 15][cell.col & 1][cell.col >> 1 & 3];
  }

  // Returns the least key of a tile that is awake, or inf.
  double least_key() {
    for (; !waiting_.empty(); waiting_.pop())  // those that were woken again, sooner, are dropped
      if (waiting_.top().key == tiles_[waiting_.top().number].key) return waiting_.top().key;
    return kInfinity;
  }

  // Visits the tile of `least_key`, and returns its corner.
  Point advance(Work& work) {
    Tile& tile = tiles_[waiting_.pop().number];
    return visit(tile, work), tile.corner;
  }

  // Visits those tiles that are awake and `wanted(corner)`, once each.
  template <class Wanted, class Then>
  void visit_awake(const Wanted& wanted, const Then& then, Work& work) {
    for (Tile& tile : std::span(&tiles_[1], made_))
      if (tile.key < kInfinity && wanted(tile.corner)) visit(tile, work), then(tile.corner);
  }

  // Adds the cells by which the wave came to one. Returns false if a cost vanished in the sum,
  // since the walk could then go in circles.
  bool walk_back(Point at, List<Point>& way) const {
    for (double own = best_at(at); own > 0; way.push(at)) {
      at = step_back(at);
      if (best_at(at) >= std::exchange(own, best_at(at))) return false;
    }
    return true;
  }

  void write(double* costs, Work& work) const {
    for (int top = 0; top < layer_.shape.rows; top += kRowsAtOnce, work.pass(layer_.shape.cols))
      write_rows(top, costs + layer_.flat_index(top, 0));
  }

 private:
  // To write: enough to read whole runs of a tile, and too few to crowd the cache.
  static constexpr int kRowsAtOnce = 4;

  // They are made as the wave comes near. Tile 0 stands for all the others, and stays unreached.
  struct alignas(64) Tile {
    Patch::Rows best;
    double key;        // inf while it sleeps
    bool has_sources;  // of which the tiles round it have not heard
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
      Tile& tile = tiles_[number = ++made_];
      tile.best.fill({kInfinities, kInfinities});
      tile.key = kInfinity, tile.has_sources = false;
      tile.corner = {cell.row & -kHeight, cell.col & -kWidth};
    }
    if (key < tiles_[number].key) waiting_.push({tiles_[number].key = key, number});
    return tiles_[number];
  }

  void visit(Tile& tile, Work& work) {
    tile.key = kInfinity;
    has_diagonals_ ? visit<8>(tile) : visit<4>(tile);
    work.expand(Index{std::min(layer_.shape.rows - tile.corner.row, kHeight)} *
                std::min(layer_.shape.cols - tile.corner.col, kWidth));
  }

  template <int Count>
  [[gnu::noinline]] void visit(Tile& tile) {
    const Point corner = tile.corner;
    const uint32_t* number = &numbers_[slot(corner)];
    Patch patch(prices_);
    layer_.singles ? patch.read_costs(layer_, layer_.singles, corner)
                   : patch.read_costs(layer_, layer_.doubles, corner);
    patch.read_best(
        [&](int down, int right) -> auto& { return tiles_[number[down * across_ + right]].best; });
    if (!waiting_.empty()) fetch_costs(tiles_[waiting_.top().number].corner);
    patch.settle<Count>();
    const unsigned changed =
        patch.write_best(tile.best) | std::exchange(tile.has_sources, false) * 0xFFFF;
    auto lean = [&, aim = aim_](Doubles rows, Doubles cols) __attribute__((always_inline)) {
      auto measure = [&](Point to) __attribute__((always_inline)) {
        return prices_.measure<Count>(absolute(rows + (corner.row - to.row)),
                                      absolute(cols + (corner.col - to.col)));
      };
      return aim.rate == 0 ? Doubles{} : aim.rate * (measure(aim.target) - measure(aim.origin));
    };
    patch.wake_around<Count>(changed, lean, [&](int down, int right, double key) {
      if (key < kInfinity) wake({corner.row + down * kHeight, corner.col + right * kWidth}, key);
    });
  }

  // The rows of a tile lie far apart, so the processor cannot guess that they are wanted next. GCC
  // would drop a call that does nothing else.
  [[gnu::always_inline]] void fetch_costs(Point corner) const {
    const Shape& shape = layer_.shape;
    const Index size = layer_.singles ? sizeof(float) : sizeof(double);
    const auto* costs = layer_.singles ? reinterpret_cast<const char*>(layer_.singles)
                                       : reinterpret_cast<const char*>(layer_.doubles);
    const int left = std::max(corner.col - 1, 0),
              width = std::min(kWidth + 1, shape.cols - 1 - left);
    const int bottom = std::min(corner.row + kHeight + 1, shape.rows);
    for (int row = std::max(corner.row - 1, 0); row < bottom; ++row) {
      const char* first = costs + size * (layer_.first + layer_.flat_index(row, left));
      __builtin_prefetch(first, 0, 2), __builtin_prefetch(first + size * width, 0, 2);
    }
  }

  // Returns the neighbour by which a cell is cheapest.
  Point step_back(Point at) const {
    auto cost = [&](int down, int right) {
      return Doubles{} + layer_.cost_at(at.row + down, at.col + right);
    };
    Point cheapest = at;
    double least = kInfinity;
    for (const Point from : std::span(kKingMoves).first(has_diagonals_ ? 8 : 4)) {
      const Point near{at.row + from.row, at.col + from.col};
      const double total = best_at(near) + prices_.of(from, cost)[0];
      if (total < least) least = total, cheapest = near;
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
  Array<uint32_t> numbers_;  // of the tiles that have been made
  Array<Tile> tiles_;
  uint32_t made_ = 0;
  Heap<Waiting> waiting_;
  Layer layer_;
  Prices prices_;
  Aim aim_{};
};

}  // namespace mazevec
