// The wavefront for a grid of any size. A block takes an item, cuts its grid into tiles of 16×16
// cells, and advances the search in rounds of 8 steps. Nothing farther than 8 cells from a tile can
// affect it within a round, so a warp needs only this *window*, in which each lane holds a row:
//
//                   bits 0-7    8-23    24-31
//     lanes  0-7      .          .        .       The warp dilates all of it 8 times, and keeps
//     lanes  8-23     .       the tile    .       what it finds in the tile. The margin may be
//     lanes 24-31     .          .        .       wrong, but other warps compute those cells.
//
// So the block synchronises once in each round, not at each step, and writes a field in runs of
// cells. Only the tiles near the frontier are *active* in the next round. In corridors they are too
// few for a large block, which may then postpone the item until a launch of smaller blocks.

const int SIDE = 16;           // of a tile
const int ROUND = 8;           // steps
const u32 NEVER = ALL;         // in `Tiles::last_round`, for a tile that must not become active
const u32 ARRIVED = 1u << 31;  // added to a round's count of tiles once the target is found

// Two words for each thread, followed by `Tiles::last_round` if SHARED is set.
alignas(16) extern __shared__ u32 shared[];

// Which items a launch takes, and which it postpones. `Schedule` in `waves.py` has the same fields
// in the same order.
struct Schedule {
  // In round `trial_round`, an item is postponed if it has had fewer than `min_tiles` active tiles
  // in an average round.
  i64 trial_round, min_tiles;
  // If this is 0, the launch begins the job. Otherwise it takes the postponed items, provided that
  // there are at least this many.
  i64 min_postponed;
};

// What the launches of a job share. It starts as zeros, and is followed by the postponed items.
struct Backlog {
  u64 begun, postponed, resumed;  // counts of items

  __device__ i64* items() { return (i64*)(this + 1); }
  __device__ void postpone(i64 item) { items()[atomicAdd(&postponed, (u64)1)] = item; }

  // Returns the next item for a launch, or at least `job.count` if there is none.
  __device__ i64 take(const Job& job, const Schedule& schedule) {
    if (!schedule.min_postponed) return atomicAdd(&begun, (u64)1);
    u64 at = postponed < schedule.min_postponed ? postponed : atomicAdd(&resumed, (u64)1);
    return at < postponed ? items()[at] : job.count;
  }
};

// A row of a tile. Each word holds two sets of its 16 cells.
struct alignas(8) Row {
  u32 state;  // the open cells in the low half, and those that earlier rounds reached in the high
  // The frontier of even rounds in the low half, and of odd rounds in the high. A round reads one
  // half and writes the other. An old frontier that is left there does no harm, since it cannot
  // reach any cell too soon.
  u32 frontiers;
};

// A block's workspace. Tiles are numbered in reading order, within a frame of tiles that are all
// wall: a row above, a row below, and one column that guards both sides.
struct Tiles {
  u32 across, count;
  Row* rows;
  u32* active;      // two lists of tiles, for even and odd rounds
  u32* corners;     // for each tile: the flat index of its first cell
  u32* last_round;  // for each tile: one more than the last round for which it was activated

  __device__ u32 top(u32 tile) const { return (tile / across - 1) * SIDE; }
  __device__ u32 left(u32 tile) const { return (tile % across - 1) * SIDE; }

  // Returns the offset to one of the nine tiles that a window overlaps, numbered in reading order.
  __device__ int offset(int neighbour) const {
    return (neighbour / 3 - 1) * across + neighbour % 3 - 1;
  }

  // Adds a tile to a round's list, whose length is `*listed`, unless it is there already.
  __device__ void activate(u32 tile, u32 round, u32* listed) const {
    if (atomicMax(&last_round[tile], round + 1) <= round)
      active[round % 2 * count + (atomicAdd(listed, 1) & ~ARRIVED)] = tile;
  }
};

// Finds which of the nine tiles of a window the next round might reach from the middle one. Lane k
// decides that for tile k. Bit r of a ballot is about row r of the window.
struct ReachTest {
  // The rows in which the left or right half of the middle tile is within 8 cells of this lane's
  // tile.
  u32 left_rows, right_rows;
  u32 near_corners;  // the cells of this lane's row that are within 8 straight moves of a corner
                     // tile

