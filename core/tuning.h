// The thresholds that choose a kernel, or make one give up and fall back to the next.
//
// None of them can change the cost of an answer, but they do decide which of several equally short
// paths is found. `benchmarks/test_kernels.py` measures what each kernel gains. Limits that follow
// from a data layout, such as the size of a tile, are not tunable and stay with their kernels.
#pragma once

#include "base/words.h"

namespace mazevec::tuning {

// ---- The grid's shape decides which kernels are tried at all (`engine/choice.h`).

// The shortest side for tiles and bit planes. On a narrower grid their words are mostly empty.
inline constexpr int kMinWideSide = 16;
// The shortest side for filling a field on tiles.
inline constexpr int kMinTileFieldSide = 8;
// A volume is filled on tiles if, with their borders, they have at most this multiple of its cells.
inline constexpr Index kMaxFloorPadding = 9;
// The shortest side for jump point search, which gains even on a few rows.
inline constexpr int kMinJumpSide = 4;
// The fewest columns for the detour flood, whose rows should fill at least half a word.
inline constexpr int kMinFloodCols = 32;
// The longest side for the board kernel, which holds a row in one integer. At most 64.
inline constexpr int kMaxBoardSide = 64;
// Up to this side a board has 32-bit rows, and is fast enough never to give up. At most 32.
inline constexpr int kMaxSmallBoardSide = 32;
// Up to this many cells, tiles fill a field so fast that trying sweeps first would not pay.
inline constexpr Index kMaxCellsWithoutSweeps = Index{64} * 64;
// Cost tiles are used if, with their padding, they have at most this multiple of the grid's cells,
inline constexpr Index kMaxCostTilePadding = 3;
// plus this many cells.
inline constexpr Index kCostTileSlack = 1 << 16;
// The most rows for which diameters are found by 16 waves at once.
inline constexpr int kMaxReachesRows = 32;
// With more cells than this to each target, a distance matrix reads them without writing a field.
inline constexpr Index kCellsPerSample = 128;
// From this many cells, a grid that is searched only once is packed lazily.
inline constexpr Index kUnpackedCells = 1 << 18;

// ---- Memory and failures are remembered from one search to the next (`engine/`).

// A kernel that keeps giving up on fields is skipped for 1, 3, 7, ... fields, up to this many.
inline constexpr int kMaxSkippedFields = 64;
// On a grid of more cells than this, a kernel that gives up is freed before the next one runs.
inline constexpr Index kHugeGridCells = 1 << 24;
// The same for a search between sets, where each kernel takes about a byte for each cell.
inline constexpr Index kLargeReachCells = 1 << 20;
// A workspace that no map owns is saved for the next call only if it has at most this many bytes.
inline constexpr Index kMaxSpareBytes = 32 << 20;

// ---- The detour flood gives up on mazes, which need many levels (`flood/detour.h`).

// A trial from each endpoint crosses open terrain, and shows which endpoint is in a pocket. It
// visits this many blocks,
inline constexpr Index kTrialVisits = 3;
// plus one for each time that this goes into the Manhattan distance between the endpoints.
inline constexpr Index kStepsPerTrialVisit = 12;
// If a visit reaches fewer cells than this on average, the terrain is taken to be a maze.
inline constexpr Index kMinCellsPerFloodVisit = 40;
// After the trials, the budget of visits is the squared distance between the endpoints divided by
// this. That takes about half as long as the tile search would.
inline constexpr Index kAreaPerFloodVisit = 220;
// That squared distance counts for at most this multiple of the grid's cells.
inline constexpr Index kMaxFloodAreaFactor = 2;
// On a spacious grid the budget is at most this multiple of a trial, since jump points are faster.
inline constexpr Index kSpaciousTrialFactor = 2;

// ---- Sweeps give up when a field would need many levels (`flood/sweeps.h`).

// The most levels in two dimensions. This many take as long as the tiles do.
inline constexpr int kMaxFlatLevels = 24;
// In two dimensions, level k must leave at most 1 / (this × (k + 1)) of the open cells unreached.
inline constexpr Index kUnreachedDivisor = 4;
// In a volume, progress is checked after this many levels.
inline constexpr int kTrialLevels = 6;
// By then the wave must have reached the grid's cells divided by this.
inline constexpr Index kTrialReachedDivisor = 64;
// The most levels for a row of a distance matrix. This many take as long as a whole field does.
inline constexpr int kMaxMatrixLevels = 48;

// ---- The bit-parallel waves give up in corridors, where a word holds few new cells (`wave/`).

// A board takes this many steps, which finds near goals, before it checks for winding corridors.
inline constexpr Index kBoardSteps = 12;
// The tile search may waste this many steps of a tile,
inline constexpr Index kTileVisits = 1024;
// plus the grid's cells divided by this. That is about what the queue spends on copying the grid.
inline constexpr Index kCellsPerTileVisit = 32;
// Waves that gain fewer cells than this in a step may be in corridors.
inline constexpr Index kMinCellsPerWaveStep = 5;
// The cells round the endpoints of such waves are sampled once their steps, multiplied by this,
// exceed the allowance of wasted tile steps.
inline constexpr Index kCorridorCheckFactor = 96;
// Corridors count as branching if they have fewer cells than this to a fork. A maze whose wave will
// widen has about 7, and a winding one about 20.
inline constexpr Index kCellsPerFork = 9;
// The same on a board, whose steps are cheaper than those of tiles.
inline constexpr Index kCellsPerBoardFork = 12;
// In a field, one turn of one tile takes as long as the queue does for this many cells.
inline constexpr Index kCellsPerTileTurn = 14;
// Every wave begins narrow, so a field on tiles may fall behind the queue by this many cells,
inline constexpr Index kFieldCredit = 256;
// plus the grid's cells divided by this.
inline constexpr Index kCellsPerFieldCredit = 256;

// ---- The cell queue works in batches, and has a loop for each width of wave (`queue/`).

// The most cells that are expanded in one batch: few enough to stay in the cache.
inline constexpr Index kQueueBatch = 512;
// A wave's turn is a batch plus this many levels, which outweighs stamping the frontier at its end.
inline constexpr Index kLevelsPerQueueTurn = 12;
// With at least this many cells in the queue, the loop for wide waves is faster.
inline constexpr Index kWideWave = 10;
// The loop for narrow waves checks the width again after this many cells.
inline constexpr Index kNarrowBatch = 128;

// ---- The corridor search gives up where forks are dense (`queue/corridors.h`).

// Dead ends are filled first if there are fewer open cells than this to each side opening.
inline constexpr Index kCellsPerOpening = 64;
// With more forks than this waiting in one wave, the queue is faster.
inline constexpr Index kMaxWaitingForks = 60;
// It is also faster if the corridors between forks average fewer cells than this.
inline constexpr Index kMinCellsPerArrival = 10;

// ---- King-move bands give up when the path is far from straight (`bands/bands.h`).

// The most bands. This many take about as long as the queue does.
inline constexpr int kMaxBands = 24;
// This many bands need make no progress, since the start may be in a pocket.
inline constexpr int kBandsInAPocket = 3;
// Where runs of open cells are longer than this, detours are long too, and jump points are faster.
inline constexpr Index kLongRun = 28;
// The number of words that are sampled to estimate the length of those runs.
inline constexpr int kRunSamples = 64;

// ---- Jump point search is used where jumps are long (`jumps/`).

// A grid is cluttered if it has fewer open cells than this to each cell where a jump would stop.
inline constexpr Index kCellsPerJump = 20;
// If every move costs 1, the search gives up after about as long as the next kernel would take.
// That is this many nodes,
inline constexpr Index kJumpNodes = 256;
// plus the grid's cells divided by this if there are diagonals, when the queue is next,
inline constexpr Index kCellsPerJumpNode = 64;
// or divided by this if there are none, when the tiles are next.
inline constexpr Index kCellsPerStraightJumpNode = 512;
// A jump that leads away from the goal pauses after this many cells. Few are ever resumed.
inline constexpr int kMaxJumpAway = 32;

// ---- On 4-connected maps, it is used only if they are *spacious*: large and open.

// The fewest cells of a spacious grid.
inline constexpr Index kMinSpaciousCells = 1 << 18;
// Its shortest side. At least 128, which is the width of a sample.
inline constexpr int kMinSpaciousSide = 128;
// The number of samples.
inline constexpr Word kSpaciousSamples = 64;
// They must show at least this many open cells to each cell where a jump would stop.
inline constexpr Index kCellsPerSpaciousOpening = 200;

// ---- A diameter changes its method when the bounds converge slowly (`labels/diameter.h`).

// Most diameters need fewer fields than this.
inline constexpr Index kDiameterRounds = 16;
// After that, the remaining regions are searched one by one if they have fewer cells than the
// grid's divided by this.
inline constexpr Index kThinRegionDivisor = 16;

// ---- With costs, a few very cheap cells should not weaken the heuristic (`prepared/`).

// The number of cells that are sampled to find a typical low cost.
inline constexpr Index kCostSamples = 64;
// If that is at least this multiple of the lowest cost, the cheapest cells are treated as rare.
inline constexpr double kRareCheapFactor = 16;
// The heuristic uses this fraction of the sampled cost, since the sample misses some cheaper cells.
inline constexpr double kSampledCostFraction = 0.96;

// ---- With no costs, the cost tiles give up in corridors (`dijkstra/tile_wave.h`).

// A visit to a tile takes as long as Dijkstra's search does for this many cells, with diagonals,
inline constexpr Index kCellsPerDiagonalVisit = 35;
// or for this many without.
inline constexpr Index kCellsPerStraightVisit = 29;
// A wave may fall behind that search by this many cells, plus the share that a field on tiles has.
inline constexpr Index kCostTileCredit = 512;

// ---- Dijkstra's search changes the width of its buckets (`dijkstra/bucket_width.h`).

// It reviews the width after expanding this many cells, or twice as many as are waiting.
inline constexpr Index kMinCellsPerReview = 256;
// Buckets are too wide if there are fewer expanded cells than this to each that returns,
inline constexpr Index kCellsPerReturnIfWide = 4;
// and may be too narrow if there are more than this.
inline constexpr Index kCellsPerReturnIfNarrow = 64;
// The factor by which the width changes.
inline constexpr double kBucketWidthFactor = 8;

// ---- In a volume with no costs, A* is tried before Dijkstra's search (`textbook/best_first.h`).

// It may expand this many cells,
inline constexpr Index kAstarCells = 512;
// plus, as it nears the goal, up to the grid's cells divided by this. That is a small part of what
// Dijkstra's search would take, and is plenty if the path is nearly straight.
inline constexpr Index kCellsPerAstarCell = 128;

}  // namespace mazevec::tuning
