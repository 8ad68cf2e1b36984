// What the core needs of a compiler and its library. One that cannot build this is passed over.
#include <bit>
#include <cstdint>
#include <span>
#include <thread>

#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 11
#error "the core needs GCC 11 or Clang 14"
#endif

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8);

using Words = uint64_t __attribute__((vector_size(16)));

uint64_t probe(std::span<Words> words) {
  return [&]<int Lane>() {
    return (words[0] << 1 | words[1])[Lane] + std::bit_cast<uint64_t>(1.0);
  }.operator()<0>();
}