  __device__ ReachTest() {
    u32 rows = lane() < 3 ? 0x0000ffff : lane() < 6 ? ALL : lane() < 9 ? 0xffff0000 : 0;
    left_rows = lane() % 3 < 2 ? rows : 0;
    right_rows = lane() % 3 > 0 ? rows : 0;
    int from_middle = lane() < 16 ? 15 - lane() : lane() - 16;
    near_corners = low_bits(8 + from_middle) | ~low_bits(24 - from_middle);
  }

  __device__ bool is_near(u32 cells) const {
    return (__ballot_sync(ALL, cells & 0xffff) & left_rows) |
           (__ballot_sync(ALL, cells >> 16) & right_rows);
  }

  __device__ bool may_reach(u32 frontier) const {
    if (KING) return is_near(frontier);
    bool near = is_near(frontier);
    bool near_a_corner = is_near(frontier & near_corners);
    const int corner_tiles = 0b101000101;
    return (corner_tiles >> lane()) & 1 ? near_a_corner : near;
  }
};

// What a round finds in one row of a window.
struct Found {
  u32 reached;    // the cells that are reached in 0 to 7 steps
  u32 digits[3];  // the binary digits of those steps
  u32 later;      // the cells that are reached in up to 8 steps
};

// Returns a row of a window, from the low (0) or high (1) halves of three tiles' words. Each digit
// that `__byte_perm` is given picks a byte: 0 to 3 from its first word, and 4 to 7 from its second.
__device__ inline u32 join(u32 left, u32 own, u32 right, u32 half) {
  return __byte_perm(__byte_perm(left, right, 0x41 + half * 0x22), own, 0x1540 + half * 0x220);
}

// Runs one round on a window. Every cell counts the steps for which it has not been reached.
__device__ inline Found spread(u32 frontier, u32 open) {
  Found found = {0, {}, frontier};
  EACH(step, ROUND) {
    u32 reached = found.later;
    found.reached = reached;
    u32 across = reached | reached << 1 | reached >> 1;
    u32 moving = KING ? across : reached;  // the cells that spread up and down
    found.later =
        (across | __shfl_up_sync(ALL, moving, 1) | __shfl_down_sync(ALL, moving, 1)) & open;
    EACH(digit, 3) {
      if (step < ROUND - 1 && (step + 1) % (1 << digit) == 0) found.digits[digit] ^= ~reached;
    }
  }
  return found;
}

// Returns the greatest count among some cells, a digit at a time from the highest.
__device__ inline int find_max_steps(const Found& found, u32 cells) {
  int steps = 0;
  EACH(k, 3) {
    u32 with_digit = cells & found.digits[2 - k];
    if (with_digit) {
      cells = with_digit;
      steps += 4 >> k;
    }
  }
  return steps;
}

// Packs eight cells, from bit `first` on, into a word. It has a byte for each digit, and one for
// the cells that are not `fresh`, which means reached for the first time in this round.
__device__ inline u32 pack(const Found& found, u32 fresh, int first) {
  u32 pick = first / 8 * 0x11 + 0x40;  // selects the same byte of two words
  u32 low = __byte_perm(found.digits[0], found.digits[1], pick);
  return __byte_perm(low, __byte_perm(found.digits[2], ~fresh, pick), 0x5410);
}

// Returns the distance of one of those cells, in a round that began at distance `level`. It is at
// least `level` + 8 if the cell is not fresh. The product gathers the lowest bit of each byte.
__device__ inline int unpack(u32 packed, int cell, int level) {
  return level + ((((packed >> cell) & 0x01010101) * 0x01020408) >> 24);
}

// When a field is written, a lane has four rows of one column in each half of the tile. So each
// write of the warp goes to runs of eight cells.
__device__ inline u32 lane_row() { return lane() / 8 * 4; }
__device__ inline u32 lane_col() { return lane() % 8; }

