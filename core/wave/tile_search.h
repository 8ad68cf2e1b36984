// The wave of bits on tiles, from both ends, between four neighbours.
//
// A cell's *time* is its distance from the wave's source, plus 1 if the source is white. So black
// cells have even times. As in `board.h`, a wave keeps its cells by their times modulo 4:
//
//     S . . # .      0 1 2 # 2
//     . # . # .      1 # 3 # 1
//     . # . . .      2 # 0 1 0
//
// Times 0 and 1 share a tile, since they differ in colour, and so do 2 and 3. Four steps make a
// *round*, which ends on black. The waves take turns, and that with fewer tiles awake goes next.
#pragma once

#include "grid/planes.h"
#include "tuning.h"
#include "wave/tiling.h"
#include "wave/walk_back.h"

namespace mazevec {

class TileSearch final : public Kernel {
 public:
  TileSearch(const Shape& shape, const Rules&) : tiling_(shape, false) {}

  Found search(const Query& query) override {
    const std::array<Point, 2> ends{query.start.point(), query.goal.point()};
    tiling_.restart();
    for (const Side side : {kFromGoal, kFromStart}) {
      const Point end = ends[side];
      Node* node = tiling_.node_at(end.row, end.col);
      node->frontier = node->times[side][0][quarter_of(end.row, end.col)] = only_cell(end);
      awake_[side].clear();
      awake_[side].push(node);
      tiling_.wake(query.layer, awake_[side]);
    }
    std::array<Index, 2> times{};
    Index cells = 0, visits = 0;
    for (Side side = kFromStart;;) {
      const bool met = take_turn(side, times, ends[kFromGoal]);
      const Index gain = count_gain(side);
      query.work.expand(gain);
      query.work.pass(awake_[side].size() * kTurn);
      if (met)
        return {meeting_.time[0] + meeting_.time[1] - colour_of(ends[0]) - colour_of(ends[1])};
      cells += gain, visits += awake_[side].size() * kTurn;
      tiling_.wake(query.layer, awake_[side]);
      if (awake_[side].empty()) return {kNoPath};
      if (query.may_give_up && is_thin(query, cells, visits, times[0] + times[1])) return {kGaveUp};
      const auto other = Side(1 - side);
      if (awake_[other].size() <= awake_[side].size() || times[other] == 0) side = other;
    }
  }

  void trace(const Query& query, const Path& path) override {
    const auto* origin = tiling_.node_at(0, 0);
    const Index across = tiling_.across();
    auto came = [=](Side side, Index time, int row, int col) {
      return tile_has(origin[(row >> 5) * across + (col >> 5)].times[side][time >> 1 & 1], row,
                      col);
    };
    walk_back(came, meeting_, meeting_.time[kFromStart] - colour_of(query.start.point()), path);
  }

  bool has_reached(const Query&, Cell cell) const override {
    const Node& node = *tiling_.node_at(cell.row, cell.col);
    return tile_has(reached(node, kFromStart), cell.row, cell.col) ||
           tile_has(reached(node, kFromGoal), cell.row, cell.col);
  }

 private:
  struct alignas(32) Waves {
    std::array<std::array<Tile, 2>, 2> times;  // by side
    std::array<uint16_t, 2> counted;           // the cells that each has reached
  };
  using Node = Tiling<Waves>::Node;

  static Tile reached(const Node& node, int side) {
    Tile both;
    unroll<4>([&](auto k) { both[k] = node.times[side][0][k] | node.times[side][1][k]; });
    return both;
  }

  // Takes a wave to a time. At the end of a round it notes the frontier, and says if the waves
  // touch.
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
        if (Time < 2) near |= times[0][kQ];  // the source is no neighbour of the time before
        times[Time / 2][kQ] = near;
      });
      if (Time == 0) node->frontier = frontier;
    }
    return Time == 0 && any(common);
  }

  template <Side Own>
  bool take_round() {
    step<1, Own>(), step<2, Own>(), step<3, Own>();
    return step<0, Own>();
  }

  bool take_turn(Side side, std::array<Index, 2>& times, Point goal) {
    for (int round = 0; round < kTurn / 4; ++round) {
      const bool touch = side == kFromStart ? take_round<kFromStart>() : take_round<kFromGoal>();
      times[side] += 4;
      if (times[kFromGoal] == 0) {  // that wave is one cell, which a round may pass untouched
        const Node& node = *tiling_.node_at(goal.row, goal.col);
        if (!tile_has(reached(node, kFromStart), goal.row, goal.col)) continue;
        const int time = colour_of(goal) + 2 * tile_has(node.times[side][1], goal.row, goal.col);
        meeting_ = {goal, {times[side] - (-time & 3), colour_of(goal)}};
        return true;
      }
      if (touch) return find_meeting(side, times), true;
    }
    return false;
  }

  // The waves shared no cell a round ago. So the best of those that they share now was reached by
  // the resting wave two steps before it stopped, or else at its last step.
  void find_meeting(Side side, const std::array<Index, 2>& times) {
    for (const int ago : {2, 0}) {
      for (const Node* node : awake_[side]) {
        for (const int odd : {0, 1}) {
          const int quarter = quarter_in(kBlack, odd);
          const Quarter both =
              node->times[side][0][quarter] & node->times[1 - side][ago / 2][quarter];
          if (!any(both)) continue;
          const int lane = lowest_bit(to_bits(Bytes(both))) / 2;
          const Point corner = tiling_.corner_of(node);
          meeting_ = {{corner.row + 2 * lowest_bit(both[lane]) + odd, corner.col + 2 * lane + odd},
                      times};
          meeting_.time[1 - side] -= ago;
          return;
        }
      }
    }
  }

  // Returns the cells that a wave has reached since they were last counted.
  Index count_gain(Side side) {
    Index gain = 0;
    for (Node* node : awake_[side]) {
      const int count = count_cells(reached(*node, side));
      gain += count - node->counted[side];
      node->counted[side] = uint16_t(count);
    }
    return gain;
  }

  // Says whether the waves reach so few cells that a queue would do better.
  static bool is_thin(const Query& query, Index cells, Index visits, Index time) {
    const Index allowance =
        tuning::kTileVisits + query.layer.shape.cells() / tuning::kCellsPerTileVisit;
    if (visits - cells > allowance) return true;
    const bool has_stayed_thin =
        cells < tuning::kCorridorWave * (time - kTurn) && time * tuning::kCorridorHaste > allowance;
    auto winds = [&](Cell end) { return glance(query.layer, end.point()) == Ground::kWinding; };
    return has_stayed_thin && winds(query.start) && winds(query.goal);
  }

  Tiling<Waves> tiling_;
  std::array<Tiling<Waves>::Awake, 2> awake_;
  Meeting meeting_{};
};

}  // namespace mazevec
