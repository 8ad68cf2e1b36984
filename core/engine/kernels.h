// The table of kernels.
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
#include "wave/fields.h"
#include "wave/tile_search.h"

namespace mazevec {

// They are in the order of `kKernels`.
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

// What a kernel counts as its work.
enum class Unit : uint8_t { kCells, kWords, kJumpPoints, kMixed };
inline constexpr std::array kUnits{"cells", "words", "jump points", "mixed"};

using Maker = std::unique_ptr<Kernel> (*)(const Shape&, const Rules&);

template <class Made>
std::unique_ptr<Kernel> make(const Shape& shape, const Rules& rules) {
  return std::make_unique<Made>(shape, rules);
}

inline std::unique_ptr<Kernel> make_queue(const Shape& shape, const Rules& rules) {
  const Maker straight = shape.ndim == 2 ? make<CellQueue<4>> : make<CellQueue<6>>;
  const Maker diagonal = shape.ndim == 2 ? make<CellQueue<8>> : make<CellQueue<26>>;
  return (rules.has_diagonals() ? diagonal : straight)(shape, rules);
}

inline std::unique_ptr<Kernel> make_board(const Shape& shape, const Rules& rules) {
  return (std::max(shape.rows, shape.cols) <= 32 ? make<Board<uint32_t>>
                                                 : make<Board<uint64_t>>)(shape, rules);
}

inline std::unique_ptr<Kernel> make_jps(const Shape& shape, const Rules& rules) {
  return (rules.has_diagonals() ? make<JumpEightWays> : make<JumpFourWays>)(shape, rules);
}

struct KernelEntry {
  const char* name;
  Maker make;
  const char* strategy = "auto";  // that a solution names if this found it
  Unit unit = Unit::kCells;
  bool says_needs = false;  // or all the walls must be packed before it begins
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
