// Breadth-first search by dilating bits, on a grid so small that a row is one integer. A set of
// cells is then a *board* of a few vectors.
//
// Board k holds the cells that are reached at a time of k modulo 4. A neighbour of board k - 1
// is new, or already on board k, or on one of the two boards before. So a step is
//
//     board k = neighbours of board k - 1, if they are open and on neither of the two before
//
// and that one write both spreads the wave and records how to walk back.
//
// With four neighbours, `try_monotone` first looks for a path that never moves away from the goal.
// The waves run only if there is none.
//
// With four neighbours, every move changes colour on a chessboard. So if the start's wave is on
// black when the goal's is on white, one dilation moves both, and neither disturbs the other. If
// the endpoints have the same colour, the goal's wave starts one step late. Here are their times:
//
//     maze           start's wave   goal's wave
//     S . . . .      0 1 2 3 4      . . . 4 3      They meet where the times differ by one.
//     . # # # .      1 # # # .      . # # # 2      The path has 3 + 4 steps, less the one
//     . # . . G      2 # . . .      . # 3 2 1      by which the goal's wave was late.
//
// Diagonal moves do not change colour, so with eight neighbours there is one wave, from the goal.
// It dilates all the cells that it has reached, which takes fewer operations, and keeps their times
// in two digits of a Gray code. The four boards are made from those digits at the end.
//
// The board of open cells is at most 512 bytes, so each thread has its own, beside its waves.
#pragma once

#include "grid/layout.h"
#include "grid/sampling.h"
#include "tuning.h"
#include "wave/walk_back.h"

namespace mazevec {

// For each set of 3×3 cells, as nine bits in reading order, the first move from the middle to one.
inline constexpr auto kFirstKingMove = [] {
  std::array<std::array<int8_t, 2>, 512> moves{};
  for (int cells = 0; cells < 512; ++cells) {
    for (int k = 7; k >= 0; --k) {
      const Point move = kKingMoves[k];
      if (cells >> (3 * move.row + move.col + 4) & 1)
        moves[cells] = {int8_t(move.row), int8_t(move.col)};
    }
  }
  return moves;
}();

template <class Row>
class Board final : public Kernel {
 public:
  static constexpr int kSide = 8 * sizeof(Row);

  Board(const Shape&, const Rules& rules) : is_king_(rules.has_diagonals()) {}

  void prepare(const Layer& layer, TableCache&, Work&) override {
    open_ = {};
    const Index cols = layer.shape.cols, rows = layer.shape.rows;
    const auto inside = Row(low_bits(cols));
    const Layer own = layer;  // a copy, so the compiler knows that `open_` cannot alias it
    for (int row = 0; row < rows; ++row)
      open_[slot(row)] = kSide <= 32 ? own.open32(row * cols) & inside : own.open(row * cols, cols);
  }

  Found search(const Query& query) override {
    if (is_king_) return {spread_king(query)};
    is_monotone_ = try_monotone(query);
    if (is_monotone_) return {manhattan(query.start.point(), query.goal.point())};
    return {spread(query)};
  }

  void trace(const Query& query, const Path& path) override {
    if (is_monotone_) return walk_monotone(query, path);
    if (is_king_) return walk_king(query.start.point(), path);
    auto reached_at = [&](Side, Index time, int row, int col) { return holds(time, row, col); };
    walk_back(reached_at, meeting_, meeting_.time[kFromStart], path);
  }

  bool has_reached(const Query& query, Cell cell) const override {
    if (is_monotone_) {
      const auto [top, bottom] = std::minmax(query.start.row, query.goal.row);
      return top <= cell.row && cell.row <= bottom && flooded_[cell.row] >> cell.col & 1;
    }
    return reached(slot(cell.row)) >> cell.col & 1;
  }

 private:
  using Rows = Vector<Row>;
  static constexpr int kLanes = 32 / sizeof(Row), kParts = kSide / kLanes;

  // A board. Adjacent rows are in the same lane of adjacent vectors, which avoids most shuffles.
  struct alignas(32) Cells : std::array<Row, kSide> {
    Rows part(int number) const { return load<Rows>(this->data() + number * kLanes); }
  };
  static unsigned slot(unsigned row) { return row % kParts * kLanes + row / kParts % kLanes; }

  int holds(Index time, int row, int col) const {
    return boards_[time & 3][slot(row)] >> (col & (kSide - 1)) & (unsigned(row | col) < kSide);
  }
  Row reached(int at) const {
    return boards_[0][at] | boards_[1][at] | boards_[2][at] | boards_[3][at];
  }
  Index count_reached() const {
    Index count = 0;
    for (int k = 0; k < kParts; ++k) {
      const auto four =
          Words(boards_[0].part(k) | boards_[1].part(k) | boards_[2].part(k) | boards_[3].part(k));
      unroll<4>([&](auto lane) { count += count_bits(four[int{lane}]); });
    }
    return count;
  }

