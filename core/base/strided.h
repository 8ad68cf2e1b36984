// Visits an array of any memory order so that both reading it and writing a copy of it in reading
// order are local in memory.
//
// Cells are always read in *runs* along one axis, the one on which they are closest together. If
// that is the last axis, a run is also consecutive in the copy. Otherwise the runs come in blocks
// of up to 64×64 cells, which the visitor transposes:
//
//     in memory      in the copy
//     a b c d        a e i
//     e f g h        b f j
//     i j k l        c g k
//                    d h l
#pragma once

#include <cstdlib>
#include <span>

#include "base/work.h"

namespace mazevec {

struct Axis {
  Index side = 1;
  Index stride = 0;  // in bytes; it may be negative, or 0
};

// Up to 64 runs of equal length. Cell k of run r has the flat index `first + k * pitch + r`.
struct Runs {
  std::array<const char*, 64> starts;
  Index count, length, first, pitch;
};

class StridedArray {
 public:
  static constexpr int kMaxAxes = 4;

  // The array must not be empty.
  StridedArray(const char* data, int cell_bytes, const std::array<Axis, kMaxAxes>& axes)
      : data_(data), end_(data + cell_bytes) {
    for (const Axis& axis : axes) {
      if (axis.side == 1) continue;
      end_ += std::max<Index>(axis.stride, 0) * (axis.side - 1);
      if (ndim_ && axes_[ndim_ - 1].stride == axis.side * axis.stride)
        axes_[ndim_ - 1] = {axes_[ndim_ - 1].side * axis.side, axis.stride};
      else
        axes_[ndim_++] = axis;
    }
    ndim_ = std::max(ndim_, 1);
    along_ = ndim_ - 1;
    for (int axis = ndim_ - 2; axis >= 0; --axis)
      if (rank(axes_[axis]) < rank(axes_[along_])) along_ = axis;
  }

  Index size() const { return count_cells(0, ndim_); }
  Index stride() const { return axes_[along_].stride; }  // from one cell of a run to the next
  const char* end() const { return end_; }               // just after its highest byte

  // Visits every cell once, through either `on_run(start, length, first)`, whose cells have
  // consecutive flat indices, or `on_runs(runs)`.
  template <class OnRun, class OnRuns>
  void visit(Work& work, const OnRun& on_run, const OnRuns& on_runs) const {
    const Axis along = axes_[along_];
    const Index pitch = count_cells(along_ + 1, ndim_), cells = size();
    Cursor outer{data_};
    for (Index first = 0; first < cells; first += along.side * pitch) {
      if (pitch == 1) {
        for_each_chunk(along.side, work, [&](Index begin, Index end) {
          on_run(outer.at + begin * along.stride, end - begin, first + begin);
        });
        work.tick(1);
      } else {
        visit_blocks(outer.at, first, pitch, work, on_runs);
      }
      advance(outer, 0, along_);
    }
  }

 private:
  static constexpr Index kShortRun = 8;  // runs with fewer cells are mostly overhead

  struct Cursor {
    const char* at;
    std::array<Index, kMaxAxes> indices{};
  };

  // The axis with the lowest rank is the best for runs.
  static Index rank(Axis axis) {
    return axis.side < kShortRun || axis.stride == 0 ? kUnlimited : std::abs(axis.stride);
  }

  Index count_cells(int first_axis, int end_axis) const {
    Index cells = 1;
    for (int axis = first_axis; axis < end_axis; ++axis) cells *= axes_[axis].side;
    return cells;
  }

  // Moves to the next cell in the reading order of a range of axes, or back to the first.
  void advance(Cursor& cursor, int first_axis, int end_axis) const {
    for (int axis = end_axis - 1; axis >= first_axis; --axis) {
      if (++cursor.indices[axis] < axes_[axis].side) {
        cursor.at += axes_[axis].stride;
        return;
      }
      cursor.indices[axis] = 0;
      cursor.at -= (axes_[axis].side - 1) * axes_[axis].stride;
    }
  }

  template <class OnRuns>
  void visit_blocks(const char* corner, Index first, Index pitch, Work& work,
                    const OnRuns& on_runs) const {
    const Axis along = axes_[along_];
    Cursor inner{corner};
    Runs runs;
    runs.pitch = pitch;
    for (Index left = 0; left < pitch; left += 64) {
      runs.count = std::min<Index>(pitch - left, 64);
      for (Index run = 0; run < runs.count; ++run) {
        runs.starts[run] = inner.at;
        advance(inner, along_ + 1, ndim_);
      }
      for (Index top = 0; top < along.side; top += 64) {
        if (top)
          for (const char*& start : std::span(runs.starts.data(), size_t(runs.count)))
            start += 64 * along.stride;
        runs.length = std::min<Index>(along.side - top, 64);
        runs.first = first + top * pitch + left;
        on_runs(runs);
        work.tick(256);
      }
    }
  }

  const char *data_, *end_;
  std::array<Axis, kMaxAxes> axes_{};  // without those of one cell, and merged where possible
  int ndim_ = 0;
  int along_;  // the axis of the runs
};

}  // namespace mazevec
