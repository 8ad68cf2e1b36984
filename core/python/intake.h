// Taking in arguments that need no converting and have no fault. Python sees to all the others.
#pragma once

#include "python/gil.h"
#include "python/jobs.h"

namespace mazevec {

inline PyObject* slots_name = nullptr;

inline nb::object make_pair(Index one, Index other) {
  nb::object pair = check(PyTuple_New(2));
  PyTuple_SET_ITEM(pair.ptr(), 0, to_python(one).release().ptr());
  PyTuple_SET_ITEM(pair.ptr(), 1, to_python(other).release().ptr());
  return pair;
}

inline nb::object pack_walls(nb::handle walls) {
  if (!is_plain<bool>(walls)) return nb::none();
  const Index count = size_of(walls);
  nb::object bits = make_array<Word>({count / 64 + 2});
  const auto* cells = items_of<const uint8_t>(walls);
  auto* words = items_of<Word>(bits);
  {
    const WithoutGil released(count / 32);
    constexpr Index kAtOnce = 1 << 26;
    for (Index done = 0; done <= count; done += kAtOnce, check_interrupts())
      pack(cells + done, std::min(count - done, kAtOnce), words + done / 64);
  }
  PyArray_CLEARFLAGS(as_array(bits), NPY_ARRAY_WRITEABLE);
  return bits;
}

inline nb::tuple copy_costs(nb::handle given, nb::handle walls, nb::handle out) {
  const Index count = size_of(out);
  const auto* mask = walls.is_none()
                         ? nullptr
                         : reinterpret_cast<const uint8_t*>(expect<const bool>(walls, count));
  const nb::object bits = make_array<Word>({count / 64 + 2});
  auto copy = [&]<class Cost>(Cost* costs) {
    const auto* from = expect<const Cost>(given, count);
    auto* words = items_of<Word>(bits);
    const WithoutGil released(count / 8);
    Work work;
    const auto [cheapest, dearest] = pack_costs(from, mask, count, costs, words, work);
    return std::array<double, 2>{cheapest, dearest};
  };
  const auto [cheapest, dearest] =
      is_plain<float>(out) ? copy(expect<float>(out, count)) : copy(expect<double>(out, count));
  PyArray_CLEARFLAGS(as_array(bits), NPY_ARRAY_WRITEABLE);
  return nb::make_tuple(bits, cheapest, dearest);
}

// Says whether grids that are searched once each had better be packed only as far as is needed.
inline bool may_stay_unpacked(nb::handle walls) {
  if (!is_plain<bool>(walls) || PyArray_NDIM(as_array(walls)) < 2) return false;
  const npy_intp* end = PyArray_DIMS(as_array(walls)) + PyArray_NDIM(as_array(walls));
  return end[-2] * end[-1] >= tuning::kUnpackedCells;
}

inline nb::object make_grid(nb::handle bits, Index rows, Index cols) {
  static constinit nb::handle straight, classic;
  if (!classic) {
    straight = import_from("mazevec.model.grid", "STRAIGHT").release();
    classic = import_from("mazevec.model.grid", "CLASSIC").release();
  }
  return grid_record.make({bits, make_pair(rows, cols), Py_None, to_python(rows * cols), straight,
                           classic, Py_None, Py_None, Py_None, Py_None});
}

// To make and free a small `Grid` takes as long as to search it. So the last two stay, and one that
// nothing else refers to is filled again, as Python's `zip` does with its tuple.
class RecentGrids {
 public:
  static constexpr Index kMostCells = 1 << 14;

  nb::object take(nb::handle walls, Index rows, Index cols) {
    for (const nb::handle grid : grids_) {
      if (!grid || Py_REFCNT(grid.ptr()) != 1) continue;
      const auto [bits, shape, layers, cells, movement, rules, costs, spacing, unpacked, kept] =
          grid_record.read(grid);
      if (Py_REFCNT(bits.ptr()) != 1 || !unpacked.is_none() || !kept.is_none() ||
          to_index(item(shape, 0)) != rows || to_index(item(shape, 1)) != cols)
        continue;
      pack(items_of<const uint8_t>(walls), rows * cols, items_of<Word>(bits));
      return nb::borrow(grid);
    }
    nb::object made = make_grid(pack_walls(walls), rows, cols);
    std::exchange(grids_[1], std::exchange(grids_[0], made.inc_ref())).dec_ref();
    return made;
  }