// Fills a tile of a field with NO_PATH.
__device__ inline void clear_tile(const Job& job, int* field, const Tiles& tiles, u32 tile) {
  u32 row = tiles.top(tile) + lane_row();
  u32 col = tiles.left(tile) + lane_col();
  u32 cols = job.cols;
  int* cell = field + (row * cols + col);
  EACH(down, 4) {
    EACH(half, 2) {
      if (row + down < (u32)job.rows && col + 8 * half < cols) cell[8 * half] = NO_PATH;
    }
    cell += cols;
  }
}

// Writes the distances of the fresh cells of a tile. `cell` points to this lane's first cell.
__device__ inline void write(const Job& job, int* cell, const Found& found, u32 fresh, int level) {
  u32* packed = shared + threadIdx.x / 32 * 64;  // for each half of the tile, the window's rows
  __syncwarp();
  EACH(half, 2) packed[32 * half + lane()] = pack(found, fresh, 8 + 8 * half);
  __syncwarp();
  int max_steps = min(level + ROUND - 1, (int)job.limit);
  EACH(down, 4) {
    EACH(half, 2) {
      int steps = unpack(packed[32 * half + 8 + lane_row() + down], lane_col(), level);
      if (steps <= max_steps) cell[8 * half] = steps;
    }
    cell += (u32)job.cols;
  }
}

__device__ inline bool in_grid(const Job& job, const Tiles& tiles, u32 tile) {
  return tiles.top(tile) < job.rows && tiles.left(tile) < job.cols;
}

// Cuts an item's grid into tiles, and activates those around its sources.
__device__ inline void load_tiles(const Job& job, i64 item, const Tiles& tiles, u32* listed) {
  for (u32 tile = threadIdx.x; tile < tiles.count; tile += blockDim.x) {
    tiles.last_round[tile] = in_grid(job, tiles, tile) ? 0 : NEVER;
    tiles.corners[tile] = tiles.top(tile) * job.cols + tiles.left(tile);
  }
  __syncthreads();
  for (u32 tile = threadIdx.x / SIDE; tile < tiles.count; tile += blockDim.x / SIDE) {
    u32 row = tiles.top(tile) + threadIdx.x % SIDE;
    u32 col = tiles.left(tile);
    u32 cols = job.cols;
    u32 open = 0;
    u32 sources = 0;
    if (row < job.rows && col < cols) {
      open = ~read_cells(job.walls, item, row * cols + col) & low_bits(min(cols - col, (u32)SIDE));
      sources = read_sources(job, item, row * cols + col) & open;
    }
    tiles.rows[(i64)tile * SIDE + threadIdx.x % SIDE] = {open, sources};
    for (int k = 0; sources && k < 9; k++) tiles.activate(tile + tiles.offset(k), 0, listed);
  }
}

