// Breadth-first search, one cell at a time, for any moves that all cost 1. It is the last kernel of
// most chains, and takes the grids on which the bit-parallel waves and `corridors.h` give up.
//
// To find a goal, one wave starts from each endpoint. They take turns, and a turn is some whole
// levels. No parents are stored. Each cell is *stamped* with its wave and its level modulo 4:
//
//     S . . . . . .      0 1 2 3 0 1 2      The start's stamps are shown as 0 to 3, and the goal's
//     . # # # # # .      1 # # # # # 3      as a to d. Neighbours differ by one level at most, so
//     . # G . . . .      2 # a b c d a      the stamps are enough to walk back.
//
// A wave stamps its frontier at the end of its turn. So when the other wave first touches a stamp
// that is not its own, it has found a shortest path.
//
// A cell is one byte of the padded layout:
//
//     bit      5           4            3 2        1       0
//              kFromGoal   kFromStart   level % 4  kOpen   kFresh: not yet in a queue
//
// A *reach* has one wave, which stops at the first cell of a set. It also answers the searches on
// a grid that is not regular. Stamps would not do there: on a directed grid, the cell before may be
// any number of levels later. So bits 2 to 6 hold the move that entered the cell, counted from 1.
//
// The search writes to these bytes, so they are scratch space and not a shared table. The next
// search restores just the box that this one may have touched.
//
// Which neighbours are fresh cannot be predicted, so the inner loop does not branch on that.
// `claim` gathers them as bits, and `push` writes four queue entries from a table and keeps those
// it needs.
#pragma once

#include <span>

#include "kernel.h"
#include "prepared/exit_table.h"
#include "tuning.h"

namespace mazevec {

// `Count` is the number of neighbours. They are the first `Count` of the grid's moves.
template <int Count>
class CellQueue final : public Kernel {
 public:
  CellQueue(const Shape& shape, const Rules& rules)
      : layout_(shape),
        moves_(layout_, rules),
        cells_(layout_.size + kBytesPastEnd, Start::kZeroed),
        rules_(rules),
        checks_corners_(Count > 6 && rules.checks_corners()),
        zone_offsets_(layout_, moves_, rules),
        strides_(count_zones(rules), Start::kZeroed) {
    for (int zone = 0; zone < count_zones(rules); ++zone) {
      for (int k = 0; k < Count; ++k) {
        const Cell delta = delta_in_zone(shape, zone, moves_[k].delta);
        const Entry stride = make_entry(layout_.offset(delta), shape.flat_index(delta));
        const unsigned bit = 1U << k % 4;
        for (unsigned subset = 0; subset < 16; ++subset)
          if (subset & bit) strides_[zone][k / 4][subset][count_bits(subset & (bit - 1))] = stride;
      }
    }
  }

  void prepare(const Layer&, TableCache& tables, Work&) override {
    tables_ = &tables;
    mark_all_dirty();
  }

  Found search(const Query& query) override {
    if (!rules_.is_regular()) return Kernel::search(query);
    is_reach_ = false;
    restore_cells(query.layer, query.work);
    Wave &forward = waves_[0], &backward = waves_[1];
    begin(forward, kFromStart);
    begin(backward, kFromGoal);
    add_source(forward, query.start);
    add_source(backward, query.goal);

    // The wave with the smaller frontier goes next. Turns start short, in case the goal is near.
    Index steps = kNoPath, expanded = 0;
    while (steps == kNoPath && forward.waiting() && backward.waiting()) {
      Wave& wave = waves_[backward.waiting() < forward.waiting()];
      const Index count = std::min(expanded + 1, tuning::kQueueBatch) +
                          tuning::kLevelsPerQueueTurn * wave.waiting();
      expanded += take_turn(wave, count, query.work);
      if (wave.has_met) steps = forward.level + 1 + backward.level;
    }

    const int radius = int(std::max(forward.level, backward.level)) + 1;
    dirty_low_ = dirty_high_ = query.start;
    mark_dirty(query.start, radius);
    mark_dirty(query.goal, radius);
    return {steps, double(steps)};
  }

