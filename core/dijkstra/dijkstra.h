// Dijkstra's search for any movement and costs, a bucket at a time (Dial, 1969). A field takes one
// wave, and a path takes one from each endpoint.
//
// A bucket holds the cells whose cost so far is in one range, about as wide as the cheapest move.
// So a cell seldom improves another in its own bucket, and they can be expanded in any order. A
// cell that does improve is pushed again, which keeps the search exact for any width. The width
// only decides the speed, and `bucket_width.h` adjusts it as the wave goes.
//
// A cell reads its neighbours as *rows* of three, one vector each: three rows in two dimensions,
// and five or nine in a volume. Only the few neighbours that it improves are then handled one by
// one. On a grid that is not regular, it goes through its word of the `ExitTable` instead.
#pragma once

#include <span>

#include "dijkstra/bucket_width.h"
#include "prepared/cost_survey.h"
#include "prepared/terrain.h"

namespace mazevec {

class Dijkstra final : public Kernel {
 public:
  Dijkstra(const Shape& shape, const Rules& rules) : terrain_(shape, rules) {
    // Group the moves into rows, by the floor and the row that they lead to.
    std::array<int, 9> lines{};
    for (int k = 0; k < terrain_.moves.size(); ++k) {
      const Move& move = terrain_.moves[k];
      const int line = 3 * move.delta.floor + move.delta.row;
      const int lane = move.delta.col + 1;
      int row = 0;
      while (row < row_count_ && lines[row] != line) ++row;
      if (row == row_count_) {
        lines[row] = line;
        rows_[row] = {kInfinities, move.offset - lane};
        ++row_count_;
      }
      set_lane(rows_[row].lengths, lane, move.length);
      move_of_lane_[4 * row + lane] = uint8_t(k);
    }
  }

  void prepare(const Layer& layer, TableCache& tables, Work& work) override {
    terrain_.prepare(layer, tables, work);
    const double low_cost = guess_low_cost(layer, AllCosts(layer, terrain_.moves.size()));
    const double cheapest_move = terrain_.cheapest_move();
    first_width_ = BucketWidth(cheapest_move, cheapest_move / layer.cheapest * low_cost);
  }

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    for (const bool backward : {false, true}) {
      begin(waves_[backward], backward, query.work);
      add_source(waves_[backward], layout.index_of(backward ? query.goal : query.start));
    }
    is_two_sided_ = true;
    double best = kInfinity;
    uint32_t meeting = 0;
    // The smaller wave advances, until no meeting could be cheaper than the best one.
    while (next_bucket(waves_[0]) && next_bucket(waves_[1]) &&
           lower_bound(waves_[0]) + lower_bound(waves_[1]) < best) {
      const int side = waves_[1].buckets.size() < waves_[0].buckets.size();
      const Wave& other = waves_[1 - side];
      for (const uint32_t cell : expand_bucket(waves_[side], query.work)) {
        if (cell < other.first || cell > other.last) continue;
        const double total = waves_[0].best(cell) + waves_[1].best(cell);
        if (total < best) {
          best = total;
          meeting = cell;
        }
      }
    }
    return best == kInfinity ? Found{kNoPath} : build_path(meeting, best, waves_);
  }

  Found reach(const Field& field, const Endpoint& goal) override {
    const Layout& layout = terrain_.layout;
    Wave& wave = begin(field);
    double best = kInfinity;
    uint32_t nearest = 0;
    while (next_bucket(wave) && lower_bound(wave) < best) {
      for (const uint32_t cell : expand_bucket(wave, field.work)) {
        if (wave.best(cell) < best && goal.has(layout.shape.flat_index(layout.cell_at(cell)))) {
          best = wave.best(cell);
          nearest = cell;
        }
      }
    }
    return best == kInfinity ? Found{kNoPath} : build_path(nearest, best, {&wave, 1});
  }

  void trace(const Query&, const Path& path) override { path_.write(terrain_.layout, path); }

  bool has_reached(const Query&, Cell cell) const override {
    const Index at = terrain_.layout.index_of(cell);
    return waves_[0].best(at) < kInfinity || (is_two_sided_ && waves_[1].best(at) < kInfinity);
  }

