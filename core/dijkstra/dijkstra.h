// Dijkstra's search for any movement and costs, a bucket at a time (Dial, 1969): a field from one
// wave, and a path from two.
//
// A bucket holds the cells whose cost so far falls in one range, as wide as the cheapest move. So
// no cell can improve another of its own bucket, and they are expanded together, in any order, by a
// loop with no branch to mispredict. A cell that improves is listed again; expanding it twice
// changes nothing. That also keeps it exact where a cheap move vanishes in the rounding of a sum.
#pragma once

#include <span>

#include "dijkstra/buckets.h"
#include "grid/terrain.h"

namespace mazevec {

class Dijkstra final : public Kernel {
 public:
  Dijkstra(const Shape& shape, const Rules& rules) : terrain_(shape, rules) {}

  void prepare(const Layer& layer, Work& work) override {
    terrain_.lay(layer, work);
    per_bucket_ =
        (1 + 0x1p-20) / terrain_.cheapest_move();  // so that rounding keeps it out of its own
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
      const Wave &own = waves_[side], &other = waves_[1 - side];
      advance(waves_[side], query.work, [&](uint32_t cell, double cost) {
        if (own.first > other.last || other.first > own.last) return;
        if (cost + other.best[cell] < best) best = cost + other.best[cell], meeting = cell;
      });
    }
    if (best == kInfinity) return {kNoWay};
    return arrive(meeting, best, waves_);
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
      advance(wave, query.work, [&](uint32_t cell, double cost) {
        if (cost < best && marks[layout.shape.place_of(layout.cell_at(cell))])
          best = cost, nearest = cell;
      });
    return best == kInfinity ? Found{kNoWay} : arrive(nearest, best, {&wave, 1});
  }

  void trace(const Query&, const Path& path) override { way_.write(terrain_.layout, path); }

  bool has_reached(const Query&, Cell cell) const override {
    const Index at = terrain_.layout.index_of(cell);
    return std::min(waves_[0].best[at], waves_[1].best[at]) < kInfinity;
  }

  bool fill(const Field& field) override {
    const Layout& layout = terrain_.layout;
    const double scale = terrain_.moves.scale, limit = field.limit;
    Wave& wave = waves_[0];
    begin(wave, field.backward, field.work);
    for (Index k = 0; k < field.source_count; ++k)
      add_source(wave, layout.index_of(field.source(k)));
    while (turn(wave) && behind(wave) <= limit * scale)
      advance(wave, field.work, [](uint32_t, double) {});
    for (Index place = 0, cols = layout.shape.cols; place < layout.shape.cells(); place += cols) {
      const double* line = &wave.best[layout.index_of(layout.shape.cell_at(place))];
      for (Index col = 0; col < cols; ++col) {
        const double cost = scale == 1 ? line[col] : line[col] / scale;
        field.costs[place + col] = cost <= limit ? cost : kInfinity;
      }
      field.work.pass(cols / 8 + 1);
    }
    return true;
  }

  // After `fill`, writes the move that leads back from each cell, or -1.
  void write_moves(const Field& field, int8_t* moves) const {
    const Layout& layout = terrain_.layout;
    std::array<int8_t, 32> back{};
    for (int k = 0; k < terrain_.moves.size(); ++k) back[k] = int8_t(terrain_.moves.opposite(k));
    for (Index place = 0, cols = layout.shape.cols; place < layout.shape.cells(); place += cols) {
      const uint8_t* line = &waves_[0].entered_by[layout.index_of(layout.shape.cell_at(place))];
      const double* costs = field.costs + place;
      for (Index col = 0; col < cols; ++col)
        moves[place + col] =
            costs[col] > 0 && costs[col] < kInfinity ? back[line[col]] : int8_t{kNoWay};
      field.work.pass(cols / 4 + 1);
    }
  }

 private:
  static constexpr Index kBatch = 256;  // cells expanded at a time

  struct Wave {
    Array<double> best;  // the cost so far of each index; inf if it is unreached
    Array<uint8_t> entered_by;
    Buckets buckets;
    Index first = 0, last = 0;  // the indices that it has written to lie between these
    bool backward = false;
  };

  // Walks back from a cell to the source of each wave.
  Found arrive(uint32_t meeting, double cost, std::span<const Wave> waves) {
    way_.clear();
    way_.push(meeting);
    for (const Wave& wave : waves) {
      for (uint32_t cell = meeting; wave.best[cell] > 0; way_.push(cell))
        cell -= uint32_t(terrain_.moves[wave.entered_by[cell]].offset);
      if (!wave.backward) way_.turn_round();
    }
    return {way_.steps(), cost / terrain_.moves.scale};
  }

