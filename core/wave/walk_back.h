// Builds a 4-connected path by walking back from the cell where two waves met.
#pragma once

#include "kernel.h"

namespace mazevec {

enum Side : uint8_t { kFromStart, kFromGoal };

struct Meeting {
  Point cell;
  std::array<Index, 2> time;  // when the wave of each side reached it
};

// `reached_at(side, time, row, col)` returns whether a wave reached a cell at a time. It is called
// only for neighbours of a cell that the wave reached one step later. The meeting cell is at step
// `middle` of the path.
template <class ReachedAt>
void walk_back(const ReachedAt& reached_at, const Meeting& meeting, Index middle,
               const Path& path) {
  // The right neighbour cannot be predicted, so it is chosen by arithmetic and not by branches.
  auto step_back = [&](Side side, Index time, Point at) __attribute__((always_inline)) {
    const int down = side == kFromStart, right = 1 - down;  // the axis to try first
    const int before = reached_at(side, time, at.row - down, at.col - right);
    const int after = reached_at(side, time, at.row + down, at.col + right) & ~before;
    const int aside = 1 - 2 * reached_at(side, time, at.row - right, at.col - down);
    const int along = after - before, across = aside & (before + after - 1);
    return Point{at.row + along * down + across * right, at.col + along * right + across * down};
  };
  // Each step depends on the one before. Walking both halves together overlaps their latencies.
  Point to_start = meeting.cell, to_goal = meeting.cell;
  Point* centre = path.points() + middle;
  const Index rest = path.steps - middle;
  const Index start_time = meeting.time[0], goal_time = meeting.time[1];
  *centre = meeting.cell;
  for (Index step = 1; step <= std::max(middle, rest); ++step) {
    if (step <= middle)
      centre[-step] = to_start = step_back(kFromStart, start_time - step, to_start);
    if (step <= rest) centre[step] = to_goal = step_back(kFromGoal, goal_time - step, to_goal);
  }
}

}  // namespace mazevec
