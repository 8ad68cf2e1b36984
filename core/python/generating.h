// The operations of an engine that make mazes, as `mazevec/backends/protocol.py` describes them.
#pragma once

#include "generators/blur.h"
#include "generators/carve.h"
#include "generators/dice.h"
#include "generators/far_ends.h"
#include "python/gil.h"
#include "python/jobs.h"

namespace mazevec {

// Returns the sides of a stack.
inline std::array<Index, 3> sides_of(nb::handle stack) {
  if (!PyArray_Check(stack.ptr()) || PyArray_NDIM(as_array(stack)) != 3)
    throw nb::type_error("the core was given no stack");
  const npy_intp* sides = PyArray_DIMS(as_array(stack));
  return {sides[0], sides[1], sides[2]};
}

inline void roll_dice(Word seed, nb::handle used, nb::handle out) {
  const Index count = size_of(used), each = count ? size_of(out) / count : 0;
  const auto* skipped = expect<const Index>(used, count);
  auto* numbers = expect<Word>(out, count * each);
  const WithoutGil released(count * each);
  Work work;
  for (Index number = 0; number < count; ++number) {
    Dice dice(seed + number);
    for (Index k = 0; k < skipped[number]; ++k) dice.roll();
    for (Index k = 0; k < each; ++k, work.pass(1)) *numbers++ = dice.roll();
  }
}

inline void carve_passages(nb::handle uncut, nb::handle states, bool newest) {
  const auto [count, rows, cols] = sides_of(uncut);
  auto* cells = expect<uint8_t>(uncut, count * rows * cols);
  const auto* own = expect<const Index>(states, count);
  const WithoutGil released(count * rows * cols);
  Work work;
  List<Index> active;
  for (Index number = 0; number < count; ++number)
    carve(cells + number * rows * cols, cols, own[number], newest, active, work);
}

inline void blur_heights(nb::handle heights, nb::handle weights) {
  const auto [count, rows, cols] = sides_of(heights);
  auto* cells = expect<float>(heights, count * rows * cols);
  const Index reach = size_of(weights) / 2;
  const Blur blur(rows, cols, expect<const double>(weights, 2 * reach + 1), reach);
  const WithoutGil released(count * rows * cols);
  Work work;
  for (Index number = 0; number < count; ++number) blur.apply(cells + number * rows * cols, work);
}

inline void choose_far_ends(nb::handle given, nb::handle out) {
  const Items items(given);
  auto* ends = expect<Index>(out, 4 * items.count);
  const WithoutGil released(items.count * items.cells());
  Layer layer = items.grid.layer;
  Regions regions(layer.shape, items.grid.rules);
  Work work;
  for (Index number = 0; number < items.count; ++number) {
    layer.first = (items.first + number) * items.cells();
    find_far_endpoints(layer, regions, ends + 4 * number, work);
  }
}

}  // namespace mazevec
