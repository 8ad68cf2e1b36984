// What every kernel shares. This is put before each of the other files when it is compiled.
// A name in capitals that no file defines, such as KING, is given to the compiler by `runtime.py`.

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

const u32 ALL = 0xffffffffu;  // the bits of a word, or the lanes of a warp
const int NO_PATH = -1;
const int BLOCKED = -1;  // in place of an end that is on a wall

// Grids of bits, end to end, with a spare word after the last. Item k's begins at bit
// `first + k * stride`, so with a stride of 0 all items share one.
struct Layers {
    const u32* words;
    i64 first, stride;
};

// Some searches, one for each item. `Job` in `waves.py` has the same fields in the same order.
struct Job {
    i64 count, rows, cols;
    Layers walls;
    Layers marks;        // the cells from which the waves start, unless `words` is null;
    const int* sources;  // and then the one place from which each does
    const int* targets;  // where they stop, if no fields are wanted
    i64* steps;          // for each item: the steps to its target, or NO_PATH
    int* fields;         // for each item and cell: the steps, or NO_PATH
    i64 limit;           // a field ends at so many steps
    u64* farthest;       // the most steps in any field, unless it is null
};

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < count; index++)

__device__ inline int lane() { return threadIdx.x & 31; }
__device__ inline i64 thread_number() { return blockIdx.x * (i64)blockDim.x + threadIdx.x; }

// Return a word with its lowest `count` bits set. The count may be out of range either way.
__device__ inline u32 low_bits(i64 count) {
    return count >= 32 ? ALL : count > 0 ? (1u << count) - 1 : 0;
}

// Return 32 cells of an item's grid, from some place on.
__device__ inline u32 read_cells(const Layers& layers, i64 item, i64 place) {
    i64 at = layers.first + item * layers.stride + place;
    return __funnelshift_r(layers.words[at >> 5], layers.words[(at >> 5) + 1], at & 31);
}

// Return the bit of a place among the 32 cells from `first` on, or 0 if it is not one of them.
__device__ inline u32 bit_of(int place, int first) {
    return place != BLOCKED && (u32)(place - first) < 32 ? 1u << (place - first) : 0;
}

// Return which of 32 cells an item's wave would start from, if they were open.
__device__ inline u32 read_sources(const Job& job, i64 item, int place) {
    return job.marks.words ? read_cells(job.marks, item, place) : bit_of(job.sources[item], place);
}

// The moves are in the order of `list_moves`: U, D, L, R, UL, UR, DL, DR.
// Each digit, from the right, is one more than a move's change of row or column.
__device__ inline int rows_moved(int move) { return (0x22001120 >> 4 * move & 3) - 1; }
__device__ inline int cols_moved(int move) { return (0x20202011 >> 4 * move & 3) - 1; }
