// Marks the moves that begin a shortest path, on a two-dimensional grid where every move costs 1
// and corners are not checked. Those are the moves to a cell whose distance is one less.
//
// Neighbours differ by at most one step, so the lowest seven bits of the distance are enough, and
// 32 cells are compared at once. An unreached cell is stored as 255. It looks for 254, which no
// cell is.
#pragma once

#include "grid/layout.h"
#include "kernel.h"

namespace mazevec {

class Downhill final : public Kernel {
 public:
  Downhill(const Shape& shape, const Rules& rules)
      : shape_(shape),
        moves_(rules.has_diagonals() ? 8 : 4),
        steps_(shape.cells(), Start::kUnset),
        low_(shape.cells() + 2 * (shape.cols + Index{1}) + 32, Start::kUnset) {
    std::fill(low_.begin(), low_.end(), 255);
  }

  int32_t* steps() const { return steps_.data(); }

  // Writes a mask for each move, once `steps` holds a field.
  void mark(uint8_t* masks, Work& work) const {
    const Index cells = shape_.cells(), cols = shape_.cols;
    const int32_t* __restrict steps = steps_.data();
    uint8_t* __restrict low = &low_[cols + 1];
    for (Index at = 0; at < cells; ++at) low[at] = uint8_t((steps[at] & 127) | steps[at] >> 31);
    const uint8_t* end = masks + moves_ * cells;
    // A mask may overrun into the next one, which is written later.
    for (int k = 0; k < moves_; ++k, masks += cells) {
      const Point move = kKingMoves[k];
      const uint8_t* near = low + move.row * cols + move.col;
      for (Index at = 0; at < cells; at += 32) {
        const auto own = load<Bytes>(low + at);
        store_before(masks + at, equal(load<Bytes>(near + at), ((own - 1) & 127) | (own & 128)) & 1,
                     end);
      }
      // A sideways move off the edge has wrapped round to the opposite edge, so clear it.
      if (move.col)
        for (Index at = move.col > 0 ? cols - 1 : 0; at < cells; at += cols) masks[at] = 0;
      work.tick(cells / 32);
    }
  }

 private:
  Shape shape_;
  int moves_;
  Array<int32_t> steps_;
  Array<uint8_t> low_;  // the low bits of the steps, with a margin at each end
};

}  // namespace mazevec
