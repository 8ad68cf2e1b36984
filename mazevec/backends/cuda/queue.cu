// Breadth-first search for a grid of any size: a block takes an item, and its threads share each
// level's cells. They claim a neighbour by clearing its bit on a *board* of the cells that are still
// free, and add it to a *ring* that holds this level and the next.
//
// The board and the ring are each in shared memory (SHARED_BOARD, SHARED_RING) or in the block's part
// of `spare`. A frontier that outgrows the ring leaves its item UNFINISHED, for a launch with a larger
// one. What was written of its field stays true. Each cell goes to TEAM threads, which split its moves.

const int MOVES = KING ? 8 : 4, OWN_MOVES = MOVES / TEAM;
// A wide wave would swamp global memory with atomics, so it first looks whether a bit is still set.
const bool PEEK = !SHARED_BOARD && TEAM == 1;
const u32 ARRIVED = 1u << 31;  // added to a level's count once the target has been taken from the ring

// A word is skipped after every 32, or with 1024 columns a whole column would be on one memory bank.
__device__ inline u32 board_word(u32 cell) { return (cell >> 5) + (cell >> 10); }

__device__ inline i64 search(const Job& job, i64 item, u32* board, u32* ring, u32 room) {
    // Three counts take turns: one is read, one is added to, and one is cleared. So a level needs
    // only one barrier.
    __shared__ u32 added[3];
    u32 cells = job.rows * job.cols, head = 0, tail = 0;
    int target = FIELDS ? 0 : job.targets[item], turn = 0;
    int* field = FIELDS ? job.fields + item * cells : nullptr;
    if (target == BLOCKED) return NO_WAY;
    if (threadIdx.x < 3) added[threadIdx.x] = 0;
    __syncthreads();
    auto put = [&](u32 at, u32 cell) {
        if (at - head < room) ring[at & (room - 1)] = cell;
    };
    for (u32 place = 32 * threadIdx.x; place < cells; place += 32 * blockDim.x) {
        u32 open = ~read_cells(job.walls, item, place) & low_bits(cells - place);
        u32 sources = read_sources(job, item, place) & open;
        board[board_word(place)] = open & ~sources;
        for (; sources; sources &= sources - 1) put(atomicAdd(&added[0], 1), place + __ffs(sources) - 1);
    }

    // A number below 2³² is a multiple of `cols` if its product with this wraps to less than this.
    u64 reciprocal = ~0ull / job.cols + 1;
    int offset[OWN_MOVES], sideways[OWN_MOVES];
    for (int m = 0; m < OWN_MOVES; m++) {
        int move = threadIdx.x % TEAM * OWN_MOVES + m;
        sideways[m] = cols_moved(move);
        offset[m] = rows_moved(move) * (int)job.cols + sideways[m];
    }
    for (int level = 0;; level++) {
        __syncthreads();
        u32 count = added[turn];
        if (count & ARRIVED) return level - 1;
        if (!count || level > (int)job.limit) {
            if (job.farthest && level && threadIdx.x == 0) atomicMax(job.farthest, (u64)level - 1);
            return NO_WAY;
        }
        if (tail + count - head > room) return UNFINISHED;
        head = tail, tail += count;
        if (threadIdx.x == 0) added[turn ? turn - 1 : 2] = 0;
        turn = turn < 2 ? turn + 1 : 0;
        for (u32 at = head + threadIdx.x / TEAM; at < tail; at += blockDim.x / TEAM) {
            u32 cell = ring[at & (room - 1)], claimed[OWN_MOVES], won = 0;
            if (FIELDS && threadIdx.x % TEAM == 0) field[cell] = level;
            if (!FIELDS && cell == (u32)target) atomicOr(&added[turn], ARRIVED);
            for (int m = 0; m < OWN_MOVES; m++) {
                u32 next = cell + offset[m], bit = 1u << (next & 31);
                bool wraps = sideways[m] && (cell + (sideways[m] > 0)) * reciprocal <= reciprocal - 1;
                bool may = next < cells && !wraps;
                if (PEEK) may = may && board[board_word(next)] & bit;
                claimed[m] = may ? atomicAnd(&board[board_word(next)], ~bit) & bit : 0;
            }
            for (int m = 0; m < OWN_MOVES; m++) won += claimed[m] != 0;
            if (!won) continue;
            u32 end = tail + (atomicAdd(&added[turn], won) & ~ARRIVED);
            for (int m = 0; m < OWN_MOVES; m++)
                if (claimed[m]) put(end++, cell + offset[m]);
        }
    }
}

// `room` is the size of the ring, and a power of two. Fields start as NO_WAY.
extern "C" __global__ void __launch_bounds__(1024) queue(Job job, i64 room, u32* spare, i64 spare_words) {
    extern __shared__ u32 shared[];
    u32* own = spare + blockIdx.x * spare_words;
    u32* ring = SHARED_RING ? shared : own;
    u32* board = (SHARED_BOARD ? shared : own) + (SHARED_BOARD == SHARED_RING ? room : 0);
    for (i64 item = blockIdx.x; item < job.count; item += gridDim.x) {
        if (job.steps[item] != UNFINISHED) continue;
        i64 steps = search(job, item, board, ring, room);
        __syncthreads();
        if (threadIdx.x == 0) job.steps[item] = steps;
    }
}
