// Straight jumps along the lines of a plane. One stops at a wall, or where a line beside it opens
// after a wall. Going right:
//
//     line before     1 1 0 0 1 1 1
//     this line       x 1 1 1 1 1 0
//     openings        0 0 0 0 1 0 0       before & ~(before << 1)
//     leads           1 1 1 1 1 0 0       the openings, flooded back along this line
//
// A diagonal that avoids corners can turn at the opening, and one that may pass them a cell sooner.
// On open ground nearly every jump would end at a wall. Its *lead* bit tells that with no scan.
#pragma once

#include "grid/planes.h"

namespace mazevec {

class JumpLines {
 public:
  static constexpr int kLongest = 1024;  // a longer jump is made in parts

  Plane plane;

  JumpLines(int lines, int length, bool passes_corners)
      : plane(lines, length),
        leads_{Plane(lines, length), Plane(lines, length)},
        has_leads_(lines, Start::kZeroed),
        early_(passes_corners) {}

  void forget_leads() { has_leads_.zero(); }

  // Returns how far the next stop, or the goal, lies along a line; or 0 if a wall comes first.
  template <int Direction>
  [[gnu::always_inline]] int jump(int line, int along, int goal_line, int goal_along) {
    if (!has_leads_[line]) [[unlikely]]
      find_leads(line);
    const Index at = plane.position(line, along);
    if (!leads_[Direction > 0].has(at + Direction) && line != goal_line) [[likely]]
      return 0;
    return scan<Direction>(at, line == goal_line ? (goal_along - along) * Direction : 0);
  }

 private:
  template <int Direction>
  int scan(Index at, int to_goal) const {
    constexpr int kSpan = 55;  // what one read covers, besides the first cell and one to look ahead
    constexpr Word kAhead = (Word{2} << kSpan) - 2;
    int gone = 0;
    bool is_open = true;
    for (; gone < kLongest; gone += kSpan) {
      // Going back, the cell in hand is bit 56.
      const Lines lines = plane.read(Direction > 0 ? at + gone : at - gone - kSpan - 1);
      auto opens = [](Word line) { return line & ~(Direction > 0 ? line << 1 : line >> 1); };
      const Word openings = opens(lines.before) | opens(lines.after);
      const Word stops =
          ((Direction > 0 ? openings >> early_ : openings << early_) | ~lines.here) & kAhead;
      if (!stops) continue;
      const int stop = Direction > 0 ? lowest_bit(stops) : highest_bit(stops);
      gone += Direction > 0 ? stop : kSpan + 1 - stop, is_open = lines.here >> stop & 1;
      break;
    }
    return 0 < to_goal && to_goal <= gone ? to_goal : gone * is_open;
  }

  [[gnu::noinline]] void find_leads(int line) {
    const Index stride = plane.pitch() / 64, first = plane.position(line, 0) / 64;
    const Word* here = &plane.words()[first];
    // Returns the open cells of a word at which a jump would stop.
    auto find_stops = [&](Index word, bool rightward) __attribute__((always_inline)) {
      Word stops = 0;
      for (const Word* beside : {here + word - stride, here + word + stride}) {
        const Word before = beside[0] << 1 | beside[-1] >> 63,
                   after = beside[0] >> 1 | beside[1] << 63;
        stops |= early_ ? (rightward ? after : before) & ~beside[0]
                        : beside[0] & ~(rightward ? before : after);
      }
      return stops & here[word];
    };
    // Each flood runs against its jumps, and carries on into the next word.
    Word rising = 0, falling = 0;
    for (Index word = 0, back = stride - 1; word < stride; ++word, --back) {
      const Word open = here[word], mirrored = mirror(here[back]);
      rising = open ^ left_by_flood((find_stops(word, false) | rising >> 63) & open, open);
      falling =
          mirrored ^
          left_by_flood((mirror(find_stops(back, true)) | falling >> 63) & mirrored, mirrored);
      leads_[0].words()[first + word] = rising, leads_[1].words()[first + back] = mirror(falling);
    }
    has_leads_[line] = true;
  }

  std::array<Plane, 2> leads_;  // of jumps back, and of jumps forward
  Array<bool> has_leads_;       // a line gets them when it is first jumped along
  int early_;                   // 1 if diagonals may pass corners
};

}  // namespace mazevec
