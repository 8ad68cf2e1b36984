// Carries a wave on tiles across the seams of a periodic grid, by straight moves.
//
// A grid's side need not be a multiple of a tile's, so a seam cannot simply join two tiles. A
// dilation stops at the edges as it does on any grid. After each step, every *crossing* then copies
// one line of the wave to the opposite edge:
//
//     a . . . | . a'      The cells `a` are a lane of one quarter, and `a'` a lane of another.
//     . . . . | . .       Their rows are the same bits in both, so one number moves them all.
//     a . . . | . a'      Likewise a row is one bit of every lane.
#pragma once

#include "base/memory.h"
#include "wave/tile.h"

namespace mazevec {

template <class Node>
class Seams {
 public:
  // What enters one quarter of a tile from the opposite edge.
  struct Crossing {
    Quarter cells;  // those on the edge that may be entered
    Node* to;
    const Node* from;
    int to_quarter, from_quarter;
    int from_line;  // a bit if the lines are rows, and otherwise a lane
  };

  Seams(const Shape& shape, const Rules& rules) : shape_(shape), wraps_(rules.wraps) {}

  // Lists the crossings into some tiles. `enterable(node, from, quarter)` gives the cells that may
  // be entered from the neighbour at `kKingMoves[from]`.
  template <class Tiling, class Enterable>
  void list_crossings(const Tiling& tiling, const List<Node*>& nodes, const Enterable& enterable) {
    rows_.clear();
    columns_.clear();
    if (!wraps_[1] && !wraps_[2]) return;
    for (Node* node : nodes) {
      const Cell corner = tiling.corner_of(node);
      for (int from = wraps_[1] ? 0 : 2; from < (wraps_[2] ? 4 : 2); ++from) {
        const bool joins_rows = from < 2;
        int32_t Cell::* const axis = joins_rows ? &Cell::row : &Cell::col;
        const int last = (joins_rows ? shape_.rows : shape_.cols) - 1;
        const int edge = from % 2 ? last : 0;
        if (edge / kTileSide != corner.*axis / kTileSide) continue;
        Cell opposite = corner;
        opposite.*axis = last - edge;
        const Quarter line = joins_rows ? only_row(edge) : only_column(edge);
        for (const int odd : {0, 1}) {
          auto quarter = [&](int at) {
            return joins_rows ? quarter_of(at, odd) : quarter_of(odd, at);
          };
          const Quarter cells = line & enterable(node, from, quarter(edge));
          (joins_rows ? rows_ : columns_)
              .push({cells, node, tiling.node_at(opposite), quarter(edge), quarter(last - edge),
                     (last - edge) / 2 % 16});
        }
      }
    }
  }

  // Calls `enter(node, quarter, cells)` with the cells that are one move across a seam from a wave.
  // `wave(node)` gives its cells in a tile.
  template <class Wave, class Enter>
  [[gnu::always_inline]] void cross(const Wave& wave, const Enter& enter) const {
    for (const Crossing& crossing : rows_) {
      const Quarter row = wave(crossing.from)[crossing.from_quarter] >> crossing.from_line & 1;
      enter(crossing.to, crossing.to_quarter, (Quarter{} - row) & crossing.cells);
    }
    for (const Crossing& crossing : columns_) {
      const auto* lanes =
          reinterpret_cast<const uint16_t*>(&wave(crossing.from)[crossing.from_quarter]);
      const Quarter column = Quarter{} + load<uint16_t>(lanes + crossing.from_line);
      enter(crossing.to, crossing.to_quarter, column & crossing.cells);
    }
  }

 private:
  Shape shape_;
  std::array<bool, 3> wraps_;
  List<Crossing> rows_, columns_;
};

}  // namespace mazevec
