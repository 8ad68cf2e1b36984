// One bit-parallel wave over many tiles, for four or eight neighbours. It fills a field, or reaches
// for a set of cells. `digits.h` explains how the steps are counted. It gives up in corridors,
// where a tile has few new cells at each step.
//
// On a directed grid, each tile has one more mask for each move.
//
// A reach looks for the goal after each turn, and its path is walked back down the counts. Where
// moves can be reversed, neighbours differ by one step at most. The low digits are then enough, so
// the high ones are not kept, which halves the memory.
#pragma once

#include "tuning.h"
#include "wave/digits.h"

namespace mazevec {

class TileField final : public Kernel {
 public:
  TileField(const Shape& shape, const Rules& rules)
      : tiling_(shape, rules.has_diagonals()),
        neighbours_(rules.has_diagonals() ? 8 : 4),
        is_directed_(rules.directed) {
    if (!is_directed_) return;
    entrances_ = {tiling_.size() * neighbours_, Start::kUnset};
    entrances_loaded_ = {tiling_.size(), Start::kZeroed};
  }

  bool fill(const Field& field) override {
    if (spread(field, nullptr) == kGaveUp) return false;
    if (field.is_sampled) return true;
    with_spread(how_, [&](auto how) { write<how>(field); });
    return true;
  }

  double distance_at(const Field& field, Index flat) const override {
    const Point cell = field.layer.shape.cell_at(flat).point();
    return is_reached(cell) ? count_steps(cell) : kInfinity;
  }

  Found reach(const Field& field, const Endpoint& goal) override { return {spread(field, &goal)}; }

  void trace(const Query&, const Path& path) override {
    const int known_bits = keeps_turns_ ? ~0 : kTurnSteps - 1;
    Point at = nearest_;
    for (auto step = int(path.steps); step > 0; --step) {
      path.set(step, at);
      for (int from = 0;; ++from) {
        const Point near{at.row + kKingMoves[from].row, at.col + kKingMoves[from].col};
        if (!is_reached(near) || (count_steps(near) - (step - 1)) & known_bits) continue;
        const Node* node = tiling_.node_at(at.row, at.col);
        if (is_directed_ && !tile_has(entrances_of(node)[from], at.row, at.col)) continue;
        at = near;
        break;
      }
    }
    path.set(0, at);
  }

