// The kernels that one thread uses on grids of one kind, and the shelves where those wait between
// calls, so that the next search finds its memory made and its map prepared.
#pragma once

#include <atomic>
#include <chrono>

#include "engine/kernels.h"

namespace mazevec {

class Workspace {
 public:
  const Shape shape;
  const Rules rules;
  Index bytes = 0;               // that its kernels hold
  double preparing_seconds = 0;  // counted only where `is_timed`
  bool is_timed = false;

  // Room for what an operation needs on the way to its answer.
  List<int32_t> path;
  List<Cell> targets;
  List<uint8_t> field;
  Packer packer;

  Workspace(const Shape& of, const Rules& with) : shape(of), rules(with) {}

  // Returns a kernel that is prepared for a layer.
  template <class Wanted = Kernel>
  Wanted& ready(Name name, const Layer& layer, Work& work) {
    Slot& slot = slots_[size_t(name)];
    if (slot.layer != layer.identity) {
      using Clock = std::chrono::steady_clock;
      const auto began = is_timed ? Clock::now() : Clock::time_point();
      if (!slot.kernel) slot.kernel = entry_of(name).make(shape, rules);
      slot.kernel->prepare(layer, work);
      slot.layer = layer.identity;
      if (is_timed)
        preparing_seconds += std::chrono::duration<double>(Clock::now() - began).count();
    }
    return static_cast<Wanted&>(*slot.kernel);
  }

  // A kernel that gave up on a huge grid would only add its memory to that of the next.
  void drop_if_large(Name name) {
    if (shape.cells() > kLargeGrid) slots_[size_t(name)] = {};
  }

 private:
  static constexpr Index kLargeGrid = 1 << 24;

  struct Slot {
    std::unique_ptr<Kernel> kernel;
    Word layer = 0;
  };
  std::array<Slot, kKernels.size()> slots_;
};

// Idle work spaces. It takes no lock, so a fork finds it usable at any moment.
template <size_t Size>
class Shelf {
 public:
  Shelf() = default;
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf() { clear(); }

  void clear() {
    while (take()) continue;
  }

  std::unique_ptr<Workspace> take() {
    for (auto& place : places_)
      if (place.load(std::memory_order_relaxed))
        if (Workspace* found = place.exchange(nullptr)) return std::unique_ptr<Workspace>(found);
    return nullptr;
  }

  // If it is full, the work space is freed.
  void put(std::unique_ptr<Workspace> space) {
    for (auto& place : places_)
      if (Workspace* none = nullptr; place.compare_exchange_strong(none, space.get())) {
        [[maybe_unused]] const Workspace* shelved = space.release();
        return;
      }
  }

 private:
  std::array<std::atomic<Workspace*>, Size> places_{};
};

// What grids that keep nothing have left behind. A loop over grids of one shape then allocates, and
// faults in, no memory at all. It is never destroyed, since a thread may use it as the process
// ends.
class Spares {
 public:
  Spares() noexcept = default;

  std::unique_ptr<Workspace> take(const Shape& shape, const Rules& rules) {
    std::unique_ptr<Workspace> space = shelf_->take();
    if (!space || !(space->shape == shape && space->rules == rules)) {
      space.reset();
      space = std::make_unique<Workspace>(shape, rules);
    }
    space->preparing_seconds = 0;
    return space;
  }

  void put(std::unique_ptr<Workspace> space) {
    if (space->bytes <= kMostBytes) shelf_->put(std::move(space));
  }

  void clear() { shelf_->clear(); }

 private:
  static constexpr Index kMostBytes = 32 << 20;
  alignas(Shelf<4>) std::array<std::byte, sizeof(Shelf<4>)> room_{};
  Shelf<4>* shelf_ = ::new (room_.data()) Shelf<4>;
};

inline Spares spares;

// Returns the first of so many identities that no layer has had.
inline Word draw_identities(Index count) {
  static constinit std::atomic<Word> next{1};
  return next.fetch_add(count, std::memory_order_relaxed);
}

// What a `Map` keeps: a work space for each thread that has searched it at once.
struct Kept {
  const Word identity;
  Shelf<64> shelf;

  explicit Kept(Index layers) : identity(draw_identities(layers)) {}
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() {
    while (auto space = shelf.take()) spares.put(std::move(space));
  }
};

}  // namespace mazevec
