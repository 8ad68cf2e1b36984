// A* for king moves by dilation, eight rows of 64 cells at a time.
//
// Transpose the grid and swap the endpoints as needed, so that the goal is below the start, and
// farther down than sideways. A cell's *delay* is its steps from the start, minus the number of
// rows that it is below the start. A move down, straight or diagonal, adds nothing to the delay. So
// on open or lightly cluttered terrain the goal's delay is small:
//
//     . S . .       1 0 1 2
//     . # # .       0 # # 1
//     . . # .       0 0 # 1
//     # . G .       # 0 0 1
//      walls        delays
//
// Breadth-first search would dilate every row at every step. Here a *band* of eight rows slides
// down the grid, one row at each step, and only those rows are dilated. Band 0 finds the cells of
// delay 0 to 7. Band 1 follows eight rows behind it and finds 8 to 15, and so on up to the goal.
//
// The cells are stored in *strips* of 64 columns, with a word for each row. A strip has four sets:
// the cells reached in 0, 1 and 2 steps modulo 3, and the open cells that are unreached. A search
// loads the part of the grid that it needs into the last of those, so all of it is scratch space.
#pragma once

#include "grid/planes.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class Bands final : public Kernel {
 public:
  Bands(const Shape&, const Rules&) {}

  Found search(const Query& query) override {
    start_ = query.start.point();
    goal_ = query.goal.point();
    const int straight =
        std::max(std::abs(goal_.row - start_.row), std::abs(goal_.col - start_.col));
    is_direct_ = is_clear(query.layer, straight);
    if (is_direct_) {
      query.work.expand(straight);
      return {straight};
    }
    if (query.may_give_up && has_long_runs(query.layer, straight)) return {kGaveUp};
    begin(query);
    for (int newest = 0; newest < tuning::kMaxBands; ++newest) {
      // A path that overshoots the goal's row can now be longer, so the older bands continue too.
      // The newest starts at a step of half its delay, since a move up adds 2 to the delay.
      const int end = straight + kBand * (newest + 1);
      bool is_alive = false;
      for (int band = 0; band <= newest; ++band) {
        const int first = band < newest ? end - kBand : kBand * band / 2 + (band == 0);
        if (const int steps = slide(query, band, first, end, is_alive)) return {steps};
      }
      if (!is_alive) return {kNoPath};
      // Give up if, at this rate of progress, the goal would need too many bands.
      const int aside = std::max(64 * left_ - goal_.col, goal_.col - 64 * right_);
      const Index progress = straight - std::max({goal_.row - lowest_, aside, 0});
      if (Index(newest - tuning::kBandsInAPocket) * straight > tuning::kMaxBands * progress) break;
    }
    return {kGaveUp};
  }

  void trace(const Query&, const Path& path) override {
    if (is_direct_) {
      for (int step = 0; step <= path.steps; ++step) path.set(step, on_direct_path(step));
      return;
    }
    Point at = goal_;
    int before = int(path.steps + 2) % 3;  // the set of the previous step
    for (int step = int(path.steps); step >= 0; --step) {
      path.set(is_swapped_ ? path.steps - step : step, orient(at));
      const int toward = sign(start_.col - at.col);
      for (int move = 0; move < 9; ++move) {  // try upward first, and toward the start first
        const Point near{at.row + move / 3 - 1, at.col + (toward + 1 + move) % 3 - 1};
        if (!holds(before, near)) continue;
        at = near;
        break;
      }
      before = before ? before - 1 : 2;
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    const Point at = cell.point();
    if (is_direct_)
      return at ==
             on_direct_path(std::max(std::abs(at.row - start_.row), std::abs(at.col - start_.col)));
    return holds(0, orient(at)) || holds(1, orient(at)) || holds(2, orient(at));
  }

 private:
  static constexpr int kBand = 8, kUnreached = 3;

  // Converts between the grid's coordinates and the search's, in either direction.
  Point orient(Point cell) const { return is_transposed_ ? Point{cell.col, cell.row} : cell; }

  // Returns a cell of the direct path, which ignores walls. It goes diagonally, and then straight.
  Point on_direct_path(int step) const {
    return {start_.row + std::clamp(goal_.row - start_.row, -step, step),
            start_.col + std::clamp(goal_.col - start_.col, -step, step)};
  }

  bool is_clear(const Layer& layer, int steps) const {
    for (int step = 1; step < steps; ++step) {
      const Point cell = on_direct_path(step);
      if (!layer.is_open(layer.flat_index(cell.row, cell.col))) return false;
    }
    return true;
  }

  // Returns whether the open cells near the direct path form long runs, either across or down.
  bool has_long_runs(const Layer& layer, int steps) const {
    Index open = 0, across = 0, down = 0;
    const Shape& shape = layer.shape;
    for (int step = 0; step < steps; step += steps / tuning::kRunSamples + 1) {
      const Point cell = on_direct_path(step);
      // Vary the row, or a horizontal path would sample only one.
      const int row = std::clamp(cell.row + step % 31 - 15, 0, shape.rows - 1);
      const int col = std::max(std::min(cell.col - 32, shape.cols - 64), 0);
      const Word word = layer.open(layer.flat_index(row, col), shape.cols - col);
      const Word above = row ? layer.open(layer.flat_index(row - 1, col), shape.cols - col) : 0;
      open += count_bits(word);
      across += count_bits(~word << 1 & word);
      down += count_bits(~above & word);
    }
    return open > tuning::kLongRun * std::min(across, down);
  }

  Word* word_of(int strip, int set, int row) const {
    return &words_[(Index{4} * strip + set) * pitch_ + 64 + row];
  }

  bool holds(int set, Point cell) const {
    const bool is_loaded =
        top_ <= cell.row && cell.row < bottom_ && left_ <= cell.col >> 6 && cell.col >> 6 < right_;
    return is_loaded && *word_of(cell.col >> 6, set, cell.row) >> (cell.col & 63) & 1;
  }

  void begin(const Query& query) {
    is_transposed_ = std::abs(goal_.col - start_.col) > std::abs(goal_.row - start_.row);
    start_ = orient(start_);
    goal_ = orient(goal_);
    is_swapped_ = goal_.row < start_.row;
    if (is_swapped_) std::swap(start_, goal_);
    const Point size = orient({query.layer.shape.rows, query.layer.shape.cols});
    rows_ = size.row;
    strips_ = (size.col + 63) / 64;
    // There is a block of walls above and below. The last term avoids conflicts in the cache.
    pitch_ = (rows_ + 63) / 64 * 64 + 128 + kBand;
    if (words_.size() < 4 * pitch_ * strips_) words_ = {4 * pitch_ * strips_, Start::kUnset};
    lowest_ = start_.row;
    top_ = bottom_ = start_.row & -64;
    left_ = right_ = start_.col >> 6;
    load_window(query.layer, top_, top_ + 64, left_, left_ + 1);
    for (const int set : {0, kUnreached})
      *word_of(left_, set, start_.row) ^= Word{1} << (start_.col & 63);
  }

  // Extends the loaded window by some whole blocks of 64 rows, in some strips.
  void load_window(const Layer& layer, int top, int bottom, int left, int right) {
    for (int row = top; row < bottom; row += 64) {
      for (int strip = left; strip < right; ++strip) {
        Block block;
        read_block(layer, orient({row, 64 * strip}), is_transposed_, block);
        for (int line = 0; line < 64; line += 4) {
          for (int set = 0; set < kUnreached; ++set)
            store(word_of(strip, set, row + line), Words{});
          store(word_of(strip, kUnreached, row + line), load<Words>(&block[line]));
        }
      }
    }
    top_ = std::min(top_, top);
    bottom_ = std::max(bottom_, bottom);
    left_ = std::min(left_, left);
    right_ = std::max(right_, right);
  }

  // Returns four rows, each merged with the rows above and below it.
  static Words thicken(const Word* at) {
    return load<Words>(at - 1) | load<Words>(at) | load<Words>(at + 1);
  }

  // Takes one step in the band that starts at `row`. Returns whether it reached any new cell.
  bool dilate(const Query& query, int row, int step) {
    const int before = (step - 1) % 3;
    auto band_of = [&](int strip) {
      return thicken(word_of(strip, before, row)) | thicken(word_of(strip, before, row + 4));
    };
    if (row <= top_) load_window(query.layer, top_ - 64, top_, left_, right_);
    if (row + kBand >= bottom_) load_window(query.layer, bottom_, bottom_ + 64, left_, right_);
    if (left_ && any(band_of(left_) << 63))
      load_window(query.layer, top_, bottom_, left_ - 1, left_);
    if (right_ < strips_ && any(band_of(right_ - 1) >> 63))
      load_window(query.layer, top_, bottom_, right_, right_ + 1);

    // A step goes at most one cell sideways.
    const int first = std::max(left_, (start_.col - step) >> 6);
    const int last = std::min(right_ - 1, int((Index{start_.col} + step) >> 6));
    const Index stride = 4 * pitch_;
    const Word* from = word_of(first, before, row);
    Word* to = word_of(first, step % 3, row);
    Word* free = word_of(first, kUnreached, row);
    Words found{};
    std::array<Words, 2> behind{}, here{thicken(from), thicken(from + 4)};
    for (int strip = first; strip <= last; ++strip, to += stride, free += stride) {
      from += stride;
      unroll<2>([&](auto half) __attribute__((always_inline)) {
        constexpr Index kAt = Index{4} * half;
        const Words ahead = strip < last ? thicken(from + kAt) : Words{};
        const Words own = here[half];
        const auto unreached = load<Words>(free + kAt);
        const Words added =
            (own | own << 1 | own >> 1 | behind[half] >> 63 | ahead << 63) & unreached;
        store(free + kAt, unreached ^ added);
        store(to + kAt, load<Words>(to + kAt) | added);
        found |= added;
        behind[half] = own;
        here[half] = ahead;
      });
    }
    query.work.expand(Index{kBand} * (last + 1 - first));
    return any(found);
  }

  // Slides a band through the steps from `first` to before `end`. Returns the goal's steps if it is
  // found, and otherwise 0. Sets `is_alive` if any new cell is reached.
  int slide(const Query& query, int band, int first, int end, bool& is_alive) {
    const int above = start_.row - kBand * (band + 1) + 1;  // the band's first row, minus the step
    end = std::min(end, rows_ - above);
    for (int step = std::max(first, 1 - kBand - above); step < end && above + step <= lowest_ + 1;
         ++step) {
      if (dilate(query, above + step, step)) {
        is_alive = true;
        lowest_ = std::max(lowest_, above + step + kBand - 1);
      }
      if (above + step + kBand > goal_.row && holds(step % 3, goal_)) return step;
    }
    return 0;
  }

  Array<Word> words_;  // by strip, set and row
  Index pitch_ = 0;
  Point start_{}, goal_{};  // in the search's coordinates, unless the path is direct
  int rows_ = 0, strips_ = 0;
  int top_ = 0, bottom_ = 0;  // the loaded rows, as a half-open range
  int left_ = 0, right_ = 0;  // the loaded strips
  int lowest_ = 0;            // no row below this is reached
  bool is_direct_ = false, is_transposed_ = false, is_swapped_ = false;
};

}  // namespace mazevec
