// Packs walls into one bit a cell: all at once, from an array of costs, or lazily.
#pragma once

#include "base/memory.h"
#include "base/vectors.h"
#include "base/work.h"

namespace mazevec {

// Packs 64 bytes.
inline Word pack_word(const uint8_t* first) {
  return to_bits(load<Bytes>(first)) | Word{to_bits(load<Bytes>(first + 32))} << 32;
}

inline void pack_words(const uint8_t* cells, Index count, Word* words) {
  // The processor prefetches only a limited distance in each stream, so several are read at once.
  constexpr int kStreams = 4;
  const Index each = count < 128 ? 0 : count / kStreams;
  for (Index k = 0; k < each; ++k)
    for (int part = 0; part < kStreams; ++part)
      words[part * each + k] = pack_word(cells + 64 * (part * each + k));
  for (Index word = kStreams * each; word < count; ++word)
    words[word] = pack_word(cells + 64 * word);
}

// Packs the bytes that are left after the last whole word, and clears one spare word after them.
inline void pack_tail(const uint8_t* cells, Index count, Word* words) {
  const Index whole = count / 64;
  Word rest = 0;
  if (whole) {
    rest = pack_word(cells + count - 64) >> 1 >> (63 - count % 64);
  } else {
    for (Index k = 0; k < count; ++k) rest |= Word{cells[k] != 0} << k;
  }
  words[whole] = rest;
  words[whole + 1] = 0;
}

// Packs `count` bytes into `count / 64 + 2` words.
inline void pack(const uint8_t* cells, Index count, Word* words) {
  pack_words(cells, count / 64, words);
  pack_tail(cells, count, words);
}

// Copies costs, writes inf on the `walls` if those are given, and packs the infinite costs as
// walls. Returns the lowest and the highest of the other costs. They are compared as integers,
// which vectorizes. A NaN or a negative cost then comes out as the lowest or the highest.
template <class Cost>
std::array<Cost, 2> pack_costs(const Cost* given, const uint8_t* walls, Index count, Cost* costs,
                               Word* words, Work& work) {
  using Bits = std::conditional_t<sizeof(Cost) == 4, int32_t, int64_t>;
  constexpr auto kWall = std::bit_cast<Bits>(Cost(kInfinity));
  constexpr Index kChunk = 1024;  // small enough that a second pass over it stays in the cache
  Bits lowest = kWall, highest = 0;
  std::array<uint8_t, kChunk> is_wall;
  for (Index done = 0; done <= count; done += kChunk) {
    work.tick(kChunk / 8);
    const Index size = std::min(count - done, kChunk);
    Cost* const chunk = costs + done;
    Bits highest_here = 0;
#if !defined(__clang__)
#pragma GCC ivdep  // `given` and `costs` may be the same array, but cannot overlap otherwise
#endif
    for (Index k = 0; k < size; ++k) {
      const auto bits = select(walls && walls[done + k], kWall, load<Bits>(given + done + k));
      store(chunk + k, bits);
      lowest = std::min(lowest, bits);
      highest_here = std::max(highest_here, bits);
    }
    if (highest_here < kWall) {  // this chunk has no walls
      highest = std::max(highest, highest_here);
      std::fill_n(words + done / 64, size / 64 + 2, 0);
      continue;
    }
    for (Index k = 0; k < size; ++k) {
      const auto bits = load<Bits>(chunk + k);
      is_wall[k] = bits == kWall;
      highest = std::max(highest, bits & -Bits{bits != kWall});
    }
    pack(is_wall.data(), size, words + done / 64);
  }
  return {std::bit_cast<Cost>(lowest), std::bit_cast<Cost>(highest)};
}

// On a large and open grid, packing all the walls would take longer than the search. So this packs
// long chunks of rows when a kernel first needs them. Shorter chunks would each stall on memory.
class LazyPacker {
 public:
  const uint8_t* cells() const { return cells_; }
  const uint8_t* bits() const { return reinterpret_cast<const uint8_t*>(words_.data()); }

  void begin(const uint8_t* cells, Index count) {
    if (!words_.size()) {
      words_ = {count / 64 + 2, Start::kUnset};
      is_packed_ = {count / kChunk + 1, Start::kUnset};
    }
    cells_ = cells;
    is_packed_.zero();
    pack_tail(cells, count, words_.data());
  }

  // Packs at least the cells from one flat index to another, inclusive.
  void pack_between(Index first, Index last) {
    for (Index chunk = first / kChunk; chunk <= last / kChunk; ++chunk)
      if (!is_packed_[chunk]) [[unlikely]]
        pack_chunk(chunk);
  }

  void pack_rest(Work& work) {
    for (Index chunk = 0; chunk < is_packed_.size(); ++chunk) {
      if (!is_packed_[chunk]) pack_chunk(chunk);
      work.tick(kChunk / 32);
    }
  }

 private:
  static constexpr Index kChunk = 1 << 15;  // cells

  [[gnu::noinline]] void pack_chunk(Index chunk) {
    const Index first = chunk * kChunk / 64;
    const Index count = std::min(kChunk / 64, words_.size() - 2 - first);
    pack_words(cells_ + 64 * first, count, &words_[first]);
    is_packed_[chunk] = true;
  }

  const uint8_t* cells_ = nullptr;
  Array<Word> words_;
  Array<bool> is_packed_;  // for each chunk
};

}  // namespace mazevec
