// One bit-parallel wave over many tiles, for four, six or eight neighbours. It fills a field, or
// reaches for a set of cells. `digits.h` explains how the steps are counted. It gives up in
// corridors, where a tile has few new cells at each step.
//
// On a directed grid, each tile has a mask for each move in place of its open cells. A move between
// floors needs no shift, and `seams.h` adds the moves across a seam.
//
// A reach looks for the goal after each turn, and its path is walked back down the counts. Where
// moves can be reversed, neighbours differ by one step at most. The low digits are then enough, so
// the high ones are not kept, which halves the memory.
#pragma once

#include "tuning.h"
#include "wave/digits.h"
#include "wave/seams.h"

namespace mazevec {

class TileField final : public Kernel {
 public:
  TileField(const Shape& shape, const Rules& rules)
      : shape_(shape),
        rules_(rules),
        moves_(Layout(shape), rules),
        tiling_(shape, rules),
        seams_(shape, rules) {
    if (!rules.directed) return;
    entrances_ = {tiling_.size() * 4 * moves_.size(), Start::kUnset};
    entrances_loaded_ = {tiling_.size(), Start::kZeroed};
  }

  bool fill(const Field& field) override {
    if (spread(field, nullptr) == kGaveUp) return false;
    if (field.is_sampled) return true;
    with_spread(how_, [&](auto how) { write<how>(field); });
    return true;
  }

  double distance_at(const Field&, Index flat) const override {
    const Cell cell = shape_.cell_at(flat);
    return is_reached(cell) ? count_steps(cell) : kInfinity;
  }

  Found reach(const Field& field, const Endpoint& goal) override { return {spread(field, &goal)}; }

  void trace(const Query&, const Path& path) override {
    const int known_bits = keeps_turns_ ? ~0 : kTurnSteps - 1;
    Cell at = nearest_;
    for (auto step = int(path.steps); step > 0; --step) {
      path.set(step, at);
      for (int from = 0;; ++from) {
        const std::optional<Cell> near = find_cell(shape_, rules_, at + moves_[from].delta);
        if (!near || !is_reached(*near) || (count_steps(*near) - (step - 1)) & known_bits) continue;
        const Quarter entered = enterable(tiling_.node_at(at), from, quarter_of(at.row, at.col));
        if (!any(entered & only_cell(at.point()))) continue;
        at = *near;
        break;
      }
    }
    path.set(0, at);
  }

  bool has_reached(const Query&, Cell cell) const override { return is_reached(cell); }

 private:
  struct Waves {
    std::array<Tile, 2> reached;  // written alternately; a chequered wave needs only the first
    Tile counted;                 // what was reached when the turn began
    std::array<Tile, 4> low;      // the low digits
  };
  using Node = Tiling<Waves>::Node;

  // The cells of the goal in one tile.
  struct GoalTile {
    Tile cells;
    const Node* node;
  };

  // Returns `kGaveUp`, or else the steps to the goal. Without a goal, that is `kNoPath`.
  Index spread(const Field& field, const Endpoint* goal) {
    begin(field, goal);
    // The credit is how many cells the wave is ahead of what the queue would have reached by now.
    Index credit = tuning::kFieldCredit + field.layer.shape.cells() / tuning::kCellsPerFieldCredit;
    for (int turn = 1;; ++turn) {
      for (const Node* node : tiling_.wake(field.layer, awake_)) {
        if (rules_.directed) load_entrances(field, node);
        if (goal) load_goal(*goal, node);
      }
      skip_full_tiles();
      if (awake_.empty() || (turn - 1) * kTurnSteps > field.max_steps() + 1) return kNoPath;
      if (credit < 0 || turn > kMaxTurns) return kGaveUp;
      seams_.list_crossings(tiling_, awake_, [&](const Node* node, int from, int quarter) {
        return enterable(node, count_floor_moves() + from, quarter);
      });
      rules_.directed ? take_turn<true>() : take_turn<false>();
      if (goal) field.work.expand(count_fresh());
      credit += kTurnSteps * end_turn(turn) - tuning::kCellsPerTileTurn * awake_.size();
      field.work.tick(kTurnSteps * awake_.size());
      const Index steps = find_nearest(turn);
      if (steps != kNoPath) return steps;
    }
  }

