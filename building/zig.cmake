# A CMake toolchain for the Clang in PyPI's `ziglang`, which brings its own linker and libraries.
#
#   ZIG          the path of the `zig` program
#   ZIG_TARGET   to build for another system, its name in Zig's terms, such as x86_64-windows-gnu
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET)

# By default Zig builds for the very processor that it runs on, with debug information and frame
# pointers. Without -O3, CMake's first test would make it build debug versions of its libraries too.
set(CMAKE_CXX_COMPILER "${ZIG}" c++ -mcpu=baseline)
set(CMAKE_CXX_FLAGS_INIT "-O3 -g0 -fomit-frame-pointer")
if(ZIG_TARGET)
  list(APPEND CMAKE_CXX_COMPILER -target ${ZIG_TARGET})
endif()

# There may be no other tools on the machine, and Zig's linker takes only the common options.
set(CMAKE_CXX_ARCHIVE_CREATE "\"${ZIG}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
set(CMAKE_RC_COMPILER "${ZIG}")  # CMake wants one on Windows, though nothing here uses it
set(CMAKE_CXX_LINKER_DEPFILE_SUPPORTED OFF)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
