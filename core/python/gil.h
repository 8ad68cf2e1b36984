// Releasing Python's global interpreter lock (GIL) during long work, while still checking for
// interrupts such as Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <utility>

#include "base/work.h"

namespace mazevec {

// `PyEval_RestoreThread`, made safe for daemon threads. See `take_gil.cpp`.
void take_gil(PyThreadState* state);

// The C library allocates a thread's thread-local data on its first use, and aborts the process if
// it cannot. The C++ runtime first uses its share when the thread throws an exception, which may be
// `std::bad_alloc`. So this uses that data and the core's own, before a search takes any memory.
inline void allocate_thread_locals() {
  static thread_local volatile int touched = -1;
  if (touched < 0) touched = std::uncaught_exceptions();
}

// Releases the GIL for its lifetime, during which its thread may touch no Python object.
class WithoutGil {
 public:
  // A Python function that raises if this thread's work has been cancelled.
  static inline PyObject* interrupt_check = nullptr;

  // Work on fewer cells keeps the GIL: it is over before another thread could make use of it.
  static constexpr Index kLeastCells = 1 << 13;

  explicit WithoutGil(Index cells) {
    allocate_thread_locals();
    if (cells < kLeastCells) return;
    state_ = PyEval_SaveThread();
    current = this;
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    if (current == this) current = nullptr;
    if (state_) acquire();
  }

  // At most once in each `kInterval`, takes the GIL to run signal handlers and `interrupt_check`.
  // An exception from either ends the work.
  static void check_interrupts() {
    if (!current) return;
    WithoutGil& self = *current;
    const auto now = Clock::now();
    if (self.next_check_ == Clock::time_point()) self.next_check_ = now + kInterval;
    if (now < self.next_check_) return;
    current = nullptr;
    self.acquire();
    if (PyErr_CheckSignals() < 0) throw nanobind::python_error();
    if (interrupt_check) nanobind::handle{interrupt_check}();
    self.state_ = PyEval_SaveThread();
    self.next_check_ = Clock::now() + kInterval;
    current = &self;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};
  static inline thread_local WithoutGil* current = nullptr;

  void acquire() { take_gil(std::exchange(state_, nullptr)); }

  PyThreadState* state_ = nullptr;
  Clock::time_point next_check_;
};

}  // namespace mazevec
