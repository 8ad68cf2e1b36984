// The raw output of `numpy.random.PCG64(seed)`. Seeding one in NumPy takes longer than making a
// maze.
#pragma once

#include <array>

#include "base/words.h"

namespace mazevec {

class Pcg64 {
 public:
  // As `SeedSequence` does, this mixes the seed into a pool of four words, and derives the state.
  explicit Pcg64(Word seed) {
    uint32_t key = 0x43B0D7E5;
    auto hash = [&](uint32_t value, uint32_t factor) {
      value ^= key;
      key *= factor;
      value *= key;
      return value ^ value >> 16;
    };
    std::array<uint32_t, 4> pool{uint32_t(seed), uint32_t(seed >> 32)};
    for (uint32_t& own : pool) own = hash(own, 0x931E8875);
    for (int from = 0; from < 4; ++from) {
      for (int to = 0; to < 4; ++to) {
        if (to == from) continue;
        const uint32_t mixed = 0xCA01F9DD * pool[to] - 0x4973F715 * hash(pool[from], 0x931E8875);
        pool[to] = mixed ^ mixed >> 16;
      }
    }
    std::array<Word, 4> words{};
    key = 0x8B51F9DD;
    for (int k = 0; k < 8; ++k) words[k / 2] |= Word{hash(pool[k % 4], 0x58F38DED)} << k % 2 * 32;
    increment_ = join(words[2], words[3]) << 1 | 1;
    state_ = (increment_ + join(words[0], words[1])) * kFactor + increment_;
  }

  Word next() {
    state_ = state_ * kFactor + increment_;
    return std::rotr(Word(state_ >> 64) ^ Word(state_), int(state_ >> 122));
  }

 private:
  using Wide = __uint128_t;
  static constexpr Wide kFactor = Wide{0x2360ED051FC65DA4} << 64 | 0x4385DF649FCCF645;
  static Wide join(Word high, Word low) { return Wide{high} << 64 | low; }

  Wide state_, increment_;
};

}  // namespace mazevec
