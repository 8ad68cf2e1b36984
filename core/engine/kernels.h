// The list of all kernels, and how to make each one.
#pragma once

#include <memory>
#include <string_view>

#include "bands/bands.h"
#include "dijkstra/cost_tiles.h"
#include "dijkstra/dijkstra.h"
#include "flood/detour.h"
#include "flood/sweeps.h"
#include "jumps/fringe.h"
#include "jumps/jumps.h"
#include "labels/diameter.h"
#include "labels/downhill.h"
#include "labels/reaches.h"
#include "labels/regions.h"
#include "queue/cell_queue.h"
#include "queue/corridors.h"
#include "textbook/best_first.h"
#include "textbook/bidirectional.h"
#include "textbook/jump_points.h"
#include "wave/board.h"
#include "wave/one_tile_field.h"
#include "wave/tile_field.h"
#include "wave/tile_search.h"

namespace mazevec {

// The kernels' names, in the order of `kKernels`.
enum class Name : uint8_t {
  kQueue,
  kStraightQueue,
  kCorridors,
  kBoard,
  kTiles,
  kOneTileField,
  kTileField,
  kDetour,
  kSweeps,
  kBands,
  kJumps,
  kFringe,
  kDijkstra,
  kCostTiles,
  kAstar,
  kGreedy,
  kBidirectional,
  kJps,
  kRegions,
  kDiameter,
  kReaches,
  kDownhill,
};

// The unit in which a kernel counts what it expands.
enum class Unit : uint8_t { kCells, kWords, kJumpPoints, kMixed };
inline constexpr std::array kUnits{"cells", "words", "jump points", "mixed"};

using Maker = std::unique_ptr<Kernel> (*)(const Shape&, const Rules&);

template <class Made>
std::unique_ptr<Kernel> make(const Shape& shape, const Rules& rules) {
  return std::make_unique<Made>(shape, rules);
}

inline std::unique_ptr<Kernel> make_queue(const Shape& shape, const Rules& rules) {
  if (rules.has_diagonals())
    return shape.ndim == 2 ? make<CellQueue<8>>(shape, rules) : make<CellQueue<26>>(shape, rules);
  return shape.ndim == 2 ? make<CellQueue<4>>(shape, rules) : make<CellQueue<6>>(shape, rules);
}

inline std::unique_ptr<Kernel> make_board(const Shape& shape, const Rules& rules) {
  static_assert(tuning::kMaxSmallBoardSide <= 32 && tuning::kMaxBoardSide <= 64);
  if (std::max(shape.rows, shape.cols) <= tuning::kMaxSmallBoardSide)
    return make<Board<uint32_t>>(shape, rules);
  return make<Board<uint64_t>>(shape, rules);
}

inline std::unique_ptr<Kernel> make_jps(const Shape& shape, const Rules& rules) {
  if (rules.has_diagonals()) return make<DiagonalJumpPoints>(shape, rules);
  return make<StraightJumpPoints>(shape, rules);
}

struct KernelEntry {
  const char* name;
  Maker make;
  const char* strategy = "auto";  // what a solution reports if this kernel found it
  Unit unit = Unit::kCells;
  bool packs_lazily = false;  // whether it calls `Layer::pack_rows`, or needs all walls packed
};

inline constexpr std::array kKernels{
    KernelEntry{"queue", make_queue},
    KernelEntry{"straight-queue", make<CellQueue<4>>, "flat-queue"},
    KernelEntry{"corridors", make<Corridors>, "flat-queue"},
    KernelEntry{"board", make_board},
    KernelEntry{"tiles", make<TileSearch>, "auto", Unit::kCells, true},
    KernelEntry{"one-tile-field", make<OneTileField>},
    KernelEntry{"tile-field", make<TileField>},
    KernelEntry{"detour", make<Detour>, "detour", Unit::kCells, true},
    KernelEntry{"sweeps", make<Sweeps>},
    KernelEntry{"bands", make<Bands>, "auto", Unit::kWords},
    KernelEntry{"jumps", make<Jumps>, "auto", Unit::kJumpPoints},
    KernelEntry{"fringe", make<Fringe>},
    KernelEntry{"buckets", make<Dijkstra>},
    KernelEntry{"cost-tiles", make<CostTiles>},
    KernelEntry{"astar", make<BestFirst<1>>, "astar"},
    KernelEntry{"greedy", make<BestFirst<0>>, "greedy"},
    KernelEntry{"bidirectional", make<Bidirectional>, "bidirectional"},
    KernelEntry{"jps", make_jps, "jps", Unit::kJumpPoints},
    KernelEntry{"regions", make<Regions>},
    KernelEntry{"diameter", make<Diameter>},
    KernelEntry{"reaches", make<Reaches>},
    KernelEntry{"downhill", make<Downhill>},
};
static_assert(kKernels.size() == size_t(Name::kDownhill) + 1);

inline const KernelEntry& entry_of(Name name) { return kKernels[size_t(name)]; }

}  // namespace mazevec