  Found reach(const Field& field, const Endpoint& goal) override {
    Wave& wave = begin(field);
    is_reach_ = true;
    goal_ = goal;
    while (wave.waiting() && !wave.has_met)
      field.work.expand(run_batch<Job::kReach>(wave, tuning::kQueueBatch, nullptr, kUnlimited));
    dirty_low_ = dirty_high_ = field.source(0);
    for (Index k = 0; k < field.source_count; ++k) mark_dirty(field.source(k), int(wave.level) + 1);
    return {wave.has_met ? wave.level : kNoPath};
  }

  void trace(const Query&, const Path& path) override {
    if (is_reach_) return follow_entries(path);
    // One walker starts on the cell that touched the other wave, and one on the cell it touched.
    const int side = waves_[1].has_met;
    const Wave &own = waves_[side], &other = waves_[1 - side];
    const Index index = padded_index(own.queue[own.head]);
    std::array<Walker, 2> walkers;
    walkers[side] = {index, layout_.cell_at(index)};
    walkers[1 - side] = step_to(walkers[side], stamp(other.mark, other.level));
    // Each step depends on the one before. Walking both halves together overlaps their latencies.
    Index to_start = waves_[0].level, to_goal = waves_[1].level;
    for (; to_start >= 0 || to_goal >= 0; --to_start, --to_goal) {
      if (to_start >= 0) path.set(to_start, walkers[0].cell);
      if (to_goal >= 0) path.set(path.steps - to_goal, walkers[1].cell);
      if (to_start > 0) walkers[0] = step_to(walkers[0], stamp(kFromStart, to_start - 1));
      if (to_goal > 0) walkers[1] = step_to(walkers[1], stamp(kFromGoal, to_goal - 1));
    }
  }

  bool has_reached(const Query&, Cell cell) const override {
    const uint8_t byte = cells_[layout_.index_of(cell)];
    return is_reach_ ? (byte & (kOpen | kFresh)) == kOpen : byte & (kFromStart | kFromGoal);
  }

  // A field has one wave, which writes each cell's level to the output in place of a stamp.
  bool fill(const Field& field) override {
    Wave& wave = begin(field);
    mark_all_dirty();
    auto* steps = field.out->next<int32_t>(layout_.shape.cells());
    field.out->skip_limit();
    fill_with(steps, layout_.shape.cells(), kNoPath, field.work);
    const int32_t limit = field.max_steps();
    while (wave.waiting() && wave.level <= limit)
      field.work.tick(run_batch<Job::kFill>(wave, tuning::kQueueBatch, steps, limit));
    return true;
  }

 private:
  enum class Job : uint8_t { kSearch, kReach, kFill };
  // What decides whether a move to an open cell is allowed.
  enum class Check : uint8_t { kNothing, kCorners, kExits };

  // The bits of a cell's byte. A wall has none.
  static constexpr uint8_t kFresh = 1, kOpen = 2, kFromStart = 16, kFromGoal = 32;
  static constexpr uint8_t stamp(uint8_t mark, Index level) {
    return kOpen | (level & 3) << 2 | mark;
  }

  static constexpr uint8_t entered_by(int move) { return uint8_t((move + 1) << 2); }

  static constexpr auto kDeltas = list_deltas(Count == 6 || Count == 26 ? 3 : 2);
  static constexpr int kGroups = (Count + 3) / 4;  // moves are handled in groups of four
  static constexpr uint32_t kEachByte = 0x01010101;
  static constexpr uint32_t kMet = 1U << 31;  // in place of a set of moves: the wave has met

  // An entry of the queue has a cell's padded index in its low half, and its flat index in its high
  // half. One addition moves both to a neighbour.
  using Entry = Word;
  static Entry make_entry(Index padded, Index flat) { return Word(padded) + (Word(flat) << 32); }
  static uint32_t padded_index(Entry entry) { return uint32_t(entry); }
  static Word flat_index(Entry entry) { return entry >> 32; }

  // For each group of four moves, and each subset of the group: what those moves add to an entry.
  using Strides = std::array<std::array<std::array<Entry, 4>, 16>, kGroups>;

  struct Wave {
    List<Entry> queue;
    Index head;      // the next entry to expand
    Index level;     // that entry's distance from the source
    Index in_level;  // how many entries from the head on have that distance
    uint8_t mark;    // `kFromStart` or `kFromGoal`, if there are two waves
    bool has_met;    // whether the cell at the head touches the other wave, or is the goal
    Index waiting() const { return queue.size() - head; }
  };

  struct Walker {
    Index index;
    Cell cell;
  };

