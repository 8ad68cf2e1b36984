// The containers that kernels use. A failed allocation throws `std::bad_alloc`.
#pragma once

#include <algorithm>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "base/words.h"

namespace mazevec {

// The program that includes the core defines these three. The Python module uses Python's
// allocator, so that `tracemalloc` sees the memory.
void* allocate(size_t bytes, bool zeroed);
void* reallocate(void* memory, size_t bytes);
void deallocate(void* memory);

// The bytes that this thread has allocated, minus those it has freed. Only differences matter.
inline thread_local Index bytes_held = 0;

// Throws if an allocation failed. For a large one it asks for huge pages, to reduce page faults.
inline char* check_allocation(void* memory, [[maybe_unused]] size_t bytes) {
  if (!memory) throw std::bad_alloc();
#if defined(MADV_HUGEPAGE)
  constexpr size_t kPage = 4096, kLarge = 4 << 20;
  const size_t before = reinterpret_cast<uintptr_t>(memory) % kPage;
  if (bytes >= kLarge) madvise(static_cast<char*>(memory) - before, bytes + before, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(memory);
}

enum class Start : uint8_t { kUnset, kZeroed };

// A fixed-size array of items that need no constructor, aligned to a cache line.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Index size, Start start) : size_(size) {
    const size_t bytes = size * sizeof(T) + kLine;
    memory_ = check_allocation(allocate(bytes, start == Start::kZeroed), bytes);
    items_ = reinterpret_cast<T*>(memory_ + -reinterpret_cast<uintptr_t>(memory_) % kLine);
    bytes_held += size_ * Index(sizeof(T));
  }
  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(Array&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Array() {
    if (!memory_) return;
    bytes_held -= size_ * Index(sizeof(T));
    deallocate(memory_);
  }

  T& operator[](Index at) const { return items_[at]; }
  T* data() const { return items_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  Index size() const { return size_; }
  void zero() { std::memset(static_cast<void*>(items_), 0, size_ * sizeof(T)); }

 private:
  static constexpr size_t kLine = 64;
  char* memory_ = nullptr;
  T* items_ = nullptr;
  Index size_ = 0;
};

// A growable array. Unlike `std::vector`, it lets a loop write past its end, within the reserved
// capacity, and then set the end. So a loop can write every candidate, and keep only some of them
// by advancing a pointer, with no branch.
template <class T>
class List {
 public:
  T& operator[](Index at) const { return items_[at]; }
  T* begin() const { return items_.data(); }
  T* end() const { return begin() + size_; }
  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Reserves capacity for `more` items after the end, and returns the end. The items may move.
  T* reserve_more(Index more) {
    if (size_ + more > items_.size()) [[unlikely]]
      grow(size_ + more);
    return end();
  }
  void set_end(const T* end) { size_ = end - begin(); }
  void push(T item) {
    *reserve_more(1) = item;
    ++size_;
  }
  T pop() { return items_[--size_]; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow(Index least) {
    Array<T> larger(std::max<Index>(least + least / 2, 16), Start::kUnset);
    if (size_)
      std::memcpy(static_cast<void*>(larger.data()), static_cast<void*>(begin()),
                  size_ * sizeof(T));
    items_ = std::move(larger);
  }

  Array<T> items_;
  Index size_ = 0;
};

// A binary min-heap, ordered by `<`.
template <class T>
class Heap {
 public:
  bool empty() const { return items_.empty(); }
  Index size() const { return items_.size(); }
  const T& top() const { return items_[0]; }
  void clear() { items_.clear(); }

  void push(T item) {
    items_.push(item);
    rise(size() - 1, item);
  }

  // The gap at the root sinks to a leaf along the smaller children, which needs no branch. Then the
  // last item rises from there.
  T pop() {
    const T least = items_[0];
    const T last = items_.pop();
    Index gap = 0;
    for (Index child = 1; child < size(); child = 2 * child + 1) {
      child += items_[child + 1] < items_[child];  // at worst this reads the old slot of `last`
      if (child == size()) break;
      items_[gap] = items_[child];
      gap = child;
    }
    rise(gap, last);
    return least;
  }

 private:
  void rise(Index gap, const T& item) {
    for (; gap && item < items_[(gap - 1) / 2]; gap = (gap - 1) / 2)
      items_[gap] = items_[(gap - 1) / 2];
    items_[gap] = item;
  }

  List<T> items_;
};

}  // namespace mazevec
