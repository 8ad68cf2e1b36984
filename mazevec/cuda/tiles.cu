// The wavefront for a grid of any size. A block takes an item, cuts its grid into tiles of 16×16
// cells, and moves the wave in rounds of 8 steps. Nothing farther than 8 cells from a tile can
// touch it within a round, so a warp needs only this *window*, in which each lane holds a row:
//
//                   bits 0-7    8-23    24-31
//     lanes  0-7      .          .        .       The warp dilates all of it 8 times, and keeps
//     lanes  8-23     .       the tile    .       what it finds in the tile. The margin may come out
//     lanes 24-31     .          .        .       wrong, but other warps answer for that.
//
// So the block meets once a round, not once a step, and a field is written in runs of cells.
// Only the tiles beside the wave's edge are *woken* for the next round. In corridors they are too
// few for a large block, which may then put the item off until a launch of smaller ones.

const int SIDE = 16, ROUND = 8;
const u32 NEVER = ALL;  // in place of a round
const u32 ARRIVED = 1u << 31;  // added to a round's count once the target is found

// Two words for each thread; and then `due`, if it is SHARED.
alignas(16) extern __shared__ u32 shared[];

// What a launch does. `Turn` in `waves.py` has the same fields in the same order.
struct Turn {
    i64 trial, width;  // it puts off a wave that by round `trial` woke under `width` tiles a round
    i64 fewest;        // 0 to begin the job; else it takes what was put off, if that is at least so many
};

// What the launches of a job share. It starts as zeros.
struct Backlog {
    u64 begun, put_off, resumed;  // counts of items

    __device__ i64* items() { return (i64*)(this + 1); }  // those that were put off
    __device__ void add(i64 item) { items()[atomicAdd(&put_off, (u64)1)] = item; }

    // Return the next item for a launch, or one past the job's.
    __device__ i64 take(const Job& job, const Turn& turn) {
        if (!turn.fewest) return atomicAdd(&begun, (u64)1);
        u64 at = put_off < turn.fewest ? put_off : atomicAdd(&resumed, (u64)1);
        return at < put_off ? items()[at] : job.count;
    }
};

// A row of a tile. Each word holds two sets of its 16 cells.
struct alignas(8) Row {
    u32 state;  // the open cells; and in the high half those that earlier rounds reached
    // The cells from which an even round starts; and an odd one. A round reads one half and writes
    // the other. An old edge that is left there does no harm: it reaches nothing too soon.
    u32 edges;
};

// A block's work space. Tiles are numbered in reading order, within a frame of tiles that are all
// wall: a row above, a row below, and one column that serves both sides.
struct Tiles {
    u32 across, count;
    Row* rows;
    u32* woken;    // two lists of tiles, for even and odd rounds
    u32* corners;  // for each tile: the place of its first cell
    u32* due;      // for each tile: one more than the last round for which it was woken

    __device__ u32 top(u32 tile) const { return (tile / across - 1) * SIDE; }
    __device__ u32 left(u32 tile) const { return (tile % across - 1) * SIDE; }
    // The nine tiles that a window overlaps are numbered in reading order too.
    __device__ int offset(int neighbour) const { return (neighbour / 3 - 1) * across + neighbour % 3 - 1; }

    __device__ void wake(u32 tile, u32 round, u32* listed) const {
        if (atomicMax(&due[tile], round + 1) <= round)
            woken[round % 2 * count + (atomicAdd(listed, 1) & ~ARRIVED)] = tile;
    }
};

// Nine lanes each watch over one of the tiles in a window, to tell whether the next round might take
// the wave there. Bit k of a vote is about row k of the window.
struct Watch {
    u32 left_rows, right_rows;  // where each half of the tile is within 8 cells of the watched one
    u32 tips;                   // the cells of this lane's row that are within 8 straight moves of a corner tile

    __device__ Watch() {
        u32 rows = lane() < 3 ? 0x0000ffff : lane() < 6 ? ALL : lane() < 9 ? 0xffff0000 : 0;
        left_rows = lane() % 3 < 2 ? rows : 0, right_rows = lane() % 3 > 0 ? rows : 0;
        int reach = lane() < 16 ? 15 - lane() : lane() - 16;
        tips = low_bits(8 + reach) | ~low_bits(24 - reach);
    }

    __device__ bool is_near(u32 cells) const {
        return __ballot_sync(ALL, cells & 0xffff) & left_rows | __ballot_sync(ALL, cells >> 16) & right_rows;
    }

    __device__ bool is_reached(u32 edge) const {
        if (KING) return is_near(edge);
        bool near = is_near(edge), near_a_corner = is_near(edge & tips);
        return 0b101000101 >> lane() & 1 ? near_a_corner : near;
    }
};

// What a round finds in a row of a window.
struct Found {
    u32 reached;    // in 0 to 7 steps
    u32 digits[3];  // of those steps, in binary
    u32 later;      // in up to 8 steps
};

