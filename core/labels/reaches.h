// Diameters of grids of up to 16 columns, between four neighbours, by 16 waves at a time.
//
// A cell's *reach* is the most steps that it needs to any other, and the diameter is the longest
// reach. A cell is *hopeful* while its reach might beat the longest that was found. It cannot if it
// lies within `longest - reach` steps of a source, since it could go by that source to anywhere.
//
// So waves set out from hopeful cells, and each rules out all that it had covered at that step. The
// waves lie side by side: a row is a vector, with a lane for each wave and a bit for each column.
// One or two such rounds mostly leave no pair of hopeful cells for a longer way to join.
#pragma once

#include "kernel.h"

namespace mazevec {

class Reaches final : public Kernel {
 public:
  static constexpr int kMostRows = 32, kMostCols = 16;

  // A board is the rows of the waves at one step, and an empty row. No way has more steps than
  // cells.
  Reaches(const Shape& shape, const Rules&)
      : rows_(shape.rows),
        cols_(shape.cols),
        boards_((shape.cells() + 1) * (shape.rows + 1), Start::kZeroed) {}

  int32_t measure(const Layer& layer) {
    std::array<uint32_t, kMostRows + 2> open{};
    for (int row = 0; row < rows_; ++row) {
      open[row + 1] = layer.open32(layer.flat_index(row, 0)) & low_bits(cols_);
      open_[row] = Shorts{} + uint16_t(open[row + 1]);
    }
    for (int row = 0; row < rows_; ++row)  // a lone cell is no hope
      hopeful_[row] =
          open[row + 1] & (open[row + 1] << 1 | open[row + 1] >> 1 | open[row] | open[row + 2]);
    for (int longest = 0;;) {
      int count = 0;
      for (int row = 0; row < rows_; ++row) count += count_bits(hopeful_[row]);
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
        hopeful_[row] &= ~cells;
      }
    }
  }

 private:
  static constexpr int kWaves = 16;

  Shorts* board(Index step) const { return &boards_[step * (rows_ + 1)]; }

  // Cells near the diagonals come first. Those take in the corners, which have a long reach, and
  // the middle, which rules out many.
  void choose_sources(int count) {
    std::fill_n(board(0), rows_, Shorts{});
    for (int wave = 0, row = 0; wave < count; row = row + 1 == rows_ ? 0 : row + 1) {
      if (!hopeful_[row]) continue;
      const int col = row % 2 ? std::max(cols_ - 1 - row, 0) : row;
      const uint32_t from_there = hopeful_[row] >> col << col,
                     cells = from_there ? from_there : hopeful_[row];
      set_lane(board(0)[row], wave++, uint16_t(cells & -cells));
      hopeful_[row] ^= cells & -cells;
    }
  }

  // Spreads the waves, keeping every step's board. Notes their reaches, and returns the longest.
  int flood(Shorts& reaches) const {
    reaches = Shorts{};
    const int rows = rows_;
    for (int step = 0;; ++step) {
      const Shorts* from = board(step);
      Shorts *to = board(step + 1), above{}, here = from[0], moved{};
#pragma GCC unroll 4
      for (int row = 0; row < rows; ++row) {
        const Shorts below = from[row + 1],
                     wider = (here | here << 1 | here >> 1 | above | below) & open_[row];
        to[row] = wider, moved |= wider ^ here, above = here, here = below;
      }
      if (!any(moved)) return step;
      reaches += 1 + equal(moved, Shorts{});
    }
  }

  int rows_, cols_;
  Array<Shorts> boards_;
  std::array<Shorts, kMostRows> open_{};
  std::array<uint32_t, kMostRows> hopeful_{};
};

}  // namespace mazevec
