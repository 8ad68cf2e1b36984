// Which kernels do a job. The choice depends on the grid's shape and rules alone, never on what ran
// before, so a maze has one path in any company.
#pragma once

#include <atomic>
#include <stdexcept>

#include "engine/kernels.h"
#include "tuning.h"

namespace mazevec {

// A bit for each kernel that is left out wherever another can stand in. Only tests and benchmarks
// set it, to try a kernel alone or to see what it is worth.
inline std::atomic<uint32_t> left_out{0};

inline bool is_left_out(Name name) {
  return left_out.load(std::memory_order_relaxed) >> int(name) & 1;
}

// Kernels that try a job in turn. Each but the last may give up, and the last serves everything.
class Chain {
 public:
  Chain& first(Name name, bool suits = true) {
    if (suits && !is_left_out(name)) names_[size_++] = name;
    return *this;
  }
  Chain last(Name name) { return names_[size_++] = name, *this; }

  const Name* begin() const { return names_.data(); }
  const Name* end() const { return begin() + size_; }

 private:
  std::array<Name, 7> names_{};
  uint8_t size_ = 0;
};

// Whether a step of a wave is a plain dilation of a flat grid.
inline bool dilates(const Shape& shape, const Rules& rules) {
  return shape.ndim == 2 && rules.is_unit() && !rules.checks_corners();
}

inline bool suits_cost_tiles(const Shape& shape, const Rules& rules) {
  const Index padded = TileWave::count_tiles(shape) * Patch::kHeight * Patch::kWidth;
  return shape.ndim == 2 && rules.weighted &&
         padded <= tuning::kCostTilePadding * shape.cells() + tuning::kCostTileSlack;
}

inline Chain choose_for_auto(const Shape& shape, const Rules& rules) {
  const int shorter = std::min(shape.rows, shape.cols), longer = std::max(shape.rows, shape.cols);
  const bool wide = shorter >= tuning::kNarrow, unit = rules.is_unit();
  Chain chain;
  if (rules.inexact_sums())
    return chain.first(Name::kCostTiles, suits_cost_tiles(shape, rules)).last(Name::kDijkstra);
  if (shape.ndim == 3)
    return unit ? chain.last(Name::kQueue) : chain.first(Name::kAstar).last(Name::kDijkstra);
  if (dilates(shape, rules) && longer <= 64 && !is_left_out(Name::kBoard)) {
    if (longer <= 32 || !wide || rules.has_diagonals()) return chain.last(Name::kBoard);
    return chain.first(Name::kBoard).first(Name::kCorridors).last(Name::kStraightQueue);
  }
  if (!rules.has_diagonals()) {  // each suits thinner waves than the one before
    chain.first(Name::kDetour, shape.cols >= tuning::kFloodCols).first(Name::kJumps, wide);
    return chain.first(Name::kTiles, wide).first(Name::kCorridors, wide).last(Name::kStraightQueue);
  }
  if (shorter < tuning::kThin) return chain.last(unit ? Name::kQueue : Name::kAstar);
  chain.first(Name::kBands, dilates(shape, rules)).first(Name::kJumps);
  if (unit) return chain.last(Name::kQueue);
  if (is_left_out(Name::kFringe)) return chain.last(Name::kAstar);
  if (rules.corners != Corners::kAvoid) return chain.last(Name::kFringe);
  // The fringe gives up only on corridors, where no diagonal can avoid the corners.
  return chain.first(Name::kFringe).first(Name::kCorridors, wide).last(Name::kStraightQueue);
}

// The caller knows that the strategy serves these rules.
inline Chain choose_searches(std::string_view strategy, const Shape& shape, const Rules& rules) {
  if (strategy == "auto") return choose_for_auto(shape, rules);
  if (strategy == "flat-queue")
    return Chain()
        .first(Name::kCorridors, std::min(shape.rows, shape.cols) >= tuning::kNarrow)
        .last(Name::kStraightQueue);
  for (const Name name :
       {Name::kDetour, Name::kAstar, Name::kGreedy, Name::kBidirectional, Name::kJps})
    if (strategy == entry_of(name).strategy) return Chain().last(name);
  throw std::invalid_argument("the core has no such strategy");
}

inline bool suits_sweeps(const Shape& shape, const Rules& rules) {
  return rules.is_unit() && !rules.has_diagonals() && shape.cols >= tuning::kNarrow &&
         shape.cells() > tuning::kSweptCells;
}

inline Chain choose_fields(const Shape& shape, const Rules& rules) {
  Chain chain;
  if (!rules.is_unit())
    return chain.first(Name::kCostTiles, suits_cost_tiles(shape, rules)).last(Name::kDijkstra);
  const bool flat = dilates(shape, rules);
  chain.first(Name::kOneTileField, flat && std::max(shape.rows, shape.cols) <= kTileSide);
  chain.first(Name::kSweeps, suits_sweeps(shape, rules));
  chain.first(Name::kTileField, flat && std::min(shape.rows, shape.cols) >= tuning::kNarrow / 2);
  return chain.last(Name::kQueue);
}

inline bool suits_reaches(const Shape& shape, const Rules& rules) {
  return shape.ndim == 2 && !rules.has_diagonals() && shape.rows <= Reaches::kMostRows &&
         shape.cols <= Reaches::kMostCols && !is_left_out(Name::kReaches);
}

}  // namespace mazevec
