// Stores a field in the form that the caller wants: its type, its unit, its limit, and the value of
// an unreached cell.
//
// Kernels know only the *native* forms. If every move costs 1, that is int32 steps, with -1 on
// walls and unreached cells. Otherwise it is double costs, with inf there. A kernel asks `next` for
// space, a few rows at a time and in reading order. If the output is native, it gets the output
// itself. If not, it gets a small buffer, which is converted while it is still in the cache.
#pragma once

#include <cmath>

#include "base/memory.h"
#include "base/work.h"

namespace mazevec {

// Thrown for a distance that the output cannot hold. That distance has not been stored.
struct DoesNotFit : std::exception {};

// A form of field other than the native one.
struct Storage {
  bool is_float;
  int bytes;                // of one cell: 4 or 8 for a float, and otherwise also 1 or 2
  Word unreached;           // the bits of an unreached cell
  double numerator = 1;     // each distance is multiplied by this,
  double denominator = 1;   // and then divided by this
  double most = kInfinity;  // the greatest distance that fits, before it is scaled
};

inline constexpr Storage kAsCosts{true, 8, std::bit_cast<Word>(kInfinity)};

class FieldWriter {
 public:
  // `storage` is null for the native form. Cells farther than `limit` are stored as unreached.
  FieldWriter(void* out, const Storage* storage, bool is_unit, double limit, List<uint8_t>& buffer,
              Work& work)
      : out_(static_cast<uint8_t*>(out)),
        storage_(storage),
        is_unit_(is_unit),
        limit_(limit),
        buffer_(buffer),
        work_(work) {}

  // Returns space for the next `count` cells, which must be filled before the next call. The kernel
  // may overrun it by `kOverrun` cells, but not past the end of the grid.
  template <class Distance>
  Distance* next(Index count) {
    if (pending_ && pending_ + count > kBatch) flush();
    const Index before = std::exchange(pending_, pending_ + count);
    if (!storage_) return reinterpret_cast<Distance*>(out_) + before;
    const Index size = (std::max(count, kBatch) + kOverrun) * Index(sizeof(Distance));
    return reinterpret_cast<Distance*>(buffer_.reserve_more(size)) + before;
  }

  // Stores the cells that `next` has handed out. It must be called after the last of them.
  void flush() {
    if (storage_ || limit_ < kInfinity) store_pending();
    out_ += pending_ * cell_bytes();
    pending_ = 0;
  }

  // For a kernel that leaves the cells beyond the limit unreached by itself.
  void skip_limit() { limit_ = kInfinity; }

  // These two are for prefetching: where the next cell will end up, and its size there.
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(out_) + pending_ * cell_bytes(); }
  Index cell_bytes() const { return storage_ ? storage_->bytes : (is_unit_ ? 4 : 8); }

  // Returns a cell of a native field that was written in one piece, and has not been flushed.
  double read(Index flat) const {
    if (!is_unit_) return load<double>(out_ + 8 * flat);
    const auto steps = load<int32_t>(out_ + 4 * flat);
    return steps < 0 ? kInfinity : steps;
  }

  static constexpr Index kOverrun = 16;

 private:
  static constexpr Index kBatch = 1024;  // cells

  // An unsigned integer as wide as `T`. Distances have the same order as these bits of theirs, and
  // both kinds of unreached cell come last.
  template <class T>
  using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

  // Returns the bits of the greatest finite distance that is within a bound.
  template <class Distance>
  static BitsOf<Distance> bits_within(double bound) {
    const auto greatest = double(std::numeric_limits<Distance>::max());
    return std::bit_cast<BitsOf<Distance>>(Distance(std::abs(std::min(bound, greatest))));
  }

