// Dijkstra's search over the tiles of a two-dimensional grid. `Patch` settles each tile.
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
#include "grid/field_writer.h"
#include "tuning.h"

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

  explicit TileWave(const Shape& shape)
      : shape_(shape),
        across_(count_across(shape)),
        numbers_(count_tiles(shape), Start::kZeroed),
        tiles_(count_tiles(shape) + 1, Start::kUnset) {
    tiles_[0].best.fill({kInfinities, kInfinities});
  }

  void begin(const EntryCosts& entries, const Aim& aim) {
    for (; tile_count_; --tile_count_) numbers_[slot(tiles_[tile_count_].corner)] = 0;
    waiting_.clear();
    credit_ = tuning::kCostTileCredit + shape_.cells() / tuning::kCellsPerFieldCredit;
    entries_ = &entries;
    aim_ = aim;
  }

  void add_source(Point cell) {
    Tile& tile = wake(cell, -kInfinity);
    set_best(cell, 0);
    tile.has_new_sources = true;
  }

  Index tile_count() const { return tile_count_; }
  // Whether a search by cells would have been faster so far. It is only ever true on a regular grid
  // with no costs, where that search is at its fastest.
  bool is_wasteful() const { return credit_ < 0; }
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

  // Appends the cells by which the wave reached a cell, back to a source.
  void walk_back(Point at, List<Point>& path) {
    while (best_at(at) > 0) {
      const Point previous = step_down(at);
      if (previous == at)
        cross_plateau(at, path);
      else
        path.push(previous);
      at = path.end()[-1];
    }
  }

  // Writes the best costs as a field.
  void write(FieldWriter& out, Work& work) const {
    const double scale = entries_->moves.scale();
    for (int top = 0; top < shape_.rows; top += kRowsAtOnce) {
      const Index count = Index{std::min(shape_.rows - top, kRowsAtOnce)} * shape_.cols;
      const std::span rows(out.next<double>(count), size_t(count));
      write_rows(top, rows.data());
      if (scale != 1)
        for (double& cost : rows) cost /= scale;
      work.tick(shape_.cols);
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
    bool is_visited;
    Point corner;
  };

  struct Waiting {
    double key;
    uint32_t number;
    bool operator<(const Waiting& other) const { return key < other.key; }
  };

  struct Visited {
    Point cell;
    Index parent;  // its position in the same list
  };

  Index slot(Point cell) const { return ((cell.row >> 4) + 1) * across_ + (cell.col >> 3) + 1; }

  void set_best(Point cell, double cost) {
    Patch::Rows& rows = tiles_[numbers_[slot(cell)]].best;
    set_lane(rows[cell.row & 15][cell.col & 1], cell.col >> 1 & 3, cost);
  }

  Tile& wake(Point cell, double key) {
    uint32_t& number = numbers_[slot(cell)];
    if (!number) {
      number = ++tile_count_;
      Tile& tile = tiles_[number];
      tile.best.fill({kInfinities, kInfinities});
      tile.key = kInfinity;
      tile.has_new_sources = false;
      tile.is_visited = false;
      tile.corner = {cell.row & -kHeight, cell.col & -kWidth};
    }
    if (key < tiles_[number].key) {
      tiles_[number].key = key;
      waiting_.push({key, number});
    }
    return tiles_[number];
  }

  Index count_open(Point corner) const {
    const Layer& layer = entries_->layer();
    const Word inside = low_bits(std::min(shape_.cols - corner.col, kWidth));
    Index count = 0;
    for (int row = corner.row; row < std::min(corner.row + kHeight, shape_.rows); ++row)
      count += count_bits(layer.open32(layer.flat_index(row, corner.col)) & inside);
    return count;
  }

  void visit(Tile& tile, Work& work) {
    tile.key = kInfinity;
    const bool has_diagonals = entries_->neighbours == 8;
    if (!entries_->layer().costs && !entries_->is_directed()) {
      if (!std::exchange(tile.is_visited, true)) credit_ += count_open(tile.corner);
      credit_ -= has_diagonals ? tuning::kCellsPerDiagonalVisit : tuning::kCellsPerStraightVisit;
    }
    if (entries_->is_directed())
      has_diagonals ? settle<8, true>(tile) : settle<4, true>(tile);
    else
      has_diagonals ? settle<8, false>(tile) : settle<4, false>(tile);
    work.expand(Index{std::min(shape_.rows - tile.corner.row, kHeight)} *
                std::min(shape_.cols - tile.corner.col, kWidth));
  }

  template <int Neighbours, bool Directed>
  [[gnu::noinline]] void settle(Tile& tile) {
    const Point corner = tile.corner;
    const uint32_t* number = &numbers_[slot(corner)];
    Patch patch(*entries_, corner);
    patch.read_costs();
    patch.read_best(
        [&](int down, int right) -> auto& { return tiles_[number[down * across_ + right]].best; });
    // The rows of a tile are far apart in memory, so the processor cannot predict that they are
    // needed next. They are prefetched in parts, since it waits if too many are asked for at once.
    const Point next = lowest_key() == kInfinity ? corner : tiles_[waiting_.top().number].corner;
    patch.settle<Neighbours, Directed>([&](int sweep) __attribute__((always_inline)) {
      if (Directed || sweep == 0) entries_->prefetch_part(sweep, next, {kHeight, kWidth});
    });
    unsigned changed = patch.write_best(tile.best);
    if (tile.has_new_sources) changed = 0xFFFF;  // a source may be in any row
    tile.has_new_sources = false;

    auto potential = [&, aim = aim_](Doubles rows, Doubles cols) __attribute__((always_inline)) {
      auto distance = [&](Point to) __attribute__((always_inline)) {
        return entries_->moves.distance<Neighbours>(absolute(rows + (corner.row - to.row)),
                                                    absolute(cols + (corner.col - to.col)));
      };
      return aim.rate == 0 ? Doubles{} : aim.rate * (distance(aim.target) - distance(aim.origin));
    };
    auto wake_neighbour = [&](int down, int right, double key) {
      if (key < kInfinity) wake({corner.row + down * kHeight, corner.col + right * kWidth}, key);
    };
    patch.wake_neighbours<Neighbours, Directed>(changed, potential, wake_neighbour);
  }

  static Point neighbour(Point cell, int number) {
    return {cell.row + kKingMoves[number].row, cell.col + kKingMoves[number].col};
  }

  // Returns the neighbour through which a cell is cheapest to reach, among those that cost less
  // than the cell and account for its cost. If there is none, it returns the cell itself.
  Point step_down(Point at) const {
    const double own = best_at(at);
    Point cheapest = at;
    double lowest = kInfinity;
    for (int from = 0; from < entries_->neighbours; ++from) {
      const double before = best_at(neighbour(at, from));
      if (!(0 <= before && before < own)) continue;
      const double total = before + entries_->entering(at, from);
      if (total < lowest && total <= own) {
        lowest = total;
        cheapest = neighbour(at, from);
      }
    }
    return cheapest;
  }

  // A move may be too cheap to change a sum. Cells that such moves join form a *plateau* of equal
  // costs, on which a walk could go in circles. This searches it breadth first for a cell with a
  // step down, and appends the cells up to that one. Visited cells have their costs negated.
  void cross_plateau(Point first, List<Point>& path) {
    const double level = best_at(first);
    plateau_.clear();
    plateau_.push({first, 0});
    set_best(first, -level);
    Index last = 0;
    for (Index head = 0; !last; ++head) {
      const Point at = plateau_[head].cell;
      for (int from = 0; from < entries_->neighbours && !last; ++from) {
        const Point near = neighbour(at, from);
        if (best_at(near) != level || level + entries_->entering(at, from) != level) continue;
        plateau_.push({near, head});
        if (step_down(near) != near) last = plateau_.size() - 1;
        set_best(near, -level);
      }
    }
    for (const Visited& visited : plateau_) set_best(visited.cell, level);
    const Index before = path.size();
    for (; last; last = plateau_[last].parent) path.push(plateau_[last].cell);
    std::reverse(path.begin() + before, path.end());
  }

  void write_rows(int top, double* to) const {
    const Index cols = shape_.cols, height = std::min(shape_.rows - top, kRowsAtOnce);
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

  Shape shape_;
  Index across_;
  Array<uint32_t> numbers_;  // for each slot of the grid, the number of its tile, or 0
  Array<Tile> tiles_;
  uint32_t tile_count_ = 0;
  Heap<Waiting> waiting_;
  List<Visited> plateau_;
  const EntryCosts* entries_ = nullptr;
  Aim aim_{};
  Index credit_ = 0;  // how many cells the wave is ahead of a search by cells
};

}  // namespace mazevec
