// The wavefront for a grid that fits in the registers of one warp.
//
// Each of the 32 lanes holds a band of TALL rows, each of WIDE words. A step sideways is a shift. A
// step up or down reads the next row, which at the edge of a band comes from the next lane:
//
//     lane 0   row 0: word 0, word 1        (TALL = 2, WIDE = 2: up to 64×64 cells)
//              row 1: word 2, word 3
//     lane 1   row 2: word 0, word 1 ...
//
// Every loop over the words is unrolled, since registers cannot be indexed.

const int WORDS = TALL * WIDE;
const int ROUND = 8;  // the steps between two checks for the end of the search
const int WARPS = 4;  // in a block

struct Band {
  u32 words[WORDS];
};

__device__ inline int row_of(int lane, int word) { return lane * TALL + word / WIDE; }
__device__ inline int col_of(int word) { return word % WIDE * 32; }

// Returns this lane's band. `read(flat)` gives the 32 cells that begin at a flat index.
template <typename Read>
__device__ inline Band load(const Job& job, Read read) {
  Band band;
  EACH(w, WORDS) {
    int row = row_of(lane(), w);
    int cols = job.cols;
    band.words[w] = row < job.rows ? read(row * cols + col_of(w)) & low_bits(cols - col_of(w)) : 0;
  }
  return band;
}

// Returns the cells that are reached after one more step.
__device__ inline Band dilate(const Band& reached, const Band& open) {
  Band across, grown;
  EACH(w, WORDS) {
    u32 own = reached.words[w];
    u32 left = w % WIDE ? reached.words[w - 1] : 0;
    u32 right = (w + 1) % WIDE ? reached.words[w + 1] : 0;
    across.words[w] = own | __funnelshift_l(left, own, 1) | __funnelshift_r(own, right, 1);
  }
  const Band& moving = KING ? across : reached;  // the cells that spread up and down
  EACH(w, WORDS) {
    u32 above =
        w >= WIDE ? moving.words[w - WIDE] : __shfl_up_sync(ALL, moving.words[w + WORDS - WIDE], 1);
    u32 below = w + WIDE < WORDS ? moving.words[w + WIDE]
                                 : __shfl_down_sync(ALL, moving.words[w % WIDE], 1);
    // The first and last lanes get their own words back, which is harmless only with one row.
    if (TALL > 1 && w < WIDE && lane() == 0) above = 0;
    if (TALL > 1 && w + WIDE >= WORDS && lane() == 31) below = 0;
    grown.words[w] = (across.words[w] | above | below) & open.words[w];
  }
  return grown;
}

// Returns whether two sets of cells differ anywhere in the warp.
__device__ inline bool differ(const Band& a, const Band& b) {
  u32 any = 0;
  EACH(w, WORDS) any |= a.words[w] ^ b.words[w];
  return __any_sync(ALL, any);
}

// Returns whether they have a cell in common anywhere in the warp.
__device__ inline bool overlap(const Band& a, const Band& b) {
  u32 any = 0;
  EACH(w, WORDS) any |= a.words[w] & b.words[w];
  return __any_sync(ALL, any);
}

#if !FIELDS

// Counts the steps to each item's target. It dilates a round at a time, and once the target is
// reached it repeats the last round step by step.
extern "C" __global__ void __launch_bounds__(32 * WARPS) dilation(Job job) {
  i64 item = thread_number() / 32;
  if (item >= job.count) return;
  int source = job.sources[item];
  int goal = job.targets[item];
  int steps = 0;
  Band open = load(job, [&](int flat) { return ~read_cells(job.walls, item, flat); });
  Band reached = load(job, [&](int flat) { return bit_of(source, flat); });
  Band target = load(job, [&](int flat) { return bit_of(goal, flat); });
  for (;; steps += ROUND) {
    Band later = reached;
    EACH(step, ROUND) later = dilate(later, open);
    if (overlap(later, target)) {
      for (; !overlap(reached, target); steps++) reached = dilate(reached, open);
      break;
    }
    if (!differ(later, reached)) {
      steps = NO_PATH;
      break;
    }
    reached = later;
  }
  if (lane() == 0) job.steps[item] = steps;
}

