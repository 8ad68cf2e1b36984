// Reads users' arrays, of any memory order and any common type of number: masks into bits, and
// costs into floats. `base/strided.h` chooses the order of reading.
#pragma once

#include "base/strided.h"
#include "grid/planes.h"

namespace mazevec {

struct NumberType {
  char kind;        // NumPy's letter: b for booleans, i and u for integers, f for floats
  int bytes;        // 1, 2, 4 or 8
  bool is_swapped;  // whether it is big-endian
};

template <int Size>
using Unsigned = std::conditional_t<
    Size == 1, uint8_t,
    std::conditional_t<Size == 2, uint16_t, std::conditional_t<Size == 4, uint32_t, Word>>>;

template <class T>
T swap_bytes(T bits) {
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(bits);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(bits);
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(bits);
  return bits;
}

// ---- Masks.

// Turns runs of 0 and 1 into bits. Cells are compared as bit patterns, so types differ only in
// their constants. A `Lane` holds one cell, and may include the gap before the next.
template <class Lane>
class MaskReader {
 public:
  MaskReader(const StridedArray& array, NumberType type)
      : end_(array.end()),
        stride_(array.stride()),
        bytes_(type.bytes),
        checks_(type.kind != 'b'),
        own_(Lane(low_bits(Index{8} * type.bytes))),
        magnitude_(own_) {
    if (type.kind == 'f') {
      magnitude_ >>= 1;  // -0.0 is 0 too
      one_ = Lane(bytes_ == 2 ? 0x3C00 : bytes_ == 4 ? 0x3F800000 : 0x3FF0000000000000);
    }
    if (type.is_swapped) {
      const int gap = 8 * (int(sizeof(Lane)) - bytes_);
      magnitude_ = swap_bytes(magnitude_) >> gap;
      one_ = swap_bytes(one_) >> gap;
    }
  }

  // Reads from 1 to 64 cells. `invalid` gains some bit if one of them is neither 0 nor 1.
  [[gnu::always_inline]] Word read(const char* start, Index length, Word& invalid) const {
    const char* lowest = stride_ < 0 ? start + (length - 1) * stride_ : start;
    // A short run is read with whatever follows it, unless that is outside the array.
    std::array<Lane, 64> gathered;
    if (std::abs(stride_) != sizeof(Lane) || end_ - lowest < Index(sizeof gathered)) [[unlikely]] {
      gather(lowest, length, gathered);
      lowest = reinterpret_cast<const char*>(gathered.data());
    }
    const Bytes low = classify(lowest);
    const Bytes high = length > 32 ? classify(lowest + 32 * sizeof(Lane)) : Bytes{};
    const Word inside = low_bits(length);
    if (checks_) invalid |= join(low & 0xFE, high & 0xFE) & inside;
    const Word bits = join(low, high) & inside;
    return stride_ < 0 ? mirror(bits) >> (64 - length) : bits;
  }

 private:
  [[gnu::always_inline]] static Word join(Bytes low, Bytes high) {
    return to_bits(low) | Word{to_bits(high)} << 32;
  }

  // Returns a byte for each of 32 lanes: 0 for 0, 1 for 1, and more for any other number.
  [[gnu::always_inline]] Bytes classify(const char* lanes) const {
    if constexpr (sizeof(Lane) == 1) return load<Bytes>(lanes);
    std::array<uint8_t, 32> classes;
    for (size_t k = 0; k < 32; ++k) {
      const auto lane = load<Lane>(lanes + k * sizeof(Lane));
      const Lane unless_one = Lane(lane & magnitude_) ? 2 : 0;
      classes[k] = uint8_t(Lane(unless_one - Lane(Lane(lane & own_) == one_)));
    }
    return load<Bytes>(classes.data());
  }

  [[gnu::noinline]] void gather(const char* lowest, Index length,
                                std::array<Lane, 64>& lanes) const {
    const Index step = std::abs(stride_);
    lanes = {};
    if (bytes_ == sizeof(Lane)) {
#pragma GCC unroll 8
      for (Index k = 0; k < length; ++k) lanes[k] = load<Lane>(lowest + k * step);
    } else {
      for (Index k = 0; k < length; ++k) std::memcpy(&lanes[k], lowest + k * step, bytes_);
    }
  }

