// Following the moves of a flow, which form a tree round each of its sources.
#pragma once

#include "grid/layout.h"
#include "kernel.h"

namespace mazevec {

// `moves` has for each place the number of its move, or -1 where the way ends.
class Flow {
 public:
  Flow(const Shape& shape, const int8_t* moves)
      : shape_(shape), moves_(moves), deltas_(list_deltas(shape.ndim)) {
    for (size_t k = 0; k < deltas_.size(); ++k) offsets_[k] = shape.place_of(deltas_[k]);
  }

  // Gives each cell that has a move the name at the end of its way. The others have theirs, or -1.
  // A walk stops at the first cell that has one, and a second hands that out.
  void spread_names(int32_t* names, Work& work) const {
    for (Index place = 0; place < shape_.cells(); ++place) {
      if (moves_[place] < 0 || names[place] >= 0) continue;
      Index end = next(place), steps = 1;
      for (; names[end] < 0; ++steps) end = next(end);
      for (Index at = place; at != end; at = next(at)) names[at] = names[end];
      work.pass(steps);
    }
  }

  Index count_steps(Index place) const {
    Index steps = 0;
    for (; moves_[place] >= 0; ++steps) place = next(place);
    return steps;
  }

  void write(Index place, const Path& path, bool turned) const {
    Cell cell = shape_.cell_at(place);
    for (Index step = 0; path.set(turned ? path.steps - step : step, cell), step < path.steps;
         ++step)
      cell = cell + deltas_[moves_[place]], place = next(place);
  }

 private:
  Index next(Index place) const { return place + offsets_[moves_[place]]; }

  Shape shape_;
  const int8_t* moves_;
  std::array<Cell, 26> deltas_;
  std::array<Index, 26> offsets_{};
};

}  // namespace mazevec