#else

// Every cell counts the steps for which it has not been reached. The counters are bit-sliced: one
// band holds the same digit of all of them. They count in Gray code, where a step changes only one
// digit:
//
//     step    1  2  3  4  5  6  7  8 ...
//     digit   0  1  0  2  0  1  0  3 ...      (the step's trailing zeros)
//
// So the three lowest digits stay in registers, and only one other is touched in each round.
const int LOW_DIGITS = 3;
const int DIGITS = 16;  // 15 for the count, and one that marks the cells which were never reached

// Writes the distances of word `w` of every lane, whose counters have `used` digits. Returns the
// greatest distance that this lane wrote.
__device__ inline int write_word(const Job& job, i64 item, const Band* digits, int used, int w) {
  __shared__ u32 tiles[WARPS][32][17];  // a word of padding keeps the lanes on different banks
  u32(*tile)[17] = tiles[threadIdx.x / 32];

  // Convert from Gray code to binary, a digit at a time from the highest.
  u32 pairs[16];  // the counts of cells k and k + 16, side by side
  u32 binary = 0;
  EACH(k, 16) pairs[k] = (digits[used].words[w] >> k) & 0x10001;
  for (int digit = used - 1; digit >= 0; digit--) {
    binary ^= digits[digit].words[w];
    EACH(k, 16) pairs[k] = 2 * pairs[k] + ((binary >> k) & 0x10001);
  }

  // Each lane has a row. Transpose them in shared memory, so that the warp writes a row at a time.
  __syncwarp();
  EACH(k, 16) tile[lane()][k] = pairs[k];
  __syncwarp();
  int rows = job.rows;
  int cols = job.cols;
  int col = col_of(w) + lane();
  int farthest = 0;
  int max_steps = min((int)job.limit, (1 << used) - 1);
  int* field = job.fields + item * rows * cols;
  for (int owner = 0; col < cols && row_of(owner, w) < rows; owner++) {
    int steps = (tile[owner][lane() % 16] >> (lane() & 16)) & 0xffff;
    steps = steps > max_steps ? NO_PATH : steps;
    field[row_of(owner, w) * cols + col] = steps;
    farthest = max(farthest, steps);
  }
  return farthest;
}

// Fills each item's field.
extern "C" __global__ void __launch_bounds__(32 * WARPS) dilation(Job job) {
  i64 item = thread_number() / 32;
  if (item >= job.count) return;
  Band open = load(job, [&](int flat) { return ~read_cells(job.walls, item, flat); });
  Band reached = load(job, [&](int flat) { return read_sources(job, item, flat); });
  EACH(w, WORDS) reached.words[w] &= open.words[w];
  Band low_digits[LOW_DIGITS] = {};
  Band digits[DIGITS];
  int used = LOW_DIGITS;
  int farthest = 0;
  for (int steps = ROUND;; steps += ROUND) {
    EACH(step, ROUND - 1) {
      EACH(w, WORDS)
        low_digits[step % 2 == 0 ? 0 : step == 3 ? 2 : 1].words[w] ^= ~reached.words[w];
      reached = dilate(reached, open);
    }
    // The last step of a round changes one of the higher digits.
    int digit = __ffs(steps) - 1;
    EACH(w, WORDS) {
      digits[digit].words[w] = (digit < used ? digits[digit].words[w] : 0) ^ ~reached.words[w];
    }
    used = max(used, digit + 1);
    Band before = reached;
    reached = dilate(reached, open);
    if (!differ(before, reached) || steps >= job.limit) break;
  }
  EACH(digit, LOW_DIGITS) digits[digit] = low_digits[digit];
  EACH(w, WORDS) digits[used].words[w] = ~reached.words[w];
  for (int w = 0; w < WORDS; w++) farthest = max(farthest, write_word(job, item, digits, used, w));
  if (job.farthest) atomicMax(job.farthest, (u64)farthest);
}

#endif
