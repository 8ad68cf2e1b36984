// The wavefront for a grid that fits in the registers of one warp.
//
// Each of the 32 lanes holds TALL rows of WIDE words. A step sideways is a shift, and a step up or
// down reads the next row, which at the edge of a lane's band comes from the next lane:
//
//     lane 0   row 0: word 0, word 1        (TALL = 2, WIDE = 2: up to 64×64 cells)
//              row 1: word 2, word 3
//     lane 1   row 2: word 0, word 1 ...
//
// Every loop over the words is unrolled, since a register has no address.

const int WORDS = TALL * WIDE;
const int ROUND = 8;  // steps between looks at how the wave is doing
const int WARPS = 4;  // in a block

struct Band {
    u32 words[WORDS];
};

__device__ inline int row_of(int lane, int word) { return lane * TALL + word / WIDE; }
__device__ inline int col_of(int word) { return word % WIDE * 32; }

// Return a band whose words are what `read` gives for the places at which they begin.
template <typename Read>
__device__ inline Band load(const Job& job, Read read) {
    Band band;
    EACH(w, WORDS) {
        int row = row_of(lane(), w), cols = job.cols;
        band.words[w] = row < job.rows ? read(row * cols + col_of(w)) & low_bits(cols - col_of(w)) : 0;
    }
    return band;
}

__device__ inline Band dilate(const Band& reached, const Band& open) {
    Band across, grown;
    EACH(w, WORDS) {
        u32 own = reached.words[w];
        u32 left = w % WIDE ? reached.words[w - 1] : 0, right = (w + 1) % WIDE ? reached.words[w + 1] : 0;
        across.words[w] = own | __funnelshift_l(left, own, 1) | __funnelshift_r(own, right, 1);
    }
    const Band& moving = KING ? across : reached;  // what goes up and down
    EACH(w, WORDS) {
        u32 above = w >= WIDE ? moving.words[w - WIDE] : __shfl_up_sync(ALL, moving.words[w + WORDS - WIDE], 1);
        u32 below = w + WIDE < WORDS ? moving.words[w + WIDE] : __shfl_down_sync(ALL, moving.words[w % WIDE], 1);
        // The first and last lanes get their own words back, which is harmless only with one row.
        if (TALL > 1 && w < WIDE && lane() == 0) above = 0;
        if (TALL > 1 && w + WIDE >= WORDS && lane() == 31) below = 0;
        grown.words[w] = (across.words[w] | above | below) & open.words[w];
    }
    return grown;
}

__device__ inline bool differ(const Band& a, const Band& b) {
    u32 any = 0;
    EACH(w, WORDS) any |= a.words[w] ^ b.words[w];
    return __any_sync(ALL, any);
}

__device__ inline bool meet(const Band& a, const Band& b) {
    u32 any = 0;
    EACH(w, WORDS) any |= a.words[w] & b.words[w];
    return __any_sync(ALL, any);
}

#if !FIELDS

// Go a round at a time. Once the target is reached, replay the last round step by step.
extern "C" __global__ void __launch_bounds__(32 * WARPS) dilation(Job job) {
    i64 item = thread_number() / 32;
    if (item >= job.count) return;
    int source = job.sources[item], goal = job.targets[item], steps = 0;
    Band open = load(job, [&](int place) { return ~read_cells(job.walls, item, place); });
    Band reached = load(job, [&](int place) { return bit_of(source, place); });
    Band target = load(job, [&](int place) { return bit_of(goal, place); });
    for (;; steps += ROUND) {
        Band later = reached;
        EACH(step, ROUND) later = dilate(later, open);
        if (meet(later, target)) {
            for (; !meet(reached, target); steps++) reached = dilate(reached, open);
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

// Every cell counts the steps for which it has not been reached. The counters are sliced: a band
// holds one digit of all of them. They count in Gray code, where a step changes one digit only:
//
//     step    1  2  3  4  5  6  7  8 ...
//     digit   0  1  0  2  0  1  0  3 ...      (the step's trailing zeros)
//
// So the three busy digits stay in registers, and the rest are touched once a round.
const int BUSY = 3;
const int DIGITS = 16;  // 15 for the count, and one that marks the cells which were never reached

// Write the cells of one word of every lane. Return the most steps among those of this lane.
__device__ inline int write_word(const Job& job, i64 item, const Band* digits, int used, int w) {
    __shared__ u32 tiles[WARPS][32][17];  // a word of padding keeps the lanes on different banks
    u32 (*tile)[17] = tiles[threadIdx.x / 32];
    u32 pairs[16], binary = 0;  // the counts of cells k and k + 16, side by side
    EACH(k, 16) pairs[k] = digits[used].words[w] >> k & 0x10001;
    for (int digit = used - 1; digit >= 0; digit--) {
        binary ^= digits[digit].words[w];
        EACH(k, 16) pairs[k] = 2 * pairs[k] + (binary >> k & 0x10001);
    }
    // A lane has a row. Pass through shared memory, so that the warp writes a row at a time.
    __syncwarp();
    EACH(k, 16) tile[lane()][k] = pairs[k];
    __syncwarp();
    int rows = job.rows, cols = job.cols, col = col_of(w) + lane(), farthest = 0;
    int most = min((int)job.limit, (1 << used) - 1);
    int* field = job.fields + item * rows * cols;
    for (int owner = 0; col < cols && row_of(owner, w) < rows; owner++) {
        int steps = tile[owner][lane() % 16] >> (lane() & 16) & 0xffff;
        field[row_of(owner, w) * cols + col] = steps = steps > most ? NO_PATH : steps;
        farthest = max(farthest, steps);
    }
    return farthest;
}

extern "C" __global__ void __launch_bounds__(32 * WARPS) dilation(Job job) {
    i64 item = thread_number() / 32;
    if (item >= job.count) return;
    Band open = load(job, [&](int place) { return ~read_cells(job.walls, item, place); });
    Band reached = load(job, [&](int place) { return read_sources(job, item, place); });
    EACH(w, WORDS) reached.words[w] &= open.words[w];
    Band busy[BUSY] = {}, digits[DIGITS];
    int used = BUSY, farthest = 0;
    for (int steps = ROUND;; steps += ROUND) {
        EACH(step, ROUND - 1) {
            EACH(w, WORDS) busy[step % 2 == 0 ? 0 : step == 3 ? 2 : 1].words[w] ^= ~reached.words[w];
            reached = dilate(reached, open);
        }
        int digit = __ffs(steps) - 1;
        EACH(w, WORDS) digits[digit].words[w] = (digit < used ? digits[digit].words[w] : 0) ^ ~reached.words[w];
        used = max(used, digit + 1);
        Band before = reached;
        reached = dilate(reached, open);
        if (!differ(before, reached) || steps >= job.limit) break;
    }
    EACH(digit, BUSY) digits[digit] = busy[digit];
    EACH(w, WORDS) digits[used].words[w] = ~reached.words[w];
    for (int w = 0; w < WORDS; w++) farthest = max(farthest, write_word(job, item, digits, used, w));
    if (job.farthest) atomicMax(job.farthest, (u64)farthest);
}

#endif