  // Makes the open cells of the dirty box fresh again.
  void restore_cells(const Layer& layer, Work& work) {
    copy_to_padded(layer, layout_, dirty_low_, dirty_high_, kOpen | kFresh, cells_.data(), work);
  }

  void mark_all_dirty() {
    dirty_low_ = {};
    dirty_high_ = last_cell(layout_.shape);
  }

  // Extends the dirty box to all cells within `radius` of a cell.
  void mark_dirty(Cell centre, int radius) {
    const Cell last = last_cell(layout_.shape);
    const bool* wraps = rules_.wraps.data();
    for (int32_t Cell::* axis : {&Cell::floor, &Cell::row, &Cell::col}) {
      int low = std::max(centre.*axis - radius, 0);
      int high = centre.*axis + std::min(radius, last.*axis - centre.*axis);
      if (*wraps++ && (low == 0 || high == last.*axis)) {
        low = 0;
        high = last.*axis;
      }
      dirty_low_.*axis = std::min(dirty_low_.*axis, low);
      dirty_high_.*axis = std::max(dirty_high_.*axis, high);
    }
  }

  static void begin(Wave& wave, uint8_t mark) {
    wave.queue.clear();
    wave.head = wave.level = wave.in_level = 0;
    wave.mark = mark;
    wave.has_met = false;
  }

  // Starts a single wave, whose cells have no mark.
  Wave& begin(const Field& field) {
    if (!rules_.is_regular()) exits_ = get_exits(*tables_, field.layer, field.backward, field.work);
    restore_cells(field.layer, field.work);
    begin(waves_[0], 0);
    for (Index k = 0; k < field.source_count; ++k) {
      add_source(waves_[0], field.source(k));
      field.work.tick(1);
    }
    return waves_[0];
  }

  void add_source(Wave& wave, Cell cell) {
    cells_[layout_.index_of(cell)] = stamp(wave.mark, 0);
    wave.queue.push(make_entry(layout_.index_of(cell), layout_.shape.flat_index(cell)));
    ++wave.in_level;
  }

  // Expands about `count` cells, finishes the current level, and stamps the frontier. Returns how
  // many cells it expanded.
  Index take_turn(Wave& wave, Index count, Work& work) {
    Index done = 0;
    do {
      const Index wanted = done < count ? count - done : wave.in_level;
      const Index expanded =
          run_batch<Job::kSearch>(wave, std::min(wanted, tuning::kQueueBatch), nullptr, kUnlimited);
      done += expanded;
      work.expand(expanded);
      if (wave.has_met) return done;
    } while (wave.waiting() && (done < count || wave.in_level != wave.waiting()));

    const uint8_t frontier_stamp = stamp(wave.mark, wave.level);
    uint8_t* const cells = cells_.data();
    for (const Entry entry : std::span(wave.queue.begin() + wave.head, wave.waiting()))
      cells[padded_index(entry)] = frontier_stamp;
    return done;
  }

  // Clears `kFresh` in the neighbours of a cell. Returns a bit for each move to one that was fresh,
  // or `kMet` if one has the other wave's mark. `other_mark` has that mark in each of its bytes.
  // With `Check::kExits`, it takes the cell's word of that table, and also returns its zone.
  template <Job Doing, Check Checks>
  [[gnu::always_inline]] unsigned claim(uint8_t* cell, Index width, Index area, uint32_t other_mark,
                                        uint32_t exits, const Index* offsets) const {
    std::array<uint32_t, kGroups> groups{};  // the neighbours' bytes
    unsigned open = 0;
    unroll<Count>([&](auto k) __attribute__((always_inline)) {
      const Index offset = kDeltas[k].floor * area + kDeltas[k].row * width + kDeltas[k].col;
      uint8_t& neighbour = cell[Checks == Check::kExits ? offsets[k] : offset];
      uint32_t byte = neighbour;
      open |= unsigned{byte != 0} << k;
      if constexpr (Checks == Check::kCorners)
        byte = select(moves_[k].clears_corners(open), byte, 0U);
      if constexpr (Checks == Check::kExits) byte &= exits >> k;
      // The next cell often reads this byte, so the new value must be quick to compute.
      if constexpr (Doing == Job::kReach)
        neighbour ^= (byte & kFresh) * (kFresh | entered_by(k));
      else if constexpr (Checks != Check::kNothing)
        neighbour ^= byte & kFresh;
      else
        neighbour = Doing == Job::kFill ? 0 : byte & ~kFresh;
      groups[k / 4] |= byte << k % 4 * 8;
    });
    unsigned fresh = 0, marks = 0;
    unroll<kGroups>([&](auto k) {
      marks |= groups[k];
      // The multiplication gathers the lowest bit of each of four bytes into the top four bits.
      fresh |= (groups[k] & kEachByte) * 0x10204080 >> 28 << 4 * k;
    });
    if constexpr (Checks == Check::kExits) fresh |= exits & ~kMoveBits;
    return Doing == Job::kSearch && marks & other_mark ? kMet : fresh;
  }

