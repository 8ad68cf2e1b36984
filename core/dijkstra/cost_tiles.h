// Dijkstra's search over tiles of 16×8 cells, for four neighbours that pay for the cell entered.
//
// Within a tile no order is kept. A *sweep* goes down or up its rows, and gives each whole row
//
//     best = min(best, cost + min(above, below, left, right))
//
// until nothing changes. That is a dozen sweeps on rough ground, but each takes a few vector
// instructions a row, where a queue would take as many a cell (Jeong and Whitaker, 2008).
//
// A settled tile then *wakes* each tile beside it in which it could improve a cell. That tile's key
// is the least such cost, plus an estimate of the rest if there is a goal. The tile of least key
// goes next, so every visit makes a cell of its rim final, and most tiles are visited once or
// twice. Rounding keeps sums in order, so the costs are to the last bit those of a search by cells.
#pragma once

#include <cmath>
#include <span>

#include "grid/terrain.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class CostTiles final : public Kernel {
 public:
  static constexpr int kHeight = 16, kWidth = 8, kCells = kHeight * kWidth;

  // A ring of tiles lies round the grid.
  static Index count_across(const Shape& shape) { return (shape.cols + kWidth - 1) / kWidth + 2; }
  static Index count_tiles(const Shape& shape) {
    return ((shape.rows + kHeight - 1) / kHeight + 2) * count_across(shape);
  }

  CostTiles(const Shape& shape, const Rules&)
      : shape_(shape),
        across_(count_across(shape)),
        numbers_(count_tiles(shape), Start::kZeroed),
        tiles_(count_tiles(shape) + 1, Start::kUnset) {
    tiles_[0].best.fill(kInfinity);
  }

  void prepare(const Layer&, Work&) override { cheap_ = 0; }

  Found search(const Query& query) override {
    if (cheap_ == 0) survey(query.layer, query.work);
    const Point start = query.start.point(), goal = query.goal.point();
    // A short dash from the goal toward the start shows whether it is sealed in.
    begin(query.layer, start, kRash);
    add_source(goal, 0);
    for (Index left = numbers_.size() / tuning::kTilesPerProbe; left && best_at(start) == kInfinity;
         --left)
      if (!visit_next(kInfinity, query.work)) return {kNoWay};

    // The estimate may pass over the rare cheap cells, if the search goes on by what they could
    // save.
    const bool is_bold = 2 * savings_ < cheap_ * manhattan(start, goal);
    begin(query.layer, goal,
          (is_bold ? cheap_ : query.layer.cheapest) *
              (1 - 0x1p-20));  // below the truth, however rounded
    add_source(start, 0);
    while (visit_next(best_at(goal) + (is_bold ? savings_ : 0), query.work)) continue;
    const double cost = best_at(goal);
    if (cost == kInfinity) return {kNoWay};
    way_.clear();
    for (Point at = goal; way_.push(at), at != start;) {
      const double own = best_at(at);
      at = find_cheapest_beside(at);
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

  // A way to the sources pays for its source and not for its own cell. So it costs what the way to
  // the cheapest neighbour does, from a source that pays for itself.
  bool fill(const Field& field) override {
    const double limit = field.limit;
    begin(field.layer, {}, 0);
    for (Index k = 0; k < field.source_count; ++k)
      add_source(field.source(k).point(), field.backward ? field.layer.cost(field.sources[k]) : 0);
    while (visit_next(std::nextafter(limit, kInfinity), field.work)) continue;
    for (int top = 0; top < shape_.rows; top += kHeight, field.work.pass(shape_.cols))
      for (int col = 0; col < shape_.cols; col += kWidth)
        copy_tile({top, col}, field.costs + field.layer.place_of(top, col));
    if (field.backward) take_least_beside(field);
    for (double& cost : std::span(field.costs, limit < kInfinity ? shape_.cells() : 0))
      cost = cost <= limit ? cost : kInfinity;
    for (Index k = 0; k < field.source_count; ++k) field.costs[field.sources[k]] = 0;
    return true;
  }

 private:
  static constexpr double kRash = 1e120;  // a rate beside which no cost counts

  // They are made as the wave comes near. Tile 0 stands for all the others, and stays unreached.
  struct alignas(64) Tile {
    std::array<double, kCells> best;
    double key;  // inf while it sleeps
    Point corner;
  };

  struct Waiting {
    double key;
    uint32_t number;
    bool operator<(const Waiting& other) const { return key < other.key; }
  };

  Index slot(Point cell) const { return ((cell.row >> 4) + 1) * across_ + (cell.col >> 3) + 1; }
  double& best_at(Point cell) const {
    return tiles_[numbers_[slot(cell)]].best[(cell.row & 15) * kWidth + (cell.col & 7)];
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
    savings_ = (savings[0] + savings[1] + savings[2] + savings[3]) * (1 + 0x1p-20);
  }

  // Gives each open cell of a field the least of its four neighbours.
  void take_least_beside(const Field& field) {
    const Index cols = shape_.cols;
    const Array<double> room(2 * cols + 4, Start::kUnset);
    std::fill(room.begin(), room.end(), kInfinity);
    double *above = &room[1], *own = &room[cols + 3];
    for (int row = 0; row < shape_.rows; ++row, std::swap(above, own)) {
      double* line = field.costs + row * cols;
      std::copy_n(line, cols, own);
      const double* below = row + 1 < shape_.rows ? line + cols : above;
      for (Index col = 0; col < cols; ++col)
        line[col] =
            std::min(std::min(above[col], below[col]), std::min(own[col - 1], own[col + 1]));
      for (Index col = 0; col < cols; col += 64)
        for (Word walls = ~field.layer.open(row * cols + col, cols - col) & low_bits(cols - col);
             walls; walls &= walls - 1)
          line[col + lowest_bit(walls)] = kInfinity;
      field.work.pass(cols / 4 + 1);
    }
  }

  void copy_tile(Point corner, double* to) const {
    const double* from = &best_at(corner);
    const Index height = std::min(shape_.rows - corner.row, kHeight), cols = shape_.cols;
    const Index width = std::min<Index>(cols - corner.col, kWidth);
    for (Index row = 0; row < height; ++row, from += kWidth, to += cols)
      width == kWidth ? std::memcpy(to, from, kWidth * sizeof *to)
                      : std::memcpy(to, from, width * sizeof *to);
  }

  Point find_cheapest_beside(Point at) const {
    Point cheapest = at;
    double least = kInfinity;
    for (const Point near : {Point{at.row - 1, at.col},
                             {at.row + 1, at.col},
                             {at.row, at.col - 1},
                             {at.row, at.col + 1}})
      if (best_at(near) < least) least = best_at(near), cheapest = near;
    return cheapest;
  }

  // The estimate from a cell is `rate` times its Manhattan distance to the goal.
  void begin(const Layer& layer, Point goal, double rate) {
    for (; made_; --made_) numbers_[slot(tiles_[made_].corner)] = 0;
    waiting_.clear();
    layer_ = layer, goal_ = goal, rate_ = rate;
  }

  void wake(Point cell, double key) {
    uint32_t& number = numbers_[slot(cell)];
    if (!number) {
      Tile& tile = tiles_[number = ++made_];
      tile.best.fill(kInfinity), tile.key = kInfinity,
                                 tile.corner = {cell.row & -kHeight, cell.col & -kWidth};
    }
    if (key < tiles_[number].key) waiting_.push({tiles_[number].key = key, number});
  }

  void add_source(Point cell, double cost) { wake(cell, 0), best_at(cell) = cost; }

  // Visits the tile of least key, if that is below a bound. Says whether it did.
  bool visit_next(double bound, Work& work) {
    while (!waiting_.empty() && waiting_.top().key < bound) {
      const Waiting next = waiting_.pop();
      Tile& tile = tiles_[next.number];
      if (next.key != tile.key) continue;  // it was woken again, sooner
      tile.key = kInfinity;
      const Point size{std::min(shape_.rows - tile.corner.row, kHeight),
                       std::min(shape_.cols - tile.corner.col, kWidth)};
      layer_.singles ? visit(tile, size, layer_.singles) : visit(tile, size, layer_.doubles);
      work.expand(Index{size.row} * size.col);
      return true;
    }
    return false;
  }

  // A row of a tile is two vectors: its even columns and its odd ones. Each has the other as its
  // neighbours on one side, and the other moved by a lane on the other side.
  struct Row {
    Doubles even, odd;

    template <class Cost>
    static Row of(const Cost* cells) {
      return {Doubles{double(cells[0]), double(cells[2]), double(cells[4]), double(cells[6])},
              Doubles{double(cells[1]), double(cells[3]), double(cells[5]), double(cells[7])}};
    }
  };

  template <class Cost>
  void visit(Tile& tile, Point size, const Cost* costs) {
    const Point corner = tile.corner;
    const Cost* first = costs + layer_.first + layer_.place_of(corner.row, corner.col);
    const Index cols = shape_.cols;
    const double *above = &best_at({corner.row - 1, corner.col}),
                 *below = &best_at({corner.row + kHeight, corner.col});
    const double *left = &best_at({corner.row, corner.col - 1}),
                 *right = &best_at({corner.row, corner.col + kWidth});
    std::array<Row, kHeight + 2> best, prices;
    best[0] = Row::of(above), best[kHeight + 1] = Row::of(below);
    for (Index row = 0; row < kHeight; ++row) {
      if (row < size.row && size.col == kWidth) {
        prices[row + 1] = Row::of(first + row * cols);
      } else {
        std::array<double, kWidth> some;
        some.fill(kInfinity);
        if (row < size.row) std::copy_n(first + row * cols, size.col, some.begin());
        prices[row + 1] = Row::of(some.data());
      }
      // The tiles at the sides do not change meanwhile, so they need be heard only once.
      const Row own = Row::of(&tile.best[row * kWidth]);
      best[row + 1] = {
          lesser(own.even, Doubles{left[row * kWidth], kInfinity, kInfinity, kInfinity} +
                               prices[row + 1].even),
          lesser(own.odd, Doubles{kInfinity, kInfinity, kInfinity, right[row * kWidth]} +
                              prices[row + 1].odd)};
    }
    for (bool upward = below[kWidth / 2] < above[kWidth / 2];
         upward ? sweep<-1>(best, prices) : sweep<1>(best, prices);)
      upward = !upward;
    for (Index row = 0; row < kHeight; ++row) {
      const Doubles even = best[row + 1].even, odd = best[row + 1].odd;
      store(&tile.best[row * kWidth], Doubles{even[0], odd[0], even[1], odd[1]});
      store(&tile.best[row * kWidth + 4], Doubles{even[2], odd[2], even[3], odd[3]});
    }
    const double* own = tile.best.data();
    if (corner.row)
      wake_beside<false>({corner.row - 1, corner.col}, size.col, own, above, first - cols);
    if (corner.col) wake_beside<true>({corner.row, corner.col - 1}, size.row, own, left, first - 1);
    if (corner.row + kHeight < shape_.rows)
      wake_beside<false>({corner.row + kHeight, corner.col}, size.col, own + kCells - kWidth, below,
                         first + kHeight * cols);
    if (corner.col + kWidth < shape_.cols)
      wake_beside<true>({corner.row, corner.col + kWidth}, size.row, own + kWidth - 1, right,
                        first + kWidth);
  }

  // Improves the rows in turn, and says if any cell changed.
  template <int Direction>
  static bool sweep(std::array<Row, kHeight + 2>& best,
                    const std::array<Row, kHeight + 2>& prices) {
    Words changed{};
    constexpr int kFirst = Direction > 0 ? 1 : kHeight;
    Doubles even = best[kFirst - Direction].even, odd = best[kFirst - Direction].odd;
    for (int done = 0, row = kFirst; done < kHeight; ++done, row += Direction) {
      const Doubles old_even = best[row].even, old_odd = best[row].odd;
      // At the tile's edge a cell stands in for its own neighbour, which does no harm.
      const Doubles lefts{old_odd[0], old_odd[0], old_odd[1], old_odd[2]};
      const Doubles rights{old_even[1], old_even[2], old_even[3], old_even[3]};
      // Only the last two operations wait for the row before.
      auto improve = [](Doubles old, Doubles before, Doubles others, Doubles price) {
        return lesser(before + price, lesser(others + price, old));
      };
      even = improve(old_even, even, lesser(lesser(lefts, old_odd), best[row + Direction].even),
                     prices[row].even);
      odd = improve(old_odd, odd, lesser(lesser(rights, old_even), best[row + Direction].odd),
                    prices[row].odd);
      best[row].even = even, best[row].odd = odd;
      changed |= (Words(even) ^ Words(old_even)) | (Words(odd) ^ Words(old_odd));
    }
    return any(changed);
  }

  // Wakes a tile if the row or the column of its rim that begins at a cell can improve.
  template <bool IsColumn, class Cost>
  void wake_beside(Point cell, int count, const double* own, const double* theirs,
                   const Cost* costs) {
    const Index apart = IsColumn ? kWidth : 1, costs_apart = IsColumn ? shape_.cols : 1;
    const int along = IsColumn ? cell.row - goal_.row : cell.col - goal_.col;
    const int aside = std::abs(IsColumn ? cell.col - goal_.col : cell.row - goal_.row);
    Word key = std::bit_cast<Word>(kInfinity);  // the bits of such numbers are in their order
    for (int k = 0; k < count; ++k) {
      const double cost = own[k * apart] + costs[k * costs_apart];
      key = std::min(key, std::bit_cast<Word>(cost + rate_ * std::abs(along + k)) |
                              -Word{cost >= theirs[k * apart]});
    }
    if (std::bit_cast<double>(key) < kInfinity)
      wake(cell, std::bit_cast<double>(key) + rate_ * aside);
  }

  Shape shape_;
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
