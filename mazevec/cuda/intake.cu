// Packing and checking what the caller gave. A kernel cannot raise, so it notes what is wrong, and
// the searches pass over that item. The host reads the notes once, when all is done.

// A tally of the cells that have some fault. `Findings` in `intake.py` reads it.
struct Tally {
    u64 checked, faulty;
    u64 first;  // the least key of a faulty cell, with its bits flipped so that 0 means none
};

__device__ inline void note(Tally* tally, u64 key, u64 count) {
    atomicAdd(&tally->faulty, count);
    atomicMax(&tally->first, ~key);
}

// A stack of any type and layout. The strides are in bytes.
struct View {
    const char* data;
    i64 size, rows, cols, layer_stride, row_stride, col_stride, contiguous;
    i64 width;  // of an element, in bytes
    u64 one;    // the bits of a 1; or 0 for booleans, where all but 0 is true
    u64 sign;   // a float's sign bit, since -0 is 0
    i64 before; // the cells of the call that come before these
};

__device__ inline u64 read_element(const char* at, i64 width) {
    return width == 1 ? *(const unsigned char*)at : width == 2 ? *(const unsigned short*)at
         : width == 4 ? *(const u32*)at : *(const u64*)at;
}

// Gather four bytes that are each 0 or 1. The product has a copy of byte k's bit at bit 28 + k.
__device__ inline u32 gather(u32 bytes) { return bytes * 0x10204080u >> 28; }

// A thread packs 16 cells: in one read if it can, and otherwise one by one.
extern "C" __global__ void pack(View view, unsigned short* bits, i64 count, Tally* tally) {
    i64 thread = thread_number(), first = 16 * thread;
    if (thread >= count) return;
    if (view.contiguous && view.width == 1 && (u64)view.data % 16 == 0 && first + 16 <= view.size) {
        uint4 bytes = *(const uint4*)(view.data + first);
        if (!((bytes.x | bytes.y | bytes.z | bytes.w) & 0xfefefefeu)) {
            bits[thread] = gather(bytes.x) | gather(bytes.y) << 4 | gather(bytes.z) << 8 | gather(bytes.w) << 12;
            return;
        }
    }
    i64 line = first / view.cols, col = first % view.cols, row = line % view.rows;
    const char* layer = view.data + line / view.rows * view.layer_stride;
    u32 packed = 0;
    for (int cell = 0; cell < 16 && first + cell < view.size; cell++) {
        u64 value = read_element(layer + row * view.row_stride + col * view.col_stride, view.width);
        if (value & ~view.sign) {
            packed |= 1 << cell;
            if (view.one && value != view.one) note(tally, view.before + first + cell, 1);
        }
        if (++col == view.cols) col = 0, row++;
        if (row == view.rows) row = 0, layer += view.layer_stride;
    }
    bits[thread] = packed;
}

// The key of an end on a wall holds both its item and its place.
__device__ inline u64 key_of(i64 item, i64 place) { return (u64)item << 30 | place; }

// Turn ends, which are `stride` numbers apart, into places. `walled` is null if a wall is no fault.
extern "C" __global__ void locate(
    Job job, const i64* ends, i64 stride, int* places, i64 before, Tally* outside, Tally* walled
) {
    i64 item = thread_number();
    if (item >= job.count) return;
    if (item == 0 && walled) atomicAdd(&walled->checked, (u64)job.count);
    u64 row = ends[item * stride], col = ends[item * stride + 1], place = row * job.cols + col;
    places[item] = BLOCKED;
    if (row >= (u64)job.rows || col >= (u64)job.cols) note(outside, before + item, 1);
    else if (!(read_cells(job.walls, item, place) & 1)) places[item] = place;
    else if (walled) note(walled, key_of(before + item, place), 1);
}

// Find the marks that are on walls. A thread takes 32 cells.
extern "C" __global__ void check_marks(Job job, i64 before, Tally* walled) {
    i64 cells = job.rows * job.cols, words = (cells + 31) / 32;
    i64 item = thread_number() / words, place = thread_number() % words * 32;
    if (item >= job.count) return;
    u32 marks = read_cells(job.marks, item, place) & low_bits(cells - place);
    u32 faulty = marks & read_cells(job.walls, item, place);
    if (marks) atomicAdd(&walled->checked, (u64)__popc(marks));
    if (faulty) note(walled, key_of(before + item, place + __ffs(faulty) - 1), __popc(faulty));
}