  void begin(const Field& field, const Endpoint* goal) {
    how_ = choose_spread(field, rules_);
    keeps_turns_ = !goal || rules_.directed;
    first_source_ = field.source(0);
    tiling_.restart();
    awake_.clear();
    goal_tiles_.clear();
    high_used_ = 0;
    for (Index k = 0; k < field.source_count; ++k) {
      const Cell cell = field.source(k);
      const Point source = cell.point();
      Node* node = tiling_.node_at(cell);
      if (!any(node->frontier)) awake_.push(node);
      for (Tile* tile : {&node->reached[0], &node->counted, &node->low[count_low_digits(how_) - 1]})
        (*tile)[quarter_of(source.row, source.col)] |= only_cell(source);
      node->frontier |= only_cell(source);
      field.work.tick(1);
    }
  }

  // A tile behind the frontier is often woken when it has no cell left to reach.
  void skip_full_tiles() {
    Node** end = awake_.begin();
    for (Node* node : awake_) {
      Quarter unreached{};
      unroll<4>([&](auto k) { unreached |= node->open[k] & ~node->reached[0][k]; });
      *end = node;
      end += any(unreached);
    }
    awake_.set_end(end);
  }

  // In a volume, the first two moves are between floors.
  int count_floor_moves() const { return shape_.ndim == 3 ? 2 : 0; }

  // Returns a mask for each move: the cells of a quarter that can be entered from the neighbour
  // that it leads to.
  Quarter* entrances_of(const Node* node, int quarter) const {
    return &entrances_[(4 * tiling_.number_of(node) + quarter) * moves_.size()];
  }

  // Returns one of those masks, on any grid.
  Quarter enterable(const Node* node, int from, int quarter) const {
    return rules_.directed ? entrances_of(node, quarter)[from] : node->open[quarter];
  }

  // A forward wave enters a cell by its neighbour's move, and a backward one by the cell's own.
  void load_entrances(const Field& field, const Node* node) {
    const Word wanted = 2 * field.layer.identity + field.backward;
    if (std::exchange(entrances_loaded_[tiling_.number_of(node)], wanted) == wanted) return;
    const Cell corner = tiling_.corner_of(node);
    for (int k = 0; k < moves_.size(); ++k) {
      const Layer permitted = field.layer.permitted(field.backward ? k : moves_[k].opposite);
      const Tile cells = read_shifted(permitted, corner, field.backward ? Cell{} : moves_[k].delta);
      for (int quarter = 0; quarter < 4; ++quarter)
        entrances_of(node, quarter)[k] = cells[quarter] & node->open[quarter];
    }
  }

  // Returns the cells of a tile whose neighbours at `delta` are open in a layer.
  Tile read_shifted(const Layer& layer, Cell corner, Cell delta) const {
    const Cell first = corner + delta, last = first + Cell{0, kTileSide - 1, kTileSide - 1};
    if (shape_.contains(first) && shape_.contains(last)) return read_tile(layer, first);
    std::array<uint32_t, kTileSide> rows;
    for (int down = 0; down < std::min(shape_.rows - corner.row, kTileSide); ++down)
      rows[down] = uint32_t(layer.open_from(first + Cell{0, down, 0}, rules_));
    return read_tile(shape_, corner, [&](int down) { return rows[down]; });
  }

  void load_goal(const Endpoint& goal, const Node* node) {
    const Cell corner = tiling_.corner_of(node);
    auto read_row = [&, first = shape_.flat_index(corner), cells = shape_.cells()](Index down) {
      return goal.has32(first + down * shape_.cols, cells);
    };
    uint32_t columns = 0;
    for (int down = 0; down < std::min(shape_.rows - corner.row, kTileSide); ++down)
      columns |= read_row(down);
    if (columns) goal_tiles_.push({read_tile(shape_, corner, read_row), node});
  }

  template <bool Directed>
  void take_turn() {
    if (shape_.ndim == 3)
      take_turn<Spread::kStraight, Directed, true>();
    else
      with_spread(how_, [&](auto how) { take_turn<how, Directed, false>(); });
  }

