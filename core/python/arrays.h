// NumPy's arrays, by its C interface, which costs a tenth of what nanobind's own would a call.
#pragma once

#include <nanobind/nanobind.h>
#include <numpy/arrayobject.h>

#include <array>
#include <initializer_list>

#include "base/memory.h"

namespace mazevec {

namespace nb = nanobind;

template <class T>
inline constexpr int kTypeOf = std::is_same_v<T, bool>      ? NPY_BOOL
                               : std::is_same_v<T, uint8_t> ? NPY_UINT8
                               : std::is_same_v<T, int8_t>  ? NPY_INT8
                               : std::is_same_v<T, int32_t> ? NPY_INT32
                               : std::is_same_v<T, Index>   ? NPY_INT64
                               : std::is_same_v<T, Word>    ? NPY_UINT64
                               : std::is_same_v<T, float>   ? NPY_FLOAT32
                                                            : NPY_FLOAT64;

inline nb::object check(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

inline PyArrayObject* as_array(nb::handle array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

template <class T>
bool is_plain(nb::handle given) {
  if (!PyArray_Check(given.ptr())) return false;
  PyArrayObject* array = as_array(given);
  const int type = PyArray_TYPE(array);
  return (type == kTypeOf<T> || (std::is_same_v<T, Index> && type == NPY_LONGLONG) ||
          (std::is_same_v<T, Word> && type == NPY_ULONGLONG)) &&
         PyArray_IS_C_CONTIGUOUS(array) && PyArray_ISNOTSWAPPED(array);
}

template <class T>
T* items_of(nb::handle array) {
  return static_cast<T*>(PyArray_DATA(as_array(array)));
}

inline Index size_of(nb::handle array) {
  Index size = 1;
  for (int axis = 0; axis < PyArray_NDIM(as_array(array)); ++axis)
    size *= PyArray_DIM(as_array(array), axis);
  return size;
}

// Returns the items of an array that must have so many. Unless they are const, it must be
// writeable.
template <class T>
T* expect(nb::handle array, Index count) {
  const bool fits = is_plain<std::remove_const_t<T>>(array) && size_of(array) == count &&
                    PyArray_ISALIGNED(as_array(array));
  if (!fits || !(std::is_const_v<T> || PyArray_ISWRITEABLE(as_array(array))))
    throw nb::type_error("the core was given an array of another type, size or order");
  return items_of<T>(array);
}

template <class T>
nb::object make_array(std::initializer_list<npy_intp> shape) {
  return check(PyArray_SimpleNew(int(shape.size()), shape.begin(), kTypeOf<T>));
}

// The cells of many paths, end to end. They grow in place where they can, and become an array with
// no copy.
class PathCells {
 public:
  explicit PathCells(int ndim) : ndim_(ndim) {}
  PathCells(const PathCells&) = delete;
  PathCells& operator=(const PathCells&) = delete;
  ~PathCells() { deallocate(memory_); }

  Index size() const { return size_; }

  // Returns room for one of `count` paths, of which `done` came before it.
  int32_t* add(Index cells, Index done, Index count) {
    const Index first = std::exchange(size_, size_ + cells);
    if (size_ > room_)
      resize(
          std::min(size_ + size_ * (count - done - 1) / (done + 1) * 5 / 4, 16 * size_ + kModest));
    return (memory_ ? memory_ : few_.data()) + first * ndim_;
  }

  nb::object to_array() {
    if (!memory_) {
      nb::object array = make_array<int32_t>({size_, ndim_});
      std::copy_n(few_.data(), size_ * ndim_, items_of<int32_t>(array));
      return array;
    }
    if (room_ > size_ + size_ / 2) resize(size_);
    const std::array<npy_intp, 2> shape{size_, ndim_};
    nb::object array = check(PyArray_SimpleNewFromData(2, shape.data(), NPY_INT32, memory_));
    auto free = [](PyObject* capsule) { deallocate(PyCapsule_GetPointer(capsule, nullptr)); };
    nb::object owner = check(PyCapsule_New(memory_, nullptr, free));
    memory_ = nullptr;
    if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) < 0) throw nb::python_error();
    return array;
  }

 private:
  static constexpr Index kFew = 256;
  static constexpr Index kModest = 1 << 20;  // cells that may be asked for on a guess

  void resize(Index room) {
    const size_t bytes = std::max<Index>(room, 1) * ndim_ * sizeof(int32_t);
    auto* larger = reinterpret_cast<int32_t*>(check_allocation(reallocate(memory_, bytes), bytes));
    if (!std::exchange(memory_, larger)) std::copy_n(few_.data(), room_ * ndim_, memory_);
    room_ = room;
  }

  std::array<int32_t, 3 * kFew> few_;  // they begin here
  int32_t* memory_ = nullptr;
  Index size_ = 0, room_ = kFew;
  int ndim_;
};

}  // namespace mazevec
