// Straight jumps along the lines of a bit plane, for jump point search. A jump stops at a wall, or
// where a line beside it opens after a wall. Going right:
//
//     line before     1 1 0 0 1 1 1
//     this line       x 1 1 1 1 1 0
//     openings        0 0 0 0 1 0 0       before & ~(before << 1)
//     stop ahead      1 1 1 1 1 0 0       the openings, flooded back along this line
//
// A diagonal that avoids corners can turn at the opening. One that may pass corners can turn a cell
// sooner. On open terrain nearly every jump would end at a wall and find nothing. The *stop ahead*
// bit shows that without a scan.
#pragma once

#include <atomic>

#include "prepared/row_bits.h"

namespace mazevec {

// The jumps along one axis.
class LineJumper {
 public:
  static constexpr int kMaxJump = 1024;  // a longer jump is made in parts

  LineJumper(int lines, int length, bool passes_corners)
      : stop_ahead_{Bits(Plane::count_words(lines, length), Start::kZeroed),
                    Bits(Plane::count_words(lines, length), Start::kZeroed)},
        is_line_ready_(lines, Start::kUnset),
        early_(passes_corners) {}

  void attach(const Plane& plane) {
    plane_ = &plane;
    is_line_ready_.zero();
  }

  // Returns how far along a line the next stop or the goal is, or 0 if a wall comes first.
  template <int Direction>
  [[gnu::always_inline]] int jump(int line, int along, int goal_line, int goal_along) const {
    if (!is_line_ready_[line].load(std::memory_order_acquire)) [[unlikely]]
      mark_stops_ahead(line);
    const Index at = plane_->position(line, along);
    if (line == goal_line) [[unlikely]]
      return scan<Direction>(at, (goal_along - along) * Direction);
    const Index next = at + Direction;
    const Word word = stop_ahead_[Direction > 0][next >> 6].load(std::memory_order_relaxed);
    if (!(word >> (next & 63) & 1)) [[likely]]
      return 0;
    return scan<Direction>(at, 0);
  }

 private:
  using Bits = Array<std::atomic<Word>>;

  template <int Direction>
  int scan(Index at, int to_goal) const {
    constexpr int kSpan = 55;  // the cells in one read, besides the first and one to look ahead
    constexpr Word kAhead = (Word{2} << kSpan) - 2;
    int distance = 0;
    bool is_open = true;
    for (; distance < kMaxJump; distance += kSpan) {
      // Going forward the current cell is bit 0, and going back it is bit 56.
      const Lines lines = plane_->read(Direction > 0 ? at + distance : at - distance - kSpan - 1);
      auto opens = [](Word line) { return line & ~(Direction > 0 ? line << 1 : line >> 1); };
      const Word openings = opens(lines.before) | opens(lines.after);
      const Word turns = Direction > 0 ? openings >> early_ : openings << early_;
      const Word stops = (turns | ~lines.here) & kAhead;
      if (!stops) continue;
      const int stop = Direction > 0 ? lowest_bit(stops) : highest_bit(stops);
      distance += Direction > 0 ? stop : kSpan + 1 - stop;
      is_open = lines.here >> stop & 1;
      break;
    }
    if (0 < to_goal && to_goal <= distance) return to_goal;
    return distance * is_open;
  }

  // Most searches use few lines, so a line gets its bits at the first jump along it. Threads may do
  // that at the same time: they store the same values, and the stores are atomic.
  [[gnu::noinline]] void mark_stops_ahead(int line) const {
    const Index stride = plane_->pitch() / 64;
    const Index first = plane_->position(line, 0) / 64;
    const Word* here = &plane_->words()[first];
    std::atomic<Word>* backward = &stop_ahead_[0][first];
    std::atomic<Word>* forward = &stop_ahead_[1][first];
    // Returns the open cells of a word at which a jump would stop.
    auto find_stops = [&, early = early_](Index word, bool right) __attribute__((always_inline)) {
      Word stops = 0;
      for (const Word* beside : {here + word - stride, here + word + stride}) {
        const Word before = beside[0] << 1 | beside[-1] >> 63;
        const Word after = beside[0] >> 1 | beside[1] << 63;
        if (early)
          stops |= (right ? after : before) & ~beside[0];
        else
          stops |= beside[0] & ~(right ? before : after);
      }
      return stops & here[word];
    };
    // Each flood runs against the direction of its jumps, and carries on into the next word. A
    // flood only goes toward higher bits, so the one for forward jumps works on mirrored words.
    Word rising = 0, falling = 0;
    for (Index word = 0, back = stride - 1; word < stride; ++word, --back) {
      const Word open = here[word];
      const Word rising_seeds = (find_stops(word, false) | rising >> 63) & open;
      rising = open ^ missed_by_flood(rising_seeds, open);
      const Word mirrored = mirror(here[back]);
      const Word falling_seeds = (mirror(find_stops(back, true)) | falling >> 63) & mirrored;
      falling = mirrored ^ missed_by_flood(falling_seeds, mirrored);
      backward[word].store(rising, std::memory_order_relaxed);
      forward[back].store(mirror(falling), std::memory_order_relaxed);
    }
    is_line_ready_[line].store(true, std::memory_order_release);
  }

  const Plane* plane_ = nullptr;
  std::array<Bits, 2> stop_ahead_;  // for backward and for forward jumps, by position in the plane
  Array<std::atomic<bool>> is_line_ready_;
  int early_;  // 1 if diagonals may pass corners
};

// The jumps along the rows of a grid and, if it has diagonals, along its columns.
struct JumpLines final : Table {
  static constexpr TableId kId = TableId::kJumpLines;

  LineJumper rows, columns;

  JumpLines(const Shape& shape, const Rules& rules)
      : rows(shape.rows, shape.cols, rules.corners != Corners::kAvoid),
        columns(count_columns(shape, rules), shape.rows, rules.corners != Corners::kAvoid),
        column_bits_(count_columns(shape, rules), shape.rows),
        has_columns_(rules.has_diagonals()) {}

  void build(const Layer& layer, Work& work, const RowBits& row_bits) {
    if (has_columns_) column_bits_.copy_transposed(row_bits.plane, layer.shape, work);
    rows.attach(row_bits.plane);
    columns.attach(column_bits_);
  }

 private:
  static int count_columns(const Shape& shape, const Rules& rules) {
    return rules.has_diagonals() ? shape.cols : 0;
  }

  Plane column_bits_;
  bool has_columns_;
};

}  // namespace mazevec
