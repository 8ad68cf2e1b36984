# Builds the core: one module for any processor, and on x86-64 another for AVX2.
cmake_minimum_required(VERSION 3.20)
project(mazevec LANGUAGES NONE)

option(MAZEVEC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Where the probe does not build, mazevec installs without its core. Any later error is a failure.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module NumPy)
endif()
if(Python_Development.Module_FOUND AND "cxx_std_20" IN_LIST CMAKE_CXX_COMPILE_FEATURES)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(can_build ${CMAKE_BINARY_DIR}/probe ${CMAKE_SOURCE_DIR}/core/python/probe.cpp
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${Python_INCLUDE_DIRS}")
endif()
if(NOT can_build)
  message(WARNING "mazevec is installed without its compiled core, which needs GCC 11 or Clang 14 "
                  "or later, and Python's headers. It will run on NumPy and SciPy alone.")
  return()
endif()

find_package(nanobind CONFIG REQUIRED)

# A module knows the digest of its sources, so that the tests can refuse a stale one.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.h core/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  list(APPEND digests ${digest})
endforeach()
list(SORT digests)
string(SHA256 digest "${digests}")

# The modules share no inline function, so no AVX2 can leak into the baseline. Contracting a product
# and a sum into one rounding would let their costs differ.
function(add_core name)
  nanobind_add_module(${name} NOMINSIZE NOSTRIP core/python/module.cpp)
  target_include_directories(${name} PRIVATE core)
  target_compile_definitions(${name} PRIVATE MAZEVEC_MODULE=${name} MAZEVEC_SOURCES="${digest}"
                             mazevec=mazevec${name} NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION)
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize -Wno-psabi ${ARGN})
  target_link_libraries(${name} PRIVATE Python::NumPy)
  if(MAZEVEC_SANITIZE)
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${flags} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE ${flags})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION mazevec)
endfunction()

add_core(_baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  add_core(_avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mtune=skylake-avx512)
  target_compile_definitions(_baseline PRIVATE MAZEVEC_HAS_AVX2)
endif()
