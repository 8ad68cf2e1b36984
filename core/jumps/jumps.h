// Jump point search on bit planes (Harabor and Grastien, 2014).
//
// It is A* over canonical moves, each of which is a *jump* to the next cell where the path may have
// to turn. `prepared/jump_lines.h` makes the straight jumps. A diagonal jump makes straight jumps
// from each cell that it passes, and adds what they find without stopping. If there are no
// diagonals, vertical jumps do that.
//
// A *node* is a cell with its cost, its parent, and the moves to make from it. In place of a heap
// there is a ring of buckets, each a stack of the nodes whose cost plus heuristic is in one narrow
// range. That order is not exact, so a cell whose cost improves simply gets a new node. A cell that
// is reached again at the same cost gets a node with only the moves that it did not have.
#pragma once

#include "grid/move_cost.h"
#include "jumps/canonical.h"
#include "kernel.h"
#include "prepared/jump_lines.h"
#include "tuning.h"

namespace mazevec {

class Jumps final : public Kernel {
 public:
  Jumps(const Shape& shape, const Rules& rules)
      : rules_(rules),
        lengths_(shape, rules),
        successors_(successors_for(rules)),
        seen_(shape.rows, shape.cols),
        latest_(seen_.size(), Start::kUnset),
        buckets_(kRingSize, Start::kZeroed),
        bucket_shift_(std::max(int(std::bit_width(Word(lengths_.straight))) - 2, 0)) {}

  void prepare(const Layer& layer, TableCache& tables, Work& work) override {
    rows_ = &tables.get<RowBits>(layer, work);
    lines_ = rows_->is_cluttered() ? nullptr : &tables.get<JumpLines>(layer, work, *rows_);
  }

