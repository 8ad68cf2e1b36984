// Following the moves of a flow, which form a tree round each of its sources.
#pragma once

#include "dijkstra/prices.h"
#include "kernel.h"

namespace mazevec {

// Reads the moves from a field on a plane, where a cell has `Count` neighbours: each one's is to
// the first that gives it its cost. Returns false if one might lead no nearer, since a cost has
// vanished in the sum.
template <int Count>
bool descend(const Field& field, const Rules& rules, int8_t* moves) {
  const Layer& layer = field.layer;
  const Prices prices(layer.shape, rules, field.backward);
  const Index rows = layer.shape.rows, cols = layer.shape.cols, pitch = 2 * cols + 10;
  const Array<double> room(3 * pitch, Start::kUnset);  // for three rows: the field, then the costs
  std::fill(room.begin(), room.end(), rules.weighted ? kInfinity : 1);
  const Index later = pitch / 2;
  auto line = [&](Index row) { return &room[(row + 1) % 3 * pitch + 1]; };
  for (const int row : {-1, 0, 1}) std::fill_n(line(row) - 1, later, kInfinity);
  auto read = [&](Index row) {
    if (row == rows) return std::fill_n(line(row), cols, kInfinity), void();
    std::copy_n(field.costs + row * cols, cols, line(row));
    if (layer.singles)
      std::copy_n(layer.singles + layer.first + row * cols, cols, line(row) + later);
    if (layer.doubles)
      std::copy_n(layer.doubles + layer.first + row * cols, cols, line(row) + later);
  };
  read(0);
  const Doubles vast = Doubles{} + layer.cheapest * prices.shortest() * 0x1p52;
  unsigned vanishes = 0;
  for (Index row = 0; row < rows; ++row, moves += cols, field.work.pass(cols)) {
    read(row + 1);
    const std::array lines{line(row - 1), line(row), line(row + 1)};
    for (Index col = 0; col < cols; col += 4) {
      auto best = [&](int down, int right) { return load<Doubles>(lines[down + 1] + col + right); };
      auto cost = [&](int down, int right) {
        return load<Doubles>(lines[down + 1] + later + col + right);
      };
      const Doubles own = best(0, 0) + 0 * best(0, 0);  // NaN for inf, which equals nothing
      Doubles move = Doubles{} + 255;
      unroll<Count>([&](auto k) __attribute__((always_inline)) {
        constexpr Point kFrom = kKingMoves[k];
        const Doubles gives =
            equal<double>(best(kFrom.row, kFrom.col) + prices.of(kFrom, cost), own);
        move = lesser(Doubles(~Words(gives) | Words(Doubles{} + int{k})), move);
      });
      const auto four = __builtin_convertvector(move, Vector<int32_t, 4>);
      store_before(moves + col, four[0] | four[1] << 8 | four[2] << 16 | four[3] << 24,
                   moves + cols);
      vanishes |= less_bits(vast, own);
    }
  }
  return !vanishes;
}

// `moves` has for each place the number of its move, or -1 where the way ends.
class Flow {
 public:
  Flow(const Shape& shape, const int8_t* moves)
      : shape_(shape), moves_(moves), deltas_(list_deltas(shape.ndim)) {
    for (size_t k = 0; k < deltas_.size(); ++k) offsets_[k] = shape.place_of(deltas_[k]);
  }

  // Gives each cell that has a move the name at the end of its way. The others have theirs, or -1.
  //
  // Until then a cell holds a later place on its way, as -2 - place. Each pass looks there and
  // takes what it finds, which needs no branch. One pass goes with the ways that lead up, and the
  // next with those that lead down, so a few are enough.
  void spread_names(int32_t* names, Work& work) const {
    const Index cells = shape_.cells();
    for (Index place = 0; place < cells; ++place) {
      const Index ahead = place + offsets_[moves_[place] & 31];
      names[place] = select<int32_t>(ahead > place, int32_t(-2 - ahead), names[ahead]);
    }
    for (Index way = -1, is_left = 1; std::exchange(is_left, 0); way = -way) {
      for (Index done = 0; done < cells; done += kAtOnce, work.pass(kAtOnce / 8)) {
        const Index count = std::min(kAtOnce, cells - done);
        int32_t* first = way > 0 ? names + done : names + cells - done - count;
        int32_t least = 0;
        for (Index k = 0; k < count; ++k) least = std::min(least, first[k]);
        if (least >= kNoWay) continue;
        for (Index k = 0, at = way > 0 ? 0 : count - 1; k < count; ++k, at += way) {
          const int32_t own = first[at];
          first[at] = names[select<Index>(own < kNoWay, -2 - own, first - names + at)];
        }
        is_left = 1;
      }
    }
  }

  Index count_steps(Index place) const {
    Index steps = 0;
    for (; moves_[place] >= 0; ++steps) place = next(place);
    return steps;
  }

  void write(Index place, const Path& path, bool turned) const {
    Cell cell = shape_.cell_at(place);
    for (Index step = 0; path.set(turned ? path.steps - step : step, cell), step < path.steps;
         ++step)
      cell = cell + deltas_[moves_[place]], place = next(place);
  }

 private:
  static constexpr Index kAtOnce = 64;

  Index next(Index place) const { return place + offsets_[moves_[place]]; }

  Shape shape_;
  const int8_t* moves_;
  std::array<Cell, 26> deltas_;
  std::array<Index, 32> offsets_{};  // the last is for no move
};

}  // namespace mazevec
