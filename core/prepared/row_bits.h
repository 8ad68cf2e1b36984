// The rows of a two-dimensional grid as a bit plane, for the searches over canonical moves.
#pragma once

#include "grid/planes.h"
#include "prepared/tables.h"
#include "tuning.h"

namespace mazevec {

struct RowBits final : Table {
  static constexpr TableId kId = TableId::kRowBits;

  Plane plane;
  Survey survey;

  RowBits(const Shape& shape, const Rules&) : plane(shape.rows, shape.cols) {}

  void build(const Layer& layer, Work& work) { survey = plane.copy_rows(layer, work); }

  // Whether a jump would seldom go far.
  bool is_cluttered() const { return survey.openings * tuning::kCellsPerJump > survey.open; }

  // Whether a search by cells, or from fork to fork, would beat one over canonical moves.
  bool is_all_corridors(const Rules& rules) const {
    return !survey.has_open_square && (is_cluttered() || rules.corners == Corners::kAvoid);
  }
};

}  // namespace mazevec