  Found search(const Query& query) override {
    // On a cluttered grid a jump would seldom go far, so the search makes single steps. That pays
    // only with unit diagonals that check corners. If they cut corners, `Bands` has already found
    // the paths that this would find quickly.
    const bool steps_only = rows_->is_cluttered();
    if (rows_->is_all_corridors(rules_)) return {kGaveUp};
    if (steps_only && !(rules_.is_unit() && rules_.checks_corners())) return {kGaveUp};
    begin(query);

    const Index cells_per_node =
        rules_.has_diagonals() ? tuning::kCellsPerJumpNode : tuning::kCellsPerStraightJumpNode;
    const Index budget = tuning::kJumpNodes + query.layer.shape.cells() / cells_per_node;
    Index bucket = bucket_of(query.start.point(), 0);
    for (Index done = 0; done + 1 < nodes_.size(); ++done) {
      while (!buckets_[bucket % kRingSize]) ++bucket;
      if (goal_node() && nodes_[goal_node()].cost <= bucket << bucket_shift_) break;
      if (rules_.is_unit() && done == budget && query.may_give_up) return {kGaveUp};
      nodes_.reserve_more(kMaxChildren);
      const uint32_t parent = buckets_[bucket % kRingSize];
      buckets_[bucket % kRingSize] = nodes_[parent].next_in_bucket;
      expand(parent, steps_only);
      query.work.expand(1);
      query.work.tick(16);
    }
    if (!goal_node()) return {kNoPath};
    Index steps = 0;
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent])
      steps += count_steps(nodes_[node->parent].at, node->at);
    return {steps, double(nodes_[goal_node()].cost) / double(lengths_.straight)};
  }

  // A node is reached from its parent by a diagonal run and then a straight one. If there are no
  // diagonals, the first run is vertical.
  void trace(const Query&, const Path& path) override {
    const bool has_diagonals = rules_.has_diagonals();
    Index step = path.steps;
    path.set(step, goal_);
    for (const Node* node = &nodes_[goal_node()]; node->parent; node = &nodes_[node->parent]) {
      const Point from = nodes_[node->parent].at, to = node->at;
      const int down = to.row - from.row, right = to.col - from.col;
      const int total = count_steps(from, to);
      const int first = has_diagonals ? std::min(std::abs(down), std::abs(right)) : std::abs(down);
      step -= total;
      const Point bend =
          path.set_run(step, from, {sign(down), has_diagonals ? sign(right) : 0}, first);
      path.set_run(step + first, bend, {sign(to.row - bend.row), sign(to.col - bend.col)},
                   total - first);
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    return seen_.has(position_of(cell.point()));
  }

 private:
  static constexpr int kMaxDiagonal = 128;  // a longer diagonal jump is made in parts
  static constexpr int kMaxChildren = 8 * kMaxDiagonal + 16;
  // The number of buckets. They span more than one jump can add to a cost plus its heuristic.
  static constexpr Index kRingSize = 8192;

  struct Node {
    Index cost;
    Point at;
    uint32_t parent, next_in_bucket;
    uint16_t bucket;
    uint8_t moves;      // to make from this node
    uint8_t all_moves;  // those of all the cell's nodes with this cost
  };

  // This is the cell's position both in `seen_` and in the plane of rows.
  Index position_of(Point cell) const { return seen_.position(cell.row, cell.col); }
  int count_steps(Point one, Point other) const {
    const int down = std::abs(one.row - other.row), right = std::abs(one.col - other.col);
    return rules_.has_diagonals() ? std::max(down, right) : down + right;
  }
  Index bucket_of(Point at, Index cost) const {
    return (cost + lengths_.distance(at, goal_)) >> bucket_shift_;
  }
  uint32_t goal_node() const { return seen_.has(goal_position_) ? latest_[goal_position_] : 0; }

  // Undoes the last search, and adds the start's node.
  void begin(const Query& query) {
    for (const Node& node : nodes_) {
      seen_.clear_word(position_of(node.at));
      buckets_[node.bucket] = 0;
    }
    nodes_.clear();
    nodes_.push({});  // number 0 means no node
    goal_ = query.goal.point();
    goal_position_ = position_of(goal_);
    nodes_.reserve_more(1);
    add_node(0, query.start.point(), kAtStart, 0);
  }

  // Gives a cell a node, unless it already has one that is as good.
  void add_node(uint32_t parent, Point at, int entered_by, Index cost) {
    const Index position = position_of(at);
    unsigned known = 0;
    if (seen_.has(position)) {
      Node& old = nodes_[latest_[position]];
      if (old.cost < cost) return;
      if (old.cost == cost) known = old.all_moves;
      if (old.cost > cost) old.moves = 0;
    }
    const unsigned moves = successors_(entered_by, rows_->plane.look_around(position)) & ~known;
    if (!moves && position != goal_position_) return;
    const auto number = uint32_t(nodes_.size());
    const auto bucket = uint16_t(bucket_of(at, cost) & (kRingSize - 1));
    seen_.set(position);
    latest_[position] = number;
    const uint32_t next = std::exchange(buckets_[bucket], number);
    nodes_[number] = {cost, at, parent, next, bucket, uint8_t(moves), uint8_t(moves | known)};
    nodes_.set_end(nodes_.end() + 1);
  }

  template <int Down, int Right>
  [[gnu::always_inline]] void jump_straight(uint32_t parent, Point at, Index cost) {
    const int length =
        Down ? lines_->columns.jump<Down + Right>(at.col, at.row, goal_.col, goal_.row)
             : lines_->rows.jump<Down + Right>(at.row, at.col, goal_.row, goal_.col);
    if (!length) return;
    constexpr int kMove = Down ? Down > 0 : 2 + (Right > 0);  // its number in `kKingMoves`
    const Point to{at.row + length * Down, at.col + length * Right};
    add_node(parent, to, kMove, cost + length * lengths_.straight);
  }

  // With four neighbours, this plays the part of a diagonal jump. It pauses on the goal's row.
  template <int Move>
  void jump_vertically(uint32_t parent, Point at, Index cost) {
    constexpr int kDown = Move ? 1 : -1;
    const int to_goal = (goal_.row - at.row) * kDown;
    int steps_left = to_goal > 0 ? std::min(to_goal, kMaxDiagonal) : tuning::kMaxJumpAway;
    do {
      at.row += kDown;
      cost += lengths_.straight;
      if (--steps_left == 0) return add_node(parent, at, Move, cost);
      jump_straight<0, -1>(parent, at, cost);
      jump_straight<0, 1>(parent, at, cost);
    } while (rows_->plane.has(position_of({at.row + kDown, at.col})));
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
      constexpr unsigned kVertical = 0b0011, kHorizontal = 0b1100;
      const bool is_toward = (goal_.row - at.row) * kDown > 0 && (goal_.col - at.col) * kRight > 0;
      const unsigned natural = successors_(Move, kAllOpen);
      unsigned steps_left = is_toward ? kMaxDiagonal : tuning::kMaxJumpAway;
      for (unsigned moves = natural; moves >> Move & 1; --steps_left) {
        at = {at.row + kDown, at.col + kRight};
        cost += lengths_.diagonal;
        moves = successors_(Move, rows_->plane.look_around(position_of(at)));
        if (moves & ~natural || !steps_left || at == goal_) return add_node(parent, at, Move, cost);
        if (moves & kVertical) jump_straight<kDown, 0>(parent, at, cost);
        if (moves & kHorizontal) jump_straight<0, kRight>(parent, at, cost);
      }
    }
  }

  // The move that heads for the goal is made last, so that its node is the next to be taken.
  void expand(uint32_t parent, bool steps_only) {
    // The bit of the move in each direction, in reading order.
    static constexpr std::array<uint8_t, 9> kToward{16, 1, 32, 4, 0, 8, 64, 2, 128};
    static constexpr std::array kJumps{&Jumps::jump<0>, &Jumps::jump<1>, &Jumps::jump<2>,
                                       &Jumps::jump<3>, &Jumps::jump<4>, &Jumps::jump<5>,
                                       &Jumps::jump<6>, &Jumps::jump<7>};
    const Node node = nodes_[parent];
    const unsigned toward =
        node.moves & kToward[3 * sign(goal_.row - node.at.row) + sign(goal_.col - node.at.col) + 4];
    for (unsigned moves = (node.moves ^ toward) | toward << 8; moves; moves &= moves - 1) {
      const int move = lowest_bit(moves) % 8;
      if (steps_only) {
        // With unit diagonals, ties are so common that heading for the goal beats any pruning.
        const Point to{node.at.row + kKingMoves[move].row, node.at.col + kKingMoves[move].col};
        add_node(parent, to, kAtStart, node.cost + 1);
      } else {
        (this->*kJumps[move])(parent);
      }
    }
  }

  Rules rules_;
  IntegerLengths lengths_;
  const Successors& successors_;
  const RowBits* rows_ = nullptr;
  const JumpLines* lines_ = nullptr;  // null on a cluttered grid
  Plane seen_;                        // the cells that have a node
  Array<uint32_t> latest_;            // for each of those, its newest node
  Array<uint32_t> buckets_;           // the top node of each
  List<Node> nodes_;
  Point goal_{};
  Index goal_position_ = 0;
  int bucket_shift_;  // a bucket spans 2 to this power
};

}  // namespace mazevec
