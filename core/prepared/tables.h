// The cache of tables: read-only data that kernels build from a grid, such as its bit planes.
//
// A kernel calls `tables.get<RowBits>(layer, work)`, and need not know who owns the result:
//
//     a Map                      The grid owns it, in its `SharedTables`. It is built once, and
//                                every thread reads that one copy.
//     a layer of a stack,        The thread's `TableCache` owns it, and builds it again in the same
//     or a single-use grid       buffers for the next layer. So nothing is allocated for each item.
//
// There is no lock, since a fork could inherit one in its held state. A thread builds a table in
// private, and publishes it with one compare-and-swap. If several threads find a table missing at
// the same moment, each builds it, and all but the first to finish discard their copies.
#pragma once

#include <atomic>
#include <memory>

#include "base/memory.h"
#include "base/work.h"
#include "grid/grid.h"

namespace mazevec {

enum class TableId : uint8_t {
  kPaddedCells,
  kExits,
  kBackwardExits,
  kCostSurvey,
  kRowBits,
  kJumpLines,
  kOpenStrips,
};
inline constexpr size_t kTableCount = size_t(TableId::kOpenStrips) + 1;

// The base class of tables. Each has a `kId`, a constructor from a shape and rules, and a method
// `build(layer, work, ...)` that may be called again for another layer.
class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

 private:
  friend class SharedTables;
  friend class TableCache;

  Word layer_ = 0;  // the identity of the layer that it was built from
  Index bytes_ = 0;
};

// The tables of one grid. Any number of threads may use it at once.
class SharedTables {
 public:
  SharedTables() = default;
  SharedTables(const SharedTables&) = delete;
  SharedTables& operator=(const SharedTables&) = delete;
  ~SharedTables() {
    for (size_t id = 0; id < kTableCount; ++id) take(id);
  }

  const Table* find(size_t id) const { return tables_[id].load(std::memory_order_acquire); }

  // Stores a table, unless another thread already has. Returns the one that is stored.
  const Table* publish(size_t id, std::unique_ptr<Table> table) {
    Table* existing = nullptr;
    if (!tables_[id].compare_exchange_strong(existing, table.get())) return existing;
    bytes_held -= table->bytes_;  // they no longer count as this thread's
    return table.release();
  }

  // Removes a table. No search of the grid may follow.
  std::unique_ptr<Table> take(size_t id) {
    return std::unique_ptr<Table>(tables_[id].exchange(nullptr));
  }

  Index bytes() const {
    Index total = 0;
    for (size_t id = 0; id < kTableCount; ++id)
      if (const Table* table = find(id)) total += table->bytes_;
    return total;
  }

 private:
  std::array<std::atomic<Table*>, kTableCount> tables_{};
};

// One thread's access to tables, for grids of one shape and one set of rules.
class TableCache {
 public:
  using Set = uint32_t;  // a bit for each `TableId`

  TableCache(const Shape& shape, const Rules& rules) : shape_(shape), rules_(rules) {}

  // Sets where tables are looked up and published from now on. With null they stay private.
  void share_with(SharedTables* shared) { shared_ = shared; }

  // Returns a table of a layer, and builds it if necessary. `inputs` are passed on to `build`.
  template <class Wanted, class... Inputs>
  const Wanted& get(const Layer& layer, Work& work, const Inputs&... inputs) {
    constexpr auto kId = size_t(Wanted::kId);
    requested_ |= Set{1} << kId;
    if (const Table* found = shared_ ? shared_->find(kId) : nullptr)
      return static_cast<const Wanted&>(*found);

    std::unique_ptr<Table>& own = tables_[kId];
    if (!own || own->layer_ != layer.identity) {
      const Index held_before = bytes_held;
      if (!own) own = std::make_unique<Wanted>(shape_, rules_);
      static_cast<Wanted&>(*own).build(layer, work, inputs...);
      own->layer_ = layer.identity;
      own->bytes_ += bytes_held - held_before;
    }
    const Table* table = shared_ ? shared_->publish(kId, std::move(own)) : own.get();
    return static_cast<const Wanted&>(*table);
  }

  // Returns the tables that `get` was asked for since the last call of this.
  Set take_requested() { return std::exchange(requested_, 0); }

  // Frees the private copies of some tables.
  void discard(Set tables) {
    for (; tables; tables &= tables - 1) tables_[lowest_bit(tables)].reset();
  }

  // Takes the tables of a grid that is being destroyed, to reuse their buffers. Returns the bytes
  // that this cache gained.
  Index recycle(SharedTables& shared) {
    Index gained = 0;
    for (size_t id = 0; id < kTableCount; ++id) {
      if (tables_[id]) continue;
      tables_[id] = shared.take(id);
      if (tables_[id]) gained += tables_[id]->bytes_;
    }
    return gained;
  }

 private:
  Shape shape_;
  Rules rules_;
  SharedTables* shared_ = nullptr;
  std::array<std::unique_ptr<Table>, kTableCount> tables_;
  Set requested_ = 0;
};

}  // namespace mazevec
