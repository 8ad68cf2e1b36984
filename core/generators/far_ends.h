// The cells of a grid's largest region that are nearest its first and its last corner.
#pragma once

#include "labels/regions.h"

namespace mazevec {

// Writes the row and column of both. Among equals, the first region wins, the first start and the
// last goal. The layer must have an open cell.
inline void find_far_endpoints(const Layer& layer, Regions& regions, Index* ends, Work& work) {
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
  ends[0] = start.row, ends[1] = start.col, ends[2] = goal.row, ends[3] = goal.col;
}

}  // namespace mazevec
