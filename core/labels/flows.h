// Following the moves of a flow, which form a tree round each of its sources.
#pragma once

#include <span>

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
        const Doubles gives = equal(best(kFrom.row, kFrom.col) + prices.of(kFrom, cost), own);
        move = lesser(Doubles(~Words(gives) | Words(Doubles{} + int{k})), move);
      });
      const auto four = truncate(move);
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
    for (size_t k = 0; k < deltas_.size(); ++k) offsets_[k] = shape.flat_index(deltas_[k]);
  }

  // Gives each cell that has a move the name at the end of its way. The others have theirs, or -1.
  //
  // A plane is taken in boxes, the cheaper first, so that a way which leaves one soon finds a name.
  // Most boxes have one name for all such ways, and then their cells need not walk at all.
  void spread_names(const double* costs, int32_t* names, Work& work) const {
    if (shape_.ndim == 3) {
      for (Index place = 0; place < shape_.cells(); ++place, work.pass(1)) name(place, names);
      return;
    }
    Heap<Box> boxes;
    for (int top = 0; top < shape_.rows; top += kBox) {
      for (int left = 0; left < shape_.cols; left += kBox) {
        const double* middle =
            costs + shape_.flat_index({0, std::min(top + kBox / 2, shape_.rows - 1), left});
        boxes.push({*std::min_element(middle, middle + std::min(kBox, shape_.cols - left)),
                    shape_.flat_index({0, top, left})});
      }
    }
    for (; !boxes.empty(); work.pass(Index{kBox} * kBox)) {
      const Index first = boxes.pop().first;
      for (Index row = 0; row < kBox && !boxes.empty(); ++row) {  // the next box lies far away
        const Index place = boxes.top().first + row * shape_.cols;
        for (const Index col : {0, kBox / 2, kBox - 1})
          fetch(uintptr_t(names) + sizeof(int32_t) * (place + col));
        fetch(uintptr_t(moves_) + place), fetch(uintptr_t(moves_) + place + kBox - 1);
      }
      name_box(first, names);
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
  static constexpr int kBox = 32;

  struct Box {
    double cost;
    Index first;
    bool operator<(const Box& other) const { return cost < other.cost; }
  };

  Index next(Index place) const { return place + offsets_[moves_[place]]; }

  // A walk stops at the first cell that has a name, and a second hands that out.
  void name(Index place, int32_t* __restrict names) const {
    if (moves_[place] < 0) return;
    Index end = place;
    while (names[end] < 0) end = next(end);
    for (const int32_t found = names[end]; place != end; place = next(place)) names[place] = found;
  }

  void name_box(Index first, int32_t* __restrict names) const {
    const Cell corner = shape_.cell_at(first);
    const Index cols = shape_.cols, width = std::min(kBox, shape_.cols - corner.col);
    const Index last =
        first + (std::min(kBox, shape_.rows - corner.row) - 1) * cols;  // its last row
    auto name_if = [&](unsigned leaving, Index place) {
      if (leaving >> (moves_[place] & 31) & 1) name(place, names);
    };
    for (Index col = 0; col < width; ++col)
      name_if(0b00110001, first + col), name_if(0b11000010, last + col);
    for (Index row = first; row <= last; row += cols)
      name_if(0b01010100, row), name_if(0b10101000, row + width - 1);
    uint32_t least = ~0U;  // as which -1 is the greatest
    int32_t most = kNoPath;
    for (Index row = first; row <= last; row += cols)
      for (const int32_t own : std::span(names + row, width))
        least = std::min<uint32_t>(least, own), most = std::max(most, own);
    const int8_t* moves = moves_;
    for (Index row = first; row <= last; row += cols) {
      if (int32_t(least) == most)
        for (Index place = row; place < row + width; ++place)
          names[place] = std::max(names[place], most | moves[place] >> 7);
      else
        for (Index place = row; place < row + width; ++place) name(place, names);
    }
  }

  Shape shape_;
  const int8_t* moves_;
  std::array<Cell, 26> deltas_;
  std::array<Index, 26> offsets_{};
};

}  // namespace mazevec