  template <Spread How, bool Directed, bool HasFloors>
  [[gnu::noinline]] void take_turn() {
    constexpr bool kPairs = How == Spread::kChequered;
    for (int pair = 1; pair <= kTurnSteps / 2; ++pair) {
      const int digit = Counting<How>::digit_to_flip(kPairs ? pair : 2 * pair);
      step<How, Directed, HasFloors, 0>(kPairs ? digit : 0, false);
      step<How, Directed, HasFloors, 1>(digit, pair == kTurnSteps / 2);
    }
  }

  // Takes one step, and flips a digit. `Odd` is the parity of the step in its turn, counted from 0.
  template <Spread How, bool Directed, bool HasFloors, int Odd>
  [[gnu::always_inline]] void step(int digit, bool is_last) {
    constexpr bool kChequered = How == Spread::kChequered, kKing = How == Spread::kKing;
    constexpr int kFrom = kChequered ? 0 : Odd, kTo = kChequered ? 0 : 1 - Odd;
    constexpr int kFloorMoves = HasFloors ? 2 : 0, kMoves = kFloorMoves + (kKing ? 8 : 4);
    const Index across = tiling_.across();
    for (Node* node : awake_) {
      auto set = [=](int down, int right) -> const Tile& {
        return node[down * across + right].reached[kFrom];
      };
      const Tile& front = node[HasFloors ? node->front : 0].reached[kFrom];
      const Tile& back = node[HasFloors ? node->back : 0].reached[kFrom];
      const Quarter* all_entrances = Directed ? entrances_of(node, 0) : nullptr;
      Quarter frontier{};
      unroll<kChequered ? 2 : 4>([&](auto k) __attribute__((always_inline)) {
        constexpr int kQ = kChequered ? quarter_in(Odd, k) : k;
        Quarter near;
        if constexpr (Directed) {
          const Quarter* entrances = all_entrances + Index{kQ} * kMoves;
          near = dilate<kQ, kKing>(set, entrances + kFloorMoves);
          if (HasFloors) near |= (front[kQ] & entrances[0]) | (back[kQ] & entrances[1]);
        } else {
          near = dilate<kQ, kKing>(set);
          if (HasFloors) near |= front[kQ] | back[kQ];
          near &= node->open[kQ];
        }
        const Quarter before = node->reached[kFrom][kQ];
        const Quarter reached = before | near;
        node->reached[kTo][kQ] = reached;
        node->low[digit][kQ] ^= reached;
        frontier |= reached ^ before;
      });
      if (is_last) node->frontier = frontier;
    }
    if constexpr (How == Spread::kStraight) {
      auto wave = [](const Node* node) -> const Tile& { return node->reached[kFrom]; };
      seams_.cross(wave, [&](Node* node, int quarter, Quarter near) {
        const Quarter added = near & ~node->reached[kTo][quarter];
        node->reached[kTo][quarter] |= added;
        node->low[digit][quarter] ^= added;
        if (is_last) node->frontier |= added;
      });
    }
  }

  static Tile find_fresh(const Node* node) {
    Tile fresh;
    unroll<4>([&](auto k) { fresh[k] = node->reached[0][k] ^ node->counted[k]; });
    return fresh;
  }

  // Returns how many cells this turn has reached.
  Index count_fresh() const {
    Index count = 0;
    for (const Node* node : awake_) count += count_cells(find_fresh(node));
    return count;
  }

  // Writes a turn's number to the cells that it reached, if those are kept. Returns an estimate of
  // the frontier's size.
  Index end_turn(int turn) {
    const unsigned number = keeps_turns_ ? turn : 0;
    if (number >> high_used_) {
      Array<Tile>& digit = high_[high_used_++];
      if (digit.size())
        digit.zero();
      else
        digit = {tiling_.size(), Start::kZeroed};
    }
    Index frontier = 0;
    for (Node* node : awake_) {
      const Tile fresh = find_fresh(node);
      node->counted = node->reached[0];
      for (unsigned rest = number; rest; rest &= rest - 1) {
        Tile& digit = high_[lowest_bit(rest)][tiling_.number_of(node)];
        unroll<4>([&](auto k) { digit[k] |= fresh[k]; });
      }
      frontier += count_bits(to_bits(Bytes(node->frontier)));
    }
    return frontier;
  }