  void begin(Wave& wave, bool backward, Work& work) const {
    const Index size = terrain_.layout.size;
    if (!wave.best.size()) {
      wave.best = {size, Start::kUnset}, wave.entered_by = {size, Start::kUnset};
      wave.first = 0, wave.last = size - 1;
    }
    fill_with(wave.best.data() + wave.first, wave.last + 1 - wave.first, kInfinity, work);
    wave.buckets.clear();
    wave.first = size, wave.last = 0, wave.backward = backward;
  }

  static void add_source(Wave& wave, Index cell) {
    wave.best[cell] = 0, wave.first = std::min(wave.first, cell),
    wave.last = std::max(wave.last, cell);
    wave.buckets.push(0, uint32_t(cell));
  }

  // Goes on to the first bucket that holds a cell, and says if there is one.
  bool turn(Wave& wave) const {
    return wave.buckets.turn([&](uint32_t cell) {
      return Buckets::key_of(wave.best[cell] * per_bucket_);
    }) != Buckets::kNone;
  }

  // Returns a cost that every waiting cell has at least.
  double behind(const Wave& wave) const {
    return Buckets::number_of(wave.buckets.now()) / per_bucket_ * (1 - 0x1p-50);
  }

  // Expands the bucket in hand, and tells `improved` of each cell that gets a cheaper way.
  template <class Improved>
  void advance(Wave& wave, Work& work, const Improved& improved) {
    wave.buckets.take(batch_);
    for (const uint32_t* first = batch_.begin(); first < batch_.end();
         first += std::min(kBatch, batch_.end() - first)) {
      const Index count = std::min(kBatch, batch_.end() - first);
      const int moves = terrain_.moves.size();
      const auto relax = moves == 4   ? choose_relax<4>()
                         : moves == 6 ? choose_relax<6>()
                         : moves == 8 ? choose_relax<8>()
                                      : choose_relax<26>();
      (this->*relax)(wave, first, count);
      for (const Word note : notes_) {
        const auto cell = uint32_t(note);
        wave.first = std::min<Index>(wave.first, cell),
        wave.last = std::max<Index>(wave.last, cell);
        wave.entered_by[cell] = uint8_t(note >> 32);
        wave.buckets.push(Buckets::key_of(wave.best[cell] * per_bucket_), cell);
        improved(cell, wave.best[cell]);
      }
      work.expand(count);
    }
  }

  using Relax = void (Dijkstra::*)(Wave&, const uint32_t*, Index);

  template <int Count>
  Relax choose_relax() const {
    return terrain_.rules.weighted ? &Dijkstra::relax<Count, true> : &Dijkstra::relax<Count, false>;
  }

  // Improves the neighbours of some cells, and notes each with the move into it, in that order.
  template <int Count, bool Weighted>
  void relax(Wave& wave, const uint32_t* cells, Index count) {
    // A wave from the goal makes each move the other way, and so pays for the other cell.
    const double left = terrain_.rules.pays_mean ? 0.5 : wave.backward, entered = 1 - left;
    const bool minds_corners = Count > 6 && terrain_.rules.minds_corners();
    std::array<Index, Count> offsets;
    std::array<double, Count> lengths;
    unroll<Count>([&](auto k) {
      offsets[k] = terrain_.moves[k].offset, lengths[k] = terrain_.moves[k].length;
    });
    double* __restrict best = wave.best.data();
    const double* costs = terrain_.costs.data();
    const uint8_t* open = terrain_.open.data();
    notes_.clear();
    Word* __restrict note = notes_.make_room(Count * count + 1);
    for (const uint32_t* cell = cells; cell != cells + count; ++cell) {
      const Index at = *cell;
      const double so_far = best[at], leaving = Weighted ? left * costs[at] : 0;
      auto offer = [&](Index k) __attribute__((always_inline)) {
        static constexpr std::array<double, 2> kBarriers{kInfinity, 0};
        const Index near = at + offsets[k];
        // Into a wall this is inf, or NaN, and either fails the comparison.
        const double total = so_far + (Weighted ? lengths[k] * (leaving + entered * costs[near])
                                                : lengths[k] + kBarriers[open[near]]);
        const double old = best[near];
        best[near] = total < old ? total : old;
        *note = Word(near) | Word(k) << 32, note += total < old;
      };
      if (minds_corners)
        for (uint32_t exits = terrain_.find_exits(at); exits; exits &= exits - 1)
          offer(lowest_bit(exits));
      else
        unroll<Count>(offer);
    }
    notes_.end_at(note);
  }

  Terrain terrain_;
  std::array<Wave, 2> waves_;
  Buckets::Pile batch_;
  List<Word> notes_;
  Way way_;
  double per_bucket_ = 1;  // buckets to a cost of 1
};

}  // namespace mazevec
