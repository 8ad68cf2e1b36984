// Flow fields, in which each cell has a move toward its nearest source. The moves form one tree for
// each source.
#pragma once

#include <span>

#include "grid/move_cost.h"
#include "kernel.h"
#include "prepared/exit_table.h"

namespace mazevec {

// Lists the open cells that have a label, and removes the labels of walls.
inline void list_labelled(const Layer& layer, int32_t* labels, List<Index>& found, Work& work) {
  found.clear();
  for_each_chunk(layer.shape.cells(), work, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += 8) {
      if (first + 8 <= end && !any(~load<Ints>(labels + first))) continue;
      for (Index flat = first; flat < std::min(first + 8, end); ++flat) {
        if (labels[flat] < 0) continue;
        if (layer.is_open(flat))
          found.push(flat);
        else
          labels[flat] = kNoPath;
      }
    }
  });
}

// Derives the costs and the moves from a field of steps, under any rules. Each cell takes the first
// of its exits that leads to a cell with one step less. `exits` has the words of an `ExitTable`.
inline void derive_from_steps(const Shape& shape, const Rules& rules, const uint32_t* exits,
                              const int32_t* steps, double* costs, int8_t* moves, Work& work) {
  const Layout layout(shape);
  const Moves all_moves(layout, rules);
  const Index cols = shape.cols;
  const Array<int32_t> chosen(cols, Start::kUnset);
  layout.for_each_row(work, [&](Index flat, Index index) {
    const Cell first = shape.cell_at(flat);
    const int32_t* __restrict own = steps + flat;
    const uint32_t* __restrict own_exits = exits + index;
    int32_t* __restrict move = chosen.data();
    std::fill_n(move, cols, -1);
    for (int k = all_moves.size() - 1; k >= 0; --k) {
      // Every axis may be taken to wrap, since no exit leads across the edge of another axis.
      const Cell delta = all_moves[k].delta;
      const Cell line = shape.wrap({first.floor + delta.floor, first.row + delta.row, 0});
      const int32_t* __restrict near = steps + shape.flat_index(line);
      auto consider = [&](Index col, Index near_col) {
        const bool is_downhill = near[near_col] == own[col] - 1;
        move[col] = own_exits[col] >> k & unsigned{is_downhill} ? k : move[col];
      };
      const Index begin = std::max(-delta.col, 0), end = cols - std::max(delta.col, 0);
      for (Index col = begin; col < end; ++col) consider(col, col + delta.col);
      if (rules.wraps[2] && delta.col < 0) consider(0, cols - 1);
      if (rules.wraps[2] && delta.col > 0) consider(cols - 1, 0);
    }
    for (Index col = 0; col < cols; ++col) moves[flat + col] = int8_t(move[col] | -int{!own[col]});
    for (Index col = 0; col < cols; ++col) costs[flat + col] = own[col] < 0 ? kInfinity : own[col];
  });
}

// Derives the moves from a two-dimensional field of costs. Each cell moves to the first neighbour
// that accounts for its cost. Returns false if some move may be too cheap to change a sum, since
// the moves could then go in circles.
template <int Neighbours>
bool derive_moves(const Field& field, const Rules& rules, const double* filled, int8_t* moves) {
  const Layer& layer = field.layer;
  const PlaneMoveCosts move_costs(layer.shape, rules, field.backward);
  const double scale = move_costs.scale();
  const Index rows = layer.shape.rows, cols = layer.shape.cols;
  // A ring of three padded rows. Each has the field's values and then, `later`, the cells' costs.
  const Index pitch = 2 * cols + 10;
  const Array<double> ring(3 * pitch, Start::kUnset);
  std::fill(ring.begin(), ring.end(), rules.weighted ? kInfinity : 1);
  const Index later = pitch / 2;
  auto line = [&](Index row) { return &ring[(row + 1) % 3 * pitch + 1]; };
  for (const int row : {-1, 0, 1}) std::fill_n(line(row) - 1, later, kInfinity);
  auto read = [&](Index row) {
    if (row == rows) {
      std::fill_n(line(row), cols, kInfinity);
      return;
    }
    std::copy_n(filled + row * cols, cols, line(row));
    if (scale != 1) {  // recover the exact integers; adding 2⁵² rounds to one
      for (double& cost : std::span(line(row), cols)) cost = cost * scale + 0x1p52 - 0x1p52;
    }
    double* const costs = line(row) + later;
    if (layer.costs) {
      layer.costs.visit([&](const auto* given) { std::copy_n(given + row * cols, cols, costs); });
    } else if (rules.checks_corners()) {  // otherwise it is enough that a wall is never reached
      for (Index col = 0; col < cols; ++col)
        costs[col] = layer.open32(row * cols + col) & 1 ? 1 : kInfinity;
    }
  };
  read(0);
  // Above this, adding the cheapest move may leave a sum unchanged, or an integer be lost.
  const Doubles too_large =
      Doubles{} + (scale == 1 ? layer.cheapest * move_costs.shortest() * 0x1p52 : 0x1p50);
  unsigned is_unsafe = 0;
  for (Index row = 0; row < rows; ++row, moves += cols) {
    field.work.tick(cols);
    read(row + 1);
    const std::array lines{line(row - 1), line(row), line(row + 1)};
    for (Index col = 0; col < cols; col += 4) {
      auto best = [&](int down, int right) { return load<Doubles>(lines[down + 1] + col + right); };
      auto cost = [&](int down, int right) {
        return load<Doubles>(lines[down + 1] + later + col + right);
      };
      const Doubles own = best(0, 0) + 0 * best(0, 0);  // turns inf into NaN, which equals nothing
      Doubles move = Doubles{} + 255;                   // which is -1 as a byte
      unroll<Neighbours>([&](auto k) __attribute__((always_inline)) {
        constexpr Point kFrom = kKingMoves[k];
        const Doubles matches =
            equal(best(kFrom.row, kFrom.col) + move_costs.entering(kFrom, cost), own);
        // Where the neighbour does not match this is NaN, which `lesser` ignores.
        move = lesser(Doubles(~Words(matches) | Words(Doubles{} + int{k})), move);
      });
      const auto four = truncate(move);
      store_before(moves + col, four[0] | four[1] << 8 | four[2] << 16 | four[3] << 24,
                   moves + cols);
      is_unsafe |= less_bits(too_large, own);
    }
  }
  return !is_unsafe;
}

