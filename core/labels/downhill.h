// The moves that begin a best way, on a flat grid whose moves cost 1 and mind no corners.
//
// Neighbours differ by one step at most, so the lowest seven bits of their steps tell them apart,
// and 32 cells are compared at once. An unreached cell is 255, and looks for 254, which none is.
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
    for (int k = 0; k < moves_;
         ++k, masks += cells) {  // a mask may run on into the next, which mends that
      const Point move = kKingMoves[k];
      const uint8_t* near = low + move.row * cols + move.col;
      for (Index at = 0; at < cells; at += 32) {
        const auto own = load<Bytes>(low + at);
        store_before(masks + at, equal(load<Bytes>(near + at), ((own - 1) & 127) | (own & 128)) & 1,
                     end);
      }
      // The cells of one edge were paired with those of the opposite one.
      for (Index at = move.col > 0 ? cols - 1 : 0; at < cells && move.col; at += cols)
        masks[at] = 0;
      work.pass(cells / 32);
    }
  }

 private:
  Shape shape_;
  int moves_;
  Array<int32_t> steps_;
  Array<uint8_t> low_;  // with a margin at each end
};

}  // namespace mazevec
