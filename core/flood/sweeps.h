// The level flood from a source, by straight moves, in two dimensions or three.
//
// This is `detour.h` turned round. A cell's distance is its Manhattan distance from the source,
// plus two for each move toward the source on the way. So level k floods all that k such moves can
// reach, and moves outward are free. Here are the levels round a wall:
//
//     0 0 0 0 0 0
//     0 S 0 # 1 1       beyond the wall a cell is reached by a move down, toward the source's row
//     0 0 0 # 1 1
//
// A level sweeps the whole grid, which pays only where levels are few. In a volume they mostly are,
// since there are so many ways round a wall.
//
// The cells lie in *strips* of 64 columns, with a word for each row. An empty word lies before and
// after each floor, and an empty strip at both sides.
#pragma once

#include <span>

#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class Sweeps final : public Kernel {
 public:
  Sweeps(const Shape& shape, const Rules&)
      : shape_(shape),
        strips_((shape.cols + 63) / 64),
        lines_(line_of(shape.floors, 0)),
        open_(make_cells()),
        left_(make_cells()),
        waves_{make_cells(), make_cells()},
        extra_(Index{64} * strips_, Start::kUnset),
        aside_(Index{64} * strips_, Start::kUnset) {}

  void prepare(const Layer& layer, Work& work) override {
    open_count_ = 0;
    for (int floor = 0; floor < shape_.floors; ++floor) {
      for (int row = 0; row < shape_.rows; ++row) {
        const Index first = shape_.flat_index({floor, row, 0});
        for (int col = 0; col < shape_.cols; col += 64) {
          const Word open = layer.open(first + col, shape_.cols - col);
          open_[word_of({floor, row, col})] = open, open_count_ += count_bits(open);
        }
        work.pass(strips_);
      }
    }
  }

  bool fill(const Field& field) override {
    if (field.source_count > 1 || field.limit < kInfinity) return false;
    const Cell source = field.source(0);
    int level = 0;
    for (begin(source, field.work); seed(level);) {
      if (is_winding(level)) return false;
      sweep(++level, source, field.work);
      record(level);
    }
    write(field, source, std::bit_width(unsigned(level)));
    return true;
  }

  // Writes the steps to some cells. Returns false if the ways wind too much.
  bool measure(Cell source, std::span<const Cell> targets, int32_t* steps, Work& work) {
    begin(source, work);
    spots_.clear();
    Word* __restrict spots = spots_.make_room(Index(targets.size()));
    for (size_t k = 0; k < targets.size(); ++k) {
      spots[k] = word_of(targets[k]) << 6 | (targets[k].col & 63);
      steps[k] =
          std::abs(targets[k].floor - source.floor) + manhattan(targets[k].point(), source.point());
    }
    auto has = [&](const Word* cells, size_t k) {
      return int32_t(cells[spots[k] >> 6] >> (spots[k] & 63) & 1);
    };
    const Word *const open = open_.data(), *const left = left_.data();
    for (Index level = 0; level < tuning::kMostMatrixLevels; sweep(++level, source, work)) {
      int32_t is_any_left = 0;
      for (size_t k = 0; k < targets.size(); ++k)
        steps[k] += 2 * has(left, k), is_any_left |= has(left, k);
      work.pass(Index(targets.size()));
      if (is_any_left && seed(level)) continue;
      for (size_t k = 0; k < targets.size(); ++k) steps[k] |= (has(open, k) & ~has(left, k)) - 1;
      return true;
    }
    return false;
  }

 private:
  static constexpr int kDigits = 6;  // of a level

  Index line_of(int floor, int row) const { return floor * (shape_.rows + Index{1}) + row + 1; }
  Index word_of(Cell cell) const {
    return ((cell.col >> 6) + 1) * lines_ + line_of(cell.floor, cell.row);
  }
  Array<Word> make_cells() const { return {(strips_ + 2) * lines_, Start::kZeroed}; }

  void begin(Cell source, Work& work) {
    std::copy(open_.begin(), open_.end(), left_.begin());
    waves_[0].zero();
    waves_[0][word_of(source)] = Word{1} << (source.col & 63);
    sweep(0, source, work);
  }

  // Floods some rows of a strip, `step` apart. Seeds come from the row before, from the floor
  // before and from the strip before. `Side` is the way that the rows flood; 0 is both ways from
  // `bit`.
  template <int Side>
  void flood_rows(Word* wave, Word* left, int count, Index step, Index floor_before,
                  Word bit) const {
    const Word rightward = Side ? kAll : -bit, leftward = Side ? kAll : bit | (bit - 1);
    const Index strip_before = -Side * lines_;
    Word found = step < 0 ? wave[1] : 0;
    for (; count; --count, wave += step, left += step) {
      const Word free = *left;
      Word seeds = *wave | wave[floor_before];
      if (Side) seeds |= Side > 0 ? wave[strip_before] >> 63 : wave[strip_before] << 63;
      found = (found | seeds) & free;
      if (!found) continue;
      if (Side >= 0)
        found |= (free & rightward) ^ left_by_flood(found & rightward, free & rightward);
      if (Side <= 0 && (found & leftward) >> 1 & free & ~found) {  // carries only go up
        const Word mirrored = mirror(free & leftward);
        found |= mirror(mirrored ^ left_by_flood(mirror(found & leftward), mirrored));
      }
      *wave = found, *left = free ^ found;
    }
  }

  // Floods one level from its seeds.
  void sweep(Index level, Cell source, Work& work) {
    // Goes from the middle up to the end, and then from the middle down.
    auto outward = [](int nth, int middle, int count) {
      return middle + nth < count ? middle + nth : count - 1 - nth;
    };
    const Word bit = Word{1} << (source.col & 63);
    for (int nth_strip = 0; nth_strip < strips_; ++nth_strip) {
      const int strip = outward(nth_strip, source.col >> 6, strips_);
      const Word* left = &left_[(strip + 1) * lines_];
      if (std::none_of(left, left + lines_, [](Word cells) { return cells; })) continue;
      const int side = sign(strip - (source.col >> 6));
      const auto flood = side > 0 ? &Sweeps::flood_rows<1>
                         : side   ? &Sweeps::flood_rows<-1>
                                  : &Sweeps::flood_rows<0>;
      for (int nth_floor = 0; nth_floor < shape_.floors; ++nth_floor) {
        const int floor = outward(nth_floor, source.floor, shape_.floors);
        const Index at = word_of({floor, source.row, 64 * strip});
        const Index before = sign(source.floor - floor) * (shape_.rows + Index{1});
        Word* wave = &waves_[level & 1][at];
        (this->*flood)(wave, &left_[at], shape_.rows - source.row, 1, before, bit);
        (this->*flood)(wave - 1, &left_[at - 1], source.row, -1, before, bit);
        work.pass(shape_.rows);
      }
    }
  }

  // Seeds the next level with the cells that are left beside this one. Says if there are any.
  bool seed(Index level) {
    const Word* __restrict wave = waves_[level & 1].data();
    const Word* __restrict left = left_.data();
    Word* __restrict seeds = waves_[~level & 1].data();
    const Index lines = lines_, floor = shape_.rows + Index{1};
    Word anywhere = 0;
    for (Index first = lines; first <= strips_ * lines; first += lines) {
      for (Index at = first; at < first + lines; ++at) {
        const Word beside =
            wave[at] << 1 | wave[at] >> 1 | wave[at - lines] >> 63 | wave[at + lines] << 63;
        anywhere |= seeds[at] = (beside | wave[at - 1] | wave[at + 1]) & left[at];
      }
      if (shape_.floors == 1) continue;
      for (Index at = first; at < first + lines - floor; ++at)
        anywhere |= seeds[at] |= wave[at + floor] & left[at];
      for (Index at = first + floor; at < first + lines; ++at)
        anywhere |= seeds[at] |= wave[at - floor] & left[at];
    }
    return anywhere;
  }

  // Writes a level's number to its cells, as bits of each binary digit.
  void record(int level) {
    const Word* __restrict wave = waves_[level & 1].data();
    for (unsigned rest = level; rest; rest &= rest - 1) {
      Array<Word>& digit = digits_[lowest_bit(rest)];
      if (!digit.size()) digit = make_cells();
      const Word kept = std::has_single_bit(unsigned(level)) ? 0 : kAll;  // or it is the first use
      Word* __restrict words = digit.data();
      for (Index at = lines_, end = digit.size() - lines_; at < end; ++at)
        words[at] = (words[at] & kept) | wave[at];
    }
  }

  // Guesses, after a level, that too many more would follow.
  bool is_winding(int level) const {
    auto count_left = [&] {
      Index count = 0;
      for (const Word word : left_) count += count_bits(word);
      return count;
    };
    if (shape_.floors == 1)
      return level == tuning::kMostFlatLevels ||
             tuning::kLeftAfterALevel * (level + 1) * count_left() > open_count_;
    if (level + 1 == tuning::kTrialLevels)
      return tuning::kReachedInTrial * (open_count_ - count_left()) < shape_.cells();
    return level + 1 == 1 << kDigits;
  }

  // A row's last vector may run on into the next row, which mends that.
  void write(const Field& field, Cell source, int digits) {
    const int32_t* end = field.steps + shape_.cells();
    const Index lines = lines_, cols = shape_.cols;
    int8_t* const extra = extra_.data();
    std::array<const Word*, kDigits> planes{};
    for (int k = 0; k < digits; ++k) planes[k] = digits_[k].data();
    const Word *const open = open_.data(), *const left = left_.data();
    int32_t *const aside = aside_.data(), *to = field.steps;
    for (int col = 0; col < aside_.size(); ++col) aside[col] = std::abs(col - source.col);
    for (int floor = 0; floor < shape_.floors; ++floor) {
      for (int row = 0; row < shape_.rows; ++row, to += cols) {
        for (Index col = 0, at = word_of({floor, row, 0}); col < cols; col += 64, at += lines) {
          std::array<Bytes, 2> level{};
          for (int k = digits - 1; k >= 0; --k)
            unroll<2>([&](auto half) {
              level[half] += level[half] - from_bits(planes[k][at] >> 32 * half);
            });
          unroll<2>([&](auto half) {  // twice the level; or -1 if it is unreached
            store(extra + col + Index{32} * half,
                  (level[half] + level[half]) | from_bits(~(open[at] ^ left[at]) >> 32 * half));
          });
        }
        const int apart = std::abs(floor - source.floor) + std::abs(row - source.row);
        auto steps_from = [&](Index col) {
          const Ints more = widen(extra + col);
          return (load<Ints>(aside + col) + apart + more) | more >> 31;
        };
        Index col = 0;
        for (const Index safe = std::min<Index>(cols, end - to - 15); col < safe; col += 16) {
          fetch(reinterpret_cast<uintptr_t>(to + col) + 4096);
          store(to + col, steps_from(col)), store(to + col + 8, steps_from(col + 8));
        }
        for (; col < cols; col += 8) store_before(to + col, steps_from(col), end);
        field.work.pass(strips_);
      }
    }
  }

  Shape shape_;
  int strips_;
  Index lines_, open_count_ = 0;
  Array<Word> open_, left_;           // the second has those still to be reached
  std::array<Array<Word>, 2> waves_;  // levels take turns in them
  std::array<Array<Word>, kDigits> digits_;
  Array<int8_t> extra_;   // for one row, the steps beyond the Manhattan distance
  Array<int32_t> aside_;  // for each column, how far it is from the source's
  List<Word> spots_;      // the numbers of some targets' bits
};

}  // namespace mazevec
