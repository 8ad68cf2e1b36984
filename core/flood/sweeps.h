// Distance fields by flooding one level at a time, for straight moves in two or three dimensions.
//
// This is `detour.h` in reverse. A cell's distance is its Manhattan distance from the source, plus
// two for each move toward the source on its path. So level k floods every cell that k such moves
// can reach, and moves outward are free. Here are the levels round a wall:
//
//     0 0 0 0 0 0
//     0 S 0 # 1 1       beyond the wall a cell is reached by a move down, toward the source's row
//     0 0 0 # 1 1
//
// A level sweeps the whole grid, which pays only if there are few levels. In a volume there usually
// are few, since there are many paths round a wall.
//
// Every set of cells has the layout of `prepared/open_strips.h`.
#pragma once

#include <span>

#include "kernel.h"
#include "prepared/open_strips.h"
#include "tuning.h"

namespace mazevec {

class Sweeps final : public Kernel {
 public:
  Sweeps(const Shape& shape, const Rules&)
      : layout_(shape),
        unreached_(layout_.make_empty_set()),
        waves_{layout_.make_empty_set(), layout_.make_empty_set()},
        extra_steps_(Index{64} * layout_.strips, Start::kUnset),
        col_distances_(Index{64} * layout_.strips, Start::kUnset) {}

  void prepare(const Layer& layer, TableCache& tables, Work& work) override {
    open_ = &tables.get<OpenStrips>(layer, work);
  }

  // A sweep covers the whole grid, so it does not pay where a limit leaves most of that unreached.
  static bool is_worthwhile(const Shape& shape, double limit) {
    return 2 * limit >= double(shape.floors) + shape.rows + shape.cols;
  }

  bool fill(const Field& field) override {
    if (field.source_count > 1 || !is_worthwhile(layout_.shape, field.limit)) return false;
    const Cell source = field.source(0);
    int level = 0;
    begin(source, field.work);
    while (seed(level)) {
      if (needs_too_many(level)) return false;
      sweep(++level, source, field.work);
      record(level);
    }
    write(field, source, std::bit_width(unsigned(level)));
    return true;
  }

  // Writes the steps from a source to some targets. Returns false if that needs too many levels.
  bool measure(Cell source, std::span<const Cell> targets, int32_t* steps, Work& work) {
    begin(source, work);
    target_bits_.clear();
    Word* __restrict bits = target_bits_.reserve_more(Index(targets.size()));
    for (size_t k = 0; k < targets.size(); ++k) {
      bits[k] = layout_.word_of(targets[k]) << 6 | (targets[k].col & 63);
      steps[k] =
          std::abs(targets[k].floor - source.floor) + manhattan(targets[k].point(), source.point());
    }
    auto has = [&](const Word* cells, size_t k) {
      return int32_t(cells[bits[k] >> 6] >> (bits[k] & 63) & 1);
    };
    const Word* const open = open_->words.data();
    const Word* const unreached = unreached_.data();
    for (Index level = 0; level < tuning::kMaxMatrixLevels;) {
      int32_t is_any_unreached = 0;
      for (size_t k = 0; k < targets.size(); ++k) {
        steps[k] += 2 * has(unreached, k);
        is_any_unreached |= has(unreached, k);
      }
      work.tick(Index(targets.size()));
      if (is_any_unreached && seed(level)) {
        sweep(++level, source, work);
        continue;
      }
      // Targets on walls, and those never reached, get -1.
      for (size_t k = 0; k < targets.size(); ++k)
        steps[k] |= (has(open, k) & ~has(unreached, k)) - 1;
      return true;
    }
    return false;
  }

 private:
  static constexpr int kDigits = 6;  // the binary digits of a level's number

  void begin(Cell source, Work& work) {
    std::copy(open_->words.begin(), open_->words.end(), unreached_.begin());
    waves_[0].zero();
    waves_[0][layout_.word_of(source)] = Word{1} << (source.col & 63);
    sweep(0, source, work);
  }

