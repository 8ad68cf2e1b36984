// Dijkstra's search for any movement and costs, a bucket at a time (Dial, 1969): a field from one
// wave, and a path from two.
//
// A bucket holds the cells whose cost so far falls in one range, about as wide as the cheapest
// move. So a cell seldom improves another of its own bucket, and they are expanded in any order.
// One that improves is listed again, which keeps the search exact whatever the width.
//
// A cell looks at its neighbours as *rows* of three, a vector each: three rows on a plane, and nine
// in a volume. Only the few that it improves are then handled one by one.
#pragma once

#include <span>

#include "dijkstra/buckets.h"
#include "grid/terrain.h"

namespace mazevec {

class Dijkstra final : public Kernel {
 public:
  Dijkstra(const Shape& shape, const Rules& rules) : terrain_(shape, rules) {
    std::array<int, 9> lines{};
    for (int k = 0; k < terrain_.moves.size(); ++k) {
      const Move& move = terrain_.moves[k];
      const Index first = move.offset - move.delta.col - 1;
      const int line = 3 * move.delta.floor + move.delta.row;
      int row = 0;
      while (row < row_count_ && lines[row] != line) ++row;
      if (row == row_count_)
        lines[row] = line, rows_[row_count_++] = {Doubles{} + kInfinity, first};
      set_lane(rows_[row].lengths, move.delta.col + 1, move.length);
      moves_[4 * row + move.delta.col + 1] = uint8_t(k);
    }
  }

  void prepare(const Layer& layer, Work& work) override {
    terrain_.lay(layer, work);
    const double width = terrain_.cheapest_move() / layer.cheapest * guess_cheap(layer);
    per_bucket_ = (1 + 0x1p-20) / width;  // so that rounding keeps a move out of its own
  }

  Found search(const Query& query) override {
    const Layout& layout = terrain_.layout;
    for (const bool backward : {false, true}) {
      begin(waves_[backward], backward, query.work);
      add_source(waves_[backward], layout.index_of(backward ? query.goal : query.start));
    }
    double best = kInfinity;
    uint32_t meeting = 0;
    // The smaller wave advances, until no meeting could be cheaper.
    while (turn(waves_[0]) && turn(waves_[1]) && behind(waves_[0]) + behind(waves_[1]) < best) {
      const int side = waves_[1].buckets.size() < waves_[0].buckets.size();
      const Wave& other = waves_[1 - side];
      for (const uint32_t cell : advance(waves_[side], query.work)) {
        if (cell < other.first || cell > other.last) continue;
        const double total = waves_[0].best(cell) + waves_[1].best(cell);
        if (total < best) best = total, meeting = cell;
      }
    }
    return best == kInfinity ? Found{kNoPath} : arrive(meeting, best, waves_);
  }

  // Searches from the start alone, for the cheapest cell whose byte is not 0.
  Found search_nearest(const Query& query, const uint8_t* marks) {
    const Layout& layout = terrain_.layout;
    Wave& wave = waves_[0];
    begin(wave, false, query.work);
    add_source(wave, layout.index_of(query.start));
    double best = kInfinity;
    uint32_t nearest = 0;
    while (turn(wave) && behind(wave) < best)
      for (const uint32_t cell : advance(wave, query.work))
        if (wave.best(cell) < best && marks[layout.shape.flat_index(layout.cell_at(cell))])
          best = wave.best(cell), nearest = cell;
    return best == kInfinity ? Found{kNoPath} : arrive(nearest, best, {&wave, 1});
  }

  void trace(const Query&, const Path& path) override { way_.write(terrain_.layout, path); }

  bool has_reached(const Query&, Cell cell) const override {
    const Index at = terrain_.layout.index_of(cell);
    return std::min(waves_[0].best(at), waves_[1].best(at)) < kInfinity;
  }

  bool fill(const Field& field) override {
    const Layout& layout = terrain_.layout;
    const double scale = terrain_.moves.scale, limit = field.limit;
    Wave& wave = waves_[0];
    begin(wave, field.backward, field.work);
    for (Index k = 0; k < field.source_count; ++k)
      add_source(wave, layout.index_of(field.source(k)));
    while (turn(wave) && behind(wave) <= limit * scale) advance(wave, field.work);
    layout.for_each_row(field.work, [&, cols = layout.shape.cols](Index place, Index index) {
      const Word* line = &wave.costs[index];
      double* to = field.costs + place;
      for (Index col = 0; col < cols; ++col)
        to[col] = std::bit_cast<double>(line[col] ^ kUnreached);
      for (Index col = 0; col < cols && scale != 1; ++col) to[col] /= scale;
      for (Index col = 0; col < cols && limit < kInfinity; ++col)
        to[col] = to[col] <= limit ? to[col] : kInfinity;
    });
    return true;
  }

