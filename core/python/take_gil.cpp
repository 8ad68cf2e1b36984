// Taking the GIL back, safely even while the interpreter is shutting down.
//
// Before Python 3.14, `PyEval_RestoreThread` then ends a daemon thread with `pthread_exit`, and
// glibc does that by unwinding the thread's stack. Unwinding into the core would crash the process:
// it would leave a destructor by an exception, and a core that Zig built has a different unwinder.
// So a cleanup handler stops it here, and the thread sleeps until the process exits.
//
// This file is compiled without exceptions, so that glibc reaches the handler with `longjmp`.
#include <Python.h>

#ifdef __GLIBC__
#include <pthread.h>
#include <unistd.h>
#endif

namespace mazevec {

void take_gil(PyThreadState* state) {
#ifdef __GLIBC__
  auto sleep_forever = [](void*) {
    while (true) pause();
  };
  pthread_cleanup_push(sleep_forever, nullptr);
  PyEval_RestoreThread(state);
  pthread_cleanup_pop(0);
#else
  PyEval_RestoreThread(state);  // other systems end the thread without unwinding it
#endif
}

}  // namespace mazevec
