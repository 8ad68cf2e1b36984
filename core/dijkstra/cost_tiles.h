// Costs on a plane: a field from one `TileWave`, and a path from two.
//
// Those lean toward each other, each by half of A*'s estimate, so that a cell's two leans cancel
// (Ikeda and others, 1994). No way that is still unknown can then cost less than their least keys.
#pragma once

#include <memory>

#include "dijkstra/tile_wave.h"
#include "grid/terrain.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class CostTiles final : public Kernel {
 public:
  CostTiles(const Shape& shape, const Rules& rules)
      : rules_(rules),
        prices_{Prices(shape, rules, false), Prices(shape, rules, true)},
        forth_(shape, rules) {}

  void prepare(const Layer&, Work&) override { cheap_ = 0; }

  Found search(const Query& query) override {
    const Layer& layer = query.layer;
    const Point start = query.start.point(), goal = query.goal.point();
    if (cheap_ == 0) survey(layer, query.work);
    // The estimate may pass over rare cheap cells, if the search goes on by what they could save.
    const bool is_bold = 2 * savings_ < cheap_ * prices_[0].measure(start, goal);
    const double rate = (is_bold ? cheap_ : layer.cheapest) * kUnderHalf;
    if (!back_) back_ = std::make_unique<TileWave>(layer.shape, rules_);
    TileWave& back = *back_;
    forth_.begin(layer, prices_[0], {start, goal, rate}), forth_.add_source(start);
    back.begin(layer, prices_[1], {goal, start, rate}), back.add_source(goal);
    least_ = kInfinity;
    const double slack = is_bold ? savings_ : 0;
    while (forth_.least_key() + back.least_key() < least_ + slack)
      meet((back.count_made() < forth_.count_made() ? back : forth_).advance(query.work));
    // The best way may yet step from a tile of the one straight into a tile of the other.
    forth_.visit_awake([&](Point corner) { return back.has_made(corner); },
                       [&](Point corner) { meet(corner); }, query.work);
    if (least_ == kInfinity) return {kNoPath};
    return join_paths() ? Found{way_.size() - 1, add_up(layer)} : Found{kGaveUp};
  }

  void trace(const Query&, const Path& path) override {
    std::copy(way_.begin(), way_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return std::min(forth_.best_at(cell.point()), back_->best_at(cell.point())) < kInfinity;
  }

  bool fill(const Field& field) override {
    const double limit = field.limit;
    forth_.begin(field.layer, prices_[field.backward], {});
    for (Index k = 0; k < field.source_count; ++k) forth_.add_source(field.source(k).point());
    while (forth_.least_key() < std::nextafter(limit, kInfinity)) forth_.advance(field.work);
    forth_.write(field.costs, field.work);
    for (double& cost : std::span(field.costs, limit < kInfinity ? field.layer.shape.cells() : 0))
      cost = cost <= limit ? cost : kInfinity;
    return true;
  }

 private:
  static constexpr double kUnderHalf = 0.5 - 0x1p-21;  // however it is rounded

  void survey(const Layer& layer, Work& work) {
    cheap_ = guess_cheap(layer), savings_ = 0;
    if (cheap_ == layer.cheapest) return;
    cheap_ *= tuning::kBelowSample;
    const Doubles cheap = Doubles{} + cheap_;
    Doubles one{}, other{};
    const double hopeless =
        cheap_ * prices_[0].measure({}, last_cell(layer.shape).point()) / prices_[0].longest();
    auto sum = [&] { return one[0] + one[1] + one[2] + one[3]; };
    auto add = [&](const auto* costs) {
      Index place = 0;
      for (Doubles even, odd; place + 8 <= layer.shape.cells(); place += 8) {
        deinterleave(costs + place, even, odd);
        one += cheap - lesser(even, cheap), other += cheap - lesser(odd, cheap);
        if (place % 4096) continue;
        work.pass(512);
        if (sum() > hopeless) return;  // no search will then pass over them
      }
      for (; place < layer.shape.cells(); ++place)
        one += Doubles{cheap_ - std::min<double>(costs[place], cheap_), 0, 0, 0};
    };
    layer.singles ? add(layer.singles + layer.first) : add(layer.doubles + layer.first);
    one += other;
    savings_ = sum() * prices_[0].longest() * (1 + 0x1p-20);
  }

  // Notes the cheapest way through a tile, as far as the two waves know it.
  void meet(Point corner) {
    if (!forth_.has_made(corner) || !back_->has_made(corner)) return;
    const Patch::Rows &one = forth_.rows_at(corner), &other = back_->rows_at(corner);
    for (int row = 0; row < Patch::kHeight; ++row) {
      for (const int half : {0, 1}) {
        const Doubles totals = one[row][half] + other[row][half];
        for (int k = 0; less_bits(totals, Doubles{} + least_); ++k)
          if (totals[k] < least_)
            least_ = totals[k], meeting_ = {corner.row + row, corner.col + 2 * k + half};
      }
    }
  }

  bool join_paths() {
    way_.clear();
    way_.push(meeting_);
    if (!forth_.walk_back(meeting_, way_)) return false;
    std::reverse(way_.begin(), way_.end());
    // By rounding, the waves may meet just off the best way. The halves must not then cross.
    const double rest = back_->best_at(meeting_);
    const Point* last = std::find_if(way_.begin(), way_.end(),
                                     [&](Point at) { return back_->best_at(at) <= rest; });
    way_.end_at(last + 1);
    return back_->walk_back(*last, way_);
  }

  // Returns the way's cost, added from the start as a field's would be.
  double add_up(const Layer& layer) const {
    double total = 0;
    for (Index step = 1; step < way_.size(); ++step) {
      const Point at = way_[step], from = way_[step - 1];
      auto cost = [&](int down, int right) {
        return Doubles{} + layer.cost_at(at.row + down, at.col + right);
      };
      total += prices_[0].of({from.row - at.row, from.col - at.col}, cost)[0];
    }
    return total;
  }

  Rules rules_;
  std::array<Prices, 2> prices_;  // forward and backward
  TileWave forth_;
  std::unique_ptr<TileWave> back_;  // a field needs none
  List<Point> way_;
  Point meeting_{};
  double least_ = 0;                // the cost of the way through that cell
  double cheap_ = 0, savings_ = 0;  // a cost, and by how much the cells below it are so in all
};

}  // namespace mazevec
