// Canonical moves: the pruning rule of jump point search (Harabor and Grastien, 2011). This is the
// twin of `backends/canonical.py`, which explains it.
//
//     .  .  .         #  f  f         p is the cell before, x the cell now, n a natural move,
//     p  x  n         p  x  n         and f one that is forced where diagonals avoid corners
//     .  .  .         .  .  .
#pragma once

#include "grid/layout.h"

namespace mazevec {

inline constexpr int kAtStart = 8;  // in place of the move by which a cell was entered
inline constexpr unsigned kAllOpen = 511;

// The moves worth making, as bits, by the move before and the 3×3 cells round in reading order.
class Successors {
 public:
  explicit Successors(Corners corners) noexcept {
    // Each length is worked out for all the neighbourhoods at once. A straight move is 2 long.
    std::array<std::array<Lengths, 8>, 8>
        around;  // from one neighbour to another, not by the middle
    std::array<Lengths, 8> onward;
    for (int to = 0; to < 8; ++to) {
      onward[to] = measure(corners, {0, 0}, kKingMoves[to]);
      for (int from = 0; from < 8; ++from)
        around[from][to] = measure(corners, kKingMoves[from], kKingMoves[to]);
    }
    for (int via = 0; via < 8; ++via)  // Floyd and Warshall
      for (auto& from : around)
        for (int to = 0; to < 8; ++to)
          for (unsigned k = 0; k <= kAllOpen; ++k)
            from[to][k] = std::min(from[to][k], uint8_t(from[via][k] + around[via][to][k]));
    for (int before = 0; before <= kAtStart; ++before) {
      for (int to = 0; to < 8; ++to) {
        const Lengths& other_way = around[before < 4 ? before ^ 1 : (before ^ 3) & 7][to];
        for (unsigned k = 0; k <= kAllOpen; ++k) {
          // After a straight move a tie prunes, and after a diagonal, 3 long, it does not.
          const bool wanted = before == kAtStart || other_way[k] > onward[to][k] + 2;
          table_[before][k] |= (wanted && onward[to][k] < kNever) << to;
        }
      }
    }
  }

  // Between four neighbours, a path goes up or down as soon as it can. So a vertical move takes the
  // part of a diagonal.
  Successors() noexcept {
    for (int before = 0; before <= kAtStart; ++before) {
      for (unsigned k = 0; k <= kAllOpen; ++k) {
        auto is_open = [&](int row, int col) { return k >> (3 * row + col + 4) & 1; };
        for (int to = 0; to < 4; ++to) {
          const auto [down, right] = kKingMoves[to];
          const bool could_sooner =
              before / 2 == 1 && down && is_open(down, -kKingMoves[before].col);
          table_[before][k] |= (is_open(down, right) && to != (before ^ 1) && !could_sooner) << to;
        }
      }
    }
  }

  unsigned operator()(Index before, unsigned around) const { return table_[before][around]; }

 private:
  using Lengths = std::array<uint8_t, kAllOpen + 1>;
  static constexpr uint8_t kNever = 100;

  static Lengths measure(Corners corners, Point from, Point to) {
    auto bit = [](int row, int col) { return 1U << (3 * row + col + 4); };
    const int down = std::abs(to.row - from.row), right = std::abs(to.col - from.col);
    const unsigned target = bit(to.row, to.col), one = bit(from.row, to.col),
                   other = bit(to.row, from.col);
    const int needed = !down || !right || corners == Corners::kCut ? 0
                       : corners == Corners::kTouch                ? 1
                                                                   : 2;
    Lengths lengths;
    lengths.fill(from == to ? 0 : kNever);
    for (unsigned k = 0; k <= kAllOpen && std::max(down, right) == 1; ++k) {
      const unsigned open = k | bit(0, 0);
      if (open & target && int((open & one) != 0) + int((open & other) != 0) >= needed)
        lengths[k] = 1 + down + right;
    }
    return lengths;
  }

  std::array<std::array<uint8_t, kAllOpen + 1>, kAtStart + 1> table_{};
};

// They are made as the core loads. Later, a fork might find another thread making them.
inline const std::array<Successors, 4> kSuccessors{Successors(Corners::kAvoid),
                                                   Successors(Corners::kTouch),
                                                   Successors(Corners::kCut), Successors()};

// Lengths between eight neighbours, as whole numbers.
struct Lengths {
  Index straight, diagonal;

  Lengths(const Shape& shape, const Rules& rules) {
    const Moves moves(Layout(shape), rules);
    straight = Index(moves[0].length),
    diagonal = rules.has_diagonals() ? Index(moves[7].length) : 2;
  }

  // Returns the length of a way with no walls.
  Index between(Point one, Point other) const {
    const Index down = std::abs(one.row - other.row), right = std::abs(one.col - other.col);
    return std::max(down, right) * straight + std::min(down, right) * (diagonal - straight);
  }
};

}  // namespace mazevec