// Searches one item until its frontier is empty, it reaches the target or the limit, or it is
// postponed. A tile of a field is cleared just before its first cells are written, so that it is
// still in the cache for those. Tiles that are never reached are cleared last.
__device__ inline void search(const Job& job, const Schedule& schedule, Backlog* backlog, i64 item,
                              const Tiles& tiles) {
  // The counts of active tiles rotate: one is read, one is added to, and one is cleared. So a round
  // needs only one barrier.
  __shared__ u32 listed[3];
  int target = FIELDS ? 0 : job.targets[item];
  int farthest = 0;
  if (!FIELDS && threadIdx.x == 0) job.steps[item] = NO_PATH;
  if (target == BLOCKED) return;
  if (threadIdx.x < 3) listed[threadIdx.x] = 0;
  load_tiles(job, item, tiles, listed);

  u32 goal_row = target / (int)job.cols;
  u32 goal_col = target % (int)job.cols;
  u32 goal_tile = (goal_row / SIDE + 1) * tiles.across + goal_col / SIDE + 1;
  u32 goal_bit = lane() == 8 + goal_row % SIDE ? 1 << (8 + goal_col % SIDE) : 0;
  // This lane's row of any window: where it is stored, and which of its bits belong to the tile.
  int band = (lane() + 8) / SIDE;  // 0 above the tile, 1 within it and 2 below it
  Row* rows = tiles.rows + (i64)tiles.offset(3 * band + 1) * SIDE + (lane() + 8) % SIDE;
  u32 inside = band == 1 ? 0x00ffff00 : 0;
  ReachTest reach;
  int* field = job.fields + item * job.rows * job.cols;
  int* lane_cell = field + (lane_row() * job.cols + lane_col());  // in the grid's first tile

  u32 visits = 0;  // to tiles, in all the rounds so far
  for (u32 round = 0; round <= job.limit / ROUND; round++) {
    __syncthreads();
    u32 count = listed[round % 3];
    u32* next_count = &listed[(round + 1) % 3];
    u32 half = round % 2;
    if (!count || count & ARRIVED) break;
    if (round == (u32)schedule.trial_round && visits < round * (u32)schedule.min_tiles) {
      if (threadIdx.x == 0) backlog->postpone(item);
      return;
    }
    visits += count;
    if (threadIdx.x == 0) listed[(round + 2) % 3] = 0;

    // Each warp takes one active tile at a time.
    for (u32 at = threadIdx.x / 32; at < count; at += blockDim.x / 32) {
      u32 tile = tiles.active[half * tiles.count + at];
      Row* row = rows + (i64)tile * SIDE;
      Row left = row[-SIDE];
      Row own = *row;
      Row right = row[SIDE];
      u32 open = join(left.state, own.state, right.state, 0);
      u32 done = (own.state >> 8) & inside;
      u32 unreached = open & inside & ~done;
      u32 corner = tiles.corners[tile];
      if (!__any_sync(ALL, unreached)) continue;
      Found found = spread(join(left.frontiers, own.frontiers, right.frontiers, half), open);
      if (!__any_sync(ALL, found.later & unreached)) continue;

      // Store the new cells and the next frontier, and activate the tiles that it may reach.
      u32 fresh = found.reached & unreached;
      u32 frontier = found.later & unreached & ~fresh;
      if (inside)
        *row = {own.state | fresh << 8,
                __byte_perm(own.frontiers, frontier, half ? 0x3265 : 0x6510)};
      if (reach.may_reach(frontier))
        tiles.activate(tile + tiles.offset(lane()), round + 1, next_count);

      if (FIELDS && __any_sync(ALL, fresh)) {
        if (!__any_sync(ALL, done)) clear_tile(job, field, tiles, tile);
        write(job, lane_cell + corner, found, fresh, round * ROUND);
        if (job.farthest && fresh)
          farthest = max(farthest, (int)round * ROUND + find_max_steps(found, fresh));
      } else if (!FIELDS && tile == goal_tile && fresh & goal_bit) {
        job.steps[item] =
            unpack(pack(found, fresh, __ffs(goal_bit) - 1), goal_col % 8, round * ROUND);
        atomicOr(next_count, ARRIVED);
      }
    }
  }
  if (!FIELDS) return;
  __syncthreads();
  if (job.farthest) atomicMax(job.farthest, (u64)min(farthest, (int)job.limit));
  for (u32 tile = threadIdx.x / 32; tile < tiles.count; tile += blockDim.x / 32)
    if (in_grid(job, tiles, tile) &&
        !__any_sync(ALL, tiles.rows[(i64)tile * SIDE + lane() % SIDE].state >> 16))
      clear_tile(job, field, tiles, tile);
}

// Each block has its own `words` of `workspace`, and takes the next item whenever it is free.
extern "C" __global__ void __launch_bounds__(1024, 1)
    tiles(Job job, Schedule schedule, Backlog* backlog, i64 across, i64 count, u32* workspace,
          i64 words) {
  __shared__ i64 item;
  u32* rows = workspace + blockIdx.x * words;
  u32* active = rows + 2 * SIDE * count;
  u32* corners = active + 2 * count;
  u32* last_round = SHARED ? shared + 2 * blockDim.x : corners + count;
  Tiles tiles = {(u32)across, (u32)count, (Row*)rows, active, corners, last_round};
  for (;;) {
    if (threadIdx.x == 0) item = backlog->take(job, schedule);
    __syncthreads();
    if (item >= job.count) return;
    search(job, schedule, backlog, item, tiles);
    __syncthreads();
  }
}
