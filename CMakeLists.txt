# Builds the core: `_portable` on 128-bit vectors, on x86-64 also `_avx2`, and `_cpu`, which says
# which of them a processor can run. `building/backend.py` has chosen the compiler.
cmake_minimum_required(VERSION 3.20)
project(mazevec LANGUAGES CXX)

option(MAZEVEC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(nanobind CONFIG REQUIRED)

# The compiler is asked, since it may be building for another processor than this one.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" MAZEVEC_X86_64)

# A module knows the digest of its sources, so that the tests can refuse a stale one.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.h core/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  list(APPEND digests ${digest})
endforeach()
list(SORT digests)
string(SHA256 digest "${digests}")

set_source_files_properties(core/python/take_gil.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)

function(add_module name)
  nanobind_add_module(${name} NOMINSIZE NOSTRIP ${ARGN})
  install(TARGETS ${name} LIBRARY DESTINATION mazevec)
endfunction()

# Each module has a namespace of its own, so no AVX2 can leak into the portable one through an
# inline function. Contracting a product and a sum into one rounding would let their costs differ.
function(add_core name)
  add_module(${name} core/python/module.cpp core/python/take_gil.cpp)
  target_include_directories(${name} PRIVATE core)
  target_compile_definitions(${name} PRIVATE MAZEVEC_MODULE=${name} MAZEVEC_SOURCES="${digest}"
                             mazevec=mazevec${name} NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION)
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize
                         -Wno-psabi ${ARGN})
  target_link_libraries(${name} PRIVATE Python::NumPy)
  if(MAZEVEC_SANITIZE)
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${flags} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE ${flags})
    # These checks keep every inlined vector in memory, which takes minutes to compile. The AVX2
    # module still checks the pointers of the code that the two share.
    target_compile_options(${name} PRIVATE -fno-sanitize-address-use-after-scope)
    if(name STREQUAL _portable)
      target_compile_options(${name} PRIVATE
                             -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
    endif()
  endif()
endfunction()

# `core/python/cpu.cpp` must test for every instruction set that is named here.
add_module(_cpu core/python/cpu.cpp)
if(MAZEVEC_X86_64)
  add_core(_portable -msse4.2 -mpopcnt)
  add_core(_avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt
           -mtune=$<IF:$<CXX_COMPILER_ID:GNU>,skylake-avx512,skylake>)
  target_compile_definitions(_cpu PRIVATE MAZEVEC_X86_64)
else()
  add_core(_portable)
endif()
