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

// Like `std::fill_n`, but it checks for interrupts, since the array may be huge.
template <class T>
void fill_with(T* items, Index count, T value, Work& work) {
  constexpr Index kChunk = 1 << 16;
  for (Index done = 0; done < count; done += kChunk) {
    std::fill_n(items + done, std::min(count - done, kChunk), value);
    work.tick(std::min(count - done, kChunk) / 16);
  }
}

}  // namespace mazevec
