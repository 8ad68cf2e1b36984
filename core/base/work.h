// Counting a search's work. The count is also what stops a search: at its budget, or for a Ctrl-C.
#pragma once

#include <algorithm>
#include <exception>

#include "base/words.h"

namespace mazevec {

inline constexpr Index kUnlimited = Index{1} << 62;

struct OverBudget : std::exception {};

// The program that includes the core defines this. It is called every millisecond or so of work,
// and throws to stop that work.
void check_interrupts();

class Work {
 public:
  // Begins the count of the next search.
  void restart(Index budget = kUnlimited) { expanded_ = 0, budget_ = budget; }
  Index expanded() const { return expanded_; }

  // Counts work that users see, as `Solution.expanded`.
  void expand(Index count) {
    if ((expanded_ += count) > budget_) [[unlikely]]
      throw OverBudget{};
    pass(count);
  }

  // Counts only the time, as about so many cells.
  void pass(Index cells) {
    if ((until_heed_ -= cells) < 0) [[unlikely]] {
      until_heed_ = kBetweenHeeds;
      check_interrupts();
    }
  }

 private:
  static constexpr Index kBetweenHeeds = 1 << 15;
  Index expanded_ = 0, budget_ = kUnlimited, until_heed_ = kBetweenHeeds;
};

// `std::fill_n`, for arrays so large that it must not go unheeding.
template <class T>
void fill_with(T* items, Index count, T value, Work& work) {
  constexpr Index kAtOnce = 1 << 16;
  for (Index done = 0; done < count; done += kAtOnce) {
    std::fill_n(items + done, std::min(count - done, kAtOnce), value);
    work.pass(std::min(count - done, kAtOnce) / 16);
  }
}

}  // namespace mazevec
