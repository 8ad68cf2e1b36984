// What every kernel offers. A kernel is an object that holds the work space for one shape and one
// set of rules, and serves one thread at a time. It may search for a goal, fill a field, or both.
//
// If a kernel throws, it is destroyed. So it need leave nothing in order then.
#pragma once

#include "base/memory.h"
#include "base/work.h"
#include "grid/grid.h"

namespace mazevec {

// In place of a count of steps.
inline constexpr int32_t kNoPath = -1;
inline constexpr int32_t kGaveUp = -2;

// The ends differ, and are on open ground.
struct Query {
  const Layer& layer;
  Cell start, goal;
  Work& work;
  bool may_give_up;  // another kernel comes next, and takes what suits this one badly
};

struct Found {
  Index steps;
  double cost = 0;  // read only where moves differ in cost
};

// Room for the cells of a path, from the start to the goal.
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

  // Writes `count` cells in a line, from one step on. Returns the cell after them.
  Point set_run(Index step, Point first, Point move, int count) const {
    const Word stride = Word(move.row) + (Word(move.col) << 32);
    const auto cell = std::bit_cast<Word>(first);
    Words four{cell, cell + stride, cell + 2 * stride, cell + 3 * stride};
    int32_t* to = numbers_ + 2 * step;
    int done = 0;
    for (; done + 4 <= count; done += 4, four += 4 * stride) store(to + Index{2} * done, four);
    for (; done < count; ++done) store(to + Index{2} * done, cell + done * stride);
    return {first.row + count * move.row, first.col + count * move.col};
  }

  Point* points() const { return reinterpret_cast<Point*>(numbers_); }

 private:
  int32_t* numbers_;
  int ndim_;
};

// The distances from some sources to every cell. Where every move costs 1 they are `steps`, with -1
// on walls and unreached cells. Otherwise they are `costs`, with inf there.
struct Field {
  const Layer& layer;
  const Index* sources;  // different places on open ground; at least one
  Index source_count;
  double limit;   // cells farther than this are left unreached
  bool backward;  // the costs are those of the ways to the sources
  int32_t* steps;
  double* costs;
  Work& work;

  Cell source(Index number) const { return layer.shape.cell_at(sources[number]); }
  int32_t most_steps() const { return int32_t(std::min(limit, double(layer.shape.cells()))); }
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  // Prepares what serves every search of a layer. It is called whenever the layer is another.
  virtual void prepare(const Layer&, Work&) {}

  virtual Found search(const Query&) { return {kGaveUp}; }

  // These follow a search, and are about that one.
  virtual void trace(const Query&, const Path&) {}
  virtual bool marks_cells() const { return true; }  // or it cannot say what it reached
  virtual bool has_reached(const Query&, Cell) const { return false; }

  // Returns false if it gave up.
  virtual bool fill(const Field&) { return false; }
};

}  // namespace mazevec
