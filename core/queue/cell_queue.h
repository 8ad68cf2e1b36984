// Breadth-first search, one cell at a time, for any moves that all cost 1. It is the last resort of
// every other search by steps, and the quickest in corridors, where a word holds one useful cell.
//
// A cell is a byte of the padded layout. It is *fresh* until it enters a queue. As it leaves, it is
// stamped with its wave's mark and its distance modulo 4, which is enough to walk back: neighbours
// differ by one at most.
//
// To find a goal, a wave comes from each end. They take turns of whole levels, and one that rests
// stamps its frontier. So the first cell of the other's that either touches is on a shortest path.
#pragma once

#include <span>

#include "grid/layout.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

// `Count` is how many of the grid's moves it makes, from the first.
template <int Count>
class CellQueue final : public Kernel {
 public:
  CellQueue(const Shape& shape, const Rules& rules)
      : layout_(shape),
        moves_(layout_, rules),
        cells_(layout_.size + kBytesPast, Start::kZeroed),
        minds_corners_(Count > 6 && rules.checks_corners()) {
    for (int k = 0; k < Count; ++k) {
      const Word stride = Word(moves_[k].offset) + (Word(shape.flat_index(moves_[k].delta)) << 32);
      for (unsigned some = 0; some < 16; ++some)
        if (some >> k % 4 & 1) pushes_[k / 4][some][count_bits(some & ((1 << k % 4) - 1))] = stride;
    }
  }

  void prepare(const Layer&, Work&) override { low_ = {}, high_ = last_cell(layout_.shape); }

  Found search(const Query& query) override {
    reopen(query.layer, query.work);
    begin(waves_[0], kFromStart), begin(waves_[1], kFromGoal);
    add_source(waves_[0], query.start), add_source(waves_[1], query.goal);
    Index steps = kNoPath;
    for (Index done = 0; steps == kNoPath && waves_[0].waiting() && waves_[1].waiting();) {
      const int side = waves_[1].waiting() < waves_[0].waiting();
      Wave& wave = waves_[side];
      take_turn(
          wave,
          std::min(done + 1, tuning::kQueueTurn) + tuning::kLevelsPerQueueTurn * wave.waiting(),
          done, query.work);
      if (wave.has_met) steps = waves_[0].level + 1 + waves_[1].level;
    }
    const int radius = int(std::max(waves_[0].level, waves_[1].level)) + 1;
    low_ = high_ = query.start;
    take_in(query.start, radius), take_in(query.goal, radius);
    return {steps, double(steps)};
  }