  // After `fill`, writes the move that leads back from each cell, or -1.
  void write_moves(const Field& field, int8_t* moves) const {
    const Layout& layout = terrain_.layout;
    std::array<int8_t, 256> back{};
    for (int k = 0; k < terrain_.moves.size(); ++k)
      back[k] = back[k | kWaiting] = int8_t(terrain_.moves.opposite(k));
    layout.for_each_row(field.work, [&, cols = layout.shape.cols](Index place, Index index) {
      const uint8_t* line = &waves_[0].entered_by[index];
      const double* costs = field.costs + place;
      for (Index col = 0; col < cols; ++col)
        moves[place + col] =
            int8_t(back[line[col]] | -int(costs[col] == 0) | -int(costs[col] == kInfinity));
    });
  }

 private:
  static constexpr Index kBatch = 32;  // cells whose rows are fetched ahead together
  static constexpr Word kUnreached = std::bit_cast<Word>(kInfinity);
  static constexpr uint8_t kWaiting = 128;  // in `entered_by`: it improved since it was expanded
  static constexpr uint8_t kOnWay = 64;

  struct Wave {
    // The bits in which each index's cost so far differs from inf. So fresh memory is unreached,
    // and a search touches only the pages that it comes to.
    Array<Word> costs;
    Array<uint8_t> entered_by;
    Buckets buckets;
    Index first = 0, last = -1;  // the indices that it has written to lie between these
    bool backward = false;

    double best(Index cell) const { return std::bit_cast<double>(costs[cell] ^ kUnreached); }
  };

  struct Row {
    Doubles lengths;  // inf where there is no move
    Index first;      // the offset of its first cell
  };

  // Walks back from a cell to the source of each wave.
  Found arrive(uint32_t meeting, double cost, std::span<const Wave> waves) {
    way_.clear();
    way_.push(meeting);
    Index first_half = 0;
    for (const Wave& wave : waves) {
      for (uint32_t cell = meeting; wave.best(cell) > 0; way_.push(cell))
        cell -= uint32_t(terrain_.moves[wave.entered_by[cell] & ~kWaiting].offset);
      if (!wave.backward) way_.turn_round(), first_half = way_.size();
    }
    if (waves.size() == 2 && terrain_.rules.inexact_sums()) cut_loop(first_half);
    return {way_.steps(), cost / terrain_.moves.scale};
  }

  // Where costs vanish in the sum, the waves may meet off the best way, and its halves then cross.
  void cut_loop(Index first_half) {
    uint8_t* const marks = waves_[0].entered_by.data();
    for (Index k = 0; k < first_half; ++k) marks[way_[k]] |= kOnWay;
    uint32_t* last = way_.end() - 1;
    while (!(marks[*last] & kOnWay)) --last;
    for (Index k = 0; k < first_half; ++k) marks[way_[k]] &= ~kOnWay;
    uint32_t* first = std::find(way_.begin(), last, *last);
    if (first != last) way_.end_at(std::copy(last, way_.end(), first));
  }

  void begin(Wave& wave, bool backward, Work& work) const {
    const Index size = terrain_.layout.size + kLanesPast;
    if (!wave.costs.size())
      wave.costs = {size, Start::kZeroed}, wave.entered_by = {size, Start::kZeroed};
    if (wave.first <= wave.last)
      fill_with(&wave.costs[wave.first], wave.last + 1 - wave.first, Word{0}, work);
    wave.buckets.clear();
    wave.first = size, wave.last = -1, wave.backward = backward;
  }

  static void add_source(Wave& wave, Index cell) {
    wave.costs[cell] = kUnreached, wave.entered_by[cell] = kWaiting;
    wave.first = std::min(wave.first, cell), wave.last = std::max(wave.last, cell);
    wave.buckets.push(0, uint32_t(cell));
  }

  // Goes on to the first bucket that holds a cell, and says if there is one.
  bool turn(Wave& wave) const {
    auto key = [&](uint32_t cell) { return Buckets::key_of(wave.best(cell) * per_bucket_); };
    return wave.buckets.turn(key) != Buckets::kNone;
  }

  // Returns a cost that every waiting cell has at least.
  double behind(const Wave& wave) const {
    return Buckets::number_of(wave.buckets.now()) / per_bucket_ * (1 - 0x1p-50);
  }

