// Reading the `Grid` and the `Items` of `mazevec.model`, and checking ends.
#pragma once

#include "engine/engine.h"
#include "python/records.h"

namespace mazevec {

inline PyObject* module_name = nullptr;  // the key of what a `Grid` keeps for this module

inline PyObject* intern(const char* text) {
  return check(PyUnicode_InternFromString(text)).release().ptr();
}
inline nb::handle item(nb::handle tuple, Index at) { return PyTuple_GET_ITEM(tuple.ptr(), at); }
inline nb::object to_python(Index number) { return check(PyLong_FromLongLong(number)); }

inline Index to_index(nb::handle number) {
  const Index index = PyLong_CheckExact(number.ptr()) ? PyLong_AsSsize_t(number.ptr())
                                                      : PyNumber_AsSsize_t(number.ptr(), nullptr);
  if (index == -1 && PyErr_Occurred()) throw nb::python_error();
  return index;
}

inline bool is(nb::handle text, const char* word) {
  return PyUnicode_CompareWithASCIIString(text.ptr(), word) == 0;
}

// A `Grid` never changes, so its arrays live as long as it does.
inline Grid read_grid(nb::handle given, bool may_be_unpacked = false) {
  Grid grid;
  const auto [bits, shape, layers, cells, movement, rules, costs, spacing, walls, kept] =
      grid_record.read(given);
  const nb::handle sides = shape;
  const int ndim = int(PyTuple_GET_SIZE(sides.ptr()));
  auto side = [&](int axis) { return axis < 0 ? 1 : int(to_index(item(sides, axis))); };
  grid.layer.shape = {ndim, side(ndim - 3), side(ndim - 2), side(ndim - 1)};
  if ((grid.is_stack = !layers.is_none())) grid.layers = to_index(layers);
  const Index count = grid.layers * grid.layer.shape.cells();
  if (is_plain<Word>(bits) && size_of(bits) >= count / 64 + 2)
    grid.layer.walls = items_of<const uint8_t>(bits);
  else if (may_be_unpacked && is_plain<bool>(bits) && size_of(bits) == count)
    grid.unpacked = items_of<const uint8_t>(bits);
  else
    throw std::length_error("the walls of this map are damaged: they are too few for its shape");

  // The rules are ndim, diagonal, corners and weighted. The costs are values, cheapest and dearest.
  if (!item(rules, 1).is_none()) {
    grid.rules.diagonal = is(item(rules, 1), "unit") ? Diagonal::kUnit : Diagonal::kEuclidean;
    grid.rules.corners = is(item(rules, 2), "avoid") ? Corners::kAvoid
                         : is(item(rules, 2), "cut") ? Corners::kCut
                                                     : Corners::kTouch;
  }
  if ((grid.rules.weighted = item(rules, 3).is(Py_True))) {
    if (is_plain<float>(item(costs, 0)))
      grid.layer.singles = expect<const float>(item(costs, 0), count);
    else
      grid.layer.doubles = expect<const double>(item(costs, 0), count);
    grid.layer.cheapest = nb::cast<double>(item(costs, 1));
    grid.rules.pays_mean = is(nb::object(movement.attr("pay")), "mean");
  }
  for (int axis = 0; axis < ndim && !spacing.is_none(); ++axis)
    grid.rules.spacing[3 - ndim + axis] = nb::cast<double>(item(spacing, axis));
  if (!kept.is_none()) {
    PyObject* own = PyDict_GetItem(kept.ptr(), module_name);
    if (!own) own = PyDict_SetDefault(kept.ptr(), module_name, nb::type<Kept>()(grid.layers).ptr());
    if (!own) throw nb::python_error();
    grid.kept = nb::inst_ptr<Kept>(own);
  }
  return grid;
}

// Reads a tuple of Python integers, one for each axis.
inline bool read_plain_cell(nb::handle given, int ndim, Index* numbers) {
  if (!PyTuple_CheckExact(given.ptr()) || PyTuple_GET_SIZE(given.ptr()) != ndim) return false;
  for (int axis = 0, overflow = 0; axis < ndim; ++axis) {
    if (!PyLong_CheckExact(item(given, axis).ptr())) return false;
    numbers[axis] = PyLong_AsLongLongAndOverflow(item(given, axis).ptr(), &overflow);  // or -1
  }
  return true;
}

inline constexpr Index kOutside = -2;

// The one check of an end. Returns its place, `kOnWall` or `kOutside`.
inline Index locate_endpoint(const Layer& layer, const Index* numbers,
                             const uint8_t* unpacked = nullptr) {
  const Shape& shape = layer.shape;
  const Index floor = shape.ndim == 3 ? *numbers++ : 0, row = numbers[0], col = numbers[1];
  if (Word(floor) >= Word(shape.floors) || Word(row) >= Word(shape.rows) ||
      Word(col) >= Word(shape.cols))
    return kOutside;
  const Index place = shape.flat_index({int(floor), int(row), int(col)});
  return (unpacked ? !unpacked[layer.first + place] : layer.is_open(place)) ? place : kOnWall;
}

struct BadEndpoint : std::exception {};

class Items {
 public:
  const Grid grid;
  const Index first, count;

  explicit Items(nb::handle given, bool only_searches = false)
      : Items(items_record.read(given), only_searches) {}
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;

  int roles() const { return roles_; }
  Index cells() const { return grid.layer.shape.cells(); }

  // Returns the place of an item's end on its layer, or `kOnWall` if that is allowed.
  Index place(const Layer& layer, int role, Index number) const {
    const Index place = locate_endpoint(layer, ends_[role].numbers + number * ends_[role].apart,
                                        layer.walls ? nullptr : grid.unpacked);
    if (place == kOutside || (place == kOnWall && !passes_walls_)) throw BadEndpoint{};
    return place;
  }

  // Checks every end, so that a bad one is known before any work is spent.
  void check_ends() const {
    Layer layer = grid.layer;
    for (Index number = 0; number < count; ++number) {
      layer.first = grid.is_stack ? (first + number) * cells() : 0;
      for (int role = 0; role < roles_; ++role) place(layer, role, number);
    }
  }

 private:
  Items(const std::array<nb::handle, 5>& fields, bool only_searches)
      : grid(read_grid(fields[0], only_searches)),
        first(to_index(fields[1])),
        count(to_index(fields[2])),
        passes_walls_(fields[4].is(Py_True)) {
    if (grid.is_stack && first + count > grid.layers)
      throw nb::index_error("the stack has too few grids");
    const nb::handle ends = fields[3];
    const int ndim = grid.layer.shape.ndim;
    for (; roles_ < std::min<Index>(PyTuple_GET_SIZE(ends.ptr()), 2); ++roles_) {
      Role& role = ends_[roles_];
      role.numbers = role.lone.data();
      if (read_plain_cell(item(ends, roles_), ndim, role.lone.data())) continue;
      role.array = check(PyArray_FROMANY(item(ends, roles_).ptr(), NPY_INT64, 1, 2,
                                         NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST));
      role.apart = PyArray_NDIM(as_array(role.array)) == 2 ? ndim : 0;
      role.numbers = expect<const Index>(role.array, role.apart ? count * ndim : ndim);
    }
  }

  struct Role {
    const Index* numbers = nullptr;
    Index apart = 0;  // 0 for a cell that serves every item
    std::array<Index, 3> lone{};
    nb::object array;
  };

  std::array<Role, 2> ends_;
  int roles_ = 0;
  bool passes_walls_;
};

}  // namespace mazevec
