// The detour search: a flood toward the goal, 64 cells to a word, with one level for each detour.
//
// A path's length is the Manhattan distance between its endpoints, plus twice its moves away from
// the target (Hadlock, 1977). So level k floods every cell that k such moves can reach. Moves
// toward the target are free: along a row they take one addition, and to the next row one `and`.
//
//     . . . . .      1 1 1 1 2      Level 0 is all that S reaches by moves right and down. Going
//     S . . # .      0 0 0 # 2      up is a move away from G, so the top row is in level 1, as far
//     . # . # .      0 # 0 # 2      as G's column. Passing that is a second move away. G is in
//     . . # G .      0 0 # 2 2      level 2, so the path has 5 + 2 × 2 steps.
//
// The grid is cut into *blocks* of 8 rows by 64 columns, counted from the target and made when the
// wave reaches them. Those to the target's right are mirrored, and those below it are upside down.
// So in every block, a move toward the target goes to a higher bit or a later line.
#pragma once

#include "grid/sampling.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class Flood {
 public:
  explicit Flood(const Shape& shape)
      : across_(shape.cols / 64 + 4),
        numbers_((shape.rows / kLines + 4) * across_, Start::kZeroed) {}

  Index level = 0;
  Index visits = 0;  // to blocks, in all levels
  Index cells = 0;   // that it has reached

  void begin(const Layer& layer, Point origin, Point target) {
    for (const Block& block : blocks_) numbers_[slot(block.at)] = 0;
    blocks_.clear();
    seeded_.clear();
    visited_.clear();
    blocks_.push({});  // number 0 stands for every block that the wave has not reached
    layer_ = &layer;
    origin_ = origin;
    target_ = target;
    middle_ = {target.row / kLines + 1, target.col / 64 + 1};
    shift_ = {(middle_.row + 1) * kLines - 1 - target.row, (middle_.col + 1) * 64 - 1 - target.col};
    level = visits = cells = 0;
    const Spot spot = locate(origin.row, origin.col);
    blocks_.reserve_more(1);
    seed(spot.at, [&](int line) { return Word{line == spot.line} << spot.bit; });
  }

  // Floods until the number of steps is known, and returns it. Gives up when `visits` reaches
  // `max_visits`, and can then be resumed.
  Index run(Index max_visits, Work& work) {
    while (true) {
      if (seeded_.empty()) seed_next_level();
      if (seeded_.empty()) return kNoPath;
      if (visits >= max_visits) return kGaveUp;
      ++visits;
      if (visit(seeded_.pop(), work)) return manhattan(origin_, target_) + 2 * level;
    }
  }

  // Writes the path from the target, stepping `cell` by `direction`. The previous cell is either a
  // neighbour in the same level that is farther from the target, or a nearer one in the level
  // before. The parity of its level tells the two distance.
  void walk_back(Point* cell, int direction, Index steps) const {
    Point at = target_;
    int odd = int(level & 1);
    *cell = at;
    while (steps) {
      const Spot spot = locate(at.row, at.col);
      const auto& lines = blocks_[numbers_[slot(spot.at)]].reached[odd];
      const Point away{at.row > target_.row ? 1 : -1, at.col > target_.col ? 1 : -1};
      for (int line = spot.line, bit = spot.bit; steps; --steps) {  // outward within the block
        const int aside = int(lines[line] << 1 >> bit & 1);
        const int back = int(lines[(line - 1) & (kLines - 1)] >> bit & (line > 0)) & ~aside;
        if (!(aside | back)) break;
        bit -= aside;
        line -= back;
        at = {at.row + (away.row & -back), at.col + (away.col & -aside)};
        cell += direction;
        *cell = at;
      }
      if (!steps) break;
      // Take one step of any other kind, trying the four directions in turn.
      for (Point move{away.row, 0};; move = {move.col, -move.row}) {
        const int nearer =
            Index(move.row) * (target_.row - at.row) + Index(move.col) * (target_.col - at.col) > 0;
        if (!holds(odd ^ nearer, at.row + move.row, at.col + move.col)) continue;
        at = {at.row + move.row, at.col + move.col};
        cell += direction;
        *cell = at;
        odd ^= nearer;
        --steps;
        break;
      }
    }
  }

  // Returns whether a cell was reached in an odd level, or in an even one.
  bool holds(int odd, int row, int col) const {
    const Spot spot = locate(row, col);
    return blocks_[numbers_[slot(spot.at)]].reached[odd][spot.line] >> spot.bit & 1;
  }

 private:
  static constexpr int kLines = 8;
  using Lines = std::array<Word, kLines>;

  struct Block {
    Lines free;                    // open, and not reached
    Lines seeds;                   // known to be in this level, but not yet flooded from
    std::array<Lines, 2> reached;  // in even levels, and in odd ones
    Word columns, top;             // of this level's cells: all lines merged, and the first line
    Point at;                      // its row and column among the blocks
    bool is_seeded, is_visited;    // whether it is in `seeded_`, and in `visited_`
  };

  struct Spot {  // where a cell is stored
    Point at;
    int line, bit;
  };

  Index slot(Point at) const { return at.row * across_ + at.col; }

  Spot locate(int row, int col) const {
    row += shift_.row;
    col += shift_.col;
    const Point at{row >> 3, col >> 6};
    return {at, (row ^ -(at.row > middle_.row)) & 7, (col ^ -(at.col > middle_.col)) & 63};
  }

  uint32_t make_block(Point at) {
    const auto number = uint32_t(blocks_.size());
    numbers_[slot(at)] = number;
    Block& block = *blocks_.end();
    blocks_.set_end(&block + 1);
    block.seeds = block.reached[0] = block.reached[1] = {};
    block.at = at;
    block.columns = block.top = 0;
    block.is_seeded = block.is_visited = false;
    const Layer layer = *layer_;
    const int top = at.row * kLines - shift_.row, left = at.col * 64 - shift_.col;
    const int first = std::max(left, 0), count = std::min(left + 64, layer.shape.cols) - first;
    const bool is_flipped = at.row > middle_.row, is_mirrored = at.col > middle_.col;
    const Index cols = layer.shape.cols;
    layer.pack_rows(top, kLines);
    for (const int half : {0, 4}) {
      const int row = top + (is_flipped ? kLines - 1 - half : half);
      const int down = is_flipped ? -1 : 1;
      auto is_inside = [&](int line) {
        return count > 0 && unsigned(row + line * down) < unsigned(layer.shape.rows);
      };
      auto read = [&](int line) {
        return is_inside(line) ? layer.open((row + line * down) * cols + first, count) : 0;
      };
      const Words open = is_inside(0) && is_inside(3)
                             ? layer.open_four(row * cols + first, down * cols, count)
                             : Words{read(0), read(1), read(2), read(3)};
      const Words aligned = open << ((first - left) & 63);
      store(&block.free[half], is_mirrored ? mirror(aligned) : aligned);
    }
    return number;
  }

  // Adds `seeds(line)` to each line of a block. `blocks_` must have the capacity to make it.
  template <class Seeds>
  [[gnu::always_inline]] void seed(Point at, const Seeds& seeds) {
    const uint32_t number = numbers_[slot(at)];
    seed(number ? number : make_block(at), seeds);
  }
  template <class Seeds>
  [[gnu::always_inline]] void seed(uint32_t number, const Seeds& seeds) {
    Block& block = blocks_[number];
    Word added = 0;
    unroll<kLines>([&](auto line) {
      const Word open = seeds(line) & block.free[line];
      block.seeds[line] |= open;
      added |= open;
    });
    const bool is_new = (added != 0) & !block.is_seeded;
    uint32_t* end = seeded_.reserve_more(1);
    *end = number;
    block.is_seeded |= is_new;
    seeded_.set_end(end + is_new);
  }

  // Floods a block from its seeds, and seeds the next two blocks toward the target. Returns whether
  // the target was reached.
  bool visit(uint32_t number, Work& work) {
    blocks_.reserve_more(2);
    Block& block = blocks_[number];
    Lines& reached = block.reached[level & 1];
    Lines waves;
    Word wave = 0, columns = 0;
    int count = 0;
    unroll<kLines>([&](auto line) {
      const Word free = block.free[line];
      block.free[line] = missed_by_flood((block.seeds[line] | wave) & free, free);
      waves[line] = wave = free ^ block.free[line];
      block.seeds[line] = 0;
      reached[line] |= wave;
      columns |= wave;
      count += count_bits(wave);
    });
    block.columns |= columns;
    block.top |= waves[0];
    block.is_seeded = false;
    if (!std::exchange(block.is_visited, true)) visited_.push(number);
    cells += count;
    work.expand(count);

    // Blocks on the two sides of the target's column meet at their top bits, and those on the two
    // sides of its row at their last lines.
    const Point at = block.at;
    const Point gap{middle_.row - at.row, middle_.col - at.col};
    if (gap == Point{0, 0}) return wave & kTop;
    auto go_across = [&]() __attribute__((always_inline)) {
      if (!gap.col || !(columns & kTop)) return;
      const int entry = gap.col == -1 ? 63 : 0;
      seed({at.row, at.col + sign(gap.col)}, [&](int line) { return waves[line] >> 63 << entry; });
    };
    auto go_down = [&]() __attribute__((always_inline)) {
      if (!gap.row || !wave) return;
      const Point next{at.row + sign(gap.row), at.col};
      if (gap.row == -1) return seed(next, [&](int line) { return line == kLines - 1 ? wave : 0; });
      seed(next, [&](int line) { return line == 0 ? wave : 0; });
    };
    // The last block to be seeded is visited next. Preferring the axis with more distance left
    // heads for the target, and leaves most of the last level unflooded.
    const bool is_wide = 64 * std::abs(gap.col) > kLines * std::abs(gap.row);
    if (is_wide) go_down();
    go_across();
    if (!is_wide) go_down();
    return false;
  }

  // Seeds the cells that a move away from the target reaches from the last level.
  void seed_next_level() {
    for (const uint32_t number : visited_) {
      blocks_.reserve_more(4);
      Block& block = blocks_[number];
      const Lines& from = block.reached[level & 1];
      const Point at = block.at;
      const Point away{at.row > middle_.row ? 1 : -1, at.col > middle_.col ? 1 : -1};
      const Word columns = std::exchange(block.columns, 0);
      const Word top = std::exchange(block.top, 0);
      block.is_visited = false;
      if (columns & 1)
        seed({at.row, at.col + away.col}, [&](int line) { return from[line] << 63; });
      if (top)
        seed({at.row + away.row, at.col}, [&](int line) { return line == kLines - 1 ? top : 0; });
      if (at.col == middle_.col && columns & kTop)
        seed({at.row, at.col + 1}, [&](int line) { return from[line] & kTop; });
      if (at.row == middle_.row && from.back())
        seed({at.row + 1, at.col}, [&](int line) { return line == kLines - 1 ? from.back() : 0; });
      seed(number, [&](int line) {
        return from[line] >> 1 | (line + 1 < kLines ? from[(line + 1) % kLines] : 0);
      });
    }
    visited_.clear();
    ++level;
  }

  Index across_;
  Array<uint32_t> numbers_;  // each block's number in `blocks_`, or 0; with a border all round
  List<Block> blocks_;
  List<uint32_t> seeded_;   // a stack of the blocks to visit
  List<uint32_t> visited_;  // the blocks visited in this level
  const Layer* layer_ = nullptr;
  Point origin_{}, target_{};
  Point middle_{};  // the target's block, in which the target is the last cell
  Point shift_{};   // from coordinates in the grid to coordinates in the blocks
};

