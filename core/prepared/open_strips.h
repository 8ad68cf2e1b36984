// The open cells of a grid as bits, in *strips* of 64 columns with one word for each row.
//
// The words of a strip are contiguous, so a sweep down the rows reads memory in order. An empty
// word lies before and after each floor, and an empty strip on both sides of the grid.
#pragma once

#include "prepared/tables.h"

namespace mazevec {

struct StripLayout {
  Shape shape;
  int strips;
  Index lines;  // the words in one strip

  explicit StripLayout(const Shape& of)
      : shape(of), strips((of.cols + 63) / 64), lines(line_of(of.floors, 0)) {}

  Index line_of(int floor, int row) const { return floor * (shape.rows + Index{1}) + row + 1; }
  Index word_of(Cell cell) const {
    return ((cell.col >> 6) + 1) * lines + line_of(cell.floor, cell.row);
  }
  Array<Word> make_empty_set() const { return {(strips + 2) * lines, Start::kZeroed}; }
};

struct OpenStrips final : Table {
  static constexpr TableId kId = TableId::kOpenStrips;

  const StripLayout layout;
  Array<Word> words;
  Index open_count = 0;

  OpenStrips(const Shape& shape, const Rules&) : layout(shape), words(layout.make_empty_set()) {}

  void build(const Layer& layer, Work& work) {
    const Shape& shape = layout.shape;
    open_count = 0;
    for (int floor = 0; floor < shape.floors; ++floor) {
      for (int row = 0; row < shape.rows; ++row) {
        const Index first = shape.flat_index({floor, row, 0});
        for (int col = 0; col < shape.cols; col += 64) {
          const Word open = layer.open(first + col, shape.cols - col);
          words[layout.word_of({floor, row, col})] = open;
          open_count += count_bits(open);
        }
        work.tick(layout.strips);
      }
    }
  }
};

}  // namespace mazevec