 private:
  std::array<nb::handle, 2> grids_{};
};

inline constinit RecentGrids recent_grids;

// Returns the lone grid that some walls are or make, or None if they need more than packing.
inline nb::object take_grid(nb::handle walls, bool only_searches = false) {
  constexpr Index kMostCells = 1 << 30;
  if (!PyArray_CheckExact(walls.ptr())) {
    const auto is_lone = [&] { return grid_record.read(walls)[2].is_none(); };
    return grid_record.is_kind_of(walls) && is_lone() ? nb::borrow(walls) : nb::none();
  }
  if (!is_plain<bool>(walls) || PyArray_NDIM(as_array(walls)) != 2) return nb::none();
  const Index rows = PyArray_DIM(as_array(walls), 0), cols = PyArray_DIM(as_array(walls), 1);
  if (rows * cols < 1 || rows * cols > kMostCells) return nb::none();
  if (rows * cols <= RecentGrids::kMostCells) return recent_grids.take(walls, rows, cols);
  const bool stays = only_searches && may_stay_unpacked(walls);
  return make_grid(stays ? nb::borrow(walls) : pack_walls(walls), rows, cols);
}

inline bool place(nb::handle maze, nb::handle walls, nb::handle start, nb::handle goal,
                  nb::handle name) {
  if (!PyTuple_CheckExact(start.ptr()) || !PyTuple_CheckExact(goal.ptr())) return false;
  const nb::object grid = take_grid(walls);
  if (grid.is_none()) return false;
  const Layer layer = read_grid(grid).layer;
  std::array<Index, 3> one{}, other{};
  if (!read_plain_cell(start, layer.shape.ndim, one.data()) ||
      !read_plain_cell(goal, layer.shape.ndim, other.data()))
    return false;
  const Index first = locate_endpoint(layer, one.data()),
              last = locate_endpoint(layer, other.data());
  if (first < 0 || last < 0) return false;
  maze_record.write(maze, {grid, make_pair(first, last), start, goal, name, Py_None});
  return true;
}

inline nb::object pair_up(nb::handle walls, nb::handle workers, nb::handle roles, nb::handle ends,
                          nb::handle only_searches) {
  if (!workers.is_none() &&
      !(PyLong_CheckExact(workers.ptr()) &&
        PyObject_RichCompareBool(workers.ptr(), to_python(0).ptr(), Py_GT) > 0))
    return nb::none();
  const bool is_map = !PyArray_CheckExact(walls.ptr()) && map_record.is_kind_of(walls);
  const nb::handle given = is_map ? map_record.read(walls)[0] : walls;
  const int ndim = is_map && grid_record.is_kind_of(given)
                       ? int(PyTuple_GET_SIZE(grid_record.read(given)[1].ptr()))
                       : 2;
  for (const nb::handle end : nb::borrow<nb::tuple>(ends)) {
    std::array<Index, 3> numbers{};
    const bool is_row =
        is_plain<Index>(end) && PyArray_NDIM(as_array(end)) == 1 && size_of(end) == ndim;
    if (!is_row && !read_plain_cell(end, ndim, numbers.data())) return nb::none();
  }
  const nb::object grid = take_grid(given, only_searches.is(Py_True));
  if (grid.is_none()) return nb::none();
  return call_record.make({grid, to_python(0), to_python(1), ends, Py_False, Py_Ellipsis, roles,
                           nb::tuple(), Py_None, Py_None, workers, only_searches});
}

inline nb::object build(nb::handle kind, const nb::tuple& values) {
  auto* type = reinterpret_cast<PyTypeObject*>(kind.ptr());
  const nb::object slots = check(PyObject_GetAttr(kind.ptr(), slots_name));
  if (PyTuple_GET_SIZE(slots.ptr()) != Index(values.size()))
    throw nb::type_error("give a value for each slot");
  nb::object made = check(type->tp_alloc(type, 0));
  for (Index k = 0; k < Index(values.size()); ++k)
    if (PyObject_GenericSetAttr(made.ptr(), item(slots, k).ptr(), item(values, k).ptr()) < 0)
      throw nb::python_error();
  return made;
}

}  // namespace mazevec
