// Enough of CUDA to run mazevec's kernels on the CPU, unchanged. Each thread of a block is a fibre,
// which gives way at every barrier, shuffle, vote and atomic. The fibres take turns in an order that
// is shuffled each time round, so a missing barrier shows as a wrong answer.

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <utility>

#define __global__
#define __device__
#define __launch_bounds__(...)
#define __shared__ thread_local  // static inside a function, and yet allowed after `extern`

using std::max;
using std::min;

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
static struct {
    unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

const int THREADS = 1024, STACK = 1 << 16, SHARED_WORDS = 1 << 16;
const unsigned POISON = 0xabababab;
enum Outcome { DONE, WRONG_ARGUMENTS, DEADLOCK, PAST_SHARED };

struct Barrier {
    unsigned arrived, round;
};
static jmp_buf scheduler, fibres[THREADS];
static bool made[THREADS], finished[THREADS], progress;
static Barrier block, warps[THREADS / 32];
static unsigned posted[2][THREADS];
static void (*body)(void**);
static void** arguments;

static void give_way() {
    if (!_setjmp(fibres[threadIdx.x])) _longjmp(scheduler, 1);
}

static void wait(Barrier& barrier, unsigned threads) {
    unsigned round = barrier.round;
    progress = true;
    if (++barrier.arrived == threads) barrier = {0, round + 1};
    while (barrier.round == round) give_way();
}

// Let every lane post a word, and return all 32.
static const unsigned* exchange(unsigned word) {
    Barrier& warp = warps[threadIdx.x / 32];
    unsigned* words = posted[warp.round & 1];
    words[threadIdx.x] = word;
    wait(warp, 32);
    return words + threadIdx.x / 32 * 32;
}

template <typename T, typename Change>
static T update(T* at, Change change) {
    progress = true;
    give_way();
    progress = true;
    return std::exchange(*at, change(*at));
}

static void live() {
    for (;;) {
        body(arguments);
        progress = finished[threadIdx.x] = true;
        give_way();
    }
}

static void resume(unsigned thread) {
    threadIdx.x = thread;
    if (_setjmp(scheduler)) return;
    if (std::exchange(made[thread], true)) _longjmp(fibres[thread], 1);
    ucontext_t context;  // only for the first entry: a swap of contexts costs a system call
    getcontext(&context);
    context.uc_stack = {mmap(nullptr, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, STACK};
    makecontext(&context, live, 0);
    setcontext(&context);
}

}  // namespace emulator

alignas(16) thread_local unsigned shared[emulator::SHARED_WORDS];

namespace emulator {

template <typename... Types, size_t... K>
static void call(void (*kernel)(Types...), void** values, std::index_sequence<K...>) {
    kernel(*(Types*)values[K]...);
}

template <auto kernel, typename... Types>
static Outcome run(void (*)(Types...), const long* shape, void** values, const long* sizes) {
    static unsigned long dice = 1;
    const long wanted[] = {sizeof(Types)..., 0};
    if (!std::equal(wanted, wanted + sizeof...(Types) + 1, sizes)) return WRONG_ARGUMENTS;
    body = [](void** values) { call(kernel, values, std::index_sequence_for<Types...>()); };
    arguments = values, gridDim.x = shape[0], blockDim.x = shape[1];
    unsigned order[THREADS], *past = shared + shape[2] / 4;
    for (blockIdx.x = gridDim.x; blockIdx.x-- > 0;) {
        std::fill(shared, past + 64, POISON);
        for (unsigned thread = 0; thread < blockDim.x; thread++) order[thread] = thread, finished[thread] = false;
        for (unsigned* end = order + blockDim.x; end > order;) {
            for (int k = 1; k < end - order; k++)
                std::swap(order[k], order[((dice = dice * 6364136223846793005 + 1) >> 33) % (k + 1)]);
            progress = false;
            std::for_each(order, end, resume);
            if (!progress) return DEADLOCK;
            end = std::remove_if(order, end, [](unsigned thread) { return finished[thread]; });
        }
        if (std::count(past, past + 64, POISON) < 64) return PAST_SHARED;
    }
    return DONE;
}

}  // namespace emulator

#define EXPORT(kernel)                                                                          \
    extern "C" __attribute__((visibility("default"))) int launch_##kernel(                      \
        const long* shape, void** values, const long* sizes) {                                  \
        return emulator::run<kernel>(kernel, shape, values, sizes);                             \
    }

static void __syncthreads() { emulator::wait(emulator::block, blockDim.x); }
static void __syncwarp() { emulator::exchange(0); }
static unsigned __shfl_up_sync(unsigned, unsigned word, int by) {
    int lane = threadIdx.x % 32;
    return emulator::exchange(word)[lane >= by ? lane - by : lane];
}
static unsigned __shfl_down_sync(unsigned, unsigned word, int by) {
    int lane = threadIdx.x % 32;
    return emulator::exchange(word)[lane + by < 32 ? lane + by : lane];
}
static unsigned __ballot_sync(unsigned, unsigned word) {
    const unsigned* words = emulator::exchange(word);
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++) votes |= unsigned(words[lane] != 0) << lane;
    return votes;
}
static bool __any_sync(unsigned lanes, unsigned word) { return __ballot_sync(lanes, word); }

template <typename T, typename U> T atomicAdd(T* at, U by) { return emulator::update(at, [=](T old) { return old + by; }); }
template <typename T> T atomicAnd(T* at, T by) { return emulator::update(at, [=](T old) { return old & by; }); }
template <typename T> T atomicOr(T* at, T by) { return emulator::update(at, [=](T old) { return old | by; }); }
template <typename T> T atomicMax(T* at, T by) { return emulator::update(at, [=](T old) { return max(old, by); }); }

static int __ffs(unsigned word) { return __builtin_ffs(word); }
static int __popc(unsigned word) { return __builtin_popcount(word); }
static unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
    unsigned word = 0;
    for (int k = 0; k < 4; k++) word |= (((unsigned long)high << 32 | low) >> (picks >> 4 * k & 7) * 8 & 0xff) << 8 * k;
    return word;
}
static unsigned __funnelshift_l(unsigned low, unsigned high, int by) { return ((unsigned long)high << 32 | low) << by >> 32; }
static unsigned __funnelshift_r(unsigned low, unsigned high, int by) { return ((unsigned long)high << 32 | low) >> by; }
