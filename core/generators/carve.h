// Carving a perfect maze with the growing-tree algorithm, as `backends/textbook/carve.py` does.
#pragma once

#include <array>

#include "base/memory.h"
#include "base/work.h"

namespace mazevec {

// Cuts a tree of passages through the rooms of a flat grid, which lie two cells apart. `active`
// is work space, and is left empty.
inline void carve(uint8_t* uncut, Index width, Word state, bool newest, List<Index>& active,
                  Work& work) {
  auto roll = [&](Index sides) {
    return Index(uint32_t(state = state * 48271 % 2147483647) % uint32_t(sides));
  };
  const Index first = 2 * width + 2;
  uncut[first] = 0;
  for (active.push(first); !active.empty(); work.pass(2)) {
    const Index any = roll(active.size()), pick = newest ? active.size() - 1 : any,
                room = active[pick];
    std::array<Index, 4> ways{};
    Index count = 0;
    for (const Index offset : {-width, Index{1}, width, Index{-1}})
      ways[count] = offset, count += uncut[room + 2 * offset];
    if (!count) {
      active[pick] = active.pop();
      continue;
    }
    const Index offset = ways[roll(count)];
    uncut[room + offset] = uncut[room + 2 * offset] = 0;
    active.push(room + 2 * offset);
  }
}

}  // namespace mazevec