  // Expands the bucket in hand, and returns the cells that got a cheaper way.
  const List<uint32_t>& advance(Wave& wave, Work& work) {
    wave.buckets.take(bucket_);
    // A cell is listed each time that it improves, but is expanded once for them all.
    uint32_t* kept = bucket_.begin();
    uint8_t* const entered_by = wave.entered_by.data();
    for (const uint32_t* next = bucket_.begin(); next != bucket_.end(); ++next) {
      const uint32_t cell = *next;
      __builtin_prefetch(entered_by + next[std::min<Index>(32, bucket_.end() - next - 1)]);
      const uint8_t entered = entered_by[cell];
      entered_by[cell] = entered & ~kWaiting, *kept = cell, kept += entered / kWaiting;
    }
    improved_.clear();
    const auto relax = row_count_ == 3   ? choose_relax<3>()
                       : row_count_ == 5 ? choose_relax<5>()
                                         : choose_relax<9>();
    for (const uint32_t* first = bucket_.begin(); first < kept;
         first += std::min<Index>(kBatch, kept - first)) {
      const Index count = std::min<Index>(kBatch, kept - first), before = improved_.size();
      (this->*relax)(wave, first, count, kept);
      const std::span fresh(improved_.begin() + before, improved_.end());
      const Word* costs = wave.costs.data();
      wave.buckets.push_all(fresh, [costs, rate = per_bucket_](uint32_t cell) {
        return Buckets::key_of(std::bit_cast<double>(costs[cell] ^ kUnreached) * rate);
      });
      Index least = wave.first, most = wave.last;
      for (const uint32_t cell : fresh)
        least = std::min<Index>(least, cell), most = std::max<Index>(most, cell);
      wave.first = least, wave.last = most;
      work.expand(count);
    }
    return improved_;
  }

  using Relax = void (Dijkstra::*)(Wave&, const uint32_t*, Index, const uint32_t*);

  template <int Rows>
  Relax choose_relax() const {
    return terrain_.rules.weighted ? &Dijkstra::relax<Rows, true> : &Dijkstra::relax<Rows, false>;
  }

  // Improves the neighbours of `count` cells. Those that follow, up to `end`, come next.
  template <int Rows, bool Weighted>
  void relax(Wave& wave, const uint32_t* cells, Index count, const uint32_t* end) {
    constexpr Index kAhead = Rows == 3 ? 12 : 6;
    // A wave from the goal makes each move the other way, and so pays for the other cell.
    const double left = terrain_.rules.pays_mean ? 0.5 : wave.backward, entered = 1 - left;
    const bool checks_corners = terrain_.rules.checks_corners();
    Word* const best = wave.costs.data();
    uint8_t* const entered_by = wave.entered_by.data();
    const double* const costs = terrain_.costs.data();
    const uint8_t* const open = terrain_.open.data();
    uint32_t* noted = improved_.make_room(Index{3} * Rows * count);
    for (const uint32_t* cell = cells; cell != cells + count; ++cell) {
      const Index at = *cell, later = cell[std::min<Index>(kAhead, end - cell - 1)];
      const double so_far = std::bit_cast<double>(best[at] ^ kUnreached),
                   leaving = Weighted ? left * costs[at] : 0;
      alignas(32) std::array<double, size_t{4} * Rows> totals;
      Word cheaper = 0;
      unroll<Rows>([&](auto row) __attribute__((always_inline)) {
        const Index first = rows_[row].first;
        for (const Index near : {later + first, later + first + 3}) {
          __builtin_prefetch(best + near);
          if (Weighted) __builtin_prefetch(costs + near);
        }
        __builtin_prefetch(entered_by + later + first + 1);
        if (!Weighted) __builtin_prefetch(open + later + first + 1);
        // Into a wall this is inf, or NaN, and either fails the comparison.
        const Doubles prices =
            Weighted ? rows_[row].lengths * (leaving + entered * load<Doubles>(costs + at + first))
                     : Doubles(Words(rows_[row].lengths) | find_zeros(open + at + first));
        store(&totals[4 * row], so_far + prices);
        cheaper |=
            Word{less_bits(so_far + prices, Doubles(load<Words>(best + at + first) ^ kUnreached))}
            << 4 * row;
      });
      for (; cheaper; cheaper &= cheaper - 1) {
        const int number = moves_[lowest_bit(cheaper)];
        const Move& move = terrain_.moves[number];
        if (checks_corners && !terrain_.passes(at, move)) continue;
        const Index near = at + move.offset;
        best[near] = std::bit_cast<Word>(totals[lowest_bit(cheaper)]) ^ kUnreached;
        entered_by[near] = uint8_t(number | kWaiting), *noted++ = uint32_t(near);
      }
    }
    improved_.end_at(noted);
  }

  Terrain terrain_;
  std::array<Row, 9> rows_{};
  int row_count_ = 0;
  std::array<uint8_t, 36> moves_{};  // the number of the move into each lane of each row
  std::array<Wave, 2> waves_;
  Buckets::Pile bucket_;
  List<uint32_t> improved_;
  Way way_;
  double per_bucket_ = 1;  // buckets to a cost of 1
};

}  // namespace mazevec