  const char* end_;
  Index stride_;
  int bytes_;
  bool checks_;     // every byte is a valid boolean
  Lane own_;        // the bits of a lane that belong to its cell
  Lane magnitude_;  // those that are clear in a zero
  Lane one_ = 1;
};

// Sets bits from any position on. It touches the next word too.
inline void set_bits(Word* words, Index at, Word bits) {
  words[at >> 6] |= bits << (at & 63);
  words[(at >> 6) + 1] |= bits >> 1 >> (~at & 63);
}

template <class Lane>
bool pack_mask_as(const StridedArray& array, NumberType type, Word* words, Work& work) {
  const MaskReader<Lane> reader(array, type);
  const Index stride = array.stride();
  bool is_valid = true;
  // Both take copies, so that the compiler knows that writing the words cannot change those.
  auto pack_run = [&](const char* start, Index length, Index first) {
    const MaskReader<Lane> own = reader;
    Word invalid = 0;
    for (Index done = 0; done < length; done += 64) {
      const Index count = std::min<Index>(length - done, 64);
      set_bits(words, first + done, own.read(start + done * stride, count, invalid));
    }
    is_valid &= !invalid;
  };
  auto pack_block = [&](const Runs& runs) {
    const MaskReader<Lane> own = reader;
    const Index length = runs.length, first = runs.first, pitch = runs.pitch;
    Word invalid = 0;
    Block block;
    for (Index run = 0; run < runs.count; ++run)
      block[run] = own.read(runs.starts[run], length, invalid);
    std::fill(block.begin() + runs.count, block.end(), 0);
    transpose(block);
    for (Index k = 0; k < length; ++k) set_bits(words, first + k * pitch, block[k]);
    is_valid &= !invalid;
  };
  array.visit(work, pack_run, pack_block);
  return is_valid;
}

// Packs a mask as `pack` does. Returns false if a cell is neither 0 nor 1.
inline bool pack_mask(const StridedArray& array, NumberType type, Word* words, Work& work) {
  fill_with(words, array.size() / 64 + 2, Word{0}, work);
  const Index step = std::abs(array.stride());
  const bool fits_a_lane = step > type.bytes && (step == 2 || step == 4 || step == 8);
  switch (fits_a_lane ? step : type.bytes) {
    case 1:
      return pack_mask_as<uint8_t>(array, type, words, work);
    case 2:
      return pack_mask_as<uint16_t>(array, type, words, work);
    case 4:
      return pack_mask_as<uint32_t>(array, type, words, work);
    default:
      return pack_mask_as<Word>(array, type, words, work);
  }
}

// ---- Costs.

// NumPy's float16: a sign, five bits of exponent and ten of fraction.
struct Float16 {
  uint16_t bits;

  explicit operator float() const {
    const int32_t magnitude = bits & 0x7FFF;
    const int32_t rebias = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;  // the latter for inf and NaN
    const int32_t normal = (magnitude << 13) + (rebias << 23);
    const auto subnormal = std::bit_cast<int32_t>(float(magnitude) * 0x1p-24F);
    const auto sign = uint32_t(bits & 0x8000) << 16;
    return std::bit_cast<float>(sign | select(magnitude < 0x400, subnormal, normal));
  }
};

template <class Cost>
using CostReader = void (*)(const char* start, Index stride, Index length, Cost* costs);

template <class Cost, class Number, bool Swapped>
void read_costs(const char* start, Index stride, Index length, Cost* costs) {
  auto read = [](const char* at) {
    const auto bits = load<Unsigned<sizeof(Number)>>(at);
    return Cost(std::bit_cast<Number>(Swapped ? swap_bytes(bits) : bits));
  };
  if (stride == sizeof(Number)) {  // a constant stride vectorizes
    for (Index k = 0; k < length; ++k) costs[k] = read(start + k * sizeof(Number));
  } else {
    for (Index k = 0; k < length; ++k) costs[k] = read(start + k * stride);
  }
}

// Returns null unless `Cost` is the narrower of float and double that suits the type.
template <class Cost>
CostReader<Cost> choose_cost_reader(NumberType type) {
  CostReader<Cost> reader = nullptr;
  auto offer = [&]<class Number>(char kind, Number) {
    if (type.kind != kind || type.bytes != sizeof(Number)) return;
    constexpr bool kHasOrder = sizeof(Number) > 1;
    reader =
        type.is_swapped ? read_costs<Cost, Number, kHasOrder> : read_costs<Cost, Number, false>;
  };
  if constexpr (std::is_same_v<Cost, float>) {
    offer('i', int8_t{});
    offer('u', uint8_t{});
    offer('i', int16_t{});
    offer('u', uint16_t{});
    offer('f', Float16{});
    offer('f', float{});
  } else {
    offer('i', int32_t{});
    offer('u', uint32_t{});
    offer('i', int64_t{});
    offer('u', uint64_t{});
    offer('f', double{});
  }
  return reader;
}

// Copies costs into reading order.
template <class Cost>
void convert_costs(const StridedArray& array, CostReader<Cost> read, Cost* costs, Work& work) {
  const Index stride = array.stride();
  auto copy_run = [&](const char* start, Index length, Index first) {
    read(start, stride, length, costs + first);
  };
  auto copy_block = [&](const Runs& runs) {
    std::array<std::array<Cost, 64 + 8>, 64> block;  // padded, to spread a column over the cache
    for (Index run = 0; run < runs.count; ++run)
      read(runs.starts[run], stride, runs.length, block[run].data());
    for (Index k = 0; k < runs.length; ++k) {
      Cost* const line = costs + runs.first + k * runs.pitch;
      for (Index run = 0; run < runs.count; ++run) line[run] = block[run][k];
    }
  };
  array.visit(work, copy_run, copy_block);
}

}  // namespace mazevec
