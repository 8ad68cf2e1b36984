// The module `_cpu`, which says which builds of the core this processor can run. It is a module of
// its own because merely loading one of those may run an instruction that the processor lacks.
#include <nanobind/nanobind.h>

#if defined(MAZEVEC_X86_64)
#include <cpuid.h>
#endif

namespace {

#if defined(MAZEVEC_X86_64)

// These ask the processor itself. `__builtin_cpu_supports` relies on start-up code that Zig's
// runtime does not run, and then reports no features at all.
struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// The registers stay 0 if the processor has no such leaf.
Registers read_cpuid(unsigned leaf) {
  Registers read;
  __get_cpuid_count(leaf, 0, &read.eax, &read.ebx, &read.ecx, &read.edx);
  return read;
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Says whether the operating system saves the 256-bit registers when it switches tasks.
bool system_supports_avx() {
  if (!has_all(read_cpuid(1).ecx, bit_OSXSAVE | bit_AVX)) return false;
  constexpr unsigned kSseAndAvxState = 0b110;
  Registers read;
  __asm__ volatile("xgetbv" : "=a"(read.eax), "=d"(read.edx) : "c"(0));
  return has_all(read.eax, kSseAndAvxState);
}

bool runs_portable() {
  return has_all(read_cpuid(1).ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT);
}

bool runs_avx2() {
  return runs_portable() && system_supports_avx() &&
         has_all(read_cpuid(7).ebx, bit_AVX2 | bit_BMI | bit_BMI2) &&
         has_all(read_cpuid(0x80000001).ecx, bit_LZCNT);
}

#else

bool runs_portable() { return true; }
bool runs_avx2() { return false; }

#endif

}  // namespace

NB_MODULE(_cpu, module) {
  module.def("runs_portable", runs_portable);
  module.def("runs_avx2", runs_avx2);
}