  // If this turn has reached the goal, sets `nearest_` and returns the steps to it.
  Index find_nearest(int turn) {
    Index least = kUnlimited;
    for (const GoalTile& goal : goal_tiles_) {
      for (int quarter = 0; quarter < 4; ++quarter) {
        const Quarter found = goal.cells[quarter] & goal.node->reached[0][quarter];
        if (!any(found)) continue;
        const Cell corner = tiling_.corner_of(goal.node);
        for (int lane = 0; lane < 16; ++lane) {
          for (unsigned rest = found[lane]; rest; rest &= rest - 1) {
            const Cell cell =
                corner + Cell{0, 2 * lowest_bit(rest) + quarter / 2, 2 * lane + quarter % 2};
            const int steps = count_steps(cell) + (keeps_turns_ ? 0 : kTurnSteps * turn);
            if (steps < least) nearest_ = cell;
            least = std::min<Index>(least, steps);
          }
        }
      }
    }
    return least == kUnlimited ? kNoPath : least;
  }

  bool is_reached(Cell cell) const {
    return tile_has(tiling_.node_at(cell)->reached[0], cell.row, cell.col);
  }

  // Returns a function that gives a tile's digits, from the lowest.
  auto digits_of(const Node* node, int low_digits) const {
    return [=, this, number = tiling_.number_of(node)](int k) -> const Tile& {
      return k < low_digits ? node->low[k] : high_[k - low_digits][number];
    };
  }

  // Returns the steps to a reached cell. Unless turns are kept, it counts as reached in turn 0.
  int count_steps(Cell cell) const {
    if (cell == first_source_) return 0;
    const int low_digits = count_low_digits(how_);
    const auto digit = digits_of(tiling_.node_at(cell), low_digits);
    return read_step_count(how_, digit, low_digits + high_used_, colour_of(first_source_.point()),
                           cell.point());
  }

  // Converts the digits to numbers, one row of tiles at a time.
  template <Spread How>
  void write(const Field& field) {
    constexpr int kLowDigits = count_low_digits(How);
    const Index pitch = kTileSide * (tiling_.across() | 1);
    const Colour source_colour = colour_of(first_source_.point());
    if (!band_.size()) band_ = {kTileSide * pitch, Start::kUnset};
    for (int floor = 0; floor < shape_.floors; ++floor) {
      for (int top = 0; top < shape_.rows; top += kTileSide) {
        const int height = std::min(shape_.rows - top, kTileSide);
        for (int left = 0; left < shape_.cols; left += kTileSide) {
          const auto digit = digits_of(tiling_.node_at({floor, top, left}), kLowDigits);
          read_steps<How>(digit, kLowDigits + high_used_, height, source_colour, &band_[left],
                          pitch);
        }
        // A chequered wave's count is off at its source.
        if (How == Spread::kChequered && first_source_.row / kTileSide == top / kTileSide)
          band_[first_source_.row % kTileSide * pitch + first_source_.col] = 0;
        for (int row = 0; row < height; ++row) write_rows(&band_[row * pitch], pitch, 1, field);
        field.work.tick(shape_.cols);
      }
    }
  }

  Shape shape_;
  Rules rules_;
  Moves moves_;
  Tiling<Waves> tiling_;
  Seams<Node> seams_;
  Tiling<Waves>::Nodes awake_;
  Array<Quarter> entrances_;      // for each tile, quarter and move
  Array<Word> entrances_loaded_;  // for each tile, the layer and the direction that those are of
  Array<int16_t> band_;           // the steps of one row of tiles
  std::array<Array<Tile>, kHighDigits> high_;  // each high digit, for every tile
  int high_used_ = 0;

  // The last wave.
  Spread how_ = Spread::kStraight;
  bool keeps_turns_ = true;  // whether it writes the high digits
  Cell first_source_{};
  List<GoalTile> goal_tiles_;  // those that it has come near
  Cell nearest_{};
};

}  // namespace mazevec
