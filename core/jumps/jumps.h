// Jump point search between eight neighbours, on planes of bits (Harabor and Grastien, 2014).
//
// It is A* over canonical moves, each of which is a *jump* to the next cell where the path may have
// to turn. A straight jump stops at a wall, or where a line beside it opens after a wall. Going
// right:
//
//     line before     1 1 0 0 1 1 1
//     this line       x 1 1 1 1 1 0
//     openings        0 0 0 0 1 0 0       before & ~(before << 1)
//
// A diagonal that avoids corners can turn at the opening, and one that may pass them a cell sooner.
// A diagonal jump lists what its straight parts find, without stopping.
//
// A *node* is a cell with its cost, its parent and the moves to make from it. In place of a heap, a
// bucket stacks the nodes whose cost plus estimate falls in one narrow range. That order is not
// exact, so a cell that gets a cheaper way is simply given a new node. One that gets an equally
// cheap way gains only the moves that it did not have.
#pragma once

#include "grid/planes.h"
#include "jumps/canonical.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

inline bool is_cluttered(const Survey& survey) {
  return survey.openings * tuning::kCellsPerJump > survey.open;
}

// Whether a search by cells, or from fork to fork, would do better than one over canonical moves.
inline bool is_all_corridors(const Survey& survey, const Rules& rules) {
  return !survey.roomy && (is_cluttered(survey) || rules.corners == Corners::kAvoid);
}

class Jumps final : public Kernel {
 public:
  Jumps(const Shape& shape, const Rules& rules)
      : rules_(rules),
        lengths_(shape, rules),
        successors_(kSuccessors[int(rules.corners)]),
        rows_(shape.rows, shape.cols),
        columns_(shape.cols, shape.rows),
        seen_(shape.rows, shape.cols),
        latest_(rows_.size(), Start::kUnset),
        buckets_(kRing, Start::kZeroed),
        shift_(std::max(int(std::bit_width(Word(lengths_.straight))) - 2, 0)),
        early_(rules.corners != Corners::kAvoid) {}

  void prepare(const Layer& layer, Work& work) override {
    survey_ = rows_.lay_rows(layer, work);
    if (!is_cluttered(survey_)) columns_.lay_columns(layer, work);
  }