  bool has_reached(const Query&, Cell cell) const override { return is_reached(cell.point()); }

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
        if (is_directed_) load_entrances(field, node);
        if (goal) load_goal(field.layer.shape, *goal, node);
      }
      if (awake_.empty() || (turn - 1) * kTurnSteps > field.max_steps() + 1) return kNoPath;
      if (credit < 0 || turn > kMaxTurns) return kGaveUp;
      with_spread(
          how_, [&](auto how) { is_directed_ ? take_turn<how, true>() : take_turn<how, false>(); });
      if (goal) field.work.expand(count_fresh());
      credit += kTurnSteps * end_turn(turn) - tuning::kCellsPerTileTurn * awake_.size();
      field.work.tick(kTurnSteps * awake_.size());
      const Index steps = find_nearest(turn);
      if (steps != kNoPath) return steps;
    }
  }

  void begin(const Field& field, const Endpoint* goal) {
    how_ = choose_spread(field, neighbours_ == 8);
    keeps_turns_ = !goal || is_directed_;
    first_source_ = field.source(0).point();
    tiling_.restart();
    awake_.clear();
    goal_tiles_.clear();
    high_used_ = 0;
    for (Index k = 0; k < field.source_count; ++k) {
      const Point source = field.source(k).point();
      Node* node = tiling_.node_at(source.row, source.col);
      if (!any(node->frontier)) awake_.push(node);
      for (Tile* tile : {&node->reached[0], &node->counted, &node->low[count_low_digits(how_) - 1]})
        (*tile)[quarter_of(source.row, source.col)] |= only_cell(source);
      node->frontier |= only_cell(source);
      field.work.tick(1);
    }
  }

  Tile* entrances_of(const Node* node) const {
    return &entrances_[tiling_.number_of(node) * neighbours_];
  }

  // A forward wave enters a cell by its neighbour's move, and a backward one by the cell's own. The
  // bit of a neighbour outside the grid is some other cell's, but the wave never comes from there.
  // It is inside the array, since only the planes after the first are read at a negative offset.
  void load_entrances(const Field& field, const Node* node) {
    const Word wanted = 2 * field.layer.identity + field.backward;
    if (std::exchange(entrances_loaded_[tiling_.number_of(node)], wanted) == wanted) return;
    for (int k = 0; k < neighbours_; ++k) {
      Layer permitted = field.layer.permitted(field.backward ? k : opposite_king_move(k));
      if (!field.backward)
        permitted.first += permitted.flat_index(kKingMoves[k].row, kKingMoves[k].col);
      entrances_of(node)[k] = read_tile(permitted, tiling_.corner_of(node));
    }
  }

  void load_goal(const Shape& shape, const Endpoint& goal, const Node* node) {
    const Point corner = tiling_.corner_of(node);
    auto read32 = [&, cells = shape.cells()](Index flat) { return goal.has32(flat, cells); };
    uint32_t columns = 0;
    for (int row = corner.row; row < std::min(corner.row + kTileSide, shape.rows); ++row)
      columns |= read32(shape.flat_index({0, row, corner.col}));
    if (columns) goal_tiles_.push({read_tile(shape, corner, read32), node});
  }

  template <Spread How, bool Directed>
  void take_turn() {
    constexpr bool kPairs = How == Spread::kChequered;
    for (int pair = 1; pair <= kTurnSteps / 2; ++pair) {
      const int digit = Counting<How>::digit_to_flip(kPairs ? pair : 2 * pair);
      step<How, Directed, 0>(kPairs ? digit : 0, false);
      step<How, Directed, 1>(digit, pair == kTurnSteps / 2);
    }
  }

  // Takes one step, and flips a digit. `Odd` is the parity of the step in its turn, counted from 0.
  template <Spread How, bool Directed, int Odd>
  [[gnu::always_inline]] void step(int digit, bool is_last) {
    constexpr bool kChequered = How == Spread::kChequered, kKing = How == Spread::kKing;
    constexpr int kFrom = kChequered ? 0 : Odd, kTo = kChequered ? 0 : 1 - Odd;
    const Index across = tiling_.across();
    for (Node* node : awake_) {
      auto set = [=](int down, int right) -> const Tile& {
        return node[down * across + right].reached[kFrom];
      };
      const Tile* entrances = Directed ? entrances_of(node) : nullptr;
      Quarter frontier{};
      unroll<kChequered ? 2 : 4>([&](auto k) __attribute__((always_inline)) {
        constexpr int kQ = kChequered ? quarter_in(Odd, k) : k;
        const Quarter near = Directed ? dilate<kQ, kKing>(set, entrances) : dilate<kQ, kKing>(set);
        const Quarter before = node->reached[kFrom][kQ];
        const Quarter reached = before | (near & node->open[kQ]);
        node->reached[kTo][kQ] = reached;
        node->low[digit][kQ] ^= reached;
        frontier |= reached ^ before;
      });
      if (is_last) node->frontier = frontier;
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
        const Point corner = tiling_.corner_of(goal.node);
        for (int lane = 0; lane < 16; ++lane) {
          for (unsigned rest = found[lane]; rest; rest &= rest - 1) {
            const Point cell{corner.row + 2 * lowest_bit(rest) + quarter / 2,
                             corner.col + 2 * lane + quarter % 2};
            const int steps = count_steps(cell) + (keeps_turns_ ? 0 : kTurnSteps * turn);
            if (steps < least) nearest_ = cell;
            least = std::min<Index>(least, steps);
          }
        }
      }
    }
    return least == kUnlimited ? kNoPath : least;
  }

  // The cell may be one step outside the grid.
  bool is_reached(Point cell) const {
    return tile_has(tiling_.node_at(cell.row, cell.col)->reached[0], cell.row, cell.col);
  }

  // Returns a function that gives a tile's digits, from the lowest.
  auto digits_of(const Node* node, int low_digits) const {
    return [=, this, number = tiling_.number_of(node)](int k) -> const Tile& {
      return k < low_digits ? node->low[k] : high_[k - low_digits][number];
    };
  }

  // Returns the steps to a reached cell. Unless turns are kept, it counts as reached in turn 0.
  int count_steps(Point cell) const {
    if (cell == first_source_) return 0;
    const int low_digits = count_low_digits(how_);
    const auto digit = digits_of(tiling_.node_at(cell.row, cell.col), low_digits);
    return read_step_count(how_, digit, low_digits + high_used_, colour_of(first_source_), cell);
  }

  // Converts the digits to numbers, one row of tiles at a time.
  template <Spread How>
  void write(const Field& field) {
    constexpr int kLowDigits = count_low_digits(How);
    const Shape& shape = field.layer.shape;
    const Index pitch = kTileSide * (tiling_.across() | 1);
    if (!band_.size()) band_ = {kTileSide * pitch, Start::kUnset};
    for (int top = 0; top < shape.rows; top += kTileSide) {
      const int height = std::min(shape.rows - top, kTileSide);
      for (int left = 0; left < shape.cols; left += kTileSide) {
        const auto digit = digits_of(tiling_.node_at(top, left), kLowDigits);
        read_steps<How>(digit, kLowDigits + high_used_, height, colour_of(first_source_),
                        &band_[left], pitch);
      }
      if (first_source_.row / kTileSide == top / kTileSide)  // a chequered wave's count is off here
        band_[first_source_.row % kTileSide * pitch + first_source_.col] = 0;
      for (int row = 0; row < height; ++row) write_rows(&band_[row * pitch], pitch, 1, field);
      field.work.tick(shape.cols);
    }
  }

  Tiling<Waves> tiling_;
  Tiling<Waves>::Nodes awake_;
  int neighbours_;
  bool is_directed_;
  Array<Tile> entrances_;         // for each tile and neighbour, as `dilate` takes them
  Array<Word> entrances_loaded_;  // for each tile, the layer and the direction that those are of
  Array<int16_t> band_;           // the steps of one row of tiles
  std::array<Array<Tile>, kHighDigits> high_;  // each high digit, for every tile
  int high_used_ = 0;

  // The last wave.
  Spread how_ = Spread::kStraight;
  bool keeps_turns_ = true;  // whether it writes the high digits
  Point first_source_{};
  List<GoalTile> goal_tiles_;  // those that it has come near
  Point nearest_{};
};

}  // namespace mazevec
