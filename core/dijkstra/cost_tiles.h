// Dijkstra's search over the tiles of a plane with costs, each of which is settled as a `Patch`.
//
// A settled tile *wakes* each tile beside it in which it could improve a cell. That tile's key is
// the least such cost, plus an estimate of the rest if there is a goal. The tile of least key goes
// next, so every visit makes a cell final, and a tile is visited about twice. Rounding keeps sums
// in order, so the costs are to the last bit those of a search by cells.
#pragma once

#include <cmath>
#include <span>

#include "dijkstra/patch.h"
#include "grid/terrain.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class CostTiles final : public Kernel {
 public:
  static constexpr int kHeight = Patch::kHeight, kWidth = Patch::kWidth, kCells = kHeight * kWidth;

  // A ring of tiles lies round the grid.
  static Index count_across(const Shape& shape) { return (shape.cols + kWidth - 1) / kWidth + 2; }
  static Index count_tiles(const Shape& shape) {
    return ((shape.rows + kHeight - 1) / kHeight + 2) * count_across(shape);
  }

  CostTiles(const Shape& shape, const Rules& rules)
      : shape_(shape),
        has_diagonals_(rules.has_diagonals()),
        forward_(shape, rules, false),
        backward_(shape, rules, true),
        across_(count_across(shape)),
        numbers_(count_tiles(shape), Start::kZeroed),
        tiles_(count_tiles(shape) + 1, Start::kUnset) {
    tiles_[0].best.fill({kInfinities, kInfinities});
  }

  void prepare(const Layer&, Work&) override { cheap_ = 0; }

  Found search(const Query& query) override {
    if (cheap_ == 0) survey(query.layer, query.work);
    const Point start = query.start.point(), goal = query.goal.point();
    // A short dash from the goal toward the start shows whether it is sealed in.
    begin(query.layer, forward_, start, kRash);
    add_source(goal);
    for (Index left = numbers_.size() / tuning::kTilesPerProbe; left && best_at(start) == kInfinity;
         --left)
      if (!visit_next(kInfinity, query.work)) return {kNoWay};

    // The estimate may pass over the rare cheap cells, if the search goes on by what they could
    // save.
    const double apart = forward_.measure(Doubles{} + std::abs(start.row - goal.row),
                                          Doubles{} + std::abs(start.col - goal.col))[0];
    const bool is_bold = 2 * savings_ < cheap_ * apart;
    const double rate = is_bold ? cheap_ : query.layer.cheapest;
    begin(query.layer, forward_, goal, rate * (1 - 0x1p-20));  // below the truth, however rounded
    add_source(start);
    while (visit_next(best_at(goal) + (is_bold ? savings_ : 0), query.work)) continue;
    const double cost = best_at(goal);
    if (cost == kInfinity) return {kNoWay};
    way_.clear();
    for (Point at = goal; way_.push(at), at != start;) {
      const double own = best_at(at);
      at = step_back(at);
      if (best_at(at) >= own) return {kGaveUp};  // a cost vanished, so the walk could go in circles
    }
    return {way_.size() - 1, cost};
  }

  void trace(const Query&, const Path& path) override {
    std::reverse_copy(way_.begin(), way_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return best_at(cell.point()) < kInfinity;
  }

  bool fill(const Field& field) override {
    const double limit = field.limit;
    begin(field.layer, field.backward ? backward_ : forward_, {}, 0);
    for (Index k = 0; k < field.source_count; ++k) add_source(field.source(k).point());
    while (visit_next(std::nextafter(limit, kInfinity), field.work)) continue;
    for (int row = 0; row < shape_.rows; ++row, field.work.pass(shape_.cols / 8 + 1))
      copy_row(row, limit, field.costs + field.layer.place_of(row, 0));
    return true;
  }

 private:
  static constexpr double kRash = 1e120;  // a rate beside which no cost counts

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
  const Patch::Rows& rows_at(Index place) const { return tiles_[numbers_[place]].best; }
  double best_at(Point cell) const {
    return rows_at(slot(cell))[cell.row & 15][cell.col & 1][cell.col >> 1 & 3];
  }

  void survey(const Layer& layer, Work& work) {
    cheap_ = guess_cheap(layer), savings_ = 0;
    if (cheap_ == layer.cheapest) return;
    cheap_ *= tuning::kBelowSample;
    Doubles savings{};
    auto add = [&](const auto* costs) {
      Index place = 0;
      for (; place + 4 <= shape_.cells(); place += 4) {
        const Doubles four{double(costs[place]), double(costs[place + 1]), double(costs[place + 2]),
                           double(costs[place + 3])};
        savings += cheap_ - lesser(four, Doubles{} + cheap_);
        if (place % 4096 == 0) work.pass(512);
      }
      for (; place < shape_.cells(); ++place)
        savings[0] += cheap_ - std::min<double>(costs[place], cheap_);
    };
    layer.singles ? add(layer.singles + layer.first) : add(layer.doubles + layer.first);
    savings_ =
        (savings[0] + savings[1] + savings[2] + savings[3]) * forward_.longest() * (1 + 0x1p-20);
  }

  void copy_row(int row, double limit, double* to) const {
    const double* end = to + shape_.cols;
    const uint32_t* number = &numbers_[slot({row, 0})];
    const Tile* tiles = tiles_.data();
    for (Index left = across_ - 2, col = 0; left; --left, col += kWidth) {
      const Patch::Row* own = &tiles[*number++].best[row % kHeight];
      __builtin_prefetch(own + 1);
      const Doubles even = (*own)[0], odd = (*own)[1];
      store_before(to + col, Doubles{even[0], odd[0], even[1], odd[1]}, end);
      if (to + col + 4 < end)
        store_before(to + col + 4, Doubles{even[2], odd[2], even[3], odd[3]}, end);
    }
    for (; to != end && limit < kInfinity; ++to) *to = *to <= limit ? *to : kInfinity;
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

  // The estimate from a cell is `rate` times its distance to the goal.
  void begin(const Layer& layer, const Prices& prices, Point goal, double rate) {
    for (; made_; --made_) numbers_[slot(tiles_[made_].corner)] = 0;
    waiting_.clear();
    layer_ = layer, prices_ = prices, goal_ = goal, rate_ = rate;
  }

  void wake(Point cell, double key) {
    uint32_t& number = numbers_[slot(cell)];
    if (!number) {
      Tile& tile = tiles_[number = ++made_];
      tile.best.fill({kInfinities, kInfinities});
      tile.key = kInfinity, tile.has_sources = false;
      tile.corner = {cell.row & -kHeight, cell.col & -kWidth};
    }
    if (key < tiles_[number].key) waiting_.push({tiles_[number].key = key, number});
  }

  void add_source(Point cell) {
    wake(cell, 0);
    Tile& tile = tiles_[numbers_[slot(cell)]];
    tile.best[cell.row & 15][cell.col & 1][cell.col >> 1 & 3] = 0, tile.has_sources = true;
  }

  // Visits the tile of least key, if that is below a bound. Says whether it did.
  bool visit_next(double bound, Work& work) {
    while (!waiting_.empty() && waiting_.top().key < bound) {
      const Waiting next = waiting_.pop();
      Tile& tile = tiles_[next.number];
      if (next.key != tile.key) continue;  // it was woken again, sooner
      tile.key = kInfinity;
      has_diagonals_ ? visit<8>(tile) : visit<4>(tile);
      work.expand(Index{std::min(shape_.rows - tile.corner.row, kHeight)} *
                  std::min(shape_.cols - tile.corner.col, kWidth));
      return true;
    }
    return false;
  }

  // The rows of a tile lie far apart, so the processor cannot guess that they are wanted next.
  void fetch_costs(Point corner) const {
    const Index cols = shape_.cols, left = std::max(corner.col - 1, 0),
                right = std::min<Index>(corner.col + kWidth, cols - 1);
    auto fetch = [&](const auto* costs) {
      for (int row = corner.row; row < std::min(corner.row + kHeight, shape_.rows); ++row)
        __builtin_prefetch(costs + row * cols + left, 0, 2),
            __builtin_prefetch(costs + row * cols + right, 0, 2);
    };
    layer_.singles ? fetch(layer_.singles + layer_.first) : fetch(layer_.doubles + layer_.first);
  }

  template <int Count>
  void visit(Tile& tile) {
    const Point corner = tile.corner;
    const Index place = slot(corner);
    Patch patch(prices_);
    layer_.singles ? patch.read_costs(layer_, layer_.singles, corner)
                   : patch.read_costs(layer_, layer_.doubles, corner);
    if (!waiting_.empty()) fetch_costs(tiles_[waiting_.top().number].corner);
    patch.read_best(
        [&](int down, int right) -> auto& { return rows_at(place + down * across_ + right); });
    patch.settle<Count>();
    const unsigned changed =
        patch.write_best(tile.best) | std::exchange(tile.has_sources, false) * 0xFFFF;
    auto estimate = [&, rate = rate_, goal = goal_](Doubles rows, Doubles cols) {
      if (rate == 0) return Doubles{};
      return rate * prices_.measure(absolute(rows + (corner.row - goal.row)),
                                    absolute(cols + (corner.col - goal.col)));
    };
    patch.wake_around<Count>(changed, estimate, [&](int down, int right, double key) {
      if (key < kInfinity) wake({corner.row + down * kHeight, corner.col + right * kWidth}, key);
    });
  }

  Shape shape_;
  bool has_diagonals_;
  Prices forward_, backward_, prices_;  // the last is for the search in hand
  Index across_;
  Array<uint32_t> numbers_;  // of the tiles that have been made
  Array<Tile> tiles_;
  uint32_t made_ = 0;
  Heap<Waiting> waiting_;
  List<Point> way_;
  Layer layer_;
  Point goal_{};
  double rate_ = 0;
  double cheap_ = 0, savings_ = 0;  // a cost, and by how much the cells below it are so in all
};

}  // namespace mazevec
