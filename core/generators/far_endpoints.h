// Finds the cells of a grid's largest region that are nearest its top left and bottom right
// corners.
#pragma once

#include "labels/regions.h"

namespace mazevec {

// Writes the row and column of both to `out`. Ties go to the first region, the first start and the
// last goal. The layer must have an open cell.
inline void find_far_endpoints(const Layer& layer, Regions& regions, Index* out, Work& work) {
  const Array<int32_t> sizes(regions.find(layer, work), Start::kZeroed);
  for (const Regions::Run& run : regions.runs()) sizes[run.region] += run.end - run.begin;
  const Index largest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();
  Point start{layer.shape.rows, layer.shape.cols}, goal{};
  for (const Regions::Run& run : regions.runs()) {
    if (run.region != largest) continue;
    const Point first = layer.shape.cell_at(run.begin).point();
    const Point last{first.row, first.col + run.end - run.begin - 1};
    if (first.row + first.col < start.row + start.col) start = first;
    if (last.row + last.col >= goal.row + goal.col) goal = last;
  }
  out[0] = start.row;
  out[1] = start.col;
  out[2] = goal.row;
  out[3] = goal.col;
}

}  // namespace mazevec