  // Expands about `count` cells, and returns the exact number. It stops early if the queue runs
  // empty, the waves meet, or the level exceeds `limit`.
  template <Job Doing>
  Index run_batch(Wave& wave, Index count, int32_t* steps, Index limit) {
    // Moving the waiting entries to the front keeps the queue in the cache.
    if (wave.head > std::max(wave.waiting(), tuning::kQueueBatch)) {
      Entry* const front = wave.queue.begin();
      wave.queue.set_end(std::copy(front + wave.head, wave.queue.end(), front));
      wave.head = 0;
    }
    wave.queue.reserve_more(Count * count + 4);
    if constexpr (Doing != Job::kSearch)
      if (exits_) return expand_cells<Doing, Check::kExits>(wave, count, steps, limit);
    if constexpr (Count > 6)
      if (checks_corners_) return expand_cells<Doing, Check::kCorners>(wave, count, steps, limit);
    return expand_cells<Doing, Check::kNothing>(wave, count, steps, limit);
  }

  // The inner loop. It has three forms, for a wide wave, a narrow one, and a single cell. They are
  // in one function so that their state stays in registers.
  template <Job Doing, Check Checks>
  [[gnu::noinline]] Index expand_cells(Wave& wave, Index count, int32_t* steps, Index limit) {
    Entry* const first = wave.queue.begin() + wave.head;
    const Entry* const stop = first + count;
    Entry* head = first;
    Entry* tail = wave.queue.end();
    const Entry* level_end = head + wave.in_level;
    Index level = wave.level;
    uint8_t* const cells = cells_.data();
    const uint8_t mark = wave.mark;
    const uint32_t other_mark = (mark ^ (kFromStart | kFromGoal)) * kEachByte;
    const Index width = layout_.width, area = layout_.area;
    const Strides* const strides = strides_.data();
    const uint32_t* const exits = exits_;
    const Endpoint goal = goal_;
    constexpr bool kHasExits = Checks == Check::kExits;

    // Records a cell's level, and returns the moves to its fresh neighbours, or `kMet`.
    auto expand = [&](Entry entry) __attribute__((always_inline)) {
      if (Doing == Job::kReach && goal.has(Index(flat_index(entry)))) return unsigned{kMet};
      uint8_t* cell = cells + padded_index(entry);
      const uint32_t own_exits = kHasExits ? exits[padded_index(entry)] : 0;
      const Index* offsets = kHasExits ? zone_offsets_.of(own_exits) : nullptr;
      const unsigned fresh =
          claim<Doing, Checks>(cell, width, area, other_mark, own_exits, offsets);
      if constexpr (Doing == Job::kFill) steps[flat_index(entry)] = int32_t(level);
      if constexpr (Doing == Job::kSearch) *cell = stamp(mark, level);
      return fresh;
    };
    // Appends those neighbours to the queue. Four entries are written, and the tail moves past the
    // ones that are valid.
    auto push = [&](Entry entry, unsigned fresh) __attribute__((always_inline)) {
      const Strides& own = strides[kHasExits ? fresh >> kZoneShift : 0];
      unroll<kGroups>([&](auto k) __attribute__((always_inline)) {
        const unsigned subset = (kHasExits ? fresh & kMoveBits : fresh) >> 4 * k & 15;
        store(tail, load<Words>(&own[k][subset]) + entry);
        tail += count_bits(subset);
      });
    };
    // Removes entries from the queue. If that ends the level, the next one ends at the tail.
    auto pop = [&](Index entries) __attribute__((always_inline)) {
      head += entries;
      const bool ends_level = head == level_end;
      level += ends_level;
      level_end += (tail - level_end) & -Index(ends_level);
    };

    unsigned fresh = 0;
    Index unqueued = 0;  // the cells that were expanded without passing through the queue
    while (head < stop && head < tail && fresh != kMet && level <= limit && unqueued < count) {
      // A wide wave expands a whole level before it pushes anything. On some processors a read
      // waits until the address of every earlier write is known, and the tail's is known late.
      if (tail - head >= tuning::kWideWave) {
        const Index size = std::min(level_end, stop) - head;
        const Index last = tail - head - 1;
        std::array<unsigned, tuning::kQueueBatch> found;
        Index done = 0;
        for (; done < size; ++done) {
          const Index later = padded_index(head[std::min(done + 16, last)]);
          __builtin_prefetch(cells + later - width);
          __builtin_prefetch(cells + later + width);
          if constexpr (kHasExits) __builtin_prefetch(exits + later);
          fresh = found[done] = expand(head[done]);
          if (fresh == kMet) break;
        }
        for (Index k = 0; k < done; ++k) push(head[k], found[k]);
        pop(done);
        continue;
      }

      // A narrow wave is the textbook loop, except that it reads the next entry before it pushes.
      Entry entry = *head;
      const Entry* const end = std::min<const Entry*>(stop, head + tuning::kNarrowBatch);
      while (head + 1 < tail && head < end && !(Doing == Job::kFill && level > limit)) {
        const Entry next = head[1];
        fresh = expand(entry);
        if (fresh == kMet) break;
        push(entry, fresh);
        pop(1);
        entry = next;
      }
      if (head + 1 < tail) continue;
      if (fresh == kMet || head == stop || level > limit) break;

      // A wave of one cell follows its corridor without the queue. While the corridor is straight,
      // the next address is known in advance, so no step has to wait for the one before.
      const Index first_level = level;
      const Index last_level = std::min(limit, level + count);
      fresh = expand(entry);
      while (std::has_single_bit(fresh) && fresh <= kMoveBits && level < last_level) {
        const unsigned heading = fresh;
        const int move = lowest_bit(heading);
        const Entry stride = strides[0][move / 4][1 << move % 4][0];
        while (fresh == heading && level < last_level) {
          ++level;
          entry += stride;
          fresh = expand(entry);
        }
      }
      *head = entry;
      unqueued += level - first_level;
      if (fresh != kMet) {
        push(entry, fresh);
        pop(1);
      }
    }

    wave.queue.set_end(tail);
    wave.head = head - wave.queue.begin();
    wave.level = level;
    wave.in_level = level_end - head;
    wave.has_met = fresh == kMet;
    return head - first + unqueued + wave.has_met;
  }