// Return a row of a window, from the low (0) or high (1) halves of three tiles' words. Each digit
// that `__byte_perm` is given picks a byte: 0 to 3 from its first word, and 4 to 7 from its second.
__device__ inline u32 join(u32 left, u32 own, u32 right, u32 half) {
    return __byte_perm(__byte_perm(left, right, 0x41 + half * 0x22), own, 0x1540 + half * 0x220);
}

// Every cell counts the steps for which it has not been reached.
__device__ inline Found spread(u32 edge, u32 open) {
    Found found = {0, {}, edge};
    EACH(step, ROUND) {
        u32 reached = found.reached = found.later, across = reached | reached << 1 | reached >> 1;
        u32 moving = KING ? across : reached;
        found.later = (across | __shfl_up_sync(ALL, moving, 1) | __shfl_down_sync(ALL, moving, 1)) & open;
        EACH(digit, 3) if (step < ROUND - 1 && (step + 1) % (1 << digit) == 0) found.digits[digit] ^= ~reached;
    }
    return found;
}

// Return the most steps among some cells, a digit at a time.
__device__ inline int most_steps(const Found& found, u32 cells) {
    int steps = 0;
    EACH(k, 3) if (u32 with = cells & found.digits[2 - k]) cells = with, steps += 4 >> k;
    return steps;
}

// Put eight cells, from bit `first` on, in a word: a byte for each digit, and one for "not fresh".
__device__ inline u32 pack(const Found& found, u32 fresh, int first) {
    u32 pick = first / 8 * 0x11 + 0x40;  // that byte of two words
    u32 low = __byte_perm(found.digits[0], found.digits[1], pick);
    return __byte_perm(low, __byte_perm(found.digits[2], ~fresh, pick), 0x5410);
}

// Return the steps of one of those cells, or 8 and more if it is not fresh. The product moves the
// lowest bit of each byte into the top one.
__device__ inline int unpack(u32 packed, int cell, int level) {
    return level + ((packed >> cell & 0x01010101) * 0x01020408 >> 24);
}

// In a field, a lane has four rows of a column in each half of the tile. So each write of the warp
// goes to runs of eight cells.
__device__ inline u32 lane_row() { return lane() / 8 * 4; }
__device__ inline u32 lane_col() { return lane() % 8; }

__device__ inline void blank(const Job& job, int* field, const Tiles& tiles, u32 tile) {
    u32 row = tiles.top(tile) + lane_row(), col = tiles.left(tile) + lane_col(), cols = job.cols;
    int* cell = field + (row * cols + col);
    EACH(down, 4) {
        EACH(half, 2) if (row + down < (u32)job.rows && col + 8 * half < cols) cell[8 * half] = NO_PATH;
        cell += cols;
    }
}

// Write the fresh cells of a tile, from this lane's first cell down.
__device__ inline void write(const Job& job, int* cell, const Found& found, u32 fresh, int level) {
    u32* passed = shared + threadIdx.x / 32 * 64;  // for each half of the tile, the rows of the window
    __syncwarp();
    EACH(half, 2) passed[32 * half + lane()] = pack(found, fresh, 8 + 8 * half);
    __syncwarp();
    int most = min(level + ROUND - 1, (int)job.limit);
    EACH(down, 4) {
        EACH(half, 2) {
            int steps = unpack(passed[32 * half + 8 + lane_row() + down], lane_col(), level);
            if (steps <= most) cell[8 * half] = steps;
        }
        cell += (u32)job.cols;
    }
}

__device__ inline bool in_grid(const Job& job, const Tiles& tiles, u32 tile) {
    return tiles.top(tile) < job.rows && tiles.left(tile) < job.cols;
}

// Cut an item's grid into tiles, and wake those around its sources.
__device__ inline void lay_out(const Job& job, i64 item, const Tiles& tiles, u32* listed) {
    for (u32 tile = threadIdx.x; tile < tiles.count; tile += blockDim.x) {
        tiles.due[tile] = in_grid(job, tiles, tile) ? 0 : NEVER;
        tiles.corners[tile] = tiles.top(tile) * job.cols + tiles.left(tile);
    }
    __syncthreads();
    for (u32 tile = threadIdx.x / SIDE; tile < tiles.count; tile += blockDim.x / SIDE) {
        u32 row = tiles.top(tile) + threadIdx.x % SIDE, col = tiles.left(tile), cols = job.cols;
        u32 open = 0, sources = 0;
        if (row < job.rows && col < cols) {
            open = ~read_cells(job.walls, item, row * cols + col) & low_bits(min(cols - col, (u32)SIDE));
            sources = read_sources(job, item, row * cols + col) & open;
        }
        tiles.rows[(i64)tile * SIDE + threadIdx.x % SIDE] = {open, sources};
        for (int k = 0; sources && k < 9; k++) tiles.wake(tile + tiles.offset(k), 0, listed);
    }
}

