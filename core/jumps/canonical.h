// Canonical moves: the pruning rule of jump point search (Harabor and Grastien, 2011). This mirrors
// `backends/canonical.py`, which explains the rule.
//
//     .  .  .         #  f  f         p is the previous cell, x the current one, n a natural move,
//     p  x  n         p  x  n         and f a move that is forced if diagonals avoid corners
//     .  .  .         .  .  .
#pragma once

#include "grid/layout.h"

namespace mazevec {

inline constexpr int kAtStart = 8;         // in place of the move by which a cell was entered
inline constexpr unsigned kAllOpen = 511;  // a neighbourhood is 3×3 bits, in reading order

// A table of the moves that are worth making, by the previous move and the neighbourhood.
class Successors {
 public:
  // The table for eight neighbours. A move is pruned if its cell can be reached from the previous
  // cell at no greater cost without passing through the centre.
  explicit Successors(Corners corners) noexcept {
    std::array<Lengths, 8> from_centre;
    std::array<std::array<Lengths, 8>, 8> bypass;  // between two neighbours, avoiding the centre
    for (int to = 0; to < 8; ++to) {
      from_centre[to] = measure(corners, {0, 0}, kKingMoves[to]);
      for (int from = 0; from < 8; ++from)
        bypass[from][to] = measure(corners, kKingMoves[from], kKingMoves[to]);
    }
    for (int via = 0; via < 8; ++via)  // the Floyd-Warshall algorithm
      for (auto& from : bypass)
        for (int to = 0; to < 8; ++to)
          for (unsigned k = 0; k <= kAllOpen; ++k)
            from[to][k] = std::min(from[to][k], uint8_t(from[via][k] + bypass[via][to][k]));
    for (int before = 0; before <= kAtStart; ++before) {
      const int previous_cell = before < 4 ? before ^ 1 : (before ^ 3) & 7;  // the opposite move
      for (int to = 0; to < 8; ++to) {
        const Lengths& other_path = bypass[previous_cell][to];
        for (unsigned k = 0; k <= kAllOpen; ++k) {
          // After a straight move, of length 2, a tie prunes. After a diagonal, of 3, it does not.
          const bool is_needed = before == kAtStart || other_path[k] > from_centre[to][k] + 2;
          table_[before][k] |= (is_needed && from_centre[to][k] < kBlocked) << to;
        }
      }
    }
  }

  // The table for four neighbours. A canonical path goes up or down as early as it can, so a
  // vertical move plays the part of a diagonal.
  Successors() noexcept {
    for (int before = 0; before <= kAtStart; ++before) {
      const bool came_sideways = before / 2 == 1;
      for (unsigned k = 0; k <= kAllOpen; ++k) {
        auto is_open = [&](int row, int col) { return k >> (3 * row + col + 4) & 1; };
        for (int to = 0; to < 4; ++to) {
          const auto [down, right] = kKingMoves[to];
          const bool goes_back = to == (before ^ 1);
          const bool could_turn_sooner =
              came_sideways && down && is_open(down, -kKingMoves[before].col);
          table_[before][k] |= (is_open(down, right) && !goes_back && !could_turn_sooner) << to;
        }
      }
    }
  }

  // Returns a bit for each move.
  unsigned operator()(Index before, unsigned around) const { return table_[before][around]; }

 private:
  // A length for each neighbourhood. Only their order matters: straight is 2, and diagonal is 3.
  using Lengths = std::array<uint8_t, kAllOpen + 1>;
  static constexpr uint8_t kBlocked = 100;

  // Returns the length of the single move between two cells of the neighbourhood.
  static Lengths measure(Corners corners, Point from, Point to) {
    const int down = std::abs(to.row - from.row), right = std::abs(to.col - from.col);
    Lengths lengths;
    lengths.fill(from == to ? 0 : kBlocked);
    if (std::max(down, right) != 1) return lengths;
    int corners_needed = 0;
    if (down && right && corners != Corners::kCut)
      corners_needed = corners == Corners::kTouch ? 1 : 2;
    auto bit = [](int row, int col) { return 1U << (3 * row + col + 4); };
    const unsigned target = bit(to.row, to.col);
    const unsigned one = bit(from.row, to.col), other = bit(to.row, from.col);
    for (unsigned k = 0; k <= kAllOpen; ++k) {
      const unsigned open = k | bit(0, 0);
      if (open & target && int((open & one) != 0) + int((open & other) != 0) >= corners_needed)
        lengths[k] = 1 + down + right;
    }
    return lengths;
  }

  std::array<std::array<uint8_t, kAllOpen + 1>, kAtStart + 1> table_{};
};

// These are built when the core loads. If that were done lazily, a fork could happen halfway
// through.
inline const std::array<Successors, 4> kSuccessors{Successors(Corners::kAvoid),
                                                   Successors(Corners::kTouch),
                                                   Successors(Corners::kCut), Successors()};

inline const Successors& successors_for(const Rules& rules) {
  return kSuccessors[rules.has_diagonals() ? int(rules.corners) : 3];
}

}  // namespace mazevec
