// Every number that chooses a kernel, or makes one give up. None of them can change an answer's
// cost, but they do choose among equally short paths. `benchmarks/test_kernels.py` shows what each
// kernel is worth.
#pragma once

#include "base/words.h"

namespace mazevec::tuning {

// Choosing, by the grid's shape.

// A side shorter than this would leave tiles, and the words of a plane, mostly empty.
inline constexpr int kNarrow = 16;
// The same for jump points, which gain on even a few lines.
inline constexpr int kThin = 4;
// The level flood needs rows that fill at least half a word.
inline constexpr int kFloodCols = 32;
// Up to so many cells a field comes so soon from tiles that trying sweeps first would not pay.
inline constexpr Index kSweptCells = Index{64} * 64;
// Tiles of costs may take so many times a grid's cells, and this many more, before they are nearly
// all padding.
inline constexpr Index kCostTilePadding = 3, kCostTileSlack = 1 << 16;
// From so many cells, a grid that is searched once is packed only where the search comes.
inline constexpr Index kUnpackedCells = 1 << 18;
// After a kernel gives up on a field it sits out twice as many as the last time, up to this.
inline constexpr int kLongestRest = 64;

// The level flood toward a goal.

// Each end's trial visits so many blocks, and one more for so many steps between the ends. That
// crosses open ground, and shows which end is in a pocket.
inline constexpr Index kTrialVisits = 3, kStepsPerTrialVisit = 12;
// If a visit finds fewer cells than this, the ground is a maze, and needs many levels.
inline constexpr Index kCellsPerFloodVisit = 40;
// It may go on for a visit to so much of the square between the ends: about half the tiles' time.
inline constexpr Index kAreaPerFloodVisit = 220;

// The level flood from a source.

// On one floor, so many levels cost what the tiles do.
inline constexpr int kMostFlatLevels = 24;
// There it also gives up if level k leaves more than 1 / (this × (k + 1)) of the ground.
inline constexpr Index kLeftAfterALevel = 4;
// In a volume, after so many levels a wave that is worth following has reached one cell in so many.
inline constexpr int kTrialLevels = 6;
inline constexpr Index kReachedInTrial = 64;
// So many levels cost what a whole field does, which a matrix would otherwise need.
inline constexpr int kMostMatrixLevels = 48;

// The wave of bits.

// A board's waves find near ends in so many steps. Then it leaves winding corridors to others.
inline constexpr Index kBoardSteps = 12;
// It may step its tiles so many times in vain, and once more for so many cells of the grid: about
// what the queue pays to lay the grid out.
inline constexpr Index kTileVisits = 1024, kCellsPerTileVisit = 32;
// Waves that gain fewer cells a step than this may be in corridors. After a step for each so many
// visits of that allowance, the ground round the ends is looked at.
inline constexpr Index kCorridorWave = 5, kCorridorHaste = 96;
// A bushy maze has a fork to about 7 cells, and its wave will widen. A winding one has one to 20.
// Those between stay on a board, whose steps cost little, but leave the tiles.
inline constexpr Index kCellsPerFork = 9, kCellsPerBoardFork = 12;
// A tile's turn takes as long as the queue does for so many cells of a field.
inline constexpr Index kCellsPerTileTurn = 14;
// Any wave begins narrow, so a field may fall behind the queue by so many cells, and one more for
// so many of the grid.
inline constexpr Index kFieldCredit = 256, kCellsPerFieldCredit = 256;

// The queue, and corridors.

// The cells that are expanded at a time: few enough to stay cached. A turn has as many, and so many
// levels more, which hide the stamping of the frontier at its end.
inline constexpr Index kQueueTurn = 512, kLevelsPerQueueTurn = 12;
// With so many cells waiting, a wave repays a loop for each level. It is asked again after so many.
inline constexpr Index kWideWave = 10, kNarrowTurn = 128;
// With fewer cells than this to an opening, filling dead ends repays itself.
inline constexpr Index kCellsPerOpening = 64;
// With more forks waiting than this, or fewer cells to an arrival, the queue is quicker.
inline constexpr Index kMostWaitingForks = 60, kCellsPerArrival = 10;

// King bands.

// So many cost about what the queue does. The first few may go on getting out of a pocket.
inline constexpr int kMostBands = 24, kBandsInAPocket = 3;
// Where runs of open cells are longer than this, ways round are long too, and jumps are quicker.
inline constexpr Index kLongRun = 28;
inline constexpr int kRunSamples = 64;

// Jump points.

// Ground is cluttered if a jump would stop at one open cell in so many.
inline constexpr Index kCellsPerJump = 20;
// Where every move costs 1, so many nodes, and one more for so many cells, cost what the next
// kernel does: the queue with diagonals, and else the tiles.
inline constexpr Index kJumpNodes = 256, kCellsPerJumpNode = 64, kCellsPerStraightJumpNode = 512;
// Straight moves jump on a grid of so many cells, if so many samples show so many to an opening.
inline constexpr Index kSpaciousCells = 1 << 18, kCellsPerSpaciousOpening = 200;
inline constexpr Word kSpaceSamples = 64;
// A jump that leads away from the goal pauses after so many cells, since few are ever resumed.
inline constexpr int kStrayingJump = 32;

// Diameters.

// Most need fewer fields than this. After it, regions that fill less than one cell in so many are
// searched by themselves.
inline constexpr Index kDiameterRounds = 16, kThinRegions = 16;

// Costs.

// So many cells are sampled. If they are so many times as dear as the cheapest, that one is a
// rarity.
inline constexpr Index kCostSamples = 64;
inline constexpr double kRareCheapness = 16;
// An estimate keeps so far below the sample, since the ordinary cells that it missed add up too.
inline constexpr double kBelowSample = 0.96;
// In a volume with no costs, A* may expand a cell for so many of the grid. That is a small part of
// what Dijkstra's search would take, and is plenty where the way is nearly straight.
inline constexpr Index kCellsPerAstarCell = 128, kAstarCells = 512;

}  // namespace mazevec::tuning
