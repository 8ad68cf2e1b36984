// Labels that are derived from a job's fields, which hold the distances to the goals.

const int MOVES = KING ? 8 : 4;

// Returns whether a move goes from a cell of a field to one that is a step nearer to the goal.
__device__ inline bool is_downhill(const Job& job, const int* cell, int row, int col, int move) {
  int down = rows_moved(move);
  int right = cols_moved(move);
  int cols = job.cols;
  bool inside = (u32)(row + down) < (u32)job.rows && (u32)(col + right) < (u32)cols;
  return *cell > 0 && inside && cell[down * cols + right] == *cell - 1;
}

// Marks one shortest path. Each thread takes an item, and walks from its start, always by the first
// best move. `masks` must start as false.
extern "C" __global__ void walk(Job job, const int* starts, bool* __restrict__ masks) {
  i64 item = thread_number();
  if (item >= job.count || starts[item] == BLOCKED) return;
  int cols = job.cols;
  int row = starts[item] / cols;
  int col = starts[item] % cols;
  i64 at = item * job.rows * cols + starts[item];
  for (int remaining = job.fields[at]; remaining >= 0; remaining--) {
    masks[at] = true;
    int best = 0;
    for (int move = MOVES - 1; move >= 0; move--)
      if (is_downhill(job, job.fields + at, row, col, move)) best = move;
    row += rows_moved(best);
    col += cols_moved(best);
    at += rows_moved(best) * cols + cols_moved(best);
  }
}

// In the next two kernels each thread takes a cell. A job has fewer than 2³² cells.

// Marks every shortest path. A cell is on one if its distances from the start and to the goal add
// up to the distance between those two.
extern "C" __global__ void between(Job job, const int* starts, const int* from_starts,
                                   bool* masks) {
  u32 cells = job.rows * job.cols;
  u32 at = thread_number();
  u32 item = at / cells;
  if (item >= job.count) return;
  int best = starts[item] == BLOCKED ? NO_PATH : job.fields[item * cells + starts[item]];
  masks[at] = best != NO_PATH && job.fields[at] + from_starts[at] == best;
}

// Marks the best moves.
extern "C" __global__ void downhill(Job job, bool* __restrict__ moves) {
  u32 cols = job.cols;
  u32 cells = job.rows * cols;
  u32 at = thread_number();
  u32 item = at / cells;
  u32 flat = at % cells;
  if (item >= job.count) return;
  for (int move = 0; move < MOVES; move++)
    moves[((i64)item * MOVES + move) * cells + flat] =
        is_downhill(job, job.fields + at, flat / cols, flat % cols, move);
}
