// Bidirectional breadth-first search by dilating tiles of bits, for four neighbours.
//
// A cell's *time* is its distance from the wave's source, plus 1 if the source is white. So black
// cells have even times. As in `board.h`, a wave stores its cells by their times modulo 4:
//
//     S . . # .      0 1 2 # 2
//     . # . # .      1 # 3 # 1
//     . # . . .      2 # 0 1 0
//
// Times 0 and 1 share a tile, since they differ in colour, and so do 2 and 3. Four steps make a
// *round*, which ends on black. The waves take turns, and the one with fewer tiles awake goes next.
#pragma once

#include "grid/sampling.h"
#include "tuning.h"
#include "wave/tiling.h"
#include "wave/walk_back.h"

namespace mazevec {

class TileSearch final : public Kernel {
 public:
  TileSearch(const Shape& shape, const Rules&) : tiling_(shape, {}) {}

  Found search(const Query& query) override {
    const std::array<Point, 2> endpoints{query.start.point(), query.goal.point()};
    tiling_.restart();
    for (const Side side : {kFromGoal, kFromStart}) {
      const Point source = endpoints[side];
      Node* node = tiling_.node_at(source.row, source.col);
      node->frontier = node->times[side][0][quarter_of(source.row, source.col)] = only_cell(source);
      awake_[side].clear();
      awake_[side].push(node);
      tiling_.wake(query.layer, awake_[side]);
    }
    std::array<Index, 2> times{};
    Index cells = 0, visits = 0;
    for (Side side = kFromStart;;) {
      const bool met = take_turn(side, times, endpoints[kFromGoal]);
      const Index gain = count_gain(side);
      query.work.expand(gain);
      query.work.tick(awake_[side].size() * kTurnSteps);
      if (met)
        return {meeting_.time[0] + meeting_.time[1] - colour_of(endpoints[0]) -
                colour_of(endpoints[1])};
      cells += gain;
      visits += awake_[side].size() * kTurnSteps;
      tiling_.wake(query.layer, awake_[side]);
      if (awake_[side].empty()) return {kNoPath};
      if (query.may_give_up && is_too_narrow(query, cells, visits, times[0] + times[1]))
        return {kGaveUp};
      const auto other = Side(1 - side);
      if (awake_[other].size() <= awake_[side].size() || times[other] == 0) side = other;
    }
  }

  void trace(const Query& query, const Path& path) override {
    const auto* origin = tiling_.node_at(0, 0);
    const Index across = tiling_.across();
    auto reached_at = [=](Side side, Index time, int row, int col) {
      return tile_has(origin[(row >> 5) * across + (col >> 5)].times[side][time >> 1 & 1], row,
                      col);
    };
    walk_back(reached_at, meeting_, meeting_.time[kFromStart] - colour_of(query.start.point()),
              path);
  }

  bool has_reached(const Query&, Cell cell) const override {
    const Node& node = *tiling_.node_at(cell.row, cell.col);
    return tile_has(reached(node, kFromStart), cell.row, cell.col) ||
           tile_has(reached(node, kFromGoal), cell.row, cell.col);
  }

 private:
  struct alignas(32) Waves {
    std::array<std::array<Tile, 2>, 2> times;  // for each side: times 0 and 1, and times 2 and 3
    std::array<uint16_t, 2> counted;  // how many cells each side had reached at the last count
  };
  using Node = Tiling<Waves>::Node;

  static Tile reached(const Node& node, int side) {
    Tile both;
    unroll<4>([&](auto k) { both[k] = node.times[side][0][k] | node.times[side][1][k]; });
    return both;
  }

