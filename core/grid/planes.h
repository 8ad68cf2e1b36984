// The open cells as lines of bits, so that a straight run is scanned a word at a time.
//
// A *plane* has a line of bits for each row of a grid, or for each column. There is an empty line
// before the first and after the last, and at least one empty bit at the end of each line. A cell's
// *position* is the number of its bit.
#pragma once

#include "base/memory.h"
#include "base/work.h"
#include "grid/grid.h"

namespace mazevec {

using Block = std::array<Word, 64>;  // 64×64 bits

inline void transpose(Block& block) {
  // A vector holds four lines, so the two smallest exchanges are between its own lanes.
  auto fours = std::bit_cast<std::array<Words, 16>>(block);
  unroll<4>([&](auto size) {
    constexpr int kApart = 1 << size;
    for (int line = 0; line < 16; ++line)
      if (!(line & kApart)) trade<4 * kApart>(fours[line], fours[line + kApart]);
  });
  for (Words& four : fours) {
    Words moved = (four >> 2 ^ Words{four[2], four[3], 0, 0}) & 0x3333333333333333;
    four ^= Words{moved[0] << 2, moved[1] << 2, moved[0], moved[1]};
    moved = (four >> 1 ^ Words{four[1], 0, four[3], 0}) & 0x5555555555555555;
    four ^= Words{moved[0] << 1, moved[0], moved[2] << 1, moved[2]};
  }
  block = std::bit_cast<Block>(fours);
}

// Reads the 64×64 cells from a corner, by rows or by columns. Cells outside the grid are walls.
inline void read_block(const Layer& layer, Point corner, bool by_columns, Block& block) {
  const bool inside = corner.row >= 0 && corner.col >= 0 && corner.col < layer.shape.cols;
  const int height = inside ? std::clamp(layer.shape.rows - corner.row, 0, 64) : 0;
  const Index first = layer.flat_index(corner.row, corner.col), cols = layer.shape.cols;
  int done = 0;
  for (; done + 4 <= height; done += 4)
    store(&block[done], layer.open_four(first + done * cols, cols, cols - corner.col));
  for (int line = done; line < height; ++line)
    block[line] = layer.open(first + line * cols, cols - corner.col);
  std::fill(block.begin() + height, block.end(), 0);
  if (by_columns) transpose(block);
}

// A word of one line, and the words beside it in the previous and the next line.
struct Lines {
  Word before, here, after;

  // Returns the first three cells of each as nine bits, in reading order.
  unsigned first_three() const {
    return unsigned((before & 7) | (here & 7) << 3 | (after & 7) << 6);
  }
};

// Statistics that are gathered while rows are copied into a plane.
struct Survey {
  Index open = 0;      // the number of open cells
  Index openings = 0;  // the number of those at which the previous row opens after a wall
  bool has_open_square =
      false;  // whether some 2×2 square is open, which never happens in corridors
};

class Plane {
 public:
  Plane(int lines, int length)
      : stride_(length / 64 + 1), words_(count_words(lines, length), Start::kZeroed) {}

  static Index count_words(int lines, int length) {
    return (lines + Index{2}) * (length / 64 + 1) + 4;
  }

  Index pitch() const { return 64 * stride_; }  // from a position to the same one in the next line
  Index position(int line, int along) const { return 128 + (line + 1) * pitch() + along; }
  Array<Word>& words() { return words_; }
  const Array<Word>& words() const { return words_; }
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(words_.data()); }
  Index size() const { return 64 * words_.size(); }

  bool has(Index at) const { return words_[at >> 6] >> (at & 63) & 1; }
  void set(Index at) { words_[at >> 6] |= Word{1} << (at & 63); }
  void flip(Index at) { words_[at >> 6] ^= Word{1} << (at & 63); }
  void clear_word(Index at) { words_[at >> 6] = 0; }

  // Reads three lines from a position on. At least 57 bits of each word are valid.
  static Lines read(const uint8_t* bytes, Index pitch, Index at) {
    const uint8_t* here = bytes + (at >> 3);
    return {load<Word>(here - (pitch >> 3)) >> (at & 7), load<Word>(here) >> (at & 7),
            load<Word>(here + (pitch >> 3)) >> (at & 7)};
  }
  Lines read(Index at) const { return read(bytes(), pitch(), at); }

  // Returns the 3×3 cells round a position.
  unsigned look_around(Index at) const { return read(at - 1).first_three(); }

  // Copies the rows of a layer. With `only_corridors`, it stops at the first open 2×2 square.
  Survey copy_rows(const Layer& layer, Work& work, bool only_corridors = false) {
    Survey survey;
    Word squares = 0;
    const Index cols = layer.shape.cols, stride = stride_;
    for (int row = 0; row < layer.shape.rows && !(squares && only_corridors); ++row) {
      Word* line = &words_[position(row, 0) >> 6];
      Word carried = 0;
      for (Index col = 0; col < cols; col += 64, ++line) {
        const Word open = layer.open(row * cols + col, cols - col);
        *line = open;
        const Word pairs = open & line[-stride];  // the cells that are open in both rows
        survey.open += count_bits(open);
        survey.openings += count_bits(pairs & (open & ~pairs) << 1);
        squares |= pairs & (pairs << 1 | carried);
        carried = pairs >> 63;
      }
      work.tick(stride);
    }
    survey.has_open_square = squares != 0;
    return survey;
  }

  // Makes this a plane of columns, from a plane of rows.
  void copy_transposed(const Plane& rows, const Shape& shape, Work& work) {
    Block block;
    for (int top = 0; top < shape.rows; top += 64) {
      for (int left = 0; left < shape.cols; left += 64) {
        const Word* from = &rows.words_[rows.position(top, left) >> 6];
        const Index height = std::min(shape.rows - top, 64), apart = rows.stride_;
        for (Index line = 0; line < height; ++line) block[line] = from[line * apart];
        std::fill(block.begin() + height, block.end(), 0);
        transpose(block);
        Word* first = &words_[position(left, top) >> 6];
        const Index count = std::min(shape.cols - left, 64), stride = stride_;
        for (Index line = 0; line < count; ++line) first[line * stride] = block[line];
        work.tick(64);
      }
    }
  }

 private:
  Index stride_;  // the words in one line
  Array<Word> words_;
};

}  // namespace mazevec
