// Letting go of the interpreter during long work, and hearing a Ctrl-C all the same.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

#include "base/work.h"

namespace mazevec {

// While one of these lives, its thread may touch no Python object.
class WithoutGil {
 public:
  // A Python function that raises if this thread's work is no longer wanted.
  static inline PyObject* heed = nullptr;

  // Less work than this is over before another thread could make use of the interpreter.
  static constexpr Index kWorthwhileCells = 1 << 13;

  explicit WithoutGil(Index cells) {
    if (cells < kWorthwhileCells) return;
    state_ = PyEval_SaveThread();
    current = this;
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    if (current == this) current = nullptr;
    if (state_) take_back();
  }

  // Now and then, runs signal handlers and `heed`. What they raise ends the work.
  static void listen() {
    if (!current) return;
    WithoutGil& own = *current;
    const auto now = Clock::now();
    if (own.due_ == Clock::time_point()) own.due_ = now + kInterval;
    if (now < own.due_) return;
    current = nullptr;
    own.take_back();
    if (PyErr_CheckSignals() < 0) throw nanobind::python_error();
    if (heed) nanobind::handle{heed}();
    own.state_ = PyEval_SaveThread(), own.due_ = Clock::now() + kInterval;
    current = &own;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};
  static inline thread_local WithoutGil* current = nullptr;

  // Once the interpreter is shutting down, it ends a daemon thread by unwinding it from in there.
  // That would abort the process, so the thread sleeps until the process ends instead.
  [[gnu::noinline]] void take_back() {
    struct Guard {
      bool returned = false;
      ~Guard() {
        while (!returned) std::this_thread::sleep_for(std::chrono::hours(1));
      }
    } guard;
    PyEval_RestoreThread(std::exchange(state_, nullptr));
    guard.returned = true;
  }

  PyThreadState* state_ = nullptr;
  Clock::time_point due_;
};

}  // namespace mazevec
