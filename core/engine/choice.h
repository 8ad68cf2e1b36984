// Chooses the chain of kernels that is tried for a search or a field.
//
// The chain depends only on the strategy and on the grid's shape and rules. Whether a kernel gives
// up on a search depends only on the grid and the endpoints. So `Engine::search` finds the same
// path for a query whatever ran before it, on any thread, alone or in a stack.
//
// That promise does not extend to the public calls. They may answer queries that share an endpoint
// from one field, or run on the SciPy engine, and can then return another equally short path.
#pragma once

#include <atomic>
#include <stdexcept>

#include "engine/kernels.h"
#include "tuning.h"

namespace mazevec {

// A bit for each kernel that is skipped wherever another can do its job. Only tests and benchmarks
// set it, to exercise one kernel or to measure what it gains.
inline std::atomic<uint32_t> left_out{0};

inline bool is_left_out(Name name) {
  return left_out.load(std::memory_order_relaxed) >> int(name) & 1;
}

// Kernels that try a job in order. Any but the last may give up, and the last always answers.
class Chain {
 public:
  Chain& add(Name name, bool suits = true) {
    if (suits && !is_left_out(name)) names_[size_++] = name;
    return *this;
  }
  Chain end_with(Name name) {
    names_[size_++] = name;
    return *this;
  }

  const Name* begin() const { return names_.data(); }
  const Name* end() const { return begin() + size_; }

 private:
  std::array<Name, 7> names_{};
  uint8_t size_ = 0;
};

// Whether one step of a wave is a plain dilation of a two-dimensional grid.
inline bool dilates(const Shape& shape, const Rules& rules) {
  return shape.ndim == 2 && rules.is_unit() && rules.is_regular() && !rules.checks_corners();
}

// Tiles take diagonals only on a plane without seams. Many small floors would be mostly border.
inline bool suits_tile_field(const Shape& shape, const Rules& rules) {
  if (std::min(shape.rows, shape.cols) < tuning::kMinTileFieldSide) return false;
  if (rules.has_diagonals())
    return shape.ndim == 2 && !rules.checks_corners() && !rules.is_periodic();
  const Index tiles = shape.floors * (count_tiles(shape.rows) + 1) * (count_tiles(shape.cols) + 1);
  return shape.ndim == 2 ||
         tiles * kTileSide * kTileSide <= tuning::kMaxFloorPadding * shape.cells();
}

inline bool suits_cost_tiles(const Shape& shape, const Rules& rules) {
  const Index padded = TileWave::count_tiles(shape) * Patch::kHeight * Patch::kWidth;
  return shape.ndim == 2 && !rules.is_unit() && !rules.is_periodic() &&
         padded <= tuning::kMaxCostTilePadding * shape.cells() + tuning::kCostTileSlack;
}

// Ends a chain with the general kernels, which between them do every job under any rules.
inline Chain add_general_kernels(Chain chain, const Shape& shape, const Rules& rules) {
  if (!rules.is_unit())
    return chain.add(Name::kCostTiles, suits_cost_tiles(shape, rules)).end_with(Name::kDijkstra);
  return chain.add(Name::kTileField, suits_tile_field(shape, rules)).end_with(Name::kQueue);
}

inline Chain choose_for_auto(const Shape& shape, const Rules& rules) {
  const int shorter = std::min(shape.rows, shape.cols), longer = std::max(shape.rows, shape.cols);
  const bool is_wide = shorter >= tuning::kMinWideSide;
  Chain chain;

  // Costs or a spacing.
  if (rules.inexact_sums()) return add_general_kernels(chain, shape, rules);

  // Exits or seams. Where no tiles can help, A* first looks for a nearly straight path.
  if (!rules.is_regular()) {
    const bool has_tiles =
        rules.is_unit() ? suits_tile_field(shape, rules) : suits_cost_tiles(shape, rules);
    return add_general_kernels(chain.add(Name::kAstar, rules.has_diagonals() && !has_tiles), shape,
                               rules);
  }

  // Volumes.
  if (shape.ndim == 3) {
    if (rules.is_unit()) return chain.end_with(Name::kQueue);
    return chain.add(Name::kAstar).end_with(Name::kDijkstra);
  }

  // Grids that fit in a few vectors.
  if (dilates(shape, rules) && longer <= tuning::kMaxBoardSide && !is_left_out(Name::kBoard)) {
    if (longer <= tuning::kMaxSmallBoardSide || !is_wide || rules.has_diagonals())
      return chain.end_with(Name::kBoard);
    return chain.add(Name::kBoard).add(Name::kCorridors).end_with(Name::kStraightQueue);
  }

  // Four neighbours. Each kernel suits narrower waves than the one before it.
  if (!rules.has_diagonals()) {
    return chain.add(Name::kDetour, shape.cols >= tuning::kMinFloodCols)
        .add(Name::kJumps, is_wide)
        .add(Name::kTiles, is_wide)
        .add(Name::kCorridors, is_wide)
        .end_with(Name::kStraightQueue);
  }

  // Eight neighbours.
  if (shorter < tuning::kMinJumpSide)
    return chain.end_with(rules.is_unit() ? Name::kQueue : Name::kAstar);
  chain.add(Name::kBands, dilates(shape, rules)).add(Name::kJumps);
  if (rules.is_unit()) return chain.end_with(Name::kQueue);
  if (is_left_out(Name::kFringe)) return chain.end_with(Name::kAstar);
  if (rules.corners != Corners::kAvoid) return chain.end_with(Name::kFringe);
  // The fringe search gives up only in corridors, where no diagonal can avoid the corners.
  return chain.add(Name::kFringe).add(Name::kCorridors, is_wide).end_with(Name::kStraightQueue);
}

// The caller has checked that the strategy supports these rules.
inline Chain choose_searches(std::string_view strategy, const Shape& shape, const Rules& rules) {
  if (strategy == "auto") return choose_for_auto(shape, rules);
  if (strategy == "flat-queue") {
    const bool is_wide = std::min(shape.rows, shape.cols) >= tuning::kMinWideSide;
    return Chain().add(Name::kCorridors, is_wide).end_with(Name::kStraightQueue);
  }
  for (const Name name :
       {Name::kDetour, Name::kAstar, Name::kGreedy, Name::kBidirectional, Name::kJps})
    if (strategy == entry_of(name).strategy) return Chain().end_with(name);
  throw std::invalid_argument("the core has no such strategy");
}

// Sweeps do not take exits: one-way aisles need 12 to 23 levels, close to `kMaxFlatLevels`.
inline bool suits_sweeps(const Shape& shape, const Rules& rules) {
  return rules.is_unit() && rules.is_regular() && !rules.has_diagonals() &&
         shape.cols >= tuning::kMinWideSide && shape.cells() > tuning::kMaxCellsWithoutSweeps;
}

inline Chain choose_fields(const Shape& shape, const Rules& rules) {
  const int longer = std::max(shape.rows, shape.cols);
  Chain chain;
  chain.add(Name::kOneTileField, dilates(shape, rules) && longer <= kTileSide)
      .add(Name::kSweeps, suits_sweeps(shape, rules));
  return add_general_kernels(chain, shape, rules);
}

inline bool suits_reaches(const Shape& shape, const Rules& rules) {
  return dilates(shape, rules) && !rules.has_diagonals() && shape.rows <= Reaches::kMaxRows &&
         shape.cols <= Reaches::kMaxCols && !is_left_out(Name::kReaches);
}

}  // namespace mazevec
