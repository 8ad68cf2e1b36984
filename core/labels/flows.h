// Following the moves of a flow, which form a tree round each of its sources.
#pragma once

#include "grid/layout.h"
#include "kernel.h"

namespace mazevec {

// Reads the moves from a field, on a plane with straight moves: each cell's is to the neighbour
// that gives it its cost. Returns false if one might lead no nearer, since a cost has vanished in
// the sum.
inline bool descend(const Field& field, int8_t* moves) {
  const Layer& layer = field.layer;
  const Index rows = layer.shape.rows, cols = layer.shape.cols;
  const Array<double> room(3 * (cols + 2) + 4, Start::kUnset);  // what it costs to go by each cell
  std::fill(room.begin(), room.end(), kInfinity);
  auto offers = [&](Index row) { return &room[(row + 1) % 3 * (cols + 2) + 1]; };
  auto offer = [&](Index row) {
    double* to = offers(row);
    if (row == rows) return std::fill_n(to, cols, kInfinity), void();
    std::copy_n(field.costs + row * cols, cols, to);
    auto add = [&](const auto* costs) {
      for (Index col = 0; col < cols; ++col) to[col] += costs[col];
    };
    const Index first = layer.first + row * cols;
    if (field.backward) layer.singles ? add(layer.singles + first) : add(layer.doubles + first);
  };
  offer(0);
  const double vast = layer.cheapest * 0x1p52;
  unsigned vanishes = 0;
  for (Index row = 0; row < rows; ++row, moves += cols) {
    offer(row + 1);
    const double *above = offers(row - 1), *own = offers(row), *below = offers(row + 1);
    const double* costs = field.costs + row * cols;
    for (Index col = 0; col < cols; col += 4) {
      Doubles cost{};
      cols - col >= 4 ? void(cost = load<Doubles>(costs + col))
                      : void(std::memcpy(&cost, costs + col, (cols - col) * sizeof(double)));
      const auto up = load<Doubles>(above + col), down = load<Doubles>(below + col);
      const auto left = load<Doubles>(own + col - 1), right = load<Doubles>(own + col + 1);
      const unsigned across = less_bits(lesser(left, right), lesser(up, down));
      const unsigned later = (less_bits(right, left) & across) | (less_bits(down, up) & ~across);
      const unsigned moving = less_bits(Doubles{}, cost) & less_bits(cost, Doubles{} + kInfinity);
      auto to_bytes = [](unsigned bits) { return bits * 0x00204081 & 0x01010101; };
      store_before(moves + col,
                   (2 * to_bytes(across) + to_bytes(later)) | to_bytes(moving ^ 15) * 255,
                   moves + cols);
      vanishes |= moving & less_bits(Doubles{} + vast, cost);
    }
    field.work.pass(cols);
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
  // A walk stops at the first cell that has one, and a second hands that out.
  void spread_names(int32_t* names, Work& work) const {
    for (Index place = 0; place < shape_.cells(); ++place) {
      if (moves_[place] < 0 || names[place] >= 0) continue;
      Index end = next(place), steps = 1;
      for (; names[end] < 0; ++steps) end = next(end);
      for (Index at = place; at != end; at = next(at)) names[at] = names[end];
      work.pass(steps);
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
  Index next(Index place) const { return place + offsets_[moves_[place]]; }

  Shape shape_;
  const int8_t* moves_;
  std::array<Cell, 26> deltas_;
  std::array<Index, 26> offsets_{};
};

}  // namespace mazevec
