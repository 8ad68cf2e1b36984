// The module's functions that check and pack users' masks and costs.
#pragma once

#include <optional>

#include "grid/intake.h"
#include "python/items.h"

namespace mazevec {

struct Numbers {
  StridedArray array;
  NumberType type;
};

// Returns a view of an array, unless it is empty or the core cannot read its type or its axes.
inline std::optional<Numbers> view_numbers(nb::handle object) {
  if (!PyArray_Check(object.ptr()) || !size_of(object)) return {};
  PyArrayObject* array = as_array(object);
  const int dtype = PyArray_TYPE(array), ndim = PyArray_NDIM(array);
  const bool is_real = PyTypeNum_ISBOOL(dtype) || PyTypeNum_ISINTEGER(dtype) ||
                       (PyTypeNum_ISFLOAT(dtype) && dtype != NPY_LONGDOUBLE);
  if (!is_real || ndim > StridedArray::kMaxAxes) return {};
  const NumberType type{PyArray_DESCR(array)->kind, int(PyArray_ITEMSIZE(array)),
                        !PyArray_ISNOTSWAPPED(array)};
  std::array<Axis, StridedArray::kMaxAxes> axes{};
  for (int axis = 0; axis < ndim; ++axis)
    axes[axis] = {PyArray_DIM(array, axis), PyArray_STRIDE(array, axis)};
  return Numbers{{data_of<const char>(object), type.bytes, axes}, type};
}

inline nb::object make_bits(Index cells) {
  nb::object bits = make_array<Word>({count_packed_words(cells)});
  make_read_only(bits);
  return bits;
}

// Packs booleans that are in reading order, which need neither a check nor a shift.
inline nb::object pack_booleans(nb::handle walls) {
  const Index count = size_of(walls);
  nb::object bits = make_bits(count);
  const auto* cells = data_of<const uint8_t>(walls);
  auto* words = data_of<Word>(bits);
  const WithoutGil released(count / 32);
  constexpr Index kBetweenChecks = 1 << 26;
  for (Index done = 0; done <= count; done += kBetweenChecks) {
    pack(cells + done, std::min(count - done, kBetweenChecks), words + done / 64);
    check_interrupts();
  }
  return bits;
}

inline nb::object pack_walls(nb::handle walls) {
  if (is_array_of<bool>(walls)) return pack_booleans(walls);
  const auto numbers = view_numbers(walls);
  if (!numbers) return nb::none();
  const Index count = numbers->array.size();
  nb::object bits = make_bits(count);
  auto* words = data_of<Word>(bits);
  bool is_valid = false;
  {
    const WithoutGil released(count / 8);
    Work work;
    is_valid = pack_mask(numbers->array, numbers->type, words, work);
  }
  if (!is_valid) return nb::none();
  return bits;
}

template <class Cost>
nb::object copy_costs_as(nb::handle given, nb::handle walls, nb::handle out) {
  const Index count = size_of(out);
  if (size_of(given) != count) throw nb::type_error("the costs and their copy differ in size");
  const uint8_t* mask = optional_mask(walls, count);
  auto* copy = checked_data<Cost>(out, count);
  const bool is_ready = is_array_of<Cost>(given) && PyArray_ISALIGNED(as_array(given));
  const Cost* source = is_ready ? data_of<const Cost>(given) : copy;
  const auto numbers = is_ready ? std::nullopt : view_numbers(given);
  const auto reader = numbers ? choose_cost_reader<Cost>(numbers->type) : nullptr;
  if (!is_ready && !reader) return nb::none();

  const nb::object bits = make_bits(count);
  auto* words = data_of<Word>(bits);
  std::array<Cost, 2> range{};
  {
    const WithoutGil released(count / 8);
    Work work;
    if (numbers) convert_costs(numbers->array, reader, copy, work);
    range = pack_costs(source, mask, count, copy, words, work);
  }
  return nb::make_tuple(bits, double(range[0]), double(range[1]));
}

inline nb::object copy_costs(nb::handle given, nb::handle walls, nb::handle out) {
  if (is_array_of<float>(out)) return copy_costs_as<float>(given, walls, out);
  return copy_costs_as<double>(given, walls, out);
}

}  // namespace mazevec
