// A* and greedy best-first search, which are one loop with two priorities.
#pragma once

#include "textbook/textbook.h"
#include "tuning.h"

namespace mazevec {

// Expands the cell with the lowest `Weight` × cost so far + estimated cost to go.
template <int Weight>
class BestFirst final : public Textbook {
 public:
  using Textbook::Textbook;

  Found search(const Query& query) override {
    constexpr double kClosed = -1;  // the cost of an expanded cell, so that nothing improves it
    const Layout& layout = terrain_.layout;
    const Index start = layout.index_of(query.start), goal = layout.index_of(query.goal);
    const bool is_periodic = terrain_.rules.is_periodic();
    tree_.begin(start);
    const double start_to_go = terrain_.estimate(query.start, query.goal);
    Index budget = tuning::kAstarCells;
    double nearest = start_to_go;
    frontier_.begin({0, 0, uint32_t(start)});
    while (!frontier_.empty()) {
      const Index cell = frontier_.pop().cell;
      const double so_far = std::exchange(tree_.cost(cell), kClosed);
      if (cell == goal) return build_path(goal, so_far, false);
      if (so_far == kClosed) continue;
      if (query.may_give_up && budget == 0) return {kGaveUp};
      --budget;
      query.work.expand(1);
      const Cell here = layout.cell_at(cell);
      for (uint32_t exits = terrain_.find_exits(cell); exits; exits &= exits - 1) {
        const int move = lowest_bit(exits);
        const Index near = terrain_.neighbour(cell, move);
        const double total = so_far + terrain_.move_cost(cell, near, move);
        if (!tree_.improves(near, total)) continue;
        tree_.link(near, cell, total);
        Cell there = here + terrain_.moves[move].delta;
        if (is_periodic) there = layout.shape.wrap(there);
        const double to_go = terrain_.estimate(there, query.goal);
        if (query.may_give_up && to_go < nearest) {  // getting nearer the goal earns more budget
          budget += Index((nearest - to_go) / start_to_go * double(layout.size) /
                          tuning::kCellsPerAstarCell);
          nearest = to_go;
        }
        frontier_.push({Weight * total + to_go, to_go, uint32_t(near)});
      }
    }
    return {kNoPath};
  }

 private:
  Frontier<Entry> frontier_;
};

}  // namespace mazevec
