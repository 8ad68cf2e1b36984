// The moves that each cell allows, for a grid that is not *regular*: it is directed, or it wraps.
//
// On a regular grid a move needs only open cells, and always has the same offset. Here a kernel
// reads one word for each cell instead, in which walls, corners, edges and forbidden moves are all
// accounted for:
//
//     bit      30 .. 26        25 .. 0
//              its zone        a bit for each move that is allowed from it
//
// A cell's *zone* says whether it is first, last or neither on each wrapped axis. All the cells of
// a zone have the same offsets to their neighbours, so crossing a seam needs no branch. Here both
// axes wrap:
//
//     4 3 3 5      From zone 0, the move right adds 1 to the column.
//     1 0 0 2      From zones 2, 5 and 8 it subtracts 3.
//     7 6 6 8
//
// A backward search uses the table of the reversed graph, where a cell has the move to each
// neighbour from which it can be entered.
#pragma once

#include "grid/layout.h"
#include "prepared/tables.h"

namespace mazevec {

inline constexpr int kZoneShift = 26;
inline constexpr uint32_t kMoveBits = (1U << kZoneShift) - 1;

inline int count_zones(const Rules& rules) { return rules.is_periodic() ? 27 : 1; }

// Returns what a move adds to the coordinates of a cell in a zone.
inline Cell delta_in_zone(const Shape& shape, int zone, Cell delta) {
  auto along = [](int place, int step, int side) {
    const bool crosses_seam = (place == 1 && step < 0) || (place == 2 && step > 0);
    return crosses_seam ? step * (1 - side) : step;
  };
  return {along(zone / 9, delta.floor, shape.floors), along(zone / 3 % 3, delta.row, shape.rows),
          along(zone % 3, delta.col, shape.cols)};
}

template <bool Backward>
class ExitTable final : public Table {
 public:
  static constexpr TableId kId = Backward ? TableId::kBackwardExits : TableId::kExits;

  ExitTable(const Shape& shape, const Rules& rules)
      : layout_(shape),
        moves_(layout_, rules),
        rules_(rules),
        words_(layout_.size + kWordsPastEnd, Start::kZeroed) {}

  // A word for each padded index. Walls and padding have no moves.
  const uint32_t* words() const { return words_.data(); }

  void build(const Layer& layer, Work& work) {
    const Shape& shape = layout_.shape;
    for (int floor = 0; floor < shape.floors; ++floor) {
      for (int row = 0; row < shape.rows; ++row) {
        const int zone = 9 * place(0, floor, shape.floors) + 3 * place(1, row, shape.rows);
        uint32_t* line = &words_[layout_.index_of({floor, row, 0})];
        for (int col = 0; col < shape.cols; col += 64) {
          build_run(layer, {floor, row, col}, zone, line + col);
          work.tick(moves_.size());
        }
        line[0] += place(2, 0, shape.cols) << kZoneShift;
        line[shape.cols - 1] += place(2, shape.cols - 1, shape.cols) << kZoneShift;
      }
    }
  }

 private:
  static constexpr int kWordsPastEnd = 8;  // a vector may read this far beyond the layout

  // Returns one digit of a zone: 1 at the start of a wrapped axis, 2 at its end, and otherwise 0.
  int place(int axis, int coordinate, int side) const {
    if (!rules_.wraps[axis]) return 0;
    return int{coordinate == 0} + 2 * int{coordinate == side - 1};
  }

  // Writes the words of up to 64 cells of a row.
  void build_run(const Layer& layer, Cell first, int zone, uint32_t* words) const {
    const Word own = layer.open_from(first, rules_);
    std::array<Word, 26> around;                   // whether each move ends on an open cell
    std::array<std::array<Bytes, 2>, 4> octets{};  // the four bytes of each cell's word
    for (int k = 0; k < moves_.size(); ++k) {
      const Move& move = moves_[k];
      around[k] = layer.open_from(first + move.delta, rules_);
      Word allowed = own & around[k] & clear_corners(move, around);
      if (rules_.directed && Backward)
        allowed &= layer.permitted(move.opposite).open_from(first + move.delta, rules_);
      if (rules_.directed && !Backward) allowed &= layer.permitted(k).open_from(first, rules_);
      const auto own_bit = uint8_t(1 << k % 8);
      for (const int half : {0, 1})
        octets[k / 8][half] |= from_bits(uint32_t(allowed >> 32 * half)) & own_bit;
    }
    const auto bytes = std::bit_cast<std::array<std::array<uint8_t, 64>, 4>>(octets);
    const int count = std::min(layout_.shape.cols - first.col, 64);
    for (int k = 0; k < count; ++k) {
      words[k] = bytes[0][k] | bytes[1][k] << 8 | bytes[2][k] << 16 | bytes[3][k] << 24 |
                 zone << kZoneShift;
    }
  }

  // `Move::clears_corners` for 64 cells at once.
  static Word clear_corners(const Move& move, const std::array<Word, 26>& around) {
    Word all_open = kAll;
    Word some_open = 0;
    for (uint32_t rest = move.beside; rest; rest &= rest - 1) {
      all_open &= around[lowest_bit(rest)];
      some_open |= around[lowest_bit(rest)];
    }
    return move.open_needed == 1 ? some_open : all_open;
  }

  Layout layout_;
  Moves moves_;
  Rules rules_;
  Array<uint32_t> words_;
};

// Returns the words of a layer's table. Unless it is directed, both directions have the same one.
inline const uint32_t* get_exits(TableCache& tables, const Layer& layer, bool backward,
                                 Work& work) {
  if (backward && layer.forbidden) return tables.get<ExitTable<true>>(layer, work).words();
  return tables.get<ExitTable<false>>(layer, work).words();
}

// What each move adds to a padded index, for each zone.
class ZoneOffsets {
 public:
  ZoneOffsets(const Layout& layout, const Moves& moves, const Rules& rules) {
    if (rules.is_regular()) return;
    offsets_ = {count_zones(rules), Start::kUnset};
    for (int zone = 0; zone < count_zones(rules); ++zone)
      for (int k = 0; k < moves.size(); ++k)
        offsets_[zone][k] = layout.offset(delta_in_zone(layout.shape, zone, moves[k].delta));
  }

  // Takes a cell's word in an `ExitTable`.
  const Index* of(uint32_t exits) const { return offsets_[exits >> kZoneShift].data(); }

 private:
  Array<std::array<Index, 32>> offsets_;
};

}  // namespace mazevec