// `moves` has the number of each cell's move, or -1 on sources and unreached cells.
class Flow {
 public:
  Flow(const Shape& shape, const Rules& rules, const int8_t* moves)
      : shape_(shape),
        is_periodic_(rules.is_periodic()),
        moves_(moves),
        deltas_(list_deltas(shape.ndim)) {
    for (size_t k = 0; k < deltas_.size(); ++k) offsets_[k] = shape.flat_index(deltas_[k]);
  }

  // Gives each cell that has a move the label of its source. The others already have theirs, or -1.
  //
  // A two-dimensional grid is processed in boxes, cheapest first, so that a path which leaves a box
  // soon meets a label. In most boxes all such paths get one label, and the rest need not be
  // followed.
  void spread_labels(const double* costs, int32_t* labels, Work& work) const {
    if (shape_.ndim == 3) {
      for (Index flat = 0; flat < shape_.cells(); ++flat) {
        label_path(flat, labels);
        work.tick(1);
      }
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
    while (!boxes.empty()) {
      const Index first = boxes.pop().first;
      for (Index row = 0; row < kBox && !boxes.empty(); ++row) {  // prefetch the next box
        const Index flat = boxes.top().first + row * shape_.cols;
        for (const Index col : {0, kBox / 2, kBox - 1})
          prefetch(uintptr_t(labels) + sizeof(int32_t) * (flat + col));
        prefetch(uintptr_t(moves_) + flat);
        prefetch(uintptr_t(moves_) + flat + kBox - 1);
      }
      label_box(first, labels);
      work.tick(Index{kBox} * kBox);
    }
  }

  Index count_steps(Index flat) const {
    Index steps = 0;
    for (; moves_[flat] >= 0; ++steps) flat = next(flat);
    return steps;
  }

  // Writes the path from a cell to its source or, if `reversed`, from the source to the cell.
  void write(Index flat, const Path& path, bool reversed) const {
    Cell cell = shape_.cell_at(flat);
    for (Index step = 0;; ++step) {
      path.set(reversed ? path.steps - step : step, cell);
      if (step == path.steps) return;
      cell = cell + deltas_[moves_[flat]];
      if (is_periodic_) cell = shape_.wrap(cell);
      flat = next(flat);
    }
  }

 private:
  static constexpr int kBox = 32;

  struct Box {
    double cost;
    Index first;
    bool operator<(const Box& other) const { return cost < other.cost; }
  };

  Index next(Index flat) const {
    if (!is_periodic_) [[likely]]
      return flat + offsets_[moves_[flat]];
    return shape_.flat_index(shape_.wrap(shape_.cell_at(flat) + deltas_[moves_[flat]]));
  }

  // Follows the moves to the first cell that has a label, and then again to copy that label.
  void label_path(Index flat, int32_t* __restrict labels) const {
    if (moves_[flat] < 0) return;
    Index end = flat;
    while (labels[end] < 0) end = next(end);
    const int32_t found = labels[end];
    for (; flat != end; flat = next(flat)) labels[flat] = found;
  }

  void label_box(Index first, int32_t* __restrict labels) const {
    const Cell corner = shape_.cell_at(first);
    const Index cols = shape_.cols, width = std::min(kBox, shape_.cols - corner.col);
    const Index last =
        first + (std::min(kBox, shape_.rows - corner.row) - 1) * cols;  // its last row
    // First label the edge cells whose move leaves the box. `leaving` has a bit for each such move.
    auto label_if = [&](unsigned leaving, Index flat) {
      if (leaving >> (moves_[flat] & 31) & 1) label_path(flat, labels);
    };
    for (Index col = 0; col < width; ++col) {
      label_if(0b00110001, first + col);
      label_if(0b11000010, last + col);
    }
    for (Index row = first; row <= last; row += cols) {
      label_if(0b01010100, row);
      label_if(0b10101000, row + width - 1);
    }
    // If the box now has only one label, every cell with a move gets that.
    uint32_t least = ~0U;  // unsigned, so that -1 counts as the greatest
    int32_t most = kNoPath;
    for (Index row = first; row <= last; row += cols) {
      for (const int32_t own : std::span(labels + row, width)) {
        least = std::min<uint32_t>(least, own);
        most = std::max(most, own);
      }
    }
    const int8_t* moves = moves_;
    for (Index row = first; row <= last; row += cols) {
      if (int32_t(least) == most)
        for (Index flat = row; flat < row + width; ++flat)
          labels[flat] = std::max(labels[flat], most | moves[flat] >> 7);
      else
        for (Index flat = row; flat < row + width; ++flat) label_path(flat, labels);
    }
  }

  Shape shape_;
  bool is_periodic_;
  const int8_t* moves_;
  std::array<Cell, 26> deltas_;
  std::array<Index, 26> offsets_{};
};

}  // namespace mazevec
