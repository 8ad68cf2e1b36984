// The walk back from where two waves met, between four neighbours.
#pragma once

#include "kernel.h"

namespace mazevec {

enum Side : uint8_t { kFromStart, kFromGoal };

struct Meeting {
  Point cell;
  std::array<Index, 2> time;  // at which each side's wave came there
};

// `came(side, time, row, col)` says whether a wave came to a cell at a time. It is asked only about
// the neighbours of a cell that the wave reached a step later. The meeting is at step `middle`.
template <class Came>
void walk_back(const Came& came, const Meeting& meeting, Index middle, const Path& path) {
  // Which neighbour it is cannot be predicted, so it is chosen by arithmetic.
  auto step_back = [&](Side side, Index time, Point at) __attribute__((always_inline)) {
    const int down = side == kFromStart, right = 1 - down;  // the axis to try first
    const int before = came(side, time, at.row - down, at.col - right);
    const int after = came(side, time, at.row + down, at.col + right) & ~before;
    const int aside = 1 - 2 * came(side, time, at.row - right, at.col - down);
    const int along = after - before, across = aside & (before + after - 1);
    return Point{at.row + along * down + across * right, at.col + along * right + across * down};
  };
  // A step must wait for the one before, so the two halves are walked side by side.
  Point back = meeting.cell, forth = meeting.cell;
  Point* centre = path.points() + middle;
  const Index rest = path.steps - middle, start_time = meeting.time[0], goal_time = meeting.time[1];
  *centre = meeting.cell;
  for (Index gone = 1; gone <= std::max(middle, rest); ++gone) {
    if (gone <= middle) centre[-gone] = back = step_back(kFromStart, start_time - gone, back);
    if (gone <= rest) centre[gone] = forth = step_back(kFromGoal, goal_time - gone, forth);
  }
}

}  // namespace mazevec