  bool fill(const Field& field) override {
    const Layout& layout = terrain_.layout;
    const double scale = terrain_.moves.scale, limit = field.limit;
    Wave& wave = begin(field);
    while (next_bucket(wave) && lower_bound(wave) <= limit * scale) expand_bucket(wave, field.work);
    if (field.is_sampled) return true;
    layout.for_each_row(field.work, [&, cols = layout.shape.cols](Index, Index index) {
      const Word* line = &wave.costs[index];
      double* to = field.out->next<double>(cols);
      for (Index col = 0; col < cols; ++col) to[col] = decode(line[col]);
      if (scale != 1)
        for (Index col = 0; col < cols; ++col) to[col] /= scale;
    });
    return true;
  }

  double distance_at(const Field& field, Index flat) const override {
    const Index at = terrain_.layout.index_of(field.layer.shape.cell_at(flat));
    return waves_[0].best(at) / terrain_.moves.scale;
  }

  // After `fill`, writes the move that leads back from each cell. Sources and unreached cells get
  // -1.
  void write_moves(const Field& field, const double* filled, int8_t* moves) const {
    const Layout& layout = terrain_.layout;
    std::array<int8_t, 256> back{};
    for (int k = 0; k < terrain_.moves.size(); ++k)
      back[k] = back[k | kWaiting] = int8_t(terrain_.moves[k].opposite);
    layout.for_each_row(field.work, [&, cols = layout.shape.cols](Index flat, Index index) {
      const uint8_t* line = &waves_[0].entered_by[index];
      const double* costs = filled + flat;
      for (Index col = 0; col < cols; ++col)
        moves[flat + col] =
            int8_t(back[line[col]] | -int(costs[col] == 0) | -int(costs[col] == kInfinity));
    });
  }

 private:
  static constexpr Index kBatch = 32;  // the cells that are relaxed between two pushes
  // Flags in `entered_by`, beside the number of a move.
  static constexpr uint8_t kWaiting = 128;  // the cell has improved since it was last expanded
  static constexpr uint8_t kOnPath = 64;    // used only by `cut_loop`

  // A cost is stored as the bits in which it differs from inf. So zeroed memory means unreached,
  // and a search touches only the pages that it reaches.
  static constexpr Word kInfinityBits = std::bit_cast<Word>(kInfinity);
  static Word encode(double cost) { return std::bit_cast<Word>(cost) ^ kInfinityBits; }
  static double decode(Word bits) { return std::bit_cast<double>(bits ^ kInfinityBits); }

  struct Wave {
    Array<Word> costs;  // each padded index's cost so far, encoded
    Array<uint8_t> entered_by;
    Buckets buckets;
    BucketWidth width;
    Index first = 0, last = -1;  // the range of indices that it has written to
    bool backward = false;

    double best(Index cell) const { return decode(costs[cell]); }
    // Returns a function from a cell to its key.
    auto keys() const {
      return [best = costs.data(), rate = width.buckets_per_cost()](uint32_t cell) {
        return Buckets::key_of(decode(best[cell]) * rate);
      };
    }
  };

  struct Row {
    Doubles lengths;  // of the move into each lane, or inf if there is none
    Index first;      // the offset of its first cell
  };

  // Walks back from a cell to the source of each wave.
  Found build_path(uint32_t meeting, double cost, std::span<const Wave> waves) {
    path_.clear();
    path_.push(meeting);
    Index first_half = 0;
    for (const Wave& wave : waves) {
      for (uint32_t cell = meeting; wave.best(cell) > 0;) {
        const Move& entry = terrain_.moves[wave.entered_by[cell] & ~kWaiting];
        cell = uint32_t(terrain_.neighbour(cell, entry.opposite));
        path_.push(cell);
      }
      if (&wave == waves.data()) {
        path_.reverse();
        first_half = path_.size();
      }
    }
    if (waves.size() == 2 && terrain_.rules.inexact_sums()) cut_loop(first_half);
    return {path_.steps(), cost / terrain_.moves.scale};
  }

  // If some costs are too small to change a sum, the waves may meet off the best path. Its two
  // halves then cross, and this removes the loop between them.
  void cut_loop(Index first_half) {
    uint8_t* const marks = waves_[0].entered_by.data();
    for (Index k = 0; k < first_half; ++k) marks[path_[k]] |= kOnPath;
    uint32_t* last = path_.end() - 1;
    while (!(marks[*last] & kOnPath)) --last;
    for (Index k = 0; k < first_half; ++k) marks[path_[k]] &= ~kOnPath;
    uint32_t* first = std::find(path_.begin(), last, *last);
    if (first != last) path_.set_end(std::copy(last, path_.end(), first));
  }

