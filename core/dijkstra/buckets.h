// Buckets of cells by whole keys, of which none comes in below the last that went out.
//
// It compares no keys (Denardo and Fox, 1979). A cell goes on the *pile* of the highest digit in
// which its key differs from the present one. So near keys are finely sorted, and far ones are left
// in the rough. In decimal, at 4270:
//
//     pile    4273    4278    429x          45xx                7xxx
//     keys    4273    4278    4291, 4296    4502, 4577, 4510    7001, 7950, 7312, 7644
//
// When the first pile is a rough one, its least key becomes the present one, and it is dealt out
// again. So any range of costs is exact, and a narrow one is as quick as a ring of buckets.
#pragma once

#include <span>

#include "base/memory.h"

namespace mazevec {

class Buckets {
 public:
  using Pile = List<uint32_t>;
  static constexpr Word kNone = kAll;

  // Keys keep the order of the numbers, whose bits take over where their whole parts would not fit.
  static Word key_of(double number) {
    return number < kWhole ? Word(Index(number)) : std::bit_cast<Word>(number) - kPastWhole;
  }
  static double number_of(Word key) {
    return key >> 52 ? std::bit_cast<double>(key + kPastWhole) : double(key);
  }

  Word now() const { return now_; }
  Index size() const { return size_; }

  void clear() {
    for (Word places = std::exchange(places_, 0); places; places &= places - 1)
      for (Word& digits = digits_[lowest_bit(places)]; digits; digits &= digits - 1)
        piles_[64 * lowest_bit(places) + lowest_bit(digits)].clear();
    now_ = 0, size_ = 0;
  }

  void push(Word key, uint32_t cell) {
    const int place = highest_bit((key ^ now_) | 1) / kDigit,
              digit = int(key >> place * kDigit & 63);
    piles_[64 * place + digit].push(cell);
    digits_[place] |= Word{1} << digit, places_ |= Word{1} << place, ++size_;
  }

  // Does `push` for many. Most go on the piles of the last digit, which are then marked just once.
  template <class Key>
  void push_all(std::span<const uint32_t> cells, const Key& key) {
    const Word now = now_;
    Word digits = 0;
    Index count = 0;
    for (const uint32_t cell : cells) {
      const Word own = key(cell);
      if ((own ^ now) >> kDigit) {
        push(own, cell);
        continue;
      }
      piles_[own & 63].push(cell), digits |= Word{1} << (own & 63), ++count;
    }
    digits_[0] |= digits, places_ |= Word{digits != 0}, size_ += count;
  }

  // Goes on to the least key, and returns it, or `kNone`. `key(cell)` gives a cell's key as it is
  // now. One that has fallen since it came in is dropped, since it then came in again.
  template <class Key>
  Word turn(const Key& key) {
    while (places_) {
      const int place = lowest_bit(places_), digit = lowest_bit(digits_[place]),
                shift = place * kDigit;
      const Word least = ((now_ >> shift & ~Word{63}) | digit) << shift;
      if (!place) return now_ = least;
      take(place, digit, dealt_);
      keys_.clear();
      Word lowest = kNone;
      for (const uint32_t cell : dealt_) {
        const Word own = key(cell);
        keys_.push(own);
        lowest = std::min(lowest, own < least ? kNone : own);
      }
      now_ = lowest == kNone ? least : lowest;
      for (Index k = 0; k < dealt_.size(); ++k)
        if (keys_[k] >= least) push(keys_[k], dealt_[k]);
    }
    return kNone;
  }

  // Exchanges a list for the cells of the key that `turn` found.
  void take(Pile& cells) { take(0, int(now_ & 63), cells); }

 private:
  static constexpr int kDigit = 6, kPlaces = 11;
  static constexpr double kWhole = 0x1p52;
  static constexpr Word kPastWhole = std::bit_cast<Word>(kWhole) - (Word{1} << 52);

  void take(int place, int digit, Pile& cells) {
    cells.clear();
    std::swap(cells, piles_[64 * place + digit]);
    size_ -= cells.size();
    if (!(digits_[place] ^= Word{1} << digit)) places_ ^= Word{1} << place;
  }

  std::array<Pile, size_t{64} * kPlaces> piles_;
  std::array<Word, kPlaces> digits_{};  // for each place, a bit for each pile that is not empty
  Word places_ = 0;                     // a bit for each of those words that is not 0
  Word now_ = 0;
  Index size_ = 0;
  Pile dealt_;
  List<Word> keys_;
};

}  // namespace mazevec
