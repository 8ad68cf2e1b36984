// A search from both endpoints: breadth-first if every move costs 1, and otherwise Dijkstra's.
#pragma once

#include "textbook/textbook.h"

namespace mazevec {

// Expands the cheapest cells of the smaller frontier, until no meeting could beat the best one.
class Bidirectional final : public Textbook {
 public:
  Bidirectional(const Shape& shape, const Rules& rules)
      : Textbook(shape, rules), backward_tree_(terrain_.layout.size) {}

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    for (const int side : {0, 1}) {
      Wave& wave = waves_[side];
      const Index root = layout.index_of(side ? query.goal : query.start);
      wave.tree = side ? &backward_tree_ : &tree_;
      wave.so_far = 0;
      wave.tree->begin(root);
      wave.level.clear();
      wave.heap.clear();
      wave.level.push(uint32_t(root));
    }
    start_to_go_ = terrain_.estimate(query.start, query.goal);
    best_ = kInfinity;
    for (int side = 0; lower_bound() < best_;) {
      if (waves_[1 - side].size() < waves_[side].size()) side = 1 - side;
      if (terrain_.rules.is_unit())
        advance<true>(side, query.work);
      else
        advance<false>(side, query.work);
    }
    if (best_ == kInfinity) return {kNoPath};
    const double cost = build_path(meeting_[0], best_, false).cost;
    backward_tree_.walk(layout, meeting_[1], false, path_);
    return {path_.steps(), cost};
  }

  bool has_reached(const Query& query, Cell cell) const override {
    return Textbook::has_reached(query, cell) ||
           backward_tree_.parent(terrain_.layout.index_of(cell));
  }

 private:
  // A frontier is a level, which has its cheapest cells, and a heap for the rest.
  struct Wave {
    Tree* tree = nullptr;
    List<uint32_t> level;
    Heap<Entry> heap;
    double so_far = 0;  // the cost of the cells in `level`
    Index size() const { return level.size() + heap.size(); }
  };

  // Returns a lower bound on the cost of any path that has not been found yet.
  double lower_bound() const {
    return waves_[moving_].so_far + terrain_.cheapest_move() + waves_[1 - moving_].so_far;
  }

  // Expands one level. If every move costs 1, the first path to a cell is its cheapest.
  template <bool IsUnit>
  void advance(int side, Work& work) {
    moving_ = side;
    Wave &wave = waves_[side], &other = waves_[1 - side];
    Tree& tree = *wave.tree;
    const bool may_meet = !IsUnit || lower_bound() >= start_to_go_;
    double next_cost = kInfinity;  // the cost of all the cells in `next_level_`
    next_level_.clear();
    for (const Index cell : wave.level) {
      if (!IsUnit && tree.cost(cell) < wave.so_far) continue;  // it was reached more cheaply
      work.expand(1);
      for (uint32_t exits = terrain_.find_exits(cell, side); exits; exits &= exits - 1) {
        const int move = lowest_bit(exits);
        const Index near = terrain_.neighbour(cell, move);
        // The move's cells, in the order in which the path from the start passes them.
        const Index before = side ? near : cell, after = side ? cell : near;
        const double total =
            wave.so_far + (IsUnit ? 1 : terrain_.move_cost(cell, near, move, side));
        if (IsUnit ? tree.parent(near) : !tree.improves(near, total)) continue;
        if (IsUnit)
          tree.link(near, cell);
        else
          tree.link(near, cell, total);
        if (may_meet && other.tree->parent(near)) {
          const double through = total + (IsUnit ? other.so_far : other.tree->cost(near));
          if (through < best_) {
            best_ = through;
            meeting_ = {before, after};
          }
        }
        if (IsUnit || total == next_cost || next_level_.empty()) {
          next_cost = total;
          next_level_.push(uint32_t(near));
        } else {
          wave.heap.push({total, 0, uint32_t(near)});
        }
      }
      if (lower_bound() >= best_) break;
    }
    // The next level is the cheapest cells of that list and of the heap.
    wave.so_far = next_cost;
    if (!wave.heap.empty() && wave.heap.top().priority <= next_cost) {
      wave.so_far = wave.heap.top().priority;
      while (!next_level_.empty() && next_cost > wave.so_far)
        wave.heap.push({next_cost, 0, next_level_.pop()});
      while (!wave.heap.empty() && wave.heap.top().priority == wave.so_far)
        next_level_.push(wave.heap.pop().cell);
    }
    std::swap(wave.level, next_level_);
  }

  Tree backward_tree_;
  std::array<Wave, 2> waves_;
  List<uint32_t> next_level_;
  std::array<Index, 2> meeting_{};
  double start_to_go_ = 0, best_ = 0;
  int moving_ = 0;  // the wave that advanced last
};

}  // namespace mazevec
