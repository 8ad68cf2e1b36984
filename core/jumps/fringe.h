// A* over canonical moves in clutter, a step at a time, with no branch to mispredict.
//
// It is a fringe search (Björnsson and others, 2005), which has *bands* of cost plus estimate in
// place of a heap. An entry is a move into a cell, with the cost so far. Two short loops take
// turns:
//
//     pile 0  --expand-->  fresh  --sift-->  pile 0, for the band in hand
//                                            piles 1 to 4, for those after it
//
// When pile 0 stays empty, the others move up. No order is kept within a band, so a cell that gets
// a cheaper way is simply expanded again.
#pragma once

#include "jumps/jumps.h"

namespace mazevec {

class Fringe final : public Kernel {
 public:
  Fringe(const Shape& shape, const Rules& rules)
      : rules_(rules),
        lengths_(shape, rules),
        rows_(shape.rows, shape.cols),
        seen_(shape.rows, shape.cols),
        best_(rows_.size(), Start::kUnset),
        children_(Index{256} * 8, Start::kZeroed) {
    for (Index moves = 0; moves < 256; ++moves) {
      Entry* child = &children_[8 * moves];
      for (Word rest = moves; rest; rest &= rest - 1) {
        const int move = lowest_bit(rest);
        *child++ = {pack(kKingMoves[move], move), move < 4 ? lengths_.straight : lengths_.diagonal};
      }
    }
  }

  void prepare(const Layer& layer, Work& work) override { survey_ = rows_.lay_rows(layer, work); }

  Found search(const Query& query) override {
    if (query.may_give_up && is_all_corridors(survey_, rules_)) return {kGaveUp};
    const Point start = query.start.point(), goal = query.goal.point();
    std::fill(&seen_.words()[rows_.position(top_, 0) / 64],
              &seen_.words()[rows_.position(bottom_, 0) / 64], 0);
    for (List<Entry>& pile : piles_) pile.clear();
    piles_[0].push({pack(start, kAtStart), 0});
    const Index target = rows_.position(goal.row, goal.col);
    Index band = lengths_.between(start, goal) >> kBandShift;
    auto is_left = [&] {
      return std::any_of(piles_.begin(), piles_.end(), [](auto& pile) { return !pile.empty(); });
    };
    for (; !seen_.has(target) && is_left();
         ++band, std::rotate(piles_.begin(), piles_.begin() + 1, piles_.end())) {
      while (!piles_[0].empty()) {
        query.work.expand(expand());
        query.work.pass(fresh_.size());
        sift(goal, band);
      }
    }
    const Index far = (band << kBandShift) / lengths_.straight;
    top_ = int(std::max<Index>(start.row - far, 0));
    bottom_ = int(std::min<Index>(start.row + far + 1, query.layer.shape.rows));
    if (!seen_.has(target)) return {kNoPath};
    way_.clear();
    for (Point at = goal; way_.push(at), at != start;) {
      const Point move = kKingMoves[best_[rows_.position(at.row, at.col)] & kMove];
      at = {at.row - move.row, at.col - move.col};
    }
    return {way_.size() - 1, double(best_[target] >> 4) / double(lengths_.straight)};
  }

  void trace(const Query&, const Path& path) override {
    std::reverse_copy(way_.begin(), way_.end(), path.points());
  }

  bool has_reached(const Query&, Cell cell) const override {
    return seen_.has(rows_.position(cell.row, cell.col));
  }

 private:
  struct Entry {
    Word cell;  // row, column and move
    Index cost;
  };
  static constexpr Word kMove = 15;

  // A band is 2 to this power, or 0.82 of a straight move. A diagonal away from the goal adds 3.5.
  static constexpr int kBandShift = 30, kPiles = 5;

  static Word pack(Point at, int move) { return (Word(at.row) << 34) + (Word(at.col) << 4) + move; }
  static Point unpack(Word cell) { return {int(cell >> 34), int(cell >> 4 & ((1 << 30) - 1))}; }

  void sift(Point goal, Index band) {
    std::array<Entry*, kPiles> ends;
    piles_[0].clear();
    unroll<kPiles>([&](auto k) { ends[k] = piles_[k].make_room(fresh_.size()); });
    const Lengths lengths = lengths_;
    const Word* best = &best_[rows_.position(0, 0)];
    const Index pitch = rows_.pitch();
    for (const Entry& entry : fresh_) {
      const Point at = unpack(entry.cell);
      __builtin_prefetch(best + at.row * pitch + at.col);
      store(ends[((entry.cost + lengths.between(at, goal)) >> kBandShift) - band]++,
            load<NativeVector<Word, 2>>(&entry));
    }
    unroll<kPiles>([&](auto k) { piles_[k].end_at(ends[k]); });
  }

  // Four children are written at once, and the list grows by those that are wanted. Returns how
  // many cells got a better way.
  Index expand() {
    fresh_.clear();
    auto* __restrict to = reinterpret_cast<Word*>(fresh_.make_room(8 * piles_[0].size()));
    const Successors& successors = kSuccessors[int(rules_.corners)];
    Word* __restrict seen = seen_.words().data();
    Word* __restrict best = best_.data();
    const Entry* children = children_.data();
    const uint8_t* open = rows_.bytes();
    const Index pitch = rows_.pitch(), origin = rows_.position(0, 0);
    Index improved = 0;
    for (const Entry entry : piles_[0]) {
      const Index at = origin + unpack(entry.cell).row * pitch + unpack(entry.cell).col;
      const Word move = entry.cell & kMove, own = Word(entry.cost) << 4 | move, old = best[at];
      const Word moves = successors(Index(move), Plane::read(open, pitch, at - 1).first_three());
      const bool is_better = !(seen[at >> 6] >> (at & 63) & 1) | ((own | kMove) < old);
      seen[at >> 6] |= Word{1} << (at & 63), best[at] = select(is_better, own, old);
      const Words parent{entry.cell - move, Word(entry.cost), entry.cell - move, Word(entry.cost)};
      auto write_two = [&](Index first) {
        store(to + 2 * first, parent + load<Words>(children + 8 * moves + first));
      };
      write_two(0), write_two(2);
      if (count_bits(moves) > 4) write_two(4), write_two(6);
      to += 2 * count_bits(moves) & -Index(is_better), improved += is_better;
    }
    fresh_.end_at(reinterpret_cast<Entry*>(to));
    return improved;
  }

  Rules rules_;
  Lengths lengths_;
  Plane rows_, seen_;  // the second has the cells that were expanded
  Array<Word> best_;   // for each position that is seen: 16 times its cost, plus the move into it
  Array<Entry> children_;  // for each set of moves, what each of them adds to an entry
  std::array<List<Entry>, kPiles> piles_;
  List<Entry> fresh_;
  List<Point> way_;
  Survey survey_;
  int top_ = 0, bottom_ = 0;  // the rows that may have been seen
};

}  // namespace mazevec
