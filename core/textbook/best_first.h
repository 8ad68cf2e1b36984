// A* and greedy search: two priorities over one loop.
#pragma once

#include "textbook/textbook.h"

namespace mazevec {

// Expands the cell with the least `Weight` × cost so far + estimate of the cost to go.
template <int Weight>
class BestFirst final : public Textbook {
 public:
  using Textbook::Textbook;

  Found search(const Query& query) override {
    constexpr double kClosed = -1;  // no way to an expanded cell can seem cheaper than this
    const Layout& layout = terrain_.layout;
    const Index start = layout.index_of(query.start), goal = layout.index_of(query.goal);
    tree_.begin(start);
    const double apart = terrain_.estimate(query.start, query.goal);
    Index patience = tuning::kAstarCells;
    double nearest = apart;
    for (frontier_.begin({0, 0, uint32_t(start)}); !frontier_.empty();) {
      const Index cell = frontier_.pop().cell;
      const double so_far = std::exchange(tree_.cost(cell), kClosed);
      if (cell == goal) return arrive(goal, so_far, false);
      if (so_far == kClosed) continue;
      if (query.may_give_up && !patience--) return {kGaveUp};
      query.work.expand(1);
      const Cell here = layout.cell_at(cell);
      for (uint32_t exits = terrain_.find_exits(cell); exits; exits &= exits - 1) {
        const Move& move = terrain_.moves[lowest_bit(exits)];
        const Index near = cell + move.offset;
        const double total = so_far + terrain_.price(cell, near, move);
        if (!tree_.improves(near, total)) continue;
        tree_.link(near, cell, total);
        const double to_go = terrain_.estimate(here + move.delta, query.goal);
        if (query.may_give_up && to_go < nearest) {  // it earns its allowance by coming nearer
          patience +=
              Index((nearest - to_go) / apart * double(layout.size) / tuning::kCellsPerAstarCell);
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