// Move the wave until it ends, reaches the target or the limit, or is put off. A tile of a field is
// blanked just before its first cells are written, while it is in the cache; or else at the end.
__device__ inline void search(const Job& job, const Turn& turn, Backlog* backlog, i64 item, const Tiles& tiles) {
    // Three counts take turns: one is read, one is added to, and one is cleared. So a round needs
    // only one barrier.
    __shared__ u32 listed[3];
    int target = FIELDS ? 0 : job.targets[item], farthest = 0;
    if (!FIELDS && threadIdx.x == 0) job.steps[item] = NO_PATH;
    if (target == BLOCKED) return;
    if (threadIdx.x < 3) listed[threadIdx.x] = 0;
    lay_out(job, item, tiles, listed);

    u32 goal_row = target / (int)job.cols, goal_col = target % (int)job.cols;
    u32 goal_tile = (goal_row / SIDE + 1) * tiles.across + goal_col / SIDE + 1;
    u32 goal = lane() == 8 + goal_row % SIDE ? 1 << 8 + goal_col % SIDE : 0;
    // This lane's row of any window: where it is kept, and which of its bits are the tile's.
    int band = (lane() + 8) / SIDE;
    Row* rows = tiles.rows + (i64)tiles.offset(3 * band + 1) * SIDE + (lane() + 8) % SIDE;
    u32 inside = band == 1 ? 0x00ffff00 : 0;
    Watch watch;
    int *field = job.fields + item * job.rows * job.cols, *column = field + (lane_row() * job.cols + lane_col());

    for (u32 round = 0, visits = 0; round <= job.limit / ROUND; round++) {
        __syncthreads();
        u32 count = listed[round % 3], *next = &listed[(round + 1) % 3], half = round % 2;
        if (!count || count & ARRIVED) break;
        if (round == (u32)turn.trial && visits < round * (u32)turn.width) {
            if (threadIdx.x == 0) backlog->add(item);
            return;
        }
        visits += count;
        if (threadIdx.x == 0) listed[(round + 2) % 3] = 0;
        for (u32 at = threadIdx.x / 32; at < count; at += blockDim.x / 32) {
            u32 tile = tiles.woken[half * tiles.count + at];
            Row* row = rows + (i64)tile * SIDE;
            Row left = row[-SIDE], own = *row, right = row[SIDE];
            u32 open = join(left.state, own.state, right.state, 0), done = own.state >> 8 & inside;
            u32 waiting = open & inside & ~done, corner = tiles.corners[tile];
            if (!__any_sync(ALL, waiting)) continue;
            Found found = spread(join(left.edges, own.edges, right.edges, half), open);
            if (!__any_sync(ALL, found.later & waiting)) continue;

            u32 fresh = found.reached & waiting, edge = found.later & waiting & ~fresh;
            if (inside) *row = {own.state | fresh << 8, __byte_perm(own.edges, edge, half ? 0x3265 : 0x6510)};
            if (watch.is_reached(edge)) tiles.wake(tile + tiles.offset(lane()), round + 1, next);

            if (FIELDS && __any_sync(ALL, fresh)) {
                if (!__any_sync(ALL, done)) blank(job, field, tiles, tile);
                write(job, column + corner, found, fresh, round * ROUND);
                if (job.farthest && fresh) farthest = max(farthest, (int)round * ROUND + most_steps(found, fresh));
            } else if (!FIELDS && tile == goal_tile && fresh & goal) {
                job.steps[item] = unpack(pack(found, fresh, __ffs(goal) - 1), goal_col % 8, round * ROUND);
                atomicOr(next, ARRIVED);
            }
        }
    }
    if (!FIELDS) return;
    __syncthreads();
    if (job.farthest) atomicMax(job.farthest, (u64)min(farthest, (int)job.limit));
    for (u32 tile = threadIdx.x / 32; tile < tiles.count; tile += blockDim.x / 32)
        if (in_grid(job, tiles, tile) && !__any_sync(ALL, tiles.rows[(i64)tile * SIDE + lane() % SIDE].state >> 16))
            blank(job, field, tiles, tile);
}

// Each block has `words` of `spare`, and takes the next item whenever it is free.
extern "C" __global__ void __launch_bounds__(1024, 1) tiles(
    Job job, Turn turn, Backlog* backlog, i64 across, i64 count, u32* spare, i64 words
) {
    __shared__ i64 item;
    u32 *own = spare + blockIdx.x * words, *woken = own + 2 * SIDE * count, *corners = woken + 2 * count;
    u32* due = SHARED ? shared + 2 * blockDim.x : corners + count;
    Tiles tiles = {(u32)across, (u32)count, (Row*)own, woken, corners, due};
    for (;;) {
        if (threadIdx.x == 0) item = backlog->take(job, turn);
        __syncthreads();
        if (item >= job.count) return;
        search(job, turn, backlog, item, tiles);
        __syncthreads();
    }
}
