// A search from both ends: breadth-first where every move costs 1, and Dijkstra's where not.
#pragma once

#include "textbook/textbook.h"

namespace mazevec {

// Expands the cheapest cells of the smaller frontier, until no meeting could be cheaper.
class Bidirectional final : public Textbook {
 public:
  Bidirectional(const Shape& shape, const Rules& rules)
      : Textbook(shape, rules), back_tree_(terrain_.layout.size) {}

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    for (const int side : {0, 1}) {
      Wave& wave = waves_[side];
      const Index root = layout.index_of(side ? query.goal : query.start);
      wave.tree = side ? &back_tree_ : &tree_, wave.so_far = 0;
      wave.tree->begin(root);
      wave.level.clear(), wave.heap.clear();
      wave.level.push(uint32_t(root));
    }
    apart_ = terrain_.estimate(query.start, query.goal), best_ = kInfinity;
    for (int side = 0; least_left() < best_;) {
      side ^= waves_[1 - side].size() < waves_[side].size();
      terrain_.rules.is_unit() ? advance<true>(side, query.work) : advance<false>(side, query.work);
    }
    if (best_ == kInfinity) return {kNoPath};
    const double cost = arrive(meeting_[0], best_, false).cost;
    back_tree_.walk(layout, meeting_[1], false, way_);
    return {way_.steps(), cost};
  }

  bool has_reached(const Query& query, Cell cell) const override {
    return Textbook::has_reached(query, cell) || back_tree_.parent(terrain_.layout.index_of(cell));
  }

 private:
  // A frontier is a level, which holds its cheapest cells, and a heap for the rest.
  struct Wave {
    Tree* tree = nullptr;
    List<uint32_t> level;
    Heap<Entry> heap;
    double so_far = 0;
    Index size() const { return level.size() + heap.size(); }
  };

  double least_left() const {
    return moving_so_far() + terrain_.cheapest_move() + waves_[1 - moving_].so_far;
  }
  double moving_so_far() const { return waves_[moving_].so_far; }

  // If all moves are `Even` in cost, the first way to a cell is its cheapest.
  template <bool Even>
  void advance(int side, Work& work) {
    moving_ = side;
    Wave &wave = waves_[side], &other = waves_[1 - side];
    Tree& tree = *wave.tree;
    const bool may_meet = !Even || least_left() >= apart_;
    double ahead_cost = kInfinity;  // that of all the cells in `ahead_`
    ahead_.clear();
    for (const Index cell : wave.level) {
      if (!Even && tree.cost(cell) < wave.so_far) continue;  // a cheaper way to it came first
      work.expand(1);
      for (uint32_t exits = terrain_.find_exits(cell); exits; exits &= exits - 1) {
        const Move& move = terrain_.moves[lowest_bit(exits)];
        const Index near = cell + move.offset, before = side ? near : cell,
                    after = side ? cell : near;
        const double total = wave.so_far + (Even ? 1 : terrain_.price(before, after, move));
        if (Even ? tree.parent(near) : !tree.improves(near, total)) continue;
        Even ? tree.link(near, cell) : tree.link(near, cell, total);
        if (may_meet && other.tree->parent(near)) {
          const double through = total + (Even ? other.so_far : other.tree->cost(near));
          if (through < best_) best_ = through, meeting_ = {before, after};
        }
        if (Even || total == ahead_cost || ahead_.empty())
          ahead_cost = total, ahead_.push(uint32_t(near));
        else
          wave.heap.push({total, 0, uint32_t(near)});
      }
      if (least_left() >= best_) break;
    }
    wave.so_far = ahead_cost;
    if (!wave.heap.empty() && wave.heap.top().priority <= ahead_cost) {
      wave.so_far = wave.heap.top().priority;
      while (!ahead_.empty() && ahead_cost > wave.so_far)
        wave.heap.push({ahead_cost, 0, ahead_.pop()});
      while (!wave.heap.empty() && wave.heap.top().priority == wave.so_far)
        ahead_.push(wave.heap.pop().cell);
    }
    std::swap(wave.level, ahead_);
  }

  Tree back_tree_;
  std::array<Wave, 2> waves_;
  List<uint32_t> ahead_;
  std::array<Index, 2> meeting_{};
  double apart_ = 0, best_ = 0;
  int moving_ = 0;
};

}  // namespace mazevec