  // Floods `count` rows of a strip, going down if `step` is 1 and up if it is -1. Seeds also come
  // from the adjacent row, floor and strip on the source's side. Within a row the flood goes right
  // if `Side` is 1, left if it is -1, and outward from the source's column `bit` if it is 0.
  template <int Side>
  void flood_rows(Word* wave, Word* unreached, int count, Index step, Index floor_before,
                  Word bit) const {
    const Word rightward = Side ? kAll : -bit;
    const Word leftward = Side ? kAll : bit | (bit - 1);
    const Index strip_before = -Side * layout_.lines;
    Word found = step < 0 ? wave[1] : 0;
    for (; count; --count, wave += step, unreached += step) {
      const Word free = *unreached;
      Word seeds = *wave | wave[floor_before];
      if (Side) seeds |= Side > 0 ? wave[strip_before] >> 63 : wave[strip_before] << 63;
      found = (found | seeds) & free;
      if (!found) continue;
      if (Side >= 0)
        found |= (free & rightward) ^ missed_by_flood(found & rightward, free & rightward);
      if (Side <= 0 && (found & leftward) >> 1 & free & ~found) {
        // A carry only goes toward higher bits, so flood the mirror image.
        const Word mirrored = mirror(free & leftward);
        found |= mirror(mirrored ^ missed_by_flood(mirror(found & leftward), mirrored));
      }
      *wave = found;
      *unreached = free ^ found;
    }
  }

  // Floods one level from its seeds.
  void sweep(Index level, Cell source, Work& work) {
    // Orders the numbers below `count`: upward from `middle`, and then downward from below it.
    auto outward = [](int nth, int middle, int count) {
      return middle + nth < count ? middle + nth : count - 1 - nth;
    };
    const Word bit = Word{1} << (source.col & 63);
    for (int nth_strip = 0; nth_strip < layout_.strips; ++nth_strip) {
      const int strip = outward(nth_strip, source.col >> 6, layout_.strips);
      const Word* unreached = &unreached_[(strip + 1) * layout_.lines];
      if (std::none_of(unreached, unreached + layout_.lines, [](Word cells) { return cells; }))
        continue;
      const int side = sign(strip - (source.col >> 6));
      auto flood = &Sweeps::flood_rows<0>;
      if (side > 0) flood = &Sweeps::flood_rows<1>;
      if (side < 0) flood = &Sweeps::flood_rows<-1>;
      for (int nth_floor = 0; nth_floor < layout_.shape.floors; ++nth_floor) {
        const int floor = outward(nth_floor, source.floor, layout_.shape.floors);
        const Index at = layout_.word_of({floor, source.row, 64 * strip});
        const Index before = sign(source.floor - floor) * (layout_.shape.rows + Index{1});
        Word* wave = &waves_[level & 1][at];
        (this->*flood)(wave, &unreached_[at], layout_.shape.rows - source.row, 1, before, bit);
        (this->*flood)(wave - 1, &unreached_[at - 1], source.row, -1, before, bit);
        work.tick(layout_.shape.rows);
      }
    }
  }

  // Seeds the next level with the unreached neighbours of this one. Returns whether there are any.
  bool seed(Index level) {
    const Word* __restrict wave = waves_[level & 1].data();
    const Word* __restrict unreached = unreached_.data();
    Word* __restrict seeds = waves_[~level & 1].data();
    const Index lines = layout_.lines, floor = layout_.shape.rows + Index{1};
    Word anywhere = 0;
    for (Index first = lines; first <= layout_.strips * lines; first += lines) {
      for (Index at = first; at < first + lines; ++at) {
        const Word beside =
            wave[at] << 1 | wave[at] >> 1 | wave[at - lines] >> 63 | wave[at + lines] << 63;
        seeds[at] = (beside | wave[at - 1] | wave[at + 1]) & unreached[at];
        anywhere |= seeds[at];
      }
      if (layout_.shape.floors == 1) continue;
      for (Index at = first; at < first + lines - floor; ++at) {
        seeds[at] |= wave[at + floor] & unreached[at];
        anywhere |= seeds[at];
      }
      for (Index at = first + floor; at < first + lines; ++at) {
        seeds[at] |= wave[at - floor] & unreached[at];
        anywhere |= seeds[at];
      }
    }
    return anywhere;
  }