  Found search(const Query& query) override {
    // In clutter a jump would seldom go far. With unit diagonals each move is then a single step,
    // but `Bands` has already taken those king paths that this would find quickly.
    const bool steps_only = is_cluttered(survey_);
    if (is_all_corridors(survey_, rules_) ||
        (steps_only && !(rules_.is_unit() && rules_.minds_corners())))
      return {kGaveUp};
    for (const Node& node : nodes_)
      seen_.clear_word(rows_.position(node.at.row, node.at.col)), buckets_[node.bucket] = 0;
    nodes_.clear();
    nodes_.push({});  // number 0 stands for none
    goal_ = query.goal.point();
    goal_in_rows_ = rows_.position(goal_.row, goal_.col),
    goal_in_columns_ = columns_.position(goal_.col, goal_.row);
    nodes_.make_room(1);
    reach(0, query.start.point(), kAtStart, 0);

    const Index patience =
        tuning::kJumpNodes + query.layer.shape.cells() / tuning::kCellsPerJumpNode;
    for (Index done = 0, now = bucket_of(query.start.point(), 0); done + 1 < nodes_.size();
         ++done) {
      while (!buckets_[now % kRing]) ++now;
      if (goal_node() && nodes_[goal_node()].cost <= now << shift_) break;
      if (rules_.is_unit() && done == patience && query.may_give_up) return {kGaveUp};
      nodes_.make_room(kMostChildren);
      const uint32_t parent = buckets_[now % kRing];
      buckets_[now % kRing] = nodes_[parent].below;
      expand(parent, steps_only);
      query.work.expand(1);
      query.work.pass(16);
    }
    if (!goal_node()) return {kNoWay};
    Index steps = 0;
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent]) {
      const Point from = nodes_[node->parent].at;
      steps += std::max(std::abs(node->at.row - from.row), std::abs(node->at.col - from.col));
    }
    return {steps, double(nodes_[goal_node()].cost) / double(lengths_.straight)};
  }

  // From its parent, a node was reached diagonally and then straight.
  void trace(const Query&, const Path& path) override {
    Index step = path.steps;
    path.set(step, goal_);
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent]) {
      const Point from = nodes_[node->parent].at;
      const int down = node->at.row - from.row, right = node->at.col - from.col;
      const int both = std::min(std::abs(down), std::abs(right)),
                longer = std::max(std::abs(down), std::abs(right));
      step -= longer;
      const Point bend = path.set_run(step, from, {sign(down), sign(right)}, both);
      path.set_run(step + both, bend,
                   {sign(node->at.row - bend.row), sign(node->at.col - bend.col)}, longer - both);
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    return seen_.has(rows_.position(cell.row, cell.col));
  }

 private:
  static constexpr int kLongestJump = 1024,
                       kLongestDiagonal = 128;  // a longer one is made in parts
  static constexpr int kMostChildren = 8 * kLongestDiagonal + 16;
  static constexpr Index kRing =
      8192;  // buckets: more than a jump can add to a cost and its estimate

  struct Node {
    Index cost;
    Point at;
    uint32_t parent, below;  // the second is the next node of its bucket
    uint16_t bucket;
    uint8_t moves, known;  // the second has the moves of all the cell's nodes of this cost
  };

  Index bucket_of(Point at, Index cost) const {
    return (cost + lengths_.between(at, goal_)) >> shift_;
  }
  uint32_t goal_node() const { return seen_.has(goal_in_rows_) ? latest_[goal_in_rows_] : 0; }

  // Gives a cell a node, unless it has as good a one.
  void reach(uint32_t parent, Point at, int entered_by, Index cost) {
    const Index position = rows_.position(at.row, at.col);
    unsigned known = 0;
    if (seen_.has(position)) {
      Node& old = nodes_[latest_[position]];
      if (old.cost < cost) return;
      if (old.cost == cost) known = old.known;
      if (old.cost > cost) old.moves = 0;
    }
    const unsigned moves = successors_(entered_by, rows_.look_around(position)) & ~known;
    if (!moves && position != goal_in_rows_) return;
    const auto number = uint32_t(nodes_.size());
    const auto bucket = uint16_t(bucket_of(at, cost) & (kRing - 1));
    seen_.set(position), latest_[position] = number;
    nodes_[number] = {cost,
                      at,
                      parent,
                      std::exchange(buckets_[bucket], number),
                      bucket,
                      uint8_t(moves),
                      uint8_t(moves | known)};
    nodes_.end_at(nodes_.end() + 1);
  }

  // Returns how far the next stop lies along a line, or 0 if a wall comes first.
  template <int Direction>
  [[gnu::always_inline]] int scan(const Plane& plane, Index at, Index goal) const {
    constexpr int kSpan =
        55;  // the cells that one read covers, besides the first and one to look ahead
    constexpr Word kAhead = (Word{2} << kSpan) - 2;
    int gone = 0;
    bool is_open = true;
    for (; gone < kLongestJump; gone += kSpan) {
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
    const Index to_goal = (goal - at) * Direction;
    return Word(to_goal - 1) < Word(gone) ? int(to_goal) : gone * is_open;
  }

  template <int Down, int Right>
  [[gnu::always_inline]] void jump_straight(uint32_t parent, Point at, Index cost) {
    const int far =
        Down ? scan<Down + Right>(columns_, columns_.position(at.col, at.row), goal_in_columns_)
             : scan<Down + Right>(rows_, rows_.position(at.row, at.col), goal_in_rows_);
    constexpr int kMove = Down ? Down > 0 : 2 + (Right > 0);
    if (far)
      reach(parent, {at.row + far * Down, at.col + far * Right}, kMove,
            cost + far * lengths_.straight);
  }

  template <int Move>
  void jump(uint32_t parent) {
    constexpr int kDown = kKingMoves[Move].row, kRight = kKingMoves[Move].col;
    Point at = nodes_[parent].at;
    Index cost = nodes_[parent].cost;
    if constexpr (Move < 4) {
      jump_straight<kDown, kRight>(parent, at, cost);
    } else {
      const unsigned natural = successors_(Move, kAllOpen);
      for (unsigned left = kLongestDiagonal, moves = natural; moves >> Move & 1; --left) {
        at = {at.row + kDown, at.col + kRight}, cost += lengths_.diagonal;
        moves = successors_(Move, rows_.look_around(rows_.position(at.row, at.col)));
        if (moves & ~natural || !left || at == goal_) return reach(parent, at, Move, cost);
        if (moves & 0b0011) jump_straight<kDown, 0>(parent, at, cost);
        if (moves & 0b1100) jump_straight<0, kRight>(parent, at, cost);
      }
    }
  }

  // The move that heads for the goal is made last, so that its node is the next one taken.
  void expand(uint32_t parent, bool steps_only) {
    static constexpr std::array<uint8_t, 9> kToward{16, 1, 32, 4, 0, 8, 64, 2, 128};
    static constexpr std::array kJumps{&Jumps::jump<0>, &Jumps::jump<1>, &Jumps::jump<2>,
                                       &Jumps::jump<3>, &Jumps::jump<4>, &Jumps::jump<5>,
                                       &Jumps::jump<6>, &Jumps::jump<7>};
    const Node node = nodes_[parent];
    const unsigned toward =
        node.moves & kToward[3 * sign(goal_.row - node.at.row) + sign(goal_.col - node.at.col) + 4];
    for (unsigned moves = (node.moves ^ toward) | toward << 8; moves; moves &= moves - 1) {
      const int move = lowest_bit(moves) % 8;
      // With unit diagonals so many ways tie that heading straight for the goal beats any pruning.
      if (steps_only)
        reach(parent, {node.at.row + kKingMoves[move].row, node.at.col + kKingMoves[move].col},
              kAtStart, node.cost + 1);
      else
        (this->*kJumps[move])(parent);
    }
  }

  Rules rules_;
  Lengths lengths_;
  const Successors& successors_;
  Plane rows_, columns_, seen_;  // the last has the cells with a node
  Array<uint32_t> latest_;       // for each position that is seen, its newest node
  Array<uint32_t> buckets_;      // each one's top node
  List<Node> nodes_;
  Survey survey_;
  Point goal_{};
  Index goal_in_rows_ = 0, goal_in_columns_ = 0;
  int shift_;  // a bucket spans 2 to this power
  int early_;  // 1 if diagonals may pass corners
};

}  // namespace mazevec
