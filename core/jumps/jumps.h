// Jump point search, on planes of bits (Harabor and Grastien, 2014).
//
// It is A* over canonical moves, each of which is a *jump* to the next cell where the path may have
// to turn. `lines.h` has the straight ones.
// A diagonal jump lists what its straight parts find, without stopping. With no diagonals, a
// vertical jump does so.
//
// A *node* is a cell with its cost, its parent and the moves to make from it. In place of a heap, a
// bucket stacks the nodes whose cost plus estimate falls in one narrow range. That order is not
// exact, so a cell that gets a cheaper way is simply given a new node. One that gets an equally
// cheap way gains only the moves that it did not have.
#pragma once

#include "jumps/canonical.h"
#include "jumps/lines.h"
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
        successors_(kSuccessors[rules.has_diagonals() ? int(rules.corners) : 3]),
        rows_(shape.rows, shape.cols, rules.corners != Corners::kAvoid),
        columns_(rules.has_diagonals() ? shape.cols : 0, shape.rows,
                 rules.corners != Corners::kAvoid),
        seen_(shape.rows, shape.cols),
        latest_(rows_.plane.size(), Start::kUnset),
        buckets_(kRing, Start::kZeroed),
        shift_(std::max(int(std::bit_width(Word(lengths_.straight))) - 2, 0)) {}

  void prepare(const Layer& layer, Work& work) override {
    rows_.forget_leads(), columns_.forget_leads();
    survey_ = rows_.plane.lay_rows(layer, work);
    if (!is_cluttered(survey_) && rules_.has_diagonals())
      columns_.plane.lay_columns(rows_.plane, layer.shape, work);
  }

  Found search(const Query& query) override {
    // In clutter a jump would seldom go far. With unit diagonals each move is then a single step,
    // but `Bands` has already taken those king paths that this would find quickly.
    const bool steps_only = is_cluttered(survey_);
    if (is_all_corridors(survey_, rules_) ||
        (steps_only && !(rules_.is_unit() && rules_.checks_corners())))
      return {kGaveUp};
    for (const Node& node : nodes_)
      seen_.clear_word(rows_.plane.position(node.at.row, node.at.col)), buckets_[node.bucket] = 0;
    nodes_.clear();
    nodes_.push({});  // number 0 stands for none
    goal_ = query.goal.point();
    goal_position_ = rows_.plane.position(goal_.row, goal_.col);
    nodes_.make_room(1);
    reach(0, query.start.point(), kAtStart, 0);

    const Index patience =
        tuning::kJumpNodes + query.layer.shape.cells() / (rules_.has_diagonals()
                                                              ? tuning::kCellsPerJumpNode
                                                              : tuning::kCellsPerStraightJumpNode);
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
    if (!goal_node()) return {kNoPath};
    Index steps = 0;
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent]) {
      steps += count_steps(nodes_[node->parent].at, node->at);
    }
    return {steps, double(nodes_[goal_node()].cost) / double(lengths_.straight)};
  }

  // From its parent, a node was reached diagonally, or with no diagonals vertically, and then
  // straight.
  void trace(const Query&, const Path& path) override {
    Index step = path.steps;
    path.set(step, goal_);
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent]) {
      const Point from = nodes_[node->parent].at;
      const int down = node->at.row - from.row, right = node->at.col - from.col;
      const bool slants = rules_.has_diagonals();
      const int both = slants ? std::min(std::abs(down), std::abs(right)) : std::abs(down),
                longer = count_steps(from, node->at);
      step -= longer;
      const Point bend = path.set_run(step, from, {sign(down), sign(right) * slants}, both);
      path.set_run(step + both, bend,
                   {sign(node->at.row - bend.row), sign(node->at.col - bend.col)}, longer - both);
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    return seen_.has(rows_.plane.position(cell.row, cell.col));
  }

 private:
  static constexpr int kLongestDiagonal = 128;  // a longer one is made in parts
  static constexpr int kMostChildren = 8 * kLongestDiagonal + 16;
  // Buckets: more than a jump can add to a cost and its estimate.
  static constexpr Index kRing = 8192;

  struct Node {
    Index cost;
    Point at;
    uint32_t parent, below;  // the second is the next node of its bucket
    uint16_t bucket;
    uint8_t moves, known;  // the second has the moves of all the cell's nodes of this cost
  };

  int count_steps(Point one, Point other) const {
    const int down = std::abs(one.row - other.row), right = std::abs(one.col - other.col);
    return rules_.has_diagonals() ? std::max(down, right) : down + right;
  }
  Index bucket_of(Point at, Index cost) const {
    return (cost + lengths_.between(at, goal_)) >> shift_;
  }
  uint32_t goal_node() const { return seen_.has(goal_position_) ? latest_[goal_position_] : 0; }

  // Gives a cell a node, unless it has as good a one.
  void reach(uint32_t parent, Point at, int entered_by, Index cost) {
    const Index position = rows_.plane.position(at.row, at.col);
    unsigned known = 0;
    if (seen_.has(position)) {
      Node& old = nodes_[latest_[position]];
      if (old.cost < cost) return;
      if (old.cost == cost) known = old.known;
      if (old.cost > cost) old.moves = 0;
    }
    const unsigned moves = successors_(entered_by, rows_.plane.look_around(position)) & ~known;
    if (!moves && position != goal_position_) return;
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

  template <int Down, int Right>
  [[gnu::always_inline]] void jump_straight(uint32_t parent, Point at, Index cost) {
    const int far = Down ? columns_.jump<Down + Right>(at.col, at.row, goal_.col, goal_.row)
                         : rows_.jump<Down + Right>(at.row, at.col, goal_.row, goal_.col);
    constexpr int kMove = Down ? Down > 0 : 2 + (Right > 0);
    if (far)
      reach(parent, {at.row + far * Down, at.col + far * Right}, kMove,
            cost + far * lengths_.straight);
  }

  // Between four neighbours this takes the part of a diagonal. It pauses on the goal's row.
  template <int Move>
  void jump_vertically(uint32_t parent, Point at, Index cost) {
    constexpr int kDown = Move ? 1 : -1;
    const int to_goal = (goal_.row - at.row) * kDown;
    for (int left = to_goal > 0 ? std::min(to_goal, kLongestDiagonal) : tuning::kStrayingJump;;) {
      at.row += kDown, ++cost;
      if (!--left) return reach(parent, at, Move, cost);
      jump_straight<0, -1>(parent, at, cost), jump_straight<0, 1>(parent, at, cost);
      if (!rows_.plane.has(rows_.plane.position(at.row + kDown, at.col))) return;
    }
  }

  template <int Move>
  void jump(uint32_t parent) {
    constexpr int kDown = kKingMoves[Move].row, kRight = kKingMoves[Move].col;
    Point at = nodes_[parent].at;
    Index cost = nodes_[parent].cost;
    if constexpr (Move < 4) {
      if (Move < 2 && !rules_.has_diagonals()) return jump_vertically<Move>(parent, at, cost);
      jump_straight<kDown, kRight>(parent, at, cost);
    } else {
      const bool is_toward = (goal_.row - at.row) * kDown > 0 && (goal_.col - at.col) * kRight > 0;
      const unsigned natural = successors_(Move, kAllOpen);
      for (unsigned left = is_toward ? kLongestDiagonal : tuning::kStrayingJump, moves = natural;
           moves >> Move & 1; --left) {
        at = {at.row + kDown, at.col + kRight}, cost += lengths_.diagonal;
        moves = successors_(Move, rows_.plane.look_around(rows_.plane.position(at.row, at.col)));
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
  JumpLines rows_, columns_;
  Plane seen_;               // the cells with a node
  Array<uint32_t> latest_;   // for each position that is seen, its newest node
  Array<uint32_t> buckets_;  // each one's top node
  List<Node> nodes_;
  Survey survey_;
  Point goal_{};
  Index goal_position_ = 0;
  int shift_;  // a bucket spans 2 to this power
};

}  // namespace mazevec
