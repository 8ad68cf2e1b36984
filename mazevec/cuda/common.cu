// What all the kernels share. This file is put before each of the others when it is compiled.
// A name in capitals that no file defines, such as KING, is given to the compiler by `runtime.py`.

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

const u32 ALL = 0xffffffffu;  // every bit of a word, or every lane of a warp
const int NO_PATH = -1;
const int BLOCKED = -1;  // replaces the flat index of an endpoint that is on a wall

// Grids of bits, one after another, with a spare word after the last. The grid of item k begins at
// bit `first + k * stride`, so with a stride of 0 all the items share one grid.
struct Layers {
  const u32* words;
  i64 first, stride;
};

// Some searches, one for each item. `Job` in `waves.py` has the same fields in the same order.
struct Job {
  i64 count, rows, cols;
  Layers walls;
  Layers marks;        // the cells from which the searches start, unless its `words` is null
  const int* sources;  // without marks: the flat index from which each search starts
  const int* targets;  // where each search stops, if no fields are wanted
  i64* steps;          // for each item: the steps to its target, or NO_PATH
  int* fields;         // for each item and cell: the steps from the sources, or NO_PATH
  i64 limit;           // cells that are more steps away than this are left unreached
  u64* farthest;       // receives the greatest distance in any field, unless it is null
};

// An unrolled loop, with `index` going from 0 to `count` - 1.
#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < count; index++)

__device__ inline int lane() { return threadIdx.x & 31; }
__device__ inline i64 thread_number() { return blockIdx.x * (i64)blockDim.x + threadIdx.x; }

// Returns a word with its lowest `count` bits set. The count may be negative, or above 32.
__device__ inline u32 low_bits(i64 count) {
  return count >= 32 ? ALL : count > 0 ? (1u << count) - 1 : 0;
}

// Returns 32 cells of an item's grid, beginning at a flat index.
__device__ inline u32 read_cells(const Layers& layers, i64 item, i64 flat) {
  i64 bit = layers.first + item * layers.stride + flat;
  return __funnelshift_r(layers.words[bit >> 5], layers.words[(bit >> 5) + 1], bit & 31);
}

// Returns the bit of a cell among the 32 that begin at `first`, or 0 if it is not one of them.
__device__ inline u32 bit_of(int flat, int first) {
  return flat != BLOCKED && (u32)(flat - first) < 32 ? 1u << (flat - first) : 0;
}

// Returns which of 32 cells are an item's sources. The caller must still leave out the walls.
__device__ inline u32 read_sources(const Job& job, i64 item, int flat) {
  return job.marks.words ? read_cells(job.marks, item, flat) : bit_of(job.sources[item], flat);
}

// The moves are in the order of `list_moves`: U, D, L, R, UL, UR, DL, DR. Each hexadecimal digit,
// from the right, is one more than a move's change of row or column.
__device__ inline int rows_moved(int move) { return ((0x22001120 >> (4 * move)) & 3) - 1; }
__device__ inline int cols_moved(int move) { return ((0x20202011 >> (4 * move)) & 3) - 1; }
