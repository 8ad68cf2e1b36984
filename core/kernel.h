// The interface of a kernel, which is one search method. A kernel does some of three jobs:
//
//     search   finds a path from one cell to another, often by a wave from each
//     reach    spreads one wave from some sources, until it meets any cell of a set
//     fill     spreads that wave to the end, and writes the distance to every cell
//
// A kernel object is made for one grid shape and one set of rules, and is used by one thread at a
// time. It owns only scratch space: whatever a search writes to. Read-only tables that are built
// from the grid belong in `prepared/`, where threads can share them.
//
// A kernel that throws is destroyed, so it need not restore its invariants first.
#pragma once

#include "base/memory.h"
#include "base/work.h"
#include "grid/endpoint.h"
#include "grid/field_writer.h"
#include "prepared/tables.h"

namespace mazevec {

// Special values for a number of steps.
inline constexpr int32_t kNoPath = -1;
inline constexpr int32_t kGaveUp = -2;

// One search. The start and the goal are different open cells.
struct Query {
  const Layer& layer;
  Cell start, goal;
  Work& work;
  bool may_give_up;  // whether there is another kernel to fall back to
};

struct Found {
  Index steps;
  double cost = 0;  // read only if moves differ in cost
};

// The output array for the cells of a path, from the start to the goal.
class Path {
 public:
  Path(int32_t* numbers, Index steps, int ndim) : steps(steps), numbers_(numbers), ndim_(ndim) {}

  const Index steps;

  void set(Index step, Point point) const { store(numbers_ + 2 * step, point); }
  void set(Index step, Cell cell) const {
    if (ndim_ == 2)
      set(step, cell.point());
    else
      store(numbers_ + 3 * step, cell);
  }

  // Writes `count` cells in a straight line, beginning at `step`. Returns the cell after them.
  Point set_run(Index step, Point first, Point move, int count) const {
    const Word stride = Word(move.row) + (Word(move.col) << 32);
    const auto cell = std::bit_cast<Word>(first);
    Words four{cell, cell + stride, cell + 2 * stride, cell + 3 * stride};
    int32_t* to = numbers_ + 2 * step;
    int done = 0;
    for (; done + 4 <= count; done += 4) {
      store(to + Index{2} * done, four);
      four += 4 * stride;
    }
    for (; done < count; ++done) store(to + Index{2} * done, cell + done * stride);
    return {first.row + count * move.row, first.col + count * move.col};
  }

  void reverse() const {
    for (Index first = 0, last = steps; first < last; ++first, --last) {
      int32_t* cell = numbers_ + ndim_ * first;
      std::swap_ranges(cell, cell + ndim_, numbers_ + ndim_ * last);
    }
  }

  Point* points() const { return reinterpret_cast<Point*>(numbers_); }

 private:
  int32_t* numbers_;
  int ndim_;
};

// A request for the distance from the nearest source to every cell.
struct Field {
  const Layer& layer;
  const Index* sources;  // the flat indices of different open cells; at least one
  Index source_count;
  double limit;      // cells farther than this are left unreached
  bool backward;     // whether to give the costs of the paths to the sources, and not from them
  FieldWriter* out;  // null for a reach
  Work& work;
  bool is_sampled = false;  // only `distance_at` will read it, so the output need not be written

  Cell source(Index number) const { return layer.shape.cell_at(sources[number]); }
  int32_t max_steps() const { return int32_t(std::min(limit, double(layer.shape.cells()))); }
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  // Called before the first search after the layer changes. The kernel gets the tables that it
  // needs from the cache, and may point to them until the next call. Those of the last layer may be
  // gone.
  virtual void prepare(const Layer&, TableCache&, Work&) {}

  // By default, this reaches for the goal from the start.
  virtual Found search(const Query& query) {
    const Shape& shape = query.layer.shape;
    const Index start = shape.flat_index(query.start);
    const Field field{query.layer, &start, 1, kInfinity, false, nullptr, query.work};
    return reach(field, {shape.flat_index(query.goal)});
  }

  // Spreads a field that has no limit and no output, up to the nearest cell of the goal. No source
  // is in the goal. The path is in the order of the wave, even if that is backward.
  virtual Found reach(const Field&, const Endpoint& /*goal*/) { return {kGaveUp}; }

  // These three describe the last search or reach. `has_reached` needs `marks_cells` to be true.
  virtual void trace(const Query&, const Path&) {}
  virtual bool marks_cells() const { return true; }
  virtual bool has_reached(const Query&, Cell) const { return false; }

  // Returns false if the kernel gave up, which it must do before it writes anything.
  virtual bool fill(const Field&) { return false; }

  // After `fill`, returns the distance to one cell, or inf. It may exceed the limit.
  virtual double distance_at(const Field& field, Index flat) const { return field.out->read(flat); }
};

}  // namespace mazevec
