// Maps each pixel of a picture to a byte, if the picture has only a few colours, as a drawing has.
// Comparing many pixels at once with each colour is then faster than looking each pixel up.
#pragma once

#include "base/work.h"

namespace mazevec {

// Writes `results[k]` for each pixel that is `colours[k]`. Returns the index of the first pixel of
// any other colour, at which it stops, or `count` if there is none.
template <class Pixel>
Index map_colours(const Pixel* pixels, Index count, const Pixel* colours, const uint8_t* results,
                  Index colour_count, uint8_t* out) {
  constexpr Index kChunk = 2048;  // small enough to stay in the cache for a pass for each colour
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = std::min(count - done, kChunk);
    const Pixel* chunk = pixels + done;
    std::array<uint8_t, kChunk> mapped{};
    std::array<uint8_t, kChunk> is_known{};
    for (Index k = 0; k < colour_count; ++k) {
      const Pixel colour = colours[k];
      const uint8_t result = results[k];
      for (Index at = 0; at < size; ++at) {  // the compiler vectorizes this
        const uint8_t matches = chunk[at] == colour ? 255 : 0;
        mapped[at] |= matches & result;
        is_known[at] |= matches;
      }
    }
    std::memcpy(out + done, mapped.data(), size);
    if (const void* other = std::memchr(is_known.data(), 0, size))
      return done + (static_cast<const uint8_t*>(other) - is_known.data());
  }
  return count;
}

}  // namespace mazevec
