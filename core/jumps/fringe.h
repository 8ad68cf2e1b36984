// A* over canonical moves on cluttered grids, one step at a time, with no branch to mispredict.
//
// It is a fringe search (Björnsson and others, 2005). In place of a heap it has buckets, each for
// one *band* of cost plus heuristic. An entry is a move into a cell, with the cost so far. Two
// short loops alternate:
//
//     bucket 0  --expand-->  children  --distribute-->  bucket 0, for the current band
//                                                       buckets 1 to 4, for the next bands
//
// When bucket 0 stays empty, the others move up. A band is not sorted, so a cell whose cost
// improves is simply expanded again.
#pragma once

#include "grid/move_cost.h"
#include "jumps/canonical.h"
#include "kernel.h"
#include "prepared/row_bits.h"

namespace mazevec {

class Fringe final : public Kernel {
 public:
  Fringe(const Shape& shape, const Rules& rules)
      : rules_(rules),
        lengths_(shape, rules),
        seen_(shape.rows, shape.cols),
        best_(seen_.size(), Start::kUnset),
        increments_(Index{256} * 8, Start::kZeroed) {
    for (Index moves = 0; moves < 256; ++moves) {
      Entry* increment = &increments_[8 * moves];
      for (Word rest = moves; rest; rest &= rest - 1) {
        const int move = lowest_bit(rest);
        *increment++ = {pack(kKingMoves[move], move), lengths_.of(move)};
      }
    }
  }

  void prepare(const Layer& layer, TableCache& tables, Work& work) override {
    rows_ = &tables.get<RowBits>(layer, work);
  }

  Found search(const Query& query) override {
    if (query.may_give_up && rows_->is_all_corridors(rules_)) return {kGaveUp};
    const Point start = query.start.point(), goal = query.goal.point();
    std::fill(&seen_.words()[seen_.position(dirty_top_, 0) / 64],
              &seen_.words()[seen_.position(dirty_bottom_, 0) / 64], 0);
    for (List<Entry>& bucket : buckets_) bucket.clear();
    buckets_[0].push({pack(start, kAtStart), 0});

    const Index target = seen_.position(goal.row, goal.col);
    Index band = lengths_.distance(start, goal) >> kBandShift;
    for (; !seen_.has(target) && has_entries(); ++band) {
      while (!buckets_[0].empty()) {
        query.work.expand(expand());
        query.work.tick(children_.size());
        distribute(goal, band);
      }
      std::rotate(buckets_.begin(), buckets_.begin() + 1, buckets_.end());
    }
    const Index radius = (band << kBandShift) / lengths_.straight;
    dirty_top_ = int(std::max<Index>(start.row - radius, 0));
    dirty_bottom_ = int(std::min<Index>(start.row + radius + 1, query.layer.shape.rows));
    if (!seen_.has(target)) return {kNoPath};

    path_.clear();
    path_.push(goal);
    for (Point at = goal; at != start;) {
      const Point move = kKingMoves[best_[seen_.position(at.row, at.col)] & kMoveBits];
      at = {at.row - move.row, at.col - move.col};
      path_.push(at);
    }
    return {path_.size() - 1, double(best_[target] >> 4) / double(lengths_.straight)};
  }

  void trace(const Query&, const Path& path) override {
    std::reverse_copy(path_.begin(), path_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return seen_.has(seen_.position(cell.row, cell.col));
  }

 private:
  struct Entry {
    Word cell;  // the row, the column, and the move into it
    Index cost;
  };
  static constexpr Word kMoveBits = 15;

  // A band is 2³⁰ wide, which is 0.82 of a straight move. The worst move, a diagonal away from the
  // goal, skips 3.5 bands. So five buckets are enough.
  static constexpr int kBandShift = 30, kBuckets = 5;

  static Word pack(Point at, int move) { return (Word(at.row) << 34) + (Word(at.col) << 4) + move; }
  static Point unpack(Word cell) { return {int(cell >> 34), int(cell >> 4 & ((1 << 30) - 1))}; }

  bool has_entries() const {
    return std::any_of(buckets_.begin(), buckets_.end(),
                       [](const List<Entry>& bucket) { return !bucket.empty(); });
  }

  // Empties bucket 0, and puts each child in the bucket of its band.
  void distribute(Point goal, Index band) {
    std::array<Entry*, kBuckets> tails;
    buckets_[0].clear();
    unroll<kBuckets>([&](auto k) { tails[k] = buckets_[k].reserve_more(children_.size()); });
    const IntegerLengths lengths = lengths_;
    const Word* best = &best_[seen_.position(0, 0)];
    const Index pitch = seen_.pitch();
    for (const Entry& entry : children_) {
      const Point at = unpack(entry.cell);
      __builtin_prefetch(best + at.row * pitch + at.col);
      const Index bucket = ((entry.cost + lengths.distance(at, goal)) >> kBandShift) - band;
      store(tails[bucket]++, load<NativeVector<Word, 2>>(&entry));
    }
    unroll<kBuckets>([&](auto k) { buckets_[k].set_end(tails[k]); });
  }

  // Lists the children of the entries in bucket 0, and returns how many cells improved. At least
  // four children are always written, and the list then grows by those that are valid.
  Index expand() {
    children_.clear();
    auto* __restrict to = reinterpret_cast<Word*>(children_.reserve_more(8 * buckets_[0].size()));
    const Successors& successors = successors_for(rules_);
    Word* __restrict seen = seen_.words().data();
    Word* __restrict best = best_.data();
    const Entry* increments = increments_.data();
    const uint8_t* open = rows_->plane.bytes();
    const Index pitch = seen_.pitch(), origin = seen_.position(0, 0);
    Index improved = 0;
    for (const Entry entry : buckets_[0]) {
      const Index at = origin + unpack(entry.cell).row * pitch + unpack(entry.cell).col;
      const Word move = entry.cell & kMoveBits;
      const Word offered = Word(entry.cost) << 4 | move;
      const Word old = best[at];
      const Word moves = successors(Index(move), Plane::read(open, pitch, at - 1).first_three());
      const bool is_better = !(seen[at >> 6] >> (at & 63) & 1) | ((offered | kMoveBits) < old);
      seen[at >> 6] |= Word{1} << (at & 63);
      best[at] = select(is_better, offered, old);
      const Words parent{entry.cell - move, Word(entry.cost), entry.cell - move, Word(entry.cost)};
      auto write_two = [&](Index first) {
        store(to + 2 * first, parent + load<Words>(increments + 8 * moves + first));
      };
      write_two(0);
      write_two(2);
      if (count_bits(moves) > 4) {
        write_two(4);
        write_two(6);
      }
      to += 2 * count_bits(moves) & -Index(is_better);
      improved += is_better;
    }
    children_.set_end(reinterpret_cast<Entry*>(to));
    return improved;
  }

  Rules rules_;
  IntegerLengths lengths_;
  const RowBits* rows_ = nullptr;
  Plane seen_;               // the cells that were expanded, at the same positions as in `rows_`
  Array<Word> best_;         // for each of those: 16 × its cost + the move into it
  Array<Entry> increments_;  // for each set of moves, what each of them adds to an entry
  std::array<List<Entry>, kBuckets> buckets_;
  List<Entry> children_;
  List<Point> path_;                      // from the goal to the start
  int dirty_top_ = 0, dirty_bottom_ = 0;  // the rows of `seen_` that may have bits set
};

}  // namespace mazevec
