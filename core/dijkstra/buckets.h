// A priority queue of cells with integer keys, where no key is pushed below the last one taken.
//
// It is a multi-level bucket queue, and compares no keys (Denardo and Fox, 1979). A cell goes in
// the bucket of the highest digit in which its key differs from the current key. So near keys are
// sorted finely, and far ones coarsely. In decimal, with a current key of 4270:
//
//     bucket  4273    4278    429x          45xx                7xxx
//     keys    4273    4278    4291, 4296    4502, 4577, 4510    7001, 7950, 7312, 7644
//
// When the first bucket is a coarse one, its lowest key becomes the current key, and its cells are
// redistributed. So it is exact for any range of costs, and for a narrow range it is as fast as a
// ring of buckets. The digits here have 6 bits.
#pragma once

#include <span>

#include "base/memory.h"

namespace mazevec {

class Buckets {
 public:
  using Bucket = List<uint32_t>;
  static constexpr Word kNone = kAll;

  // Maps numbers to keys in the same order. A key is the number's integer part, or from 2⁵² on its
  // floating-point bits, shifted to follow those.
  static Word key_of(double number) {
    return number < kHuge ? Word(Index(number)) : std::bit_cast<Word>(number) - kHugeShift;
  }
  static double number_of(Word key) {
    return key >> 52 ? std::bit_cast<double>(key + kHugeShift) : double(key);
  }

  Word current_key() const { return current_; }
  Index size() const { return size_; }

  void clear() {
    for (; used_levels_; used_levels_ &= used_levels_ - 1) {
      const int level = lowest_bit(used_levels_);
      for (Word& digits = used_digits_[level]; digits; digits &= digits - 1)
        buckets_[64 * level + lowest_bit(digits)].clear();
    }
    current_ = 0;
    size_ = 0;
  }

  // Empties the queue, and appends its cells to a list.
  void drain(Bucket& cells) {
    for (const Bucket& bucket : buckets_)
      cells.set_end(std::copy(bucket.begin(), bucket.end(), cells.reserve_more(bucket.size())));
    clear();
  }

  // The number of cells that have been pushed with the current key since it was last taken.
  Index count_current() const { return buckets_[current_ & 63].size(); }

  void push(Word key, uint32_t cell) {
    const int level = highest_bit((key ^ current_) | 1) / kDigitBits;
    const int digit = int(key >> level * kDigitBits & 63);
    buckets_[64 * level + digit].push(cell);
    used_digits_[level] |= Word{1} << digit;
    used_levels_ |= Word{1} << level;
    ++size_;
  }

  // Pushes many cells. Most go to the finest level, whose bookkeeping is then updated only once.
  template <class Key>
  void push_all(std::span<const uint32_t> cells, const Key& key_of_cell) {
    const Word current = current_;
    Word digits = 0;
    Index count = 0;
    for (const uint32_t cell : cells) {
      const Word key = key_of_cell(cell);
      if ((key ^ current) >> kDigitBits) {
        push(key, cell);
        continue;
      }
      buckets_[key & 63].push(cell);
      digits |= Word{1} << (key & 63);
      ++count;
    }
    used_digits_[0] |= digits;
    used_levels_ |= Word{digits != 0};
    size_ += count;
  }

  // Makes the lowest key the current one, and returns it, or `kNone` if the queue is empty.
  // `key_of_cell` gives a cell's present key. An entry whose key has dropped below its bucket is
  // discarded, because the cell was pushed again at that time.
  template <class Key>
  Word advance(const Key& key_of_cell) {
    while (used_levels_) {
      const int level = lowest_bit(used_levels_);
      const int digit = lowest_bit(used_digits_[level]);
      const int shift = level * kDigitBits;
      const Word bucket_start = ((current_ >> shift & ~Word{63}) | digit) << shift;
      if (level == 0) {
        current_ = bucket_start;
        return current_;
      }
      take(level, digit, coarse_cells_);
      coarse_keys_.clear();
      Word lowest = kNone;
      for (const uint32_t cell : coarse_cells_) {
        const Word key = key_of_cell(cell);
        coarse_keys_.push(key);
        lowest = std::min(lowest, key < bucket_start ? kNone : key);
      }
      current_ = lowest == kNone ? bucket_start : lowest;
      for (Index k = 0; k < coarse_cells_.size(); ++k)
        if (coarse_keys_[k] >= bucket_start) push(coarse_keys_[k], coarse_cells_[k]);
    }
    return kNone;
  }

  // After `advance`, moves the cells of the current key into a list.
  void take(Bucket& cells) { take(0, int(current_ & 63), cells); }

 private:
  static constexpr int kDigitBits = 6, kLevels = 11;
  static constexpr double kHuge = 0x1p52;
  static constexpr Word kHugeShift = std::bit_cast<Word>(kHuge) - (Word{1} << 52);

  void take(int level, int digit, Bucket& cells) {
    cells.clear();
    std::swap(cells, buckets_[64 * level + digit]);
    size_ -= cells.size();
    used_digits_[level] ^= Word{1} << digit;
    if (!used_digits_[level]) used_levels_ ^= Word{1} << level;
  }

  std::array<Bucket, size_t{64} * kLevels> buckets_;
  std::array<Word, kLevels> used_digits_{};  // in each level, a bit for each bucket that has cells
  Word used_levels_ = 0;                     // a bit for each level that has any
  Word current_ = 0;
  Index size_ = 0;
  Bucket coarse_cells_;  // those that are being redistributed, and their keys
  List<Word> coarse_keys_;
};

}  // namespace mazevec
