// Counts the work of a search. Counting is also how a search is stopped: when it exceeds its
// budget, or when a periodic check finds an interrupt such as Ctrl-C.
#pragma once

#include <algorithm>
#include <exception>

#include "base/words.h"

namespace mazevec {

inline constexpr Index kUnlimited = Index{1} << 62;

struct OverBudget : std::exception {};

// The program that includes the core defines this. It is called after about each millisecond of
// work, and throws to stop that work.
void check_interrupts();

class Work {
 public:
  // Starts counting for a new search.
  void restart(Index budget = kUnlimited) {
    expanded_ = 0;
    budget_ = budget;
  }
  Index expanded() const { return expanded_; }

  // Counts work that is reported as `Solution.expanded`, and is limited by the budget.
  void expand(Index count) {
    expanded_ += count;
    if (expanded_ > budget_) [[unlikely]]
      throw OverBudget{};
    tick(count);
  }

  // Counts work only toward the next check for interrupts. The unit is about the time of one cell.
  void tick(Index cells) {
    until_check_ -= cells;
    if (until_check_ < 0) [[unlikely]] {
      until_check_ = kCellsBetweenChecks;
      check_interrupts();
    }
  }

 private:
  static constexpr Index kCellsBetweenChecks = 1 << 15;
  Index expanded_ = 0, budget_ = kUnlimited, until_check_ = kCellsBetweenChecks;
};

// Calls `body(begin, end)` on consecutive ranges of `count` items, and checks for interrupts
// between them. It is for simple passes over arrays that may be huge. Each `begin` is a multiple
// of 64.
template <class Body>
void for_each_chunk(Index count, Work& work, const Body& body) {
  constexpr Index kChunk = 1 << 16;
  for (Index begin = 0; begin < count; begin += kChunk) {
    const Index end = std::min(begin + kChunk, count);
    body(begin, end);
    work.tick((end - begin) / 16);
  }
}

// Like `std::fill_n`, but it checks for interrupts.
template <class T>
void fill_with(T* items, Index count, T value, Work& work) {
  for_each_chunk(count, work,
                 [=](Index begin, Index end) { std::fill(items + begin, items + end, value); });
}

}  // namespace mazevec
