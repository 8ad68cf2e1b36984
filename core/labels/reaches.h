// Diameters of 4-connected grids of up to 16 columns, with 16 breadth-first waves at a time.
//
// A cell's *reach*, or eccentricity, is its greatest distance to any other cell. The diameter is
// the longest reach. A cell is a *candidate* while its reach might exceed the longest found so far.
// It cannot if it is within `longest - reach` steps of a source with that reach, because it could
// go anywhere through that source.
//
// So waves start from candidates, and each rules out the cells that it had covered at that step.
// The waves run in parallel: a row is a vector, with a lane for each wave and a bit for each
// column. A longer path needs two candidates, and one or two rounds usually leave fewer than that.
#pragma once

#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class Reaches final : public Kernel {
 public:
  static constexpr int kMaxRows = tuning::kMaxReachesRows;
  static constexpr int kMaxCols = 16;  // the bits in a lane

  // A *board* has the rows of the waves at one step, and an empty row. There is a board for each
  // cell, since no path has more steps than that.
  Reaches(const Shape& shape, const Rules&)
      : rows_(shape.rows),
        cols_(shape.cols),
        boards_((shape.cells() + 1) * (shape.rows + 1), Start::kZeroed) {}

  int32_t measure(const Layer& layer) {
    std::array<uint32_t, kMaxRows + 2> open{};
    for (int row = 0; row < rows_; ++row) {
      open[row + 1] = layer.open32(layer.flat_index(row, 0)) & low_bits(cols_);
      open_[row] = Shorts{} + uint16_t(open[row + 1]);
    }
    for (int row = 0; row < rows_; ++row)  // an isolated cell is not a candidate
      candidates_[row] =
          open[row + 1] & (open[row + 1] << 1 | open[row + 1] >> 1 | open[row] | open[row + 2]);
    for (int longest = 0;;) {
      int count = 0;
      for (int row = 0; row < rows_; ++row) count += count_bits(candidates_[row]);
      if (count < 2) return longest;
      choose_sources(std::min(count, kWaves));
      Shorts reaches;
      const int last = flood(reaches);
      longest = std::max(longest, last);
      if (count <= kWaves + 1) return longest;
      std::array<const Shorts*, kWaves> covered;
      for (int wave = 0; wave < kWaves; ++wave)
        covered[wave] = board(std::min(longest - reaches[wave], last));
      for (int row = 0; row < rows_; ++row) {
        uint32_t cells = 0;
        unroll<kWaves>([&](auto wave) {
          cells |= load<uint16_t>(reinterpret_cast<const uint16_t*>(covered[wave] + row) + wave);
        });
        candidates_[row] &= ~cells;
      }
    }
  }

 private:
  static constexpr int kWaves = 16;

  Shorts* board(Index step) const { return &boards_[step * (rows_ + 1)]; }

  // Prefers cells near the diagonals. Those include the corners, which have a long reach, and the
  // centre, which rules out many cells.
  void choose_sources(int count) {
    std::fill_n(board(0), rows_, Shorts{});
    for (int wave = 0, row = 0; wave < count; row = row + 1 == rows_ ? 0 : row + 1) {
      if (!candidates_[row]) continue;
      const int col = row % 2 ? std::max(cols_ - 1 - row, 0) : row;
      const uint32_t from_there = candidates_[row] >> col << col;
      const uint32_t cells = from_there ? from_there : candidates_[row];
      set_lane(board(0)[row], wave++, uint16_t(cells & -cells));
      candidates_[row] ^= cells & -cells;
    }
  }

  // Spreads the waves, and keeps the board of every step. Sets `reaches`, and returns the longest.
  int flood(Shorts& reaches) const {
    reaches = Shorts{};
    const int rows = rows_;
    for (int step = 0;; ++step) {
      const Shorts* from = board(step);
      Shorts* to = board(step + 1);
      Shorts above{}, here = from[0], moved{};
#pragma GCC unroll 4
      for (int row = 0; row < rows; ++row) {
        const Shorts below = from[row + 1];
        const Shorts wider = (here | here << 1 | here >> 1 | above | below) & open_[row];
        to[row] = wider;
        moved |= wider ^ here;
        above = here;
        here = below;
      }
      if (!any(moved)) return step;
      reaches += 1 + equal(moved, Shorts{});  // adds 1 in the lanes that moved
    }
  }

  int rows_, cols_;
  Array<Shorts> boards_;
  std::array<Shorts, kMaxRows> open_{};
  std::array<uint32_t, kMaxRows> candidates_{};
};

}  // namespace mazevec
