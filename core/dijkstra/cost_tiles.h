// Costs in two dimensions: a field or a reach from one `TileWave`, and a path from two.
//
// The two waves are a bidirectional A*. Each has a potential that is half of A*'s heuristic toward
// the other, so that the two potentials of a cell cancel (Ikeda and others, 1994). No path that is
// still unknown can then cost less than the sum of their lowest keys.
//
// On a grid with no costs, it gives up in winding corridors, which enter each tile many times.
#pragma once

#include <memory>

#include "dijkstra/tile_wave.h"
#include "kernel.h"
#include "prepared/cost_survey.h"

namespace mazevec {

class CostTiles final : public Kernel {
 public:
  CostTiles(const Shape& shape, const Rules& rules)
      : shape_(shape),
        entries_{EntryCosts(shape, rules, false), EntryCosts(shape, rules, true)},
        forward_(shape) {}

  // Which tables are needed depends on the job.
  void prepare(const Layer&, TableCache& tables, Work&) override { tables_ = &tables; }

  Found search(const Query& query) override {
    const Layer& layer = query.layer;
    const Point start = query.start.point(), goal = query.goal.point();
    // The heuristic may ignore rare cheap cells, if the search goes on for what they could save.
    const PlaneMoveCosts& moves = entries_[0].moves;
    const auto& survey = tables_->get<CostSurvey>(layer, query.work, moves);
    const bool ignores_cheap = 2 * survey.savings < survey.low_cost * moves.distance(start, goal);
    const double rate = (ignores_cheap ? survey.low_cost : layer.cheapest) * kUnderHalf;
    const double slack = ignores_cheap ? survey.savings : 0;

    if (!backward_) backward_ = std::make_unique<TileWave>(layer.shape);
    TileWave& backward = *backward_;
    for (EntryCosts& entries : entries_) entries.prepare(layer, *tables_, query.work);
    is_two_sided_ = true;
    forward_.begin(entries_[0], {start, goal, rate});
    forward_.add_source(start);
    backward.begin(entries_[1], {goal, start, rate});
    backward.add_source(goal);
    best_ = kInfinity;
    while (forward_.lowest_key() + backward.lowest_key() < best_ + slack) {
      TileWave& smaller = backward.tile_count() < forward_.tile_count() ? backward : forward_;
      update_meeting(smaller.advance(query.work));
      if (smaller.is_wasteful()) return {kGaveUp};
    }
    // The best path may still step from a tile of one wave directly into a tile of the other.
    forward_.visit_awake([&](Point corner) { return backward.has_tile(corner); },
                         [&](Point corner) { update_meeting(corner); }, query.work);
    if (best_ == kInfinity) return {kNoPath};
    walk_to_source();
    walk_to_goal();
    return {path_.size() - 1, sum_path()};
  }

  Found reach(const Field& field, const Endpoint& goal) override {
    begin(field);
    best_ = kInfinity;
    while (forward_.lowest_key() < best_) {
      update_nearest(forward_.advance(field.work), goal);
      if (forward_.is_wasteful()) return {kGaveUp};
    }
    if (best_ == kInfinity) return {kNoPath};
    walk_to_source();
    return {path_.size() - 1, best_ / scale()};
  }

  void trace(const Query&, const Path& path) override {
    std::copy(path_.begin(), path_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return forward_.best_at(cell.point()) < kInfinity ||
           (is_two_sided_ && backward_->best_at(cell.point()) < kInfinity);
  }

  bool fill(const Field& field) override {
    begin(field);
    const double beyond = std::nextafter(field.limit * scale() * (1 + 0x1p-50), kInfinity);
    while (forward_.lowest_key() < beyond) {
      forward_.advance(field.work);
      if (forward_.is_wasteful()) return false;
    }
    if (!field.is_sampled) forward_.write(*field.out, field.work);
    return true;
  }

  double distance_at(const Field& field, Index flat) const override {
    return forward_.best_at(field.layer.shape.cell_at(flat).point()) / scale();
  }

 private:
  static constexpr double kUnderHalf = 0.5 - 0x1p-21;  // stays under half despite rounding

  double scale() const { return entries_[0].moves.scale(); }

  // Starts a single wave, which has no target to aim at.
  void begin(const Field& field) {
    EntryCosts& entries = entries_[field.backward];
    entries.prepare(field.layer, *tables_, field.work);
    is_two_sided_ = false;
    forward_.begin(entries, {});
    for (Index k = 0; k < field.source_count; ++k) {
      forward_.add_source(field.source(k).point());
      field.work.tick(1);
    }
  }

  // Looks in one tile for a cell of the goal that is nearer than the best so far.
  void update_nearest(Point corner, const Endpoint& goal) {
    const auto inside = uint32_t(low_bits(std::min(shape_.cols - corner.col, Patch::kWidth)));
    for (int row = corner.row; row < std::min(corner.row + Patch::kHeight, shape_.rows); ++row) {
      const Index first = shape_.flat_index({0, row, corner.col});
      for (uint32_t rest = goal.has32(first, shape_.cells()) & inside; rest; rest &= rest - 1) {
        const Point cell{row, corner.col + lowest_bit(rest)};
        if (forward_.best_at(cell) < best_) {
          best_ = forward_.best_at(cell);
          meeting_ = cell;
        }
      }
    }
  }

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

  // Makes the path from the source to the meeting cell.
  void walk_to_source() {
    path_.clear();
    path_.push(meeting_);
    forward_.walk_back(meeting_, path_);
    std::reverse(path_.begin(), path_.end());
  }

  // Continues that path to the goal.
  void walk_to_goal() {
    // Rounding may put the meeting just off the best path. To keep the halves from crossing, cut
    // the first half at the first cell that is no farther from the goal than the meeting is.
    const double rest = backward_->best_at(meeting_);
    const Point* last = std::find_if(path_.begin(), path_.end(),
                                     [&](Point at) { return backward_->best_at(at) <= rest; });
    path_.set_end(last + 1);
    backward_->walk_back(*last, path_);
  }

  // Returns the path's cost, summed from the start so that it rounds as a field does.
  double sum_path() const {
    double total = 0;
    for (Index step = 1; step < path_.size(); ++step) {
      const Point at = path_[step], from = path_[step - 1];
      total += entries_[0].entering(at, find_king_move({from.row - at.row, from.col - at.col}));
    }
    return total / scale();
  }

  Shape shape_;
  std::array<EntryCosts, 2> entries_;  // forward and backward
  TableCache* tables_ = nullptr;
  TileWave forward_;
  std::unique_ptr<TileWave> backward_;  // made by the first search, since a field needs none
  List<Point> path_;
  bool is_two_sided_ = false;
  Point meeting_{};  // where the wave met the other one, or the goal
  double best_ = 0;  // the cost of the path through that cell
};

}  // namespace mazevec
