// A tile is 32×32 cells as bits. This file reads one from a grid, and dilates it by one move.
//
// The cells are interleaved into four *quarters* of 16×16, each one vector:
//
//     0 1 0 1       On a chessboard, quarters 0 and 3 are black, and 1 and 2 are white.
//     2 3 2 3       Every straight move changes colour, so a step of a wave from one cell
//     0 1 0 1       has to compute only two of them.
//     2 3 2 3
//
// The cell at (row, col) is bit row / 2 of lane col / 2. Two of its neighbours are at the same
// bit of other quarters. The third is one lane to the side, and the fourth one bit up or down.
#pragma once

#include "grid/layout.h"

namespace mazevec {

inline constexpr int kTileSide = 32;

using Quarter = Shorts;
using Tile = std::array<Quarter, 4>;

enum Colour : uint8_t { kBlack, kWhite };

inline Colour colour_of(Point cell) { return Colour((cell.row + cell.col) & 1); }
inline int quarter_of(int row, int col) { return (row & 1) * 2 + (col & 1); }

// Returns the first or the second quarter of a colour.
constexpr int quarter_in(int colour, int second) { return second ? 3 - colour : colour; }

// These two take the cell's coordinates in the grid. It must be in the tile.
inline int tile_has(const Tile& tile, int row, int col) {
  const auto* lanes = reinterpret_cast<const char*>(&tile);
  const Index lane = quarter_of(row, col) * 16 + (col >> 1 & 15);
  return load<uint16_t>(lanes + 2 * lane) >> (row >> 1 & 15) & 1;
}

// These three return a quarter with only one column, one row or one cell set.
inline Quarter only_column(int col) {
  constexpr Quarter kLanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return equal(kLanes, Quarter{} + uint16_t(col >> 1 & 15));
}
inline Quarter only_row(int row) {
  const auto bit = uint16_t(1 << (row >> 1 & 15));
  return Quarter{} + bit;
}
inline Quarter only_cell(Point cell) { return only_column(cell.col) & only_row(cell.row); }

// Returns a set of cells in the tile that begins at a corner. `read_row(down)` gives a bit for each
// member among the first 32 cells of that row of the tile.
template <class Read>
[[gnu::always_inline]] inline Tile read_tile(const Shape& shape, Cell corner,
                                             const Read& read_row) {
  const Index cols = shape.cols;
  const int height = std::min(shape.rows - corner.row, kTileSide);
  // Returns a byte for each column, whose bit k is row `top + 2k`. Rows beyond the grid repeat
  // its last row, and are masked out below.
  auto gather = [&](int top) {
    Bytes columns{};
    if (top < height)
      for (int row = top + 14; row >= top; row -= 2)
        columns += columns - from_bits(read_row(std::min(row, height - 1)));
    return Quarter(columns & from_bits(uint32_t(low_bits(cols - corner.col))));
  };
  Tile tile;
  for (int odd = 0; odd < 2; ++odd) {
    Quarter upper = gather(odd), lower = gather(odd + 16);
    trade<8>(upper, lower);
    const auto inside = uint16_t((1 << (height + 1 - odd) / 2) - 1);
    tile[quarter_of(odd, 0)] = upper & inside;
    tile[quarter_of(odd, 1)] = lower & inside;
  }
  return tile;
}

// Returns the open cells of that tile.
inline Tile read_tile(const Layer& layer, Cell corner) {
  const Index first = layer.shape.flat_index(corner), cols = layer.shape.cols;
  return read_tile(layer.shape, corner,
                   [&](int down) { return layer.open32(first + down * cols); });
}

// Returns the cells of quarter `Q` that are one move from a set. `set(down, right)` gives the
// set's tile at that offset from this one.
template <int Q, bool King, class Set>
[[gnu::always_inline]] inline Quarter dilate(const Set& set) {
  auto beside = [&](int down, int quarter) __attribute__((always_inline)) {
    const Quarter other = set(down, 0)[quarter ^ 1];
    return other | (Q & 1 ? from_next(other, set(down, 1)[quarter ^ 1])
                          : from_previous(set(down, -1)[quarter ^ 1], other));
  };
  auto other_rows = [&](int down) __attribute__((always_inline)) {
    return King ? set(down, 0)[Q ^ 2] | beside(down, Q ^ 2) : set(down, 0)[Q ^ 2];
  };
  const Quarter rows = other_rows(0);
  const Quarter shifted =
      Q & 2 ? rows >> 1 | other_rows(1) << 15 : rows << 1 | other_rows(-1) >> 15;
  return beside(0, Q) | rows | shifted;
}

// Returns the cells of quarter `Q` whose neighbour at the offset `kKingMoves[From]` is in a set.
template <int Q, int From, class Set>
[[gnu::always_inline]] inline Quarter shift(const Set& set) {
  constexpr Point kFrom = kKingMoves[From];
  constexpr int kOther = Q ^ (kFrom.row ? 2 : 0) ^ (kFrom.col ? 1 : 0);
  auto columns = [&](int down) __attribute__((always_inline)) {
    const Quarter own = set(down, 0)[kOther];
    if (kFrom.col > 0 && Q & 1) return from_next(own, set(down, 1)[kOther]);
    if (kFrom.col < 0 && !(Q & 1)) return from_previous(set(down, -1)[kOther], own);
    return own;
  };
  if (kFrom.row > 0 && Q & 2) return columns(0) >> 1 | columns(1) << 15;
  if (kFrom.row < 0 && !(Q & 2)) return columns(0) << 1 | columns(-1) >> 15;
  return columns(0);
}

// `dilate` on a directed grid. Each shift has a mask of its own: `entrances[k]` is the cells of the
// quarter that can be entered from the neighbour at `kKingMoves[k]`.
template <int Q, bool King, class Set>
[[gnu::always_inline]] inline Quarter dilate(const Set& set, const Quarter* entrances) {
  Quarter entered{};
  unroll<King ? 8 : 4>(
      [&](auto k) __attribute__((always_inline)) { entered |= shift<Q, k>(set) & entrances[k]; });
  return entered;
}

inline int count_cells(const Tile& tile) {
  int count = 0;
  for (const Word word : std::bit_cast<std::array<Word, 16>>(tile)) count += count_bits(word);
  return count;
}

}  // namespace mazevec