  void trace(const Query&, const Path& path) override {
    const int side = waves_[1].has_met;
    std::array<Walker, 2> walkers;
    const auto index = uint32_t(waves_[side].queue[waves_[side].head]);
    walkers[side] = {index, layout_.cell_at(index)};
    walkers[1 - side] =
        step_to(walkers[side], stamp(waves_[1 - side].mark, waves_[1 - side].level));
    // A step must wait for the one before, so the two halves are walked side by side.
    for (Index back = waves_[0].level, forth = waves_[1].level; back >= 0 || forth >= 0;
         --back, --forth) {
      if (back >= 0) path.set(back, walkers[0].cell);
      if (forth >= 0) path.set(path.steps - forth, walkers[1].cell);
      if (back > 0) walkers[0] = step_to(walkers[0], stamp(kFromStart, back - 1));
      if (forth > 0) walkers[1] = step_to(walkers[1], stamp(kFromGoal, forth - 1));
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    return cells_[layout_.index_of(cell)] & (kFromStart | kFromGoal);
  }

  bool fill(const Field& field) override {
    reopen(field.layer, field.work);
    low_ = {}, high_ = last_cell(layout_.shape);
    fill_with(field.steps, layout_.shape.cells(), kNoPath, field.work);
    Wave& wave = waves_[0];
    begin(wave, kFromStart);
    for (Index k = 0; k < field.source_count; ++k) add_source(wave, field.source(k));
    const int32_t limit = field.most_steps();
    while (wave.waiting() && wave.level <= limit)
      field.work.pass(spread<true>(wave, tuning::kQueueTurn, field.steps, limit));
    return true;
  }

 private:
  // The bits of a cell's byte. A wall has none, and the distance lies between these.
  static constexpr uint8_t kFresh = 1, kOpen = 2, kFromStart = 16, kFromGoal = 32;
  static constexpr uint8_t stamp(uint8_t mark, Index level) {
    return kOpen | (level & 3) << 2 | mark;
  }

  static constexpr auto kDeltas = list_deltas(Count == 6 || Count == 26 ? 3 : 2);
  static constexpr int kFours = (Count + 3) / 4;
  static constexpr uint32_t kEachByte = 0x01010101, kMet = 1U << 31;

  // An entry of the queue has a cell's index in its low half, and its place in the high one.
  struct Wave {
    List<Word> queue;
    Index head, level, in_level;  // so many from the head on are of this level
    uint8_t mark;
    bool has_met;  // the cell at the head touches the other wave
    Index waiting() const { return queue.size() - head; }
  };

  struct Walker {
    Index index;
    Cell cell;
  };

  // Undoes the last search, which kept within a box.
  void reopen(const Layer& layer, Work& work) {
    lay_bytes(layer, layout_, low_, high_, kOpen | kFresh, cells_.data(), work);
  }

  void take_in(Cell centre, int radius) {
    const Cell last = last_cell(layout_.shape);
    for (int32_t Cell::* axis : {&Cell::floor, &Cell::row, &Cell::col}) {
      low_.*axis = std::min(low_.*axis, std::max(centre.*axis - radius, 0));
      high_.*axis =
          std::max(high_.*axis, centre.*axis + std::min(radius, last.*axis - centre.*axis));
    }
  }

  static void begin(Wave& wave, uint8_t mark) {
    wave.queue.clear();
    wave.head = wave.level = wave.in_level = 0, wave.mark = mark, wave.has_met = false;
  }

  void add_source(Wave& wave, Cell cell) {
    cells_[layout_.index_of(cell)] = stamp(wave.mark, 0);
    wave.queue.push(Word(layout_.index_of(cell)) + (Word(layout_.shape.flat_index(cell)) << 32));
    ++wave.in_level;
  }

  // Expands about `count` cells, and the rest of the level in hand. Then shows the frontier.
  void take_turn(Wave& wave, Index count, Index& done, Work& work) {
    do {
      const Index spent =
          spread<false>(wave, std::min(count > 0 ? count : wave.in_level, tuning::kQueueTurn),
                        nullptr, kUnlimited);
      done += spent, count -= spent;
      work.expand(spent);
    } while (!wave.has_met && wave.waiting() && (count > 0 || wave.in_level != wave.waiting()));
    const uint8_t own = stamp(wave.mark, wave.level);
    uint8_t* const cells = cells_.data();
    for (const Word entry :
         std::span(wave.queue.begin() + wave.head, wave.has_met ? 0 : wave.waiting()))
      cells[uint32_t(entry)] = own;
  }

  // Takes the fresh neighbours of a cell. Returns a bit for each, or `kMet` if it touches `other`.
  // The next cell often reads these bytes, so what is written must be quick to work out.
  template <bool Fills, bool MindsCorners>
  [[gnu::always_inline]] unsigned claim(uint8_t* cell, Index width, Index area,
                                        uint32_t other) const {
    std::array<uint32_t, kFours> bytes{};  // four neighbours each
    unsigned around = 0, fresh = 0, seen = 0;
    unroll<Count>([&](auto k) __attribute__((always_inline)) {
      uint8_t& near = cell[kDeltas[k].floor * area + kDeltas[k].row * width + kDeltas[k].col];
      uint32_t byte = near;
      around |= unsigned{byte != 0} << k;
      if (MindsCorners) byte = select(moves_[k].passes(around), byte, 0U);
      near = MindsCorners ? near ^ (byte & kFresh) : Fills ? 0 : byte & ~kFresh;
      bytes[k / 4] |= byte << k % 4 * 8;
    });
    unroll<kFours>([&](auto k) {
      seen |= bytes[k], fresh |= (bytes[k] & kEachByte) * 0x10204080 >> 28 << 4 * k;
    });
    return !Fills && seen & other ? kMet : fresh;
  }

  // Expands about `count` cells, and returns how many.
  template <bool Fills>
  Index spread(Wave& wave, Index count, int32_t* steps, Index limit) {
    if (wave.head > std::max(wave.waiting(), tuning::kQueueTurn)) {  // this keeps it in the cache
      wave.queue.end_at(
          std::copy(wave.queue.begin() + wave.head, wave.queue.end(), wave.queue.begin()));
      wave.head = 0;
    }
    wave.queue.make_room(Count * count + 4);
    if constexpr (Count > 6)
      if (minds_corners_) return spread<Fills, true>(wave, count, steps, limit);
    return spread<Fills, false>(wave, count, steps, limit);
  }

  template <bool Fills, bool MindsCorners>
  [[gnu::noinline]] Index spread(Wave& wave, Index count, int32_t* steps, Index limit) {
    Word *const first = wave.queue.begin() + wave.head, *head = first, *tail = wave.queue.end();
    const Word *level_end = head + wave.in_level, *const stop = first + count;
    uint8_t* const cells = cells_.data();
    const uint8_t mark = wave.mark;
    const uint32_t other = (mark ^ (kFromStart | kFromGoal)) * kEachByte;
    const Index width = layout_.width, area = layout_.area;
    Index level = wave.level, run = 0;
    auto expand = [&](Word entry) __attribute__((always_inline)) {
      uint8_t* cell = cells + uint32_t(entry);
      const unsigned fresh = claim<Fills, MindsCorners>(cell, width, area, other);
      Fills ? void(steps[entry >> 32] = int32_t(level)) : void(*cell = stamp(mark, level));
      return fresh;
    };
    // Four entries are written at once, and the queue grows by those that are wanted.
    auto push = [&](Word entry, unsigned fresh) __attribute__((always_inline)) {
      unroll<kFours>([&](auto k) __attribute__((always_inline)) {
        const unsigned some = fresh >> 4 * k & 15;
        store(tail, load<Words>(&pushes_[k][some]) + entry), tail += count_bits(some);
      });
    };
    auto move_on = [&](Index cells) __attribute__((always_inline)) {
      const bool ends_level = (head += cells) == level_end;
      level += ends_level, level_end += (tail - level_end) & -Index(ends_level);
    };
    unsigned fresh = 0;
    while (head < stop && head < tail && fresh != kMet && level <= limit && run < count) {
      // On some processors a read waits until the address of every earlier write is known, and that
      // of the tail is known late. So a wide wave does all its reading first.
      if (tail - head >= tuning::kWideWave) {
        const Index size = std::min(level_end, stop) - head;
        std::array<unsigned, tuning::kQueueTurn> found;
        Index done = 0;
        for (const Index last = tail - head - 1; done < size; ++done) {
          const uint8_t* later = cells + uint32_t(head[std::min(done + 16, last)]);
          __builtin_prefetch(later - width), __builtin_prefetch(later + width);
          if ((fresh = found[done] = expand(head[done])) == kMet) break;
        }
        for (Index k = 0; k < done; ++k) push(head[k], found[k]);
        move_on(done);
        continue;
      }
      Word entry = *head;
      for (const Word* end = std::min<const Word*>(stop, head + tuning::kNarrowTurn);
           head + 1 < tail && head < end && !(Fills && level > limit);) {
        const Word next = head[1];
        if ((fresh = expand(entry)) == kMet) break;
        push(std::exchange(entry, next), fresh), move_on(1);
      }
      if (head + 1 < tail) continue;
      if (fresh == kMet || head == stop || level > limit) break;
      // A wave of one cell needs no queue. While it runs straight, no step waits for the one
      // before.
      const Index began = level, last = std::min(limit, level + count);
      for (fresh = expand(entry); std::has_single_bit(fresh) && fresh != kMet && level < last;) {
        const Word stride = pushes_[lowest_bit(fresh) / 4][1 << lowest_bit(fresh) % 4][0];
        for (const unsigned same = fresh; fresh == same && level < last;) {
          ++level, fresh = expand(entry += stride);
        }
      }
      *head = entry, run += level - began;
      if (fresh != kMet) push(entry, fresh), move_on(1);
    }
    wave.queue.end_at(tail);
    wave.head = head - wave.queue.begin(), wave.level = level, wave.in_level = level_end - head;
    wave.has_met = fresh == kMet;
    return head - first + run + wave.has_met;
  }

  // Moves to the first neighbour that has a stamp.
  Walker step_to(const Walker& from, uint8_t wanted) const {
    unsigned fits = 0, around = 0;
    unroll<Count>([&](auto k) {
      const uint8_t byte = cells_[from.index + moves_[k].offset];
      fits |= unsigned{byte == wanted} << k;
      if (Count > 6) around |= unsigned{byte != 0} << k;
    });
    while (minds_corners_ && !moves_[lowest_bit(fits)].passes(around)) fits &= fits - 1;
    const Move& move = moves_[lowest_bit(fits)];
    return {from.index + move.offset, from.cell + move.delta};
  }

  Layout layout_;
  Moves moves_;
  Array<uint8_t> cells_;
  bool minds_corners_;
  // For each four moves, and each set of those: what its moves add to an entry.
  std::array<std::array<std::array<Word, 4>, 16>, kFours> pushes_{};
  std::array<Wave, 2> waves_{};
  Cell low_{}, high_{};
};

}  // namespace mazevec
