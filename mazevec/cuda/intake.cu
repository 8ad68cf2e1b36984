// Packing and checking the caller's arrays. A kernel cannot raise an error, so it records what is
// wrong, and the searches skip that item. The host reads the records once, when all is done.

// The outcome of one kind of check. `Findings` in `intake.py` reads it.
struct Tally {
  u64 checked, invalid;  // counts of cells
  u64 first;  // the smallest key of an invalid cell, with its bits flipped so that 0 means none
};

__device__ inline void record_invalid(Tally* tally, u64 key, u64 count) {
  atomicAdd(&tally->invalid, count);
  atomicMax(&tally->first, ~key);
}

// A stack of any type and layout. The strides are in bytes.
struct View {
  const char* data;
  i64 size, rows, cols, layer_stride, row_stride, col_stride, contiguous;
  i64 width;   // of an element, in bytes
  u64 one;     // the bits of a 1; or 0 for booleans, where everything but 0 is true
  u64 sign;    // a float's sign bit, which is ignored in a zero
  i64 before;  // the number of cells of the whole call that come before these
};

__device__ inline u64 read_element(const char* at, i64 width) {
  return width == 1   ? *(const unsigned char*)at
         : width == 2 ? *(const unsigned short*)at
         : width == 4 ? *(const u32*)at
                      : *(const u64*)at;
}

// Packs four bytes that are each 0 or 1. The product has a copy of byte k's bit at bit 28 + k.
__device__ inline u32 gather(u32 bytes) { return (bytes * 0x10204080u) >> 28; }

// Each thread packs 16 cells: with one read if it can, and otherwise one by one.
extern "C" __global__ void pack(View view, unsigned short* bits, i64 count, Tally* tally) {
  i64 thread = thread_number();
  i64 first = 16 * thread;
  if (thread >= count) return;
  if (view.contiguous && view.width == 1 && (u64)view.data % 16 == 0 && first + 16 <= view.size) {
    uint4 bytes = *(const uint4*)(view.data + first);
    if (!((bytes.x | bytes.y | bytes.z | bytes.w) & 0xfefefefeu)) {  // all are 0 or 1
      bits[thread] =
          gather(bytes.x) | gather(bytes.y) << 4 | gather(bytes.z) << 8 | gather(bytes.w) << 12;
      return;
    }
  }
  i64 rows_before = first / view.cols;
  i64 col = first % view.cols;
  i64 row = rows_before % view.rows;
  const char* layer = view.data + rows_before / view.rows * view.layer_stride;
  u32 packed = 0;
  for (int cell = 0; cell < 16 && first + cell < view.size; cell++) {
    u64 value = read_element(layer + row * view.row_stride + col * view.col_stride, view.width);
    if (value & ~view.sign) {
      packed |= 1 << cell;
      if (view.one && value != view.one) record_invalid(tally, view.before + first + cell, 1);
    }
    if (++col == view.cols) {
      col = 0;
      row++;
    }
    if (row == view.rows) {
      row = 0;
      layer += view.layer_stride;
    }
  }
  bits[thread] = packed;
}

// The key of an endpoint on a wall holds both its item and its flat index.
__device__ inline u64 key_of(i64 item, i64 flat) { return (u64)item << 30 | flat; }

// The GPU's only check of endpoints. It converts coordinates, which are `stride` numbers apart, to
// flat indices. `before` is the number of the job's first item in the whole call. `on_wall` is null
// if an endpoint on a wall is allowed.
extern "C" __global__ void locate(Job job, const i64* coordinates, i64 stride, int* indices,
                                  i64 before, Tally* outside, Tally* on_wall) {
  i64 item = thread_number();
  if (item >= job.count) return;
  if (item == 0 && on_wall) atomicAdd(&on_wall->checked, (u64)job.count);
  u64 row = coordinates[item * stride];  // unsigned, so that a negative one is too large
  u64 col = coordinates[item * stride + 1];
  u64 flat = row * job.cols + col;
  indices[item] = BLOCKED;
  if (row >= (u64)job.rows || col >= (u64)job.cols)
    record_invalid(outside, before + item, 1);
  else if (!(read_cells(job.walls, item, flat) & 1))
    indices[item] = flat;
  else if (on_wall)
    record_invalid(on_wall, key_of(before + item, flat), 1);
}

// Finds the marks that are on walls. Each thread takes 32 cells.
extern "C" __global__ void check_marks(Job job, i64 before, Tally* on_wall) {
  i64 cells = job.rows * job.cols;
  i64 words = (cells + 31) / 32;
  i64 item = thread_number() / words;
  i64 flat = thread_number() % words * 32;
  if (item >= job.count) return;
  u32 marks = read_cells(job.marks, item, flat) & low_bits(cells - flat);
  u32 invalid = marks & read_cells(job.walls, item, flat);
  if (marks) atomicAdd(&on_wall->checked, (u64)__popc(marks));
  if (invalid)
    record_invalid(on_wall, key_of(before + item, flat + __ffs(invalid) - 1), __popc(invalid));
}