  // Looks for a *monotone* path: one that never moves away from its goal, and so is shortest. This
  // is level 0 of `detour.h`. Starting at the left endpoint, each row takes the cells that the
  // previous row reached, and floods them to the right.
  bool try_monotone(const Query& query) {
    const auto [left, right] = order_by_column(query);
    const Word box = low_bits(right.col + 1);
    Word wave = Word{1} << left.col;
    Index cells = 0;
    const int down = left.row < right.row ? 1 : -1;
    for (int row = left.row; wave; row += down) {
      const Word free = open_[slot(row)] & box;
      wave = free ^ missed_by_flood(wave & free, free);
      flooded_[row] = Row(wave);
      cells += count_bits(wave);
      if (row == right.row) break;
    }
    if (wave >> right.col) query.work.expand(cells);
    return wave >> right.col;
  }

  // From the right endpoint, goes left while the row was flooded, and otherwise goes back one row.
  void walk_monotone(const Query& query, const Path& path) const {
    auto [left, at] = order_by_column(query);
    const int down = left.row < at.row ? 1 : -1;
    const int onward = at == query.start.point() ? 1 : -1;
    Point* to = path.points() + (onward > 0 ? 0 : path.steps);
    *to = at;
    while (at != left) {
      const int aside = int(Word{flooded_[at.row]} << 1 >> at.col & 1);
      at = {at.row - (down & (aside - 1)), at.col - aside};
      to += onward;
      *to = at;
    }
  }

  static std::array<Point, 2> order_by_column(const Query& query) {
    const bool is_reversed = query.goal.col < query.start.col;
    return {(is_reversed ? query.goal : query.start).point(),
            (is_reversed ? query.start : query.goal).point()};
  }

  // Computes board `Time`, and returns whether the waves met.
  template <int Time>
  [[gnu::always_inline]] bool step(std::array<Rows, kParts>& wave, bool& grew) {
    // The previous board comes from `wave` if that fits in registers, and otherwise from memory.
    auto last = [&](int k) { return kParts > 4 ? boards_[(Time + 3) % 4].part(k) : wave[k]; };
    const Rows after_last = from_next(last(0), Rows{});
    Rows above = from_previous(Rows{}, last(kParts - 1));
    Rows common{}, added{};
    unroll<kParts>([&](auto k) __attribute__((always_inline)) {
      const Rows here = last(k), before = boards_[Time].part(k);
      const Rows below = k + 1 < kParts ? last((k + 1) % kParts) : after_last;
      const Rows allowed = open_.part(k) & ~boards_[Time ^ 2].part(k);
      const Rows near = ((here << 1 | here >> 1 | above | below) & allowed) | before;
      above = here;
      wave[k] = near;
      store(boards_[Time].data() + k * kLanes, near);
      common |= near & here;
      added |= near ^ before;
    });
    if (Time == 0) grew = any(added);
    return any(common);
  }

  Index spread(const Query& query) {
    const Point start = query.start.point(), goal = query.goal.point();
    const int late = (manhattan(start, goal) + 1) % 2;
    for (Cells& board : boards_) unroll<kParts>([&](auto k) { store(&board[k * kLanes], Rows{}); });
    boards_[0][slot(start.row)] = Row(Row{1} << start.col);
    boards_[late][slot(goal.row)] |= Row(Row{1} << goal.col);

    std::array<Rows, kParts> wave;
    unroll<kParts>([&](auto k) { wave[k] = boards_[0].part(k); });
    Index time = 0;
    bool grew = true, met = false;
    while (grew && !met) {
      if (query.may_give_up && time == tuning::kBoardSteps &&
          sample_surroundings(query.layer, start, tuning::kCellsPerBoardFork) ==
              Surroundings::kWinding) {
        query.work.expand(count_reached());
        return kGaveUp;
      }
      unroll<4>([&](auto k) __attribute__((always_inline)) {
        if (met) return;
        ++time;
        met = step<(k + 1) % 4>(wave, grew);
      });
    }
    query.work.expand(count_reached());
    if (!met) return kNoPath;

    // Find a cell that is on both of the last two boards.
    const Cells &newest = boards_[time & 3], &last = boards_[(time - 1) & 3];
    int at = 0;
    for (int k = 0; k < kParts; ++k) {
      const uint32_t shared = to_bits(Bytes(newest.part(k) & last.part(k)));
      at = select(shared != 0, k * kLanes + lowest_bit(shared | kTop) / int(sizeof(Row)), at);
    }
    const Point cell{at % kLanes * kParts + at / kLanes, lowest_bit(newest[at] & last[at])};
    const Index sooner =
        (manhattan(start, cell) + time) % 2;  // 1 if the start's wave reached it first
    meeting_ = {cell, {time - sooner, time - 1 + sooner}};
    return 2 * time - 1 - late;
  }

