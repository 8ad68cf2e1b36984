// The open cells as lines of bits, so that a straight run is scanned a word at a time.
//
// A *plane* holds the rows of a grid, or its columns. It has an empty line before and after, and at
// least one empty bit at the end of each. A cell's *position* is the number of its bit.
#pragma once

#include "base/memory.h"
#include "base/work.h"
#include "grid/grid.h"
#include "tuning.h"

namespace mazevec {

using Block = std::array<Word, 64>;

inline void transpose(Block& block) {
  // A vector holds four lines. The two smallest trades are between its lanes.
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

// Returns the 64×64 cells from a corner, by rows or else by columns. What is outside is wall.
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

// What the ground round a cell is like, as a guess at which kernel suits it.
enum class Ground : uint8_t {
  kRoomy,    // some square of four cells is open, which it never is in corridors
  kBushy,    // corridors with many forks, in which a thin wave will soon widen
  kWinding,  // corridors with few
};

inline Ground glance(const Layer& layer, Point near, Index per_fork = tuning::kCellsPerFork) {
  constexpr int kRows = 16;
  const Shape& shape = layer.shape;
  const int top = std::max(std::min(near.row - kRows / 2, shape.rows - kRows), 0);
  const int left = std::max(std::min(near.col - 32, shape.cols - 64), 0);
  layer.need(top, kRows);
  Word above = 0, here = 0;
  Index open = 0, forks = 0;
  for (int row = top; row < std::min(top + kRows, shape.rows); ++row) {
    const Word below = layer.open(layer.flat_index(row, left), shape.cols - left);
    if (here & below & (here & below) >> 1) return Ground::kRoomy;
    const Word before = here << 1, after = here >> 1;
    forks += count_bits(here &
                        ((before & after & (above | below)) | (above & below & (before | after))));
    open += count_bits(here), above = std::exchange(here, below);
  }
  return forks * per_fork > open ? Ground::kBushy : Ground::kWinding;
}

// Says from a sample whether a grid has wide spaces and few corners, as a town has.
inline bool is_spacious(const Layer& layer) {
  const Shape& shape = layer.shape;
  if (shape.cells() < tuning::kSpaciousCells || std::min(shape.rows, shape.cols) < 128)
    return false;
  Index open = 0, openings = 0;
  Word squares = 0;
  for (Word k = 0; k < tuning::kSpaceSamples; ++k) {
    const auto row = int(k * (shape.rows - 1) / tuning::kSpaceSamples);
    const auto col = int(Word{uint32_t(k * 0x9E3779B1)} * (shape.cols - 127) >> 32);
    for (const int left : {col, col + 64}) {
      const Word here = layer.peek(layer.flat_index(row + 1, left));
      const Word pairs = here & layer.peek(layer.flat_index(row, left));
      open += count_bits(here), openings += count_bits(pairs & (here & ~pairs) << 1);
      squares |= pairs & pairs << 1;
    }
    const Index most_open = open + 128 * Index(tuning::kSpaceSamples - 1 - k);
    if (openings * tuning::kCellsPerSpaciousOpening > most_open) return false;
  }
  return squares;
}

// A word of a line, and the same of the lines on either side.
struct Lines {
  Word before, here, after;

  // Returns 3×3 cells as nine bits, in reading order.
  unsigned first_three() const {
    return unsigned((before & 7) | (here & 7) << 3 | (after & 7) << 6);
  }
};

// What a plane of rows is like.
struct Survey {
  Index open = 0;
  Index openings = 0;  // cells at which the line before opens after a wall
  bool roomy = false;  // some square of four cells is open, which it never is in corridors
};

class Plane {
 public:
  Plane(int lines, int length)
      : stride_(length / 64 + 1), words_((lines + 2) * stride_ + 4, Start::kZeroed) {}

  Index pitch() const { return 64 * stride_; }
  Index position(int line, int along) const { return 128 + (line + 1) * pitch() + along; }
  Array<Word>& words() { return words_; }
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(words_.data()); }
  Index size() const { return 64 * words_.size(); }

  bool has(Index at) const { return words_[at >> 6] >> (at & 63) & 1; }
  void set(Index at) { words_[at >> 6] |= Word{1} << (at & 63); }
  void flip(Index at) { words_[at >> 6] ^= Word{1} << (at & 63); }
  void clear_word(Index at) { words_[at >> 6] = 0; }

  // Reads from a position on. At least 57 bits of each word are good.
  static Lines read(const uint8_t* bytes, Index pitch, Index at) {
    const uint8_t* here = bytes + (at >> 3);
    return {load<Word>(here - (pitch >> 3)) >> (at & 7), load<Word>(here) >> (at & 7),
            load<Word>(here + (pitch >> 3)) >> (at & 7)};
  }
  Lines read(Index at) const { return read(bytes(), pitch(), at); }

  unsigned look_around(Index at) const { return read(at - 1).first_three(); }

  // With `only_corridors` it stops as soon as it finds that the grid is roomy.
  Survey lay_rows(const Layer& layer, Work& work, bool only_corridors = false) {
    Survey survey;
    Word squares = 0;
    const Index cols = layer.shape.cols, stride = stride_;
    for (int row = 0; row < layer.shape.rows && !(squares && only_corridors); ++row) {
      Word *line = &words_[position(row, 0) >> 6], carried = 0;
      for (Index col = 0; col < cols; col += 64, ++line) {
        const Word open = *line = layer.open(row * cols + col, cols - col);
        const Word pairs = open & line[-stride];
        survey.open += count_bits(open);
        survey.openings += count_bits(pairs & (open & ~pairs) << 1);
        squares |= pairs & (pairs << 1 | carried);
        carried = pairs >> 63;
      }
      work.pass(stride);
    }
    survey.roomy = squares != 0;
    return survey;
  }

  void lay_columns(const Plane& rows, const Shape& shape, Work& work) {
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
        work.pass(64);
      }
    }
  }

 private:
  Index stride_;
  Array<Word> words_;
};

}  // namespace mazevec
