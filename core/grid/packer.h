// Packing walls one bit a cell: all at once, with costs, or only where a search comes.
#pragma once

#include "base/memory.h"
#include "base/vectors.h"
#include "base/work.h"

namespace mazevec {

inline Word pack_word(const uint8_t* first) {
  return to_bits(load<Bytes>(first)) | Word{to_bits(load<Bytes>(first + 32))} << 32;
}

inline void pack_words(const uint8_t* cells, Index count, Word* words) {
  constexpr int kStreams = 4;  // read side by side: the processor fetches only so far ahead in each
  const Index each = count < 128 ? 0 : count / kStreams;
  for (Index k = 0; k < each; ++k)
    for (int part = 0; part < kStreams; ++part)
      words[part * each + k] = pack_word(cells + 64 * (part * each + k));
  for (Index word = kStreams * each; word < count; ++word)
    words[word] = pack_word(cells + 64 * word);
}

// Packs what is left of some bytes after their whole words, and a spare word.
inline void pack_end(const uint8_t* cells, Index count, Word* words) {
  const Index whole = count / 64;
  Word rest = 0;
  if (whole) rest = pack_word(cells + count - 64) >> 1 >> (63 - count % 64);
  for (Index k = 0; k < count && !whole; ++k) rest |= Word{cells[k] != 0} << k;
  words[whole] = rest, words[whole + 1] = 0;
}

// Packs bytes into `count / 64 + 2` words.
inline void pack(const uint8_t* cells, Index count, Word* words) {
  pack_words(cells, count / 64, words), pack_end(cells, count, words);
}

// Copies costs, with inf on any `walls`, packs the infinite ones, and returns the range of the
// others. It compares their bits, which vectors can do: a NaN or a negative lands at an end.
template <class Cost>
std::array<Cost, 2> pack_costs(const Cost* given, const uint8_t* walls, Index count, Cost* costs,
                               Word* words, Work& work) {
  using Bits = std::conditional_t<sizeof(Cost) == 4, int32_t, int64_t>;
  constexpr auto kWall = std::bit_cast<Bits>(Cost(kInfinity));
  constexpr Index kAtOnce = 1024;  // so that a second pass is within the cache
  Bits least = kWall, most = 0;
  std::array<uint8_t, kAtOnce> blocked;
  for (Index done = 0; done <= count; done += kAtOnce, work.pass(kAtOnce / 8)) {
    const Index size = std::min(count - done, kAtOnce);
    Cost* const own = costs + done;
    Bits highest = 0;
#if !defined(__clang__)
#pragma GCC ivdep  // the two may be the same, but cannot overlap otherwise
#endif
    for (Index k = 0; k < size; ++k) {
      const auto bits = select(walls && walls[done + k], kWall, load<Bits>(given + done + k));
      store(own + k, bits), least = std::min(least, bits), highest = std::max(highest, bits);
    }
    if (highest < kWall) {
      most = std::max(most, highest), std::fill_n(words + done / 64, size / 64 + 2, 0);
      continue;
    }
    for (Index k = 0; k < size; ++k) {
      const auto bits = load<Bits>(own + k);
      blocked[k] = bits == kWall, most = std::max(most, bits & -Bits{bits != kWall});
    }
    pack(blocked.data(), size, words + done / 64);
  }
  return {std::bit_cast<Cost>(least), std::bit_cast<Cost>(most)};
}

// On a large and open grid, packing it all would take longer than the search. So this packs whole
// rows as a kernel comes to them. Smaller pieces would each keep it waiting for the memory.
class Packer {
 public:
  const uint8_t* cells() const { return cells_; }
  const uint8_t* bits() const { return reinterpret_cast<const uint8_t*>(words_.data()); }

  void begin(const uint8_t* cells, Index count) {
    if (!words_.size())
      words_ = {count / 64 + 2, Start::kUnset}, is_packed_ = {count / kRun + 1, Start::kUnset};
    cells_ = cells;
    is_packed_.zero();
    pack_end(cells, count, words_.data());
  }

  // Packs the places from one to another, and some round them.
  void pack_between(Index first, Index last) {
    for (Index run = first / kRun; run <= last / kRun; ++run)
      if (!is_packed_[run]) [[unlikely]]
        pack_run(run);
  }

  void pack_rest(Work& work) {
    for (Index run = 0; run < is_packed_.size(); ++run, work.pass(kRun / 32))
      if (!is_packed_[run]) pack_run(run);
  }

 private:
  static constexpr Index kRun = 1 << 15;

  [[gnu::noinline]] void pack_run(Index run) {
    const Index first = run * kRun / 64;
    pack_words(cells_ + 64 * first, std::min(kRun / 64, words_.size() - 2 - first), &words_[first]);
    is_packed_[run] = true;
  }

  const uint8_t* cells_ = nullptr;
  Array<Word> words_;
  Array<bool> is_packed_;  // for each run
};

}  // namespace mazevec