  // Advances a wave to a time modulo 4. Time 0 ends a round: it also records the frontier, and
  // returns whether the waves touch.
  template <int Time, Side Own>
  bool step() {
    const Index across = tiling_.across();
    Quarter common{};
    for (Node* node : awake_[Own]) {
      auto last = [=](int down, int right) -> const Tile& {
        return node[down * across + right].times[Own][(Time + 3) % 4 / 2];
      };
      std::array<Tile, 2>& times = node->times[Own];
      Quarter frontier{};
      unroll<2>([&](auto second) __attribute__((always_inline)) {
        constexpr int kQ = quarter_in(Time % 2, second);
        Quarter near = dilate<kQ, false>(last) & node->open[kQ] & ~times[1 - Time / 2][kQ];
        if (Time == 0) {
          common |= near & (node->times[1 - Own][0][kQ] | node->times[1 - Own][1][kQ]);
          frontier |= near & ~times[0][kQ];
        }
        if (Time < 2) near |= times[0][kQ];  // keep the source, which no step reaches
        times[Time / 2][kQ] = near;
      });
      if (Time == 0) node->frontier = frontier;
    }
    return Time == 0 && any(common);
  }

  template <Side Own>
  bool take_round() {
    step<1, Own>();
    step<2, Own>();
    step<3, Own>();
    return step<0, Own>();
  }

  // Returns whether the waves met, and if so sets `meeting_`.
  bool take_turn(Side side, std::array<Index, 2>& times, Point goal) {
    for (int round = 0; round < kTurnSteps / 4; ++round) {
      const bool touch = side == kFromStart ? take_round<kFromStart>() : take_round<kFromGoal>();
      times[side] += 4;
      if (times[kFromGoal] == 0) {  // that wave is still one cell, which a round could step over
        const Node& node = *tiling_.node_at(goal.row, goal.col);
        if (!tile_has(reached(node, kFromStart), goal.row, goal.col)) continue;
        const int time = colour_of(goal) + 2 * tile_has(node.times[side][1], goal.row, goal.col);
        meeting_ = {goal, {times[side] - (-time & 3), colour_of(goal)}};
        return true;
      }
      if (touch) {
        find_meeting(side, times);
        return true;
      }
    }
    return false;
  }

  // The waves shared no cell one round ago. So the best of the cells that they share now was
  // reached by the other wave either two steps before it paused, or at its last step.
  void find_meeting(Side side, const std::array<Index, 2>& times) {
    for (const int ago : {2, 0}) {
      for (const Node* node : awake_[side]) {
        for (const int odd : {0, 1}) {
          const int quarter = quarter_in(kBlack, odd);
          const Quarter both =
              node->times[side][0][quarter] & node->times[1 - side][ago / 2][quarter];
          if (!any(both)) continue;
          const int lane = lowest_bit(to_bits(Bytes(both))) / 2;
          const Cell corner = tiling_.corner_of(node);
          meeting_ = {{corner.row + 2 * lowest_bit(both[lane]) + odd, corner.col + 2 * lane + odd},
                      times};
          meeting_.time[1 - side] -= ago;
          return;
        }
      }
    }
  }

  // Returns how many cells a wave has reached since the last count.
  Index count_gain(Side side) {
    Index gain = 0;
    for (Node* node : awake_[side]) {
      const int count = count_cells(reached(*node, side));
      gain += count - node->counted[side];
      node->counted[side] = uint16_t(count);
    }
    return gain;
  }

  // Returns whether the waves are so narrow that a queue would be faster.
  static bool is_too_narrow(const Query& query, Index cells, Index visits, Index time) {
    const Index allowance =
        tuning::kTileVisits + query.layer.shape.cells() / tuning::kCellsPerTileVisit;
    if (visits - cells > allowance) return true;
    const bool has_stayed_narrow = cells < tuning::kMinCellsPerWaveStep * (time - kTurnSteps) &&
                                   time * tuning::kCorridorCheckFactor > allowance;
    auto is_winding = [&](Cell endpoint) {
      return sample_surroundings(query.layer, endpoint.point()) == Surroundings::kWinding;
    };
    return has_stayed_narrow && is_winding(query.start) && is_winding(query.goal);
  }

  Tiling<Waves> tiling_;
  std::array<Tiling<Waves>::Nodes, 2> awake_;
  Meeting meeting_{};
};

}  // namespace mazevec
