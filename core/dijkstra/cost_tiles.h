// Costs in two dimensions: a field from one `TileWave`, and a path from two.
//
// The two waves are a bidirectional A*. Each has a potential that is half of A*'s heuristic toward
// the other, so that the two potentials of a cell cancel (Ikeda and others, 1994). No path that is
// still unknown can then cost less than the sum of their lowest keys.
#pragma once

#include <memory>

#include "dijkstra/tile_wave.h"
#include "kernel.h"
#include "prepared/cost_survey.h"

namespace mazevec {

class CostTiles final : public Kernel {
 public:
  CostTiles(const Shape& shape, const Rules& rules)
      : rules_(rules),
        moves_{PlaneMoveCosts(shape, rules, false), PlaneMoveCosts(shape, rules, true)},
        forward_(shape, rules) {}

  // A field needs no survey of the costs, so only `search` asks for one.
  void prepare(const Layer&, TableCache& tables, Work&) override { tables_ = &tables; }

  Found search(const Query& query) override {
    const Layer& layer = query.layer;
    const Point start = query.start.point(), goal = query.goal.point();
    // The heuristic may ignore rare cheap cells, if the search goes on for what they could save.
    const auto& survey = tables_->get<CostSurvey>(layer, query.work, moves_[0]);
    const bool ignores_cheap =
        2 * survey.savings < survey.low_cost * moves_[0].distance(start, goal);
    const double rate = (ignores_cheap ? survey.low_cost : layer.cheapest) * kUnderHalf;
    const double slack = ignores_cheap ? survey.savings : 0;

    if (!backward_) backward_ = std::make_unique<TileWave>(layer.shape, rules_);
    TileWave& backward = *backward_;
    forward_.begin(layer, moves_[0], {start, goal, rate});
    forward_.add_source(start);
    backward.begin(layer, moves_[1], {goal, start, rate});
    backward.add_source(goal);
    best_ = kInfinity;
    while (forward_.lowest_key() + backward.lowest_key() < best_ + slack) {
      TileWave& smaller = backward.tile_count() < forward_.tile_count() ? backward : forward_;
      update_meeting(smaller.advance(query.work));
    }
    // The best path may still step from a tile of one wave directly into a tile of the other.
    forward_.visit_awake([&](Point corner) { return backward.has_tile(corner); },
                         [&](Point corner) { update_meeting(corner); }, query.work);
    if (best_ == kInfinity) return {kNoPath};
    if (!build_path()) return {kGaveUp};
    return {path_.size() - 1, sum_path(layer)};
  }

  void trace(const Query&, const Path& path) override {
    std::copy(path_.begin(), path_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return std::min(forward_.best_at(cell.point()), backward_->best_at(cell.point())) < kInfinity;
  }

  bool fill(const Field& field) override {
    const double limit = field.limit;
    forward_.begin(field.layer, moves_[field.backward], {});
    for (Index k = 0; k < field.source_count; ++k) forward_.add_source(field.source(k).point());
    while (forward_.lowest_key() < std::nextafter(limit, kInfinity)) forward_.advance(field.work);
    forward_.write(field.costs, field.work);
    if (limit < kInfinity) {
      for (double& cost : std::span(field.costs, field.layer.shape.cells()))
        cost = cost <= limit ? cost : kInfinity;
    }
    return true;
  }

 private:
  static constexpr double kUnderHalf = 0.5 - 0x1p-21;  // stays under half despite rounding

  // Looks in one tile for a cell where the two waves make a cheaper path than the best so far.
  void update_meeting(Point corner) {
    if (!forward_.has_tile(corner) || !backward_->has_tile(corner)) return;
    const Patch::Rows &one = forward_.rows_at(corner), &other = backward_->rows_at(corner);
    for (int row = 0; row < Patch::kHeight; ++row) {
      for (const int half : {0, 1}) {
        const Doubles totals = one[row][half] + other[row][half];
        for (int k = 0; less_bits(totals, Doubles{} + best_); ++k) {
          if (totals[k] < best_) {
            best_ = totals[k];
            meeting_ = {corner.row + row, corner.col + 2 * k + half};
          }
        }
      }
    }
  }

  // Walks from the meeting cell to both endpoints. Returns false if `walk_back` fails.
  bool build_path() {
    path_.clear();
    path_.push(meeting_);
    if (!forward_.walk_back(meeting_, path_)) return false;
    std::reverse(path_.begin(), path_.end());
    // Rounding may put the meeting just off the best path. To keep the halves from crossing, cut
    // the first half at the first cell that is no farther from the goal than the meeting is.
    const double rest = backward_->best_at(meeting_);
    const Point* last = std::find_if(path_.begin(), path_.end(),
                                     [&](Point at) { return backward_->best_at(at) <= rest; });
    path_.set_end(last + 1);
    return backward_->walk_back(*last, path_);
  }

  // Returns the path's cost, summed from the start so that it rounds as a field does.
  double sum_path(const Layer& layer) const {
    double total = 0;
    for (Index step = 1; step < path_.size(); ++step) {
      const Point at = path_[step], from = path_[step - 1];
      auto cost = [&](int down, int right) {
        return Doubles{} + layer.cost_at(at.row + down, at.col + right);
      };
      total += moves_[0].entering({from.row - at.row, from.col - at.col}, cost)[0];
    }
    return total;
  }

  Rules rules_;
  std::array<PlaneMoveCosts, 2> moves_;  // forward and backward
  TableCache* tables_ = nullptr;
  TileWave forward_;
  std::unique_ptr<TileWave> backward_;  // made by the first search, since a field needs none
  List<Point> path_;
  Point meeting_{};
  double best_ = 0;  // the cost of the path through that cell
};

}  // namespace mazevec