  void begin(Wave& wave, bool backward, Work& work) const {
    const Index size = terrain_.layout.size + kLanesPastEnd;
    if (!wave.costs.size()) {
      wave.costs = {size, Start::kZeroed};
      wave.entered_by = {size, Start::kZeroed};
    }
    if (wave.first <= wave.last)
      fill_with(&wave.costs[wave.first], wave.last + 1 - wave.first, encode(kInfinity), work);
    wave.buckets.clear();
    wave.width = first_width_;
    wave.first = size;
    wave.last = -1;
    wave.backward = backward;
  }

  // Starts a single wave.
  Wave& begin(const Field& field) {
    is_two_sided_ = false;
    begin(waves_[0], field.backward, field.work);
    for (Index k = 0; k < field.source_count; ++k) {
      add_source(waves_[0], terrain_.layout.index_of(field.source(k)));
      field.work.tick(1);
    }
    return waves_[0];
  }

  static void add_source(Wave& wave, Index cell) {
    wave.costs[cell] = encode(0);
    wave.entered_by[cell] = kWaiting;
    wave.first = std::min(wave.first, cell);
    wave.last = std::max(wave.last, cell);
    wave.buckets.push(0, uint32_t(cell));
  }

  // Moves to the first bucket that has a cell. Returns false if there is none.
  static bool next_bucket(Wave& wave) {
    return wave.buckets.advance(wave.keys()) != Buckets::kNone;
  }

  // Returns a lower bound on the cost of every waiting cell.
  static double lower_bound(const Wave& wave) {
    const double key = Buckets::number_of(wave.buckets.current_key());
    return key / wave.width.buckets_per_cost() * (1 - 0x1p-50);
  }

  // Expands the current bucket, and returns the cells whose cost that lowered.
  const List<uint32_t>& expand_bucket(Wave& wave, Work& work) {
    wave.buckets.take(bucket_);
    const uint32_t* const end = remove_duplicates(wave);
    improved_.clear();
    const Relax relax = choose_relax();
    for (const uint32_t* first = bucket_.begin(); first < end;) {
      const Index count = std::min<Index>(kBatch, end - first);
      const Index before = improved_.size();
      (this->*relax)(wave, first, count, end);
      const std::span fresh(improved_.begin() + before, improved_.end());
      wave.buckets.push_all(fresh, wave.keys());
      Index lowest = wave.first, highest = wave.last;
      for (const uint32_t cell : fresh) {
        lowest = std::min<Index>(lowest, cell);
        highest = std::max<Index>(highest, cell);
      }
      wave.first = lowest;
      wave.last = highest;
      work.expand(count);
      first += count;
    }
    if (wave.width.adjust(end - bucket_.begin(), wave.buckets)) requeue(wave);
    return improved_;
  }

  // Sorts the waiting cells into buckets again, after their width has changed.
  void requeue(Wave& wave) {
    bucket_.clear();
    wave.buckets.drain(bucket_);
    const auto key = wave.keys();
    for (const uint32_t cell : bucket_)
      if (wave.entered_by[cell] & kWaiting) wave.buckets.push(key(cell), cell);
  }

  // A cell is pushed each time it improves, but need be expanded only once. Moves the cells that
  // are waiting to the front of `bucket_`, and returns their end.
  uint32_t* remove_duplicates(Wave& wave) {
    uint32_t* end = bucket_.begin();
    uint8_t* const entered_by = wave.entered_by.data();
    for (const uint32_t* next = bucket_.begin(); next != bucket_.end(); ++next) {
      const uint32_t cell = *next;
      __builtin_prefetch(entered_by + next[std::min<Index>(32, bucket_.end() - next - 1)]);
      const uint8_t entered = entered_by[cell];
      entered_by[cell] = entered & ~kWaiting;
      *end = cell;
      end += entered / kWaiting;
    }
    return end;
  }

  using Relax = void (Dijkstra::*)(Wave&, const uint32_t*, Index, const uint32_t*);

  Relax choose_relax() const {
    if (!terrain_.rules.is_regular()) return &Dijkstra::relax_exits;
    const bool weighted = terrain_.rules.weighted;
    if (row_count_ == 3) return weighted ? &Dijkstra::relax<3, true> : &Dijkstra::relax<3, false>;
    if (row_count_ == 5) return weighted ? &Dijkstra::relax<5, true> : &Dijkstra::relax<5, false>;
    return weighted ? &Dijkstra::relax<9, true> : &Dijkstra::relax<9, false>;
  }