  // Writes the path of a reach, by undoing the move that entered each cell.
  void follow_entries(const Path& path) const {
    Cell cell = layout_.cell_at(padded_index(waves_[0].queue[waves_[0].head]));
    for (Index step = path.steps; step > 0; --step) {
      path.set(step, cell);
      const int move = (cells_[layout_.index_of(cell)] >> 2) - 1;
      cell = layout_.shape.wrap(cell - moves_[move].delta);
    }
    path.set(0, cell);
  }

  // Moves to the first neighbour that has the wanted stamp, by a move that is allowed.
  Walker step_to(const Walker& from, uint8_t wanted) const {
    unsigned matches = 0, open = 0;
    unroll<Count>([&](auto k) {
      const uint8_t byte = cells_[from.index + moves_[k].offset];
      matches |= unsigned{byte == wanted} << k;
      if (Count > 6) open |= unsigned{byte != 0} << k;
    });
    while (checks_corners_ && !moves_[lowest_bit(matches)].clears_corners(open))
      matches &= matches - 1;
    const Move& move = moves_[lowest_bit(matches)];
    return {from.index + move.offset, from.cell + move.delta};
  }

  Layout layout_;
  Moves moves_;
  Array<uint8_t> cells_;
  Rules rules_;
  bool checks_corners_;
  ZoneOffsets zone_offsets_;
  Array<Strides> strides_;  // for each zone; a regular grid has one
  TableCache* tables_ = nullptr;
  const uint32_t* exits_ = nullptr;  // null on a regular grid
  bool is_reach_ = false;
  Endpoint goal_;                    // of a reach
  std::array<Wave, 2> waves_{};      // from the start, and from the goal
  Cell dirty_low_{}, dirty_high_{};  // the corners of the box whose bytes must be restored
};

}  // namespace mazevec
