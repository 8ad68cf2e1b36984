// Reading and making NumPy arrays. This uses NumPy's C interface, because a call through
// nanobind's own array type costs ten times as much.
#pragma once

#include <nanobind/nanobind.h>
#include <numpy/arrayobject.h>

#include <array>
#include <initializer_list>

#include "base/memory.h"

namespace mazevec {

namespace nb = nanobind;

// NumPy's number for a C++ type.
template <class T>
inline constexpr int kDtype = std::is_same_v<T, bool>      ? NPY_BOOL
                              : std::is_same_v<T, uint8_t> ? NPY_UINT8
                              : std::is_same_v<T, int8_t>  ? NPY_INT8
                              : std::is_same_v<T, int32_t> ? NPY_INT32
                              : std::is_same_v<T, Index>   ? NPY_INT64
                              : std::is_same_v<T, Word>    ? NPY_UINT64
                              : std::is_same_v<T, float>   ? NPY_FLOAT32
                                                           : NPY_FLOAT64;

// Takes the result of a C API call, which is a new reference, or null after an error.
inline nb::object steal_or_throw(PyObject* result) {
  if (!result) throw nb::python_error();
  return nb::steal(result);
}

inline PyArrayObject* as_array(nb::handle array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

// Whether this is a C-contiguous array of `T` in native byte order. One type may have two numbers:
// `long` is the same as `long long` on Linux, and as `int` on Windows.
template <class T>
bool is_array_of(nb::handle object) {
  if (!PyArray_Check(object.ptr())) return false;
  PyArrayObject* array = as_array(object);
  const int dtype = PyArray_TYPE(array);
  return (dtype == kDtype<T> || PyArray_EquivTypenums(dtype, kDtype<T>)) &&
         PyArray_IS_C_CONTIGUOUS(array) && PyArray_ISNOTSWAPPED(array);
}

// Returns the elements of an array whose type is already known.
template <class T>
T* data_of(nb::handle array) {
  return static_cast<T*>(PyArray_DATA(as_array(array)));
}

inline Index size_of(nb::handle array) {
  if (!PyArray_Check(array.ptr())) throw nb::type_error("the core expected an array");
  Index size = 1;
  for (int axis = 0; axis < PyArray_NDIM(as_array(array)); ++axis)
    size *= PyArray_DIM(as_array(array), axis);
  return size;
}

// Returns the elements of an array, after checking that there are `count` of type `T`. Unless `T`
// is const, the array must be writeable.
template <class T>
T* checked_data(nb::handle array, Index count) {
  const bool fits = is_array_of<std::remove_const_t<T>>(array) && size_of(array) == count &&
                    PyArray_ISALIGNED(as_array(array));
  if (!fits || !(std::is_const_v<T> || PyArray_ISWRITEABLE(as_array(array))))
    throw nb::type_error("the core was given an array of another type, size or order");
  return data_of<T>(array);
}

// The same for an argument that may be None, which gives null.
template <class T>
T* optional_data(nb::handle array, Index count) {
  return array.is_none() ? nullptr : checked_data<T>(array, count);
}

// Returns a boolean array as bytes, since NumPy counts every byte but 0 as true. None gives null.
inline const uint8_t* optional_mask(nb::handle array, Index count) {
  return reinterpret_cast<const uint8_t*>(optional_data<const bool>(array, count));
}

// Returns the layers, rows and columns of a stack.
inline std::array<Index, 3> stack_shape(nb::handle stack) {
  if (!PyArray_Check(stack.ptr()) || PyArray_NDIM(as_array(stack)) != 3)
    throw nb::type_error("the core expected an array of three axes");
  const npy_intp* sides = PyArray_DIMS(as_array(stack));
  return {sides[0], sides[1], sides[2]};
}

// Returns a new array of up to three axes, whose elements are not set.
template <class T>
nb::object make_array(std::initializer_list<Index> shape) {
  std::array<npy_intp, 3> sides{};
  std::copy(shape.begin(), shape.end(), sides.begin());
  return steal_or_throw(PyArray_SimpleNew(int(shape.size()), sides.data(), kDtype<T>));
}

inline void make_read_only(nb::handle array) {
  PyArray_CLEARFLAGS(as_array(array), NPY_ARRAY_WRITEABLE);
}

// Collects the cells of many paths, one after another. It needs no GIL to grow, and its memory
// becomes an array without a copy.
class PathBuffer {
 public:
  explicit PathBuffer(int ndim) : ndim_(ndim) {}
  PathBuffer(const PathBuffer&) = delete;
  PathBuffer& operator=(const PathBuffer&) = delete;
  ~PathBuffer() { deallocate(heap_); }

  Index size() const { return size_; }

  // Returns space for path `number` of `count`. To grow seldom, it guesses that the paths still to
  // come are a quarter longer than the average so far.
  int32_t* append(Index cells, Index number, Index count) {
    const Index first = size_;
    size_ += cells;
    if (size_ > capacity_) {
      const Index guess = size_ + size_ * (count - number - 1) / (number + 1) * 5 / 4;
      reserve(std::min(guess, 16 * size_ + kMostGuessedCells));
    }
    return (heap_ ? heap_ : inline_.data()) + first * ndim_;
  }

  nb::object to_array() {
    if (!heap_) {
      nb::object array = make_array<int32_t>({size_, ndim_});
      std::copy_n(inline_.data(), size_ * ndim_, data_of<int32_t>(array));
      return array;
    }
    if (capacity_ > size_ + size_ / 2) reserve(size_);
    const std::array<npy_intp, 2> shape{npy_intp(size_), ndim_};
    nb::object array = steal_or_throw(PyArray_SimpleNewFromData(2, shape.data(), NPY_INT32, heap_));
    auto free = [](PyObject* capsule) { deallocate(PyCapsule_GetPointer(capsule, nullptr)); };
    nb::object owner = steal_or_throw(PyCapsule_New(heap_, nullptr, free));
    heap_ = nullptr;
    if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) < 0) throw nb::python_error();
    return array;
  }

 private:
  // Up to this many cells are stored in the object itself.
  static constexpr Index kInlineCells = 256;
  // A guess may exceed 16 times the present size by this many cells.
  static constexpr Index kMostGuessedCells = 1 << 20;

  void reserve(Index capacity) {
    const size_t bytes = std::max<Index>(capacity, 1) * ndim_ * sizeof(int32_t);
    auto* moved = reinterpret_cast<int32_t*>(check_allocation(reallocate(heap_, bytes), bytes));
    if (!heap_) std::copy_n(inline_.data(), capacity_ * ndim_, moved);
    heap_ = moved;
    capacity_ = capacity;
  }

  std::array<int32_t, 3 * kInlineCells> inline_;
  int32_t* heap_ = nullptr;
  Index size_ = 0;
  Index capacity_ = kInlineCells;
  int ndim_;
};

}  // namespace mazevec
