// Carves a perfect maze with the growing-tree algorithm, as `backends/textbook/carve.py` does.
#pragma once

#include <array>

#include "base/memory.h"
#include "base/work.h"

namespace mazevec {

// Cuts a tree of passages between the rooms of a two-dimensional grid, which are two cells apart.
// `state` seeds a Lehmer generator. `active` is scratch space, and is left empty.
inline void carve(uint8_t* uncut, Index width, Word state, bool newest, List<Index>& active,
                  Work& work) {
  auto random_below = [&](Index count) {
    state = state * 48271 % 2147483647;
    return Index(uint32_t(state) % uint32_t(count));
  };
  const Index first = 2 * width + 2;
  uncut[first] = 0;
  active.push(first);
  while (!active.empty()) {
    work.tick(2);
    const Index random_pick = random_below(active.size());  // drawn even if it is not used
    const Index pick = newest ? active.size() - 1 : random_pick;
    const Index room = active[pick];
    std::array<Index, 4> choices{};
    Index count = 0;
    for (const Index offset : {-width, Index{1}, width, Index{-1}}) {
      choices[count] = offset;
      count += uncut[room + 2 * offset];
    }
    if (!count) {
      active[pick] = active.pop();
      continue;
    }
    const Index offset = choices[random_below(count)];
    uncut[room + offset] = uncut[room + 2 * offset] = 0;
    active.push(room + 2 * offset);
  }
}

}  // namespace mazevec