  // Relaxes the moves from `count` cells. The cells after them, up to `end`, are prefetched.
  template <int Rows, bool Weighted>
  void relax(Wave& wave, const uint32_t* cells, Index count, const uint32_t* end) {
    constexpr Index kPrefetchDistance = Rows == 3 ? 12 : 6;
    const MoveCost move_cost(terrain_.rules, wave.backward);
    const bool checks_corners = terrain_.rules.checks_corners();
    Word* const best = wave.costs.data();
    uint8_t* const entered_by = wave.entered_by.data();
    const double* const costs = terrain_.costs;
    const uint8_t* const open = terrain_.open;
    uint32_t* improved = improved_.reserve_more(Index{3} * Rows * count);
    for (const uint32_t* cell = cells; cell != cells + count; ++cell) {
      const Index at = *cell;
      const Index later = cell[std::min<Index>(kPrefetchDistance, end - cell - 1)];
      const double so_far = decode(best[at]);
      const double own_cost = Weighted ? costs[at] : 0;
      alignas(32) std::array<double, size_t{4} * Rows> totals;
      Word cheaper = 0;  // a bit for each lane of each row
      unroll<Rows>([&](auto row) __attribute__((always_inline)) {
        const Index first = rows_[row].first;
        for (const Index near : {later + first, later + first + 3}) {
          __builtin_prefetch(best + near);
          if (Weighted) __builtin_prefetch(costs + near);
        }
        __builtin_prefetch(entered_by + later + first + 1);
        if (!Weighted) __builtin_prefetch(open + later + first + 1);
        // For a move into a wall this is inf or NaN, and either fails the comparison.
        const Doubles move_costs =
            Weighted ? move_cost(rows_[row].lengths, own_cost, load<Doubles>(costs + at + first))
                     : Doubles(Words(rows_[row].lengths) | find_zeros(open + at + first));
        const Doubles total = so_far + move_costs;
        store(&totals[4 * row], total);
        const auto known = Doubles(load<Words>(best + at + first) ^ kInfinityBits);
        cheaper |= Word{less_bits(total, known)} << 4 * row;
      });
      for (; cheaper; cheaper &= cheaper - 1) {
        const int lane = lowest_bit(cheaper);
        const int number = move_of_lane_[lane];
        const Move& move = terrain_.moves[number];
        if (checks_corners && !terrain_.clears_corners(at, move)) continue;
        const Index near = at + move.offset;
        best[near] = encode(totals[lane]);
        entered_by[near] = uint8_t(number | kWaiting);
        *improved++ = uint32_t(near);
      }
    }
    improved_.set_end(improved);
  }

  // The same on a grid that is not regular.
  void relax_exits(Wave& wave, const uint32_t* cells, Index count, const uint32_t* end) {
    constexpr Index kPrefetchDistance = 8;
    Word* const best = wave.costs.data();
    uint8_t* const entered_by = wave.entered_by.data();
    const bool backward = wave.backward;
    uint32_t* improved = improved_.reserve_more(terrain_.moves.size() * count);
    for (const uint32_t* cell = cells; cell != cells + count; ++cell) {
      const Index at = *cell;
      const Index later = cell[std::min<Index>(kPrefetchDistance, end - cell - 1)];
      terrain_.prefetch_cell(later, backward);
      for (const Row& row : std::span(rows_.data(), row_count_))
        __builtin_prefetch(best + later + row.first + 1);
      const double so_far = decode(best[at]);
      for (uint32_t exits = terrain_.find_exits(at, backward); exits; exits &= exits - 1) {
        const int move = lowest_bit(exits);
        const Index near = terrain_.neighbour(at, move);
        const double total = so_far + terrain_.move_cost(at, near, move, backward);
        if (total >= decode(best[near])) continue;
        best[near] = encode(total);
        entered_by[near] = uint8_t(move | kWaiting);
        *improved++ = uint32_t(near);
      }
    }
    improved_.set_end(improved);
  }

  Terrain terrain_;
  std::array<Row, 9> rows_{};
  int row_count_ = 0;
  std::array<uint8_t, 36> move_of_lane_{};  // the number of the move into each lane of each row
  std::array<Wave, 2> waves_;
  Buckets::Bucket bucket_;
  List<uint32_t> improved_;
  PaddedPath path_;
  BucketWidth first_width_;
  bool is_two_sided_ = false;
};

}  // namespace mazevec
