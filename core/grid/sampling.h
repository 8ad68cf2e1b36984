// Quick samples of a two-dimensional grid, from which a kernel guesses whether it suits the
// terrain.
#pragma once

#include "grid/grid.h"
#include "tuning.h"

namespace mazevec {

enum class Surroundings : uint8_t {
  kOpen,       // some 2×2 square is open, which never happens in corridors
  kBranching,  // corridors with many forks, in which a narrow wave will soon widen
  kWinding,    // corridors with few forks
};

// Classifies the 16×64 cells round a point.
inline Surroundings sample_surroundings(const Layer& layer, Point centre,
                                        Index cells_per_fork = tuning::kCellsPerFork) {
  constexpr int kRows = 16;
  const Shape& shape = layer.shape;
  const int top = std::max(std::min(centre.row - kRows / 2, shape.rows - kRows), 0);
  const int left = std::max(std::min(centre.col - 32, shape.cols - 64), 0);
  layer.pack_rows(top, kRows);
  Word above = 0, here = 0;
  Index open = 0, forks = 0;
  for (int row = top; row < std::min(top + kRows, shape.rows); ++row) {
    const Word below = layer.open(layer.flat_index(row, left), shape.cols - left);
    if (here & below & (here & below) >> 1) return Surroundings::kOpen;
    const Word before = here << 1, after = here >> 1;
    const Word three_exits =
        (before & after & (above | below)) | (above & below & (before | after));
    forks += count_bits(here & three_exits);
    open += count_bits(here);
    above = here;
    here = below;
  }
  return forks * cells_per_fork > open ? Surroundings::kBranching : Surroundings::kWinding;
}

// Returns whether a grid is large, with wide spaces and few corners, like the map of a town. Each
// sample is 128 cells of two neighbouring rows.
inline bool is_spacious(const Layer& layer) {
  static_assert(tuning::kMinSpaciousSide >= 128);
  const Shape& shape = layer.shape;
  if (shape.cells() < tuning::kMinSpaciousCells) return false;
  if (std::min(shape.rows, shape.cols) < tuning::kMinSpaciousSide) return false;
  Index open = 0, openings = 0;
  Word squares = 0;
  for (Word k = 0; k < tuning::kSpaciousSamples; ++k) {
    const auto row = int(k * (shape.rows - 1) / tuning::kSpaciousSamples);
    const auto col = int(Word{uint32_t(k * 0x9E3779B1)} * (shape.cols - 127) >> 32);
    for (const int left : {col, col + 64}) {
      const Word here = layer.peek(layer.flat_index(row + 1, left));
      const Word pairs = here & layer.peek(layer.flat_index(row, left));
      open += count_bits(here);
      openings += count_bits(pairs & (here & ~pairs) << 1);
      squares |= pairs & pairs << 1;
    }
    // Stop early if there are too many openings even should the remaining samples be wholly open.
    const Index most_open = open + 128 * Index(tuning::kSpaciousSamples - 1 - k);
    if (openings * tuning::kCellsPerSpaciousOpening > most_open) return false;
  }
  return squares != 0;
}

}  // namespace mazevec
