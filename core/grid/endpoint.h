// A start, a goal or a source: either one cell, or a set of cells of which any will do.
#pragma once

#include "base/memory.h"
#include "base/work.h"
#include "grid/grid.h"

namespace mazevec {

inline constexpr Index kOnWall = -1;

struct Endpoint {
  // The flat index of the cell, or of some open cell of the set. If there is none, `kOnWall`.
  Index cell = kOnWall;
  // For a set: a byte for each cell of the layer, which is not 0 on its members. Those on walls
  // do not count.
  const uint8_t* marks = nullptr;

  bool has(Index flat) const { return marks ? marks[flat] != 0 : flat == cell; }

  // Returns a bit for each of the 32 cells from a flat index, in a layer of so many `cells`.
  uint32_t has32(Index flat, Index cells) const {
    if (!marks) return Word(cell - flat) < 32 ? 1U << (cell - flat) : 0;
    if (flat + 32 <= cells) [[likely]]
      return to_bits(load<Bytes>(marks + flat));
    Bytes last{};
    std::memcpy(&last, marks + flat, cells - flat);
    return to_bits(last);
  }

  // Calls `body(flat, members)` for the runs of 32 cells that have members, until it returns false.
  template <class Body>
  void scan(Index cells, Work& work, const Body& body) const {
    constexpr Index kBlock = 256;  // most sets are sparse, so whole blocks are skipped
    for (Index block = 0; block < cells; block += kBlock) {
      work.tick(kBlock / 32);
      if (block + kBlock <= cells) {
        Bytes merged{};
        unroll<kBlock / 32>([&](auto k) { merged |= load<Bytes>(marks + block + Index{32} * k); });
        if (!any(merged)) continue;
      }
      for (Index flat = block; flat < std::min(block + kBlock, cells); flat += 32) {
        const uint32_t members = has32(flat, cells);
        if (members && !body(flat, members)) return;
      }
    }
  }

  // Lists the flat indices of its open cells.
  void list(const Layer& layer, List<Index>& found, Work& work) const {
    found.clear();
    if (cell == kOnWall) return;
    if (!marks) {
      found.push(cell);
      return;
    }
    scan(layer.shape.cells(), work, [&](Index flat, uint32_t members) {
      for (uint32_t rest = members & layer.open32(flat); rest; rest &= rest - 1)
        found.push(flat + lowest_bit(rest));
      return true;
    });
  }
};

}  // namespace mazevec