  // Dilates the reached cells by a king's move, and flips a digit on all of them. Returns the cells
  // that were added, with all the parts laid over each other.
  [[gnu::always_inline]] Rows step_king(std::array<Rows, kParts>& reached, Cells& digit) const {
    const Rows after_last = from_next(reached[0], Rows{});
    Rows above = from_previous(Rows{}, reached[kParts - 1]);
    Rows added{};
    auto finish = [&](int k, Rows columns) __attribute__((always_inline)) {
      const Rows near = (columns | columns << 1 | columns >> 1) & open_.part(k);
      added |= near ^ reached[k];
      reached[k] = near;
      store(digit.data() + k * kLanes, digit.part(k) ^ near);
    };
    unroll<kParts / 2>([&](auto pair) __attribute__((always_inline)) {
      constexpr int kUpper = 2 * pair, kLower = kUpper + 1;
      const Rows both = reached[kUpper] | reached[kLower];
      const Rows below = kLower + 1 < kParts ? reached[(kLower + 1) % kParts] : after_last;
      finish(kUpper, above | both);
      above = reached[kLower];
      finish(kLower, both | below);
    });
    return added;
  }

  Index spread_king(const Query& query) {
    const Point start = query.start.point(), goal = query.goal.point();
    // Even times flip the first digit, and odd times the second.
    Cells* const digits = boards_.data();
    std::array<Rows, kParts> reached;
    unroll<kParts>([&](auto k) {
      reached[k] = equal(list_rows(k), Rows{} + Row(goal.row)) & Row(Row{1} << goal.col);
      store(&digits[0][k * kLanes], reached[k]);
      store(&digits[1][k * kLanes], Rows{});
    });

    const unsigned start_slot = slot(start.row);
    const auto start_bit = Row(Row{1} << start.col);
    Index time = 0;
    bool grew = true, met = false;
    while (grew && !met) {
      unroll<4>([&](auto k) __attribute__((always_inline)) {
        if (met) return;
        ++time;
        Cells& digit = digits[(k + 1) % 2];
        const Rows added = step_king(reached, digit);
        met = digit[start_slot] & start_bit;
        if (k == 3) grew = any(added);
      });
    }

    // For ages of 0 to 3 steps, the digit that flipped last is 1 1 0 0, and the other is 0 1 1 0.
    unroll<kParts>([&](auto k) {
      const Rows last = digits[time & 1].part(k), other = digits[~time & 1].part(k);
      store(&boards_[time & 3][k * kLanes], last & ~other);
      store(&boards_[(time - 1) & 3][k * kLanes], last & other);
      store(&boards_[(time - 2) & 3][k * kLanes], other & ~last);
      store(&boards_[(time - 3) & 3][k * kLanes], reached[k] & ~(last | other));
    });
    query.work.expand(count_reached());
    return met ? time : kNoPath;
  }

  // Returns the number of the row in each lane of a part.
  static Rows list_rows(int part) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Rows{Row(Lane * kParts + part)...};
    }(std::make_integer_sequence<int, kLanes>{});
  }

  void walk_king(Point at, const Path& path) const {
    Point* const points = path.points();
    const Index steps = path.steps;
    points[0] = at;
    for (Index step = 1; step <= steps; ++step) {
      const Cells& board = boards_[(steps - step) & 3];
      // Rows and columns wrap round here, so the neighbours beyond an edge are masked out.
      auto three = [&](int row) { return unsigned(std::rotr(board[slot(row)], at.col - 1) & 7); };
      const unsigned inside = kInside[at.row] >> 9 & kInside[at.col];
      const unsigned nearer = three(at.row - 1) | three(at.row) << 3 | three(at.row + 1) << 6;
      const auto [down, right] = kFirstKingMove[nearer & inside];
      at = {at.row + down, at.col + right};
      points[step] = at;
    }
  }

  // The 3×3 cells that are on the board: nine bits given the middle column, and nine given the row.
  static constexpr auto kInside = [] {
    std::array<uint32_t, kSide> masks{};
    masks.fill(0777'777);
    masks.front() = 0770'666;
    masks.back() = 0077'333;
    return masks;
  }();

  Cells open_{};
  std::array<Cells, 4> boards_{};
  Meeting meeting_{};
  std::array<Row, kSide> flooded_{};  // by `try_monotone`
  bool is_king_, is_monotone_ = false;
};

}  // namespace mazevec