  [[gnu::noinline]] void store_pending() {
    for_each_chunk(pending_, work_, [&](Index begin, Index end) {
      if (!storage_ && is_unit_)
        apply_limit<int32_t>(begin, end, -1);
      else if (!storage_)
        apply_limit<double>(begin, end, kInfinity);
      else if (storage_->is_float)
        storage_->bytes == 4 ? convert<float>(begin, end) : convert<double>(begin, end);
      else if (storage_->bytes <= 2)
        storage_->bytes == 1 ? convert<uint8_t>(begin, end) : convert<uint16_t>(begin, end);
      else
        storage_->bytes == 4 ? convert<uint32_t>(begin, end) : convert<int64_t>(begin, end);
    });
  }

  template <class Distance>
  void apply_limit(Index begin, Index end, Distance unreached) const {
    auto* const cells = reinterpret_cast<Distance*>(out_);
    const auto limit = std::bit_cast<Distance>(bits_within<Distance>(limit_));
    for (Index at = begin; at < end; ++at) cells[at] = cells[at] <= limit ? cells[at] : unreached;
  }

  // No distance is negative, so one integer type of each size stands for the signed and the
  // unsigned one.
  template <class Stored>
  void convert(Index begin, Index end) const {
    const auto* steps = reinterpret_cast<const int32_t*>(buffer_.begin()) + begin;
    const auto* costs = reinterpret_cast<const double*>(buffer_.begin()) + begin;
    auto* to = reinterpret_cast<Stored*>(out_) + begin;
    auto scale = [&](const auto* from) {
      if (storage_->denominator == 1)  // dividing takes longer than all the rest
        convert_cells<true, false>(from, to, end - begin);
      else
        convert_cells<true, true>(from, to, end - begin);
    };
    if (!is_unit_)
      scale(costs);
    else if (storage_->numerator != storage_->denominator)
      scale(steps);
    else
      convert_cells<false, false>(steps, to, end - begin);
  }

  // The loop chooses between values by masking their bits, so that compilers vectorise it.
  template <bool Scales, bool Divides, class Distance, class Stored>
  [[gnu::noinline]] void convert_cells(const Distance* __restrict from, Stored* __restrict to,
                                       Index count) const {
    using Bits = BitsOf<Distance>;
    using StoredBits = BitsOf<Stored>;
    const Bits within = bits_within<Distance>(limit_);
    const Bits fitting = bits_within<Distance>(std::min(limit_, storage_->most));
    const auto unreached = StoredBits(storage_->unreached);
    const double numerator = storage_->numerator, denominator = storage_->denominator;
    int32_t most_steps = 0;
    Bits misfits = 0;
    for (Index at = 0; at < count; ++at) {
      const auto bits = std::bit_cast<Bits>(from[at]);
      bool is_kept = bits <= fitting;
      Stored value;
      if constexpr (Scales) {
        double cost = std::bit_cast<Distance>(select(is_kept, bits, Bits{0})) * numerator;
        if (Divides) cost /= denominator;
        if constexpr (std::is_integral_v<Stored>) {
          // Adding 2⁵² rounds to an integer, which is then in the low bits. A cast would be slower.
          const double shifted = cost + 0x1p52;
          value = Stored(std::bit_cast<Word>(shifted) - std::bit_cast<Word>(0x1p52));
          is_kept &= shifted - 0x1p52 == cost;
          is_kept &= std::bit_cast<Word>(cost) < std::bit_cast<Word>(0x1p52);
        } else {
          value = Stored(cost);
        }
        misfits |= Bits{bits <= within} ^ Bits { is_kept };
      } else {
        value = Stored(from[at]);
        most_steps = std::max(most_steps, from[at]);
      }
      if constexpr (std::is_integral_v<Stored>)
        to[at] = is_kept ? value : Stored(unreached);
      else
        to[at] =
            std::bit_cast<Stored>(select(is_kept, std::bit_cast<StoredBits>(value), unreached));
    }
    // A field that has some number of steps has every smaller number too.
    if (misfits || std::min(Bits(most_steps), within) > fitting) throw DoesNotFit{};
  }

  uint8_t* out_;  // where the pending cells belong
  Index pending_ = 0;
  const Storage* storage_;
  bool is_unit_;
  double limit_;
  List<uint8_t>& buffer_;
  Work& work_;
};

}  // namespace mazevec
