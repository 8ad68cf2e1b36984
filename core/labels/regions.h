// Finds the connected regions of open cells, by union-find over the *runs* of open cells in each
// row.
//
// Each run is joined to the runs that it touches in earlier rows. Joined runs form a tree,
// whose root is the earliest of them. So the roots come in the reading order of their regions.
//
//     0 0 # 1 1      Run 2 touches runs 0 and 1, so run 0 becomes the parent of run 1.
//     # 2 2 2 #
//
// On a periodic grid, the runs that touch across a seam are joined at the end.
#pragma once

#include "grid/layout.h"
#include "kernel.h"

namespace mazevec {

class Regions final : public Kernel {
 public:
  struct Run {
    int32_t begin, end;  // flat indices, as a half-open range
    int32_t region;      // numbered from 0; while runs are being joined, this is the parent run
  };

  // A diagonal that checks corners can be replaced by straight moves, so it connects nothing more.
  Regions(const Shape&, const Rules& rules)
      : rules_(rules), reach_(rules.has_diagonals() && !rules.checks_corners()) {}

  const List<Run>& runs() const { return runs_; }

  // Finds the regions, and returns how many there are.
  int32_t find(const Layer& layer, Work& work) {
    const Shape& shape = layer.shape;
    runs_.clear();
    firsts_.clear();
    firsts_.push(0);
    for (int floor = 0, line = 0; floor < shape.floors; ++floor) {
      for (int row = 0; row < shape.rows; ++row, ++line) {
        add_runs(layer, line * shape.cols);
        if (row) join(line, line - 1, shape.cols);
        if (floor) {
          const int last = std::min(row + reach_, shape.rows - 1);
          for (int near = std::max(row - reach_, 0); near <= last; ++near)
            join(line, line - shape.rows + near - row, shape.cols);
        }
        work.tick(shape.cols / 4 + 1);
      }
    }
    for (int axis = 0; axis < 3; ++axis)
      if (rules_.wraps[axis]) join_seam(layer, axis, work);
    // A root gets the next number. Any other run has an earlier parent, which is already numbered.
    int32_t count = 0;
    for (Run& run : runs_)
      run.region = &runs_[run.region] == &run ? count++ : runs_[run.region].region;
    return count;
  }

  // Writes 0 on walls, and elsewhere the region's number from 1.
  void write(const Layer& layer, int32_t* numbers, Work& work) const {
    const int32_t* end = numbers + layer.shape.cells();
    // This writes eight at a time. The next run overwrites any excess.
    auto write_run = [&](Index from, Index to, int32_t number) {
      do {
        store_before(numbers + from, Ints{} + number, end);
        from += 8;
      } while (from < to);
    };
    Index done = 0;
    for (const Run& run : runs_) {
      write_run(done, run.begin, 0);
      write_run(run.begin, run.end, run.region + 1);
      work.tick((run.end - done) / 8 + 1);
      done = run.end;
    }
    write_run(done, layer.shape.cells(), 0);
  }

 private:
  void add_runs(const Layer& layer, int32_t first) {
    const int cols = layer.shape.cols;
    Run* beginning = runs_.reserve_more(cols / 2 + 1);
    Run* ending = beginning;
    Word before = 0;
    for (int col = 0; col < cols; col += 64) {
      const Word open = layer.open(first + col, cols - col);
      const Word after_open = open << 1 | before;
      before = open >> 63;
      for (Word rest = open & ~after_open; rest; rest &= rest - 1, ++beginning)
        *beginning = {first + col + lowest_bit(rest), first + cols,
                      int32_t(beginning - runs_.begin())};
      for (Word rest = ~open & after_open; rest; rest &= rest - 1)
        ending++->end = first + col + lowest_bit(rest);
    }
    runs_.set_end(beginning);
    firsts_.push(int32_t(runs_.size()));
  }

  int32_t find_root(int32_t run) {
    while (runs_[run].region != run) {
      const int32_t grandparent = runs_[runs_[run].region].region;
      runs_[run].region = grandparent;  // path halving
      run = grandparent;
    }
    return run;
  }

  void unite(int32_t one, int32_t other) {
    const int32_t a = find_root(one), b = find_root(other);
    runs_[std::max(a, b)].region = std::min(a, b);
  }

  // Returns the run that an open cell is in.
  int32_t find_run(const Shape& shape, Cell cell) const {
    const Index line = Index{cell.floor} * shape.rows + cell.row;
    const Index flat = shape.flat_index(cell);
    const Run* found =
        std::partition_point(&runs_[firsts_[line]], runs_.begin() + firsts_[line + 1],
                             [=](const Run& run) { return run.end <= flat; });
    return int32_t(found - runs_.begin());
  }

  // Joins each open cell at the start of an axis to its neighbours at the end.
  void join_seam(const Layer& layer, int axis, Work& work) {
    constexpr std::array kAxes{&Cell::floor, &Cell::row, &Cell::col};
    const Shape& shape = layer.shape;
    Cell sides{shape.floors, shape.rows, shape.cols};
    sides.*kAxes[axis] = 1;
    const Shape face{3, sides.floor, sides.row, sides.col};
    const std::array<Cell, 26> deltas = list_deltas(shape.ndim);
    for (const Cell delta : deltas) {
      if (delta.*kAxes[axis] >= 0 || (count_axes(delta) > 1 && !reach_)) continue;
      for (Index number = 0; number < face.cells(); ++number) {
        const Cell cell = face.cell_at(number);
        const std::optional<Cell> near = find_cell(shape, rules_, cell + delta);
        if (near && layer.is_open(shape.flat_index(cell)) && layer.is_open(shape.flat_index(*near)))
          unite(find_run(shape, cell), find_run(shape, *near));
        work.tick(4);
      }
    }
  }

  // Joins the touching runs of two lines, by going through both in order.
  void join(int line, int earlier, int cols) {
    const int32_t apart = (line - earlier) * cols;
    for (int32_t own = firsts_[line], other = firsts_[earlier];
         own < firsts_[line + 1] && other < firsts_[earlier + 1];) {
      const int32_t begin = runs_[other].begin + apart, end = runs_[other].end + apart;
      if (std::max(runs_[own].begin, begin) < std::min(runs_[own].end, end) + reach_)
        unite(own, other);
      const bool ends_sooner = runs_[own].end < end;
      own += ends_sooner;
      other += !ends_sooner;
    }
  }

  List<Run> runs_;
  List<int32_t> firsts_;  // each line's first run
  Rules rules_;
  int reach_;  // 1 if cells that meet at a corner are joined
};

}  // namespace mazevec
