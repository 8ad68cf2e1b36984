// Jump point search as first published, one cell at a time, for four and for eight neighbours.
#pragma once

#include "jumps/canonical.h"
#include "textbook/textbook.h"

namespace mazevec {

class StraightJumpPoints final : public Textbook {
 public:
  using Textbook::Textbook;

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    const Index start = layout.index_of(query.start), width = layout.width;
    const uint8_t* open = terrain_.open;
    goal_ = layout.index_of(query.goal);
    tree_.begin(start);
    frontier_.begin({0, 0, uint32_t(start)});
    while (!frontier_.empty()) {
      const Entry entry = frontier_.pop();
      const Index cell = entry.cell;
      if (cell == goal_) return build_path(goal_, entry.priority, true);
      if (entry.priority - entry.to_go > tree_.cost(cell)) continue;  // a stale entry
      query.work.expand(1);
      const Cell here = layout.cell_at(cell);
      for (const Index step : {-width, Index{1}, width, Index{-1}}) {
        // A vertical jump stops where a jump along the row would find something.
        Index point = std::abs(step) == 1 ? jump_along_row(cell, step, query.work) : cell + step;
        while (std::abs(step) > 1 && open[point] && point != goal_ &&
               !jump_along_row(point, 1, query.work) && !jump_along_row(point, -1, query.work))
          point += step;
        if (!open[point]) continue;  // this includes index 0, which is padding
        const Cell there = layout.cell_at(point);
        const double total = tree_.cost(cell) + manhattan(here.point(), there.point());
        if (!tree_.improves(point, total)) continue;
        tree_.link(point, cell, total);
        const double to_go = manhattan(there.point(), query.goal.point());
        frontier_.push({total + to_go, to_go, uint32_t(point)});
      }
    }
    return {kNoPath};
  }

 private:
  // Returns the goal, or the first cell beside which a wall has just ended, or 0 if there is none.
  Index jump_along_row(Index from, Index step, Work& work) const {
    const Index width = terrain_.layout.width, goal = goal_;
    const uint8_t* open = terrain_.open;
    auto is_past_wall = [&](Index beside) { return open[beside] > open[beside - step]; };
    Index cell = from + step;
    while (open[cell] && cell != goal &&
           !(is_past_wall(cell - width) || is_past_wall(cell + width)))
      cell += step;
    work.tick(std::abs(cell - from) / 4 + 1);
    return open[cell] ? cell : 0;
  }

  Frontier<Entry> frontier_;
  Index goal_ = 0;
};

class DiagonalJumpPoints final : public Textbook {
 public:
  // The pruning rule needs a diagonal to be longer than a straight move. So a unit diagonal is made
  // longer, by too little to change which paths have the fewest steps.
  DiagonalJumpPoints(const Shape& shape, const Rules& rules)
      : Textbook(shape, rules),
        successors_(successors_for(rules)),
        lengths_(shape, {Diagonal::kEuclidean}) {
    if (rules.is_unit()) lengths_.diagonal = lengths_.straight + 1;
  }

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    const Index start = layout.index_of(query.start);
    goal_ = layout.index_of(query.goal);
    tree_.begin(start);
    frontier_.begin({{0, 0, uint32_t(start)}, 0, kAtStart});
    while (!frontier_.empty()) {
      const Jump jump = frontier_.pop();
      const Index cell = jump.cell;
      if (cell == goal_) return build_path(goal_, jump.so_far, true);
      if (jump.so_far > tree_.cost(cell)) continue;  // a stale entry
      query.work.expand(1);
      for (unsigned moves = moves_after(jump.entered_by, cell); moves; moves &= moves - 1) {
        const int move = lowest_bit(moves);
        const Index point = jump_from(cell, move, query.work);
        const Index steps = (point - cell) / terrain_.moves[move].offset;
        const double total = jump.so_far + double(steps) * double(lengths_.of(move));
        if (!point || !tree_.improves(point, total)) continue;
        tree_.link(point, cell, total);
        const auto to_go =
            double(lengths_.distance(layout.cell_at(point).point(), query.goal.point()));
        frontier_.push({{total + to_go, to_go, uint32_t(point)}, total, move});
      }
    }
    return {kNoPath};
  }

 private:
  struct Jump : Entry {
    double so_far;
    int entered_by;
  };

  unsigned moves_after(int move, Index cell) const {
    // The multiplication gathers three bytes, each 0 or 1, into three bits.
    auto three = [&](Index first) {
      return (load<uint32_t>(&terrain_.open[first]) & 0xFFFFFF) * 0x4081U >> 14 & 7;
    };
    const Index width = terrain_.layout.width;
    return successors_(
        move, three(cell - width - 1) | three(cell - 1) << 3 | three(cell + width - 1) << 6);
  }

  // Returns the next jump point, or 0 if there is none. The first move must be allowed. A diagonal
  // jump also stops where a straight jump would find something.
  Index jump_from(Index cell, int move, Work& work) const {  // NOLINT(misc-no-recursion)
    const unsigned natural = successors_(move, kAllOpen);
    for (unsigned onward = natural; onward >> move & 1;) {
      work.tick(1);
      cell += terrain_.moves[move].offset;
      onward = moves_after(move, cell);
      if (cell == goal_ || onward & ~natural) return cell;
      for (unsigned parts = move < 4 ? 0 : onward & 15; parts; parts &= parts - 1)
        if (jump_from(cell, lowest_bit(parts), work)) return cell;
    }
    return 0;
  }

  const Successors& successors_;
  IntegerLengths lengths_;
  Frontier<Jump> frontier_;
  Index goal_ = 0;
};

}  // namespace mazevec