// A flood needs the same number of levels from either endpoint, but one direction may be far
// faster. A wave that starts in a pocket stays small while it climbs out, while one that ends there
// floods the whole map at each level. So each direction gets a short trial, which is also enough
// for goals that are near or sealed off.
class Detour final : public Kernel {
 public:
  Detour(const Shape& shape, const Rules&) : floods_{Flood(shape), Flood(shape)} {}

  Found search(const Query& query) override {
    const Point start = query.start.point(), goal = query.goal.point();
    const Index distance = manhattan(start, goal);
    const bool in_corridors =
        query.may_give_up && sample_surroundings(query.layer, goal) != Surroundings::kOpen;
    const Index trial =
        in_corridors ? 1 : tuning::kTrialVisits + distance / tuning::kStepsPerTrialVisit;
    for (const bool from_goal : {true, false}) {
      from_goal_ = from_goal;
      flood().begin(query.layer, from_goal_ ? goal : start, from_goal_ ? start : goal);
      if (const Index steps = flood().run(trial, query.work); steps != kGaveUp) return {steps};
      if (in_corridors) return {kGaveUp};
    }

    // Continue the flood that got through more levels, or else the one that reached fewer cells.
    const Flood &forward = floods_[0], &backward = floods_[1];
    from_goal_ = backward.level > forward.level ||
                 (backward.level == forward.level && backward.cells < forward.cells);
    if (!query.may_give_up) return {flood().run(kUnlimited, query.work)};

    // The next kernel's time is proportional to the area that its waves cover, and so is the
    // budget.
    const Index area =
        std::min(distance * distance, tuning::kMaxFloodAreaFactor * query.layer.shape.cells());
    if (flood().cells < tuning::kMinCellsPerFloodVisit * flood().visits &&
        forward.cells + backward.cells < tuning::kMinCellsPerFloodVisit * 2 * trial)
      return {kGaveUp};
    const Index budget = trial + area / tuning::kAreaPerFloodVisit;
    const Index steps =
        flood().run(std::min(tuning::kSpaciousTrialFactor * trial, budget), query.work);
    if (steps != kGaveUp || is_spacious(query.layer)) return {steps};  // fall back to jump points
    return {flood().run(budget, query.work)};
  }

  void trace(const Query&, const Path& path) override {
    flood().walk_back(path.points() + (from_goal_ ? 0 : path.steps), from_goal_ ? 1 : -1,
                      path.steps);
  }

  bool has_reached(const Query&, Cell cell) const override {
    const Flood& flood = floods_[from_goal_];
    return flood.holds(0, cell.row, cell.col) || flood.holds(1, cell.row, cell.col);
  }

 private:
  Flood& flood() { return floods_[from_goal_]; }

  std::array<Flood, 2> floods_;
  bool from_goal_ = true;
};

}  // namespace mazevec
