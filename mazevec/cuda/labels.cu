// Labels that are read off a job's fields, whose waves came from the goals.

const int MOVES = KING ? 8 : 4;

// Say whether a move leads from a cell to one that is a step nearer to the goal.
__device__ inline bool is_downhill(const Job& job, const int* cell, int row, int col, int move) {
    int down = rows_moved(move), right = cols_moved(move), cols = job.cols;
    bool inside = (u32)(row + down) < (u32)job.rows && (u32)(col + right) < (u32)cols;
    return *cell > 0 && inside && cell[down * cols + right] == *cell - 1;
}

// A thread takes an item, and walks from its start by the first best move. `masks` starts as false.
extern "C" __global__ void walk(Job job, const int* starts, bool* __restrict__ masks) {
    i64 item = thread_number();
    if (item >= job.count || starts[item] == BLOCKED) return;
    int cols = job.cols, row = starts[item] / cols, col = starts[item] % cols;
    i64 at = item * job.rows * cols + starts[item];
    for (int left = job.fields[at]; left >= 0; left--) {
        masks[at] = true;
        int best = 0;
        for (int move = MOVES - 1; move >= 0; move--)
            if (is_downhill(job, job.fields + at, row, col, move)) best = move;
        row += rows_moved(best), col += cols_moved(best);
        at += rows_moved(best) * cols + cols_moved(best);
    }
}

// In the next two a thread takes a cell, and a job has fewer than 2³² of them.

// A cell is on a best path if its steps from the two ends add up to those between them.
extern "C" __global__ void between(Job job, const int* starts, const int* from_starts, bool* masks) {
    u32 cells = job.rows * job.cols, at = thread_number(), item = at / cells;
    if (item >= job.count) return;
    int best = starts[item] == BLOCKED ? NO_PATH : job.fields[item * cells + starts[item]];
    masks[at] = best != NO_PATH && job.fields[at] + from_starts[at] == best;
}

extern "C" __global__ void downhill(Job job, bool* __restrict__ moves) {
    u32 cols = job.cols, cells = job.rows * cols, at = thread_number(), item = at / cells, place = at % cells;
    if (item >= job.count) return;
    for (int move = 0; move < MOVES; move++)
        moves[((i64)item * MOVES + move) * cells + place] =
            is_downhill(job, job.fields + at, place / cols, place % cols, move);
}
