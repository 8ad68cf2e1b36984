// A workspace holds the kernels and buffers of one thread, for grids of one shape and one set of
// rules. Between calls it waits in a pool, so that the next search finds its memory allocated.
#pragma once

#include <atomic>
#include <chrono>

#include "engine/kernels.h"
#include "prepared/tables.h"
#include "tuning.h"

namespace mazevec {

class Workspace {
 public:
  const Shape shape;
  const Rules rules;
  TableCache tables;
  Index bytes = 0;               // the memory that it holds
  double preparing_seconds = 0;  // counted only while `is_timed`
  bool is_timed = false;

  // Buffers for the intermediate results of operations.
  List<int32_t> path;
  List<Index> sources;
  List<Cell> targets;
  List<uint8_t> field;
  LazyPacker packer;

  Workspace(const Shape& of, const Rules& with) : shape(of), rules(with), tables(of, with) {}

  // Returns a kernel that is prepared for a layer.
  template <class Wanted = Kernel>
  Wanted& get_kernel(Name name, const Layer& layer, Work& work) {
    // Kernels share tables, and any of them may rebuild one for another layer. So each change of
    // layer starts a new epoch, in which all kernels must prepare again.
    if (layer_ != layer.identity) {
      layer_ = layer.identity;
      ++epoch_;
    }
    Slot& slot = slots_[size_t(name)];
    if (slot.epoch != epoch_) {
      using Clock = std::chrono::steady_clock;
      const auto began = is_timed ? Clock::now() : Clock::time_point();
      if (!slot.kernel) slot.kernel = entry_of(name).make(shape, rules);
      slot.kernel->prepare(layer, tables, work);
      slot.tables |= tables.take_requested();
      slot.epoch = epoch_;
      if (is_timed)
        preparing_seconds += std::chrono::duration<double>(Clock::now() - began).count();
    }
    return static_cast<Wanted&>(*slot.kernel);
  }

  // On a grid of over so many cells, frees a kernel that gave up and the private tables that only
  // it uses. They would just add to the peak memory of the next kernel.
  void free_if_larger(Name name, Index cells) {
    if (shape.cells() <= cells) return;
    TableCache::Set unused = slots_[size_t(name)].tables;
    slots_[size_t(name)] = {};
    for (const Slot& slot : slots_) unused &= ~slot.tables;
    tables.discard(unused);
  }

 private:
  struct Slot {
    std::unique_ptr<Kernel> kernel;
    Word epoch = 0;              // in which it last prepared
    TableCache::Set tables = 0;  // those that it may point to
  };
  std::array<Slot, kKernels.size()> slots_;
  Word layer_ = 0;  // the identity of the current layer
  Word epoch_ = 0;
};

// Idle workspaces. It takes no lock, so it is usable after a fork at any moment.
template <size_t Capacity>
class WorkspacePool {
 public:
  WorkspacePool() = default;
  WorkspacePool(const WorkspacePool&) = delete;
  WorkspacePool& operator=(const WorkspacePool&) = delete;
  ~WorkspacePool() { clear(); }

  void clear() {
    while (take()) continue;
  }

  // Returns null if the pool is empty.
  std::unique_ptr<Workspace> take() {
    for (auto& slot : slots_) {
      if (!slot.load(std::memory_order_relaxed)) continue;
      if (Workspace* found = slot.exchange(nullptr)) return std::unique_ptr<Workspace>(found);
    }
    return nullptr;
  }

  // If the pool is full, the workspace is freed.
  void put(std::unique_ptr<Workspace> workspace) {
    for (auto& slot : slots_) {
      Workspace* empty = nullptr;
      if (!slot.compare_exchange_strong(empty, workspace.get())) continue;
      [[maybe_unused]] const Workspace* pooled = workspace.release();
      return;
    }
  }

 private:
  std::array<std::atomic<Workspace*>, Capacity> slots_{};
};

// The workspaces that belong to no grid. With them, a loop over single-use grids of one shape
// allocates no memory and causes no page faults. The pool is never destroyed, since a thread may
// still use it while the process exits.
class SpareWorkspaces {
 public:
  SpareWorkspaces() noexcept = default;

  std::unique_ptr<Workspace> take(const Shape& shape, const Rules& rules) {
    std::unique_ptr<Workspace> workspace = pool_->take();
    if (!workspace || !(workspace->shape == shape && workspace->rules == rules)) {
      workspace.reset();
      workspace = std::make_unique<Workspace>(shape, rules);
    }
    workspace->preparing_seconds = 0;
    return workspace;
  }

  void put(std::unique_ptr<Workspace> workspace) {
    if (workspace->bytes <= tuning::kMaxSpareBytes) pool_->put(std::move(workspace));
  }

  void clear() { pool_->clear(); }

 private:
  using Pool = WorkspacePool<4>;
  alignas(Pool) std::array<std::byte, sizeof(Pool)> storage_{};
  Pool* pool_ = ::new (storage_.data()) Pool;
};

inline SpareWorkspaces spare_workspaces;

// Reserves `count` identities that no layer has had, and returns the first.
inline Word reserve_identities(Index count) {
  static constinit std::atomic<Word> next{1};
  return next.fetch_add(count, std::memory_order_relaxed);
}

// What the grid of a `Map` owns between calls: one copy of each prepared table, and a workspace for
// each of the threads that have searched it at the same time.
struct GridCache {
  const Word identity;  // of its first layer
  SharedTables tables;  // empty for a stack, whose tables are rebuilt for each layer
  WorkspacePool<64> workspaces;

  explicit GridCache(Index layers) : identity(reserve_identities(layers)) {}
  GridCache(const GridCache&) = delete;
  GridCache& operator=(const GridCache&) = delete;

  // The next grid of this shape can reuse the memory.
  ~GridCache() {
    while (auto workspace = workspaces.take()) {
      workspace->bytes += workspace->tables.recycle(tables);
      spare_workspaces.put(std::move(workspace));
    }
  }

  struct Spent {
    double seconds;
    Index bytes;
  };

  // Returns what the searches so far have spent on preparing: the tables, and one workspace.
  Spent measure() {
    Spent spent{0, tables.bytes()};
    if (auto workspace = workspaces.take()) {
      spent.seconds = workspace->preparing_seconds;
      spent.bytes += workspace->bytes;
      workspaces.put(std::move(workspace));
    }
    return spent;
  }
};

}  // namespace mazevec