  // Writes a level's number to its cells. There is a set of cells for each binary digit.
  void record(int level) {
    const Word* __restrict wave = waves_[level & 1].data();
    for (unsigned rest = level; rest; rest &= rest - 1) {
      Array<Word>& digit = digits_[lowest_bit(rest)];
      if (!digit.size()) digit = layout_.make_empty_set();
      // A power of two is the first level to use its digit, and clears what the last field left.
      const Word kept = std::has_single_bit(unsigned(level)) ? 0 : kAll;
      Word* __restrict words = digit.data();
      for (Index at = layout_.lines, end = digit.size() - layout_.lines; at < end; ++at)
        words[at] = (words[at] & kept) | wave[at];
    }
  }

  // Predicts, after a level, whether too many more would follow.
  bool needs_too_many(int level) const {
    auto count_unreached = [&] {
      Index count = 0;
      for (const Word word : unreached_) count += count_bits(word);
      return count;
    };
    if (layout_.shape.floors == 1)
      return level == tuning::kMaxFlatLevels ||
             tuning::kUnreachedDivisor * (level + 1) * count_unreached() > open_->open_count;
    if (level + 1 == tuning::kTrialLevels)
      return tuning::kTrialReachedDivisor * (open_->open_count - count_unreached()) <
             layout_.shape.cells();
    return level + 1 == 1 << kDigits;
  }

  // Writes the field. A row's last vector may overrun into the next row, which is written later.
  void write(const Field& field, Cell source, int digits) {
    Index unwritten = layout_.shape.cells();
    const Index cell_bytes = field.out->cell_bytes();
    const Index lines = layout_.lines, cols = layout_.shape.cols;
    int8_t* const extra = extra_steps_.data();
    std::array<const Word*, kDigits> planes{};
    for (int k = 0; k < digits; ++k) planes[k] = digits_[k].data();
    const Word* const open = open_->words.data();
    const Word* const unreached = unreached_.data();
    int32_t* const col_distances = col_distances_.data();
    for (int col = 0; col < col_distances_.size(); ++col)
      col_distances[col] = std::abs(col - source.col);
    for (int floor = 0; floor < layout_.shape.floors; ++floor) {
      for (int row = 0; row < layout_.shape.rows; ++row, unwritten -= cols) {
        for (Index col = 0, at = layout_.word_of({floor, row, 0}); col < cols;
             col += 64, at += lines) {
          std::array<Bytes, 2> level{};
          for (int k = digits - 1; k >= 0; --k)
            unroll<2>([&](auto half) {
              level[half] += level[half] - from_bits(planes[k][at] >> 32 * half);
            });
          unroll<2>([&](auto half) {  // twice the level, or -1 if the cell is unreached
            store(
                extra + col + Index{32} * half,
                (level[half] + level[half]) | from_bits(~(open[at] ^ unreached[at]) >> 32 * half));
          });
        }
        const int row_distance = std::abs(floor - source.floor) + std::abs(row - source.row);
        auto steps_from = [&](Index col) {
          const Ints more = widen(extra + col);
          return (load<Ints>(col_distances + col) + row_distance + more) | more >> 31;
        };
        const uintptr_t ahead = field.out->address() + 4096;
        auto* to = field.out->next<int32_t>(cols);
        const int32_t* end = to + std::min(unwritten, cols + FieldWriter::kOverrun);
        Index col = 0;
        for (const Index safe = std::min(cols, unwritten - 15); col < safe; col += 16) {
          prefetch(ahead + col * cell_bytes);
          if (cell_bytes == 8) prefetch(ahead + col * cell_bytes + 64);
          store(to + col, steps_from(col));
          store(to + col + 8, steps_from(col + 8));
        }
        for (; col < cols; col += 8) store_before(to + col, steps_from(col), end);
        field.work.tick(layout_.strips);
      }
    }
  }

  StripLayout layout_;
  const OpenStrips* open_ = nullptr;
  Array<Word> unreached_;             // the open cells that no level has reached yet
  std::array<Array<Word>, 2> waves_;  // the latest even level, and the latest odd one
  std::array<Array<Word>, kDigits> digits_;
  Array<int8_t> extra_steps_;     // for one row, the steps beyond the Manhattan distance
  Array<int32_t> col_distances_;  // for each column, its distance from the source's
  List<Word> target_bits_;        // the number of each target's bit
};

}  // namespace mazevec
