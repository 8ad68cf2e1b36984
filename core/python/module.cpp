// The core as a Python module. `mazevec/_baseline.pyi` has its types, and
// `mazevec/backends/protocol.py` says what each operation does. Only this folder knows of Python.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include "python/gil.h"
#include "python/jobs.h"
#include "textbook/carve.h"

namespace mazevec {

void* allocate(size_t bytes, bool zeroed) {
  return zeroed ? PyMem_RawCalloc(bytes, 1) : PyMem_RawMalloc(bytes);
}
void* reallocate(void* memory, size_t bytes) { return PyMem_RawRealloc(memory, bytes); }
void deallocate(void* memory) { PyMem_RawFree(memory); }
void heed_interrupts() { WithoutGil::listen(); }

namespace {

// The names that answers carry, made once.
std::array<PyObject*, kKernels.size()> strategy_names;
std::array<PyObject*, kUnits.size()> unit_names;
PyObject* slots_name;

nb::object make_pair(Index one, Index other) {
  nb::object pair = check(PyTuple_New(2));
  PyTuple_SET_ITEM(pair.ptr(), 0, to_python(one).release().ptr());
  PyTuple_SET_ITEM(pair.ptr(), 1, to_python(other).release().ptr());
  return pair;
}

// Calls `job(engine, number, ends)` for each item, which may search its grid so many `times`.
template <class Job>
void for_each(const Items& items, const Job& job, Index times = 1) {
  const WithoutGil released(items.count * items.cells() *
                            std::min(times, WithoutGil::kWorthwhileCells));
  if (items.count > 1) items.check_ends();
  Engine engine(items.grid);
  for (Index number = 0; number < items.count; ++number) {
    const Layer& layer = engine.turn_to(items.first + number);
    std::array<Index, 2> ends{};
    for (int role = 0; role < items.roles(); ++role) ends[role] = items.place(layer, role, number);
    job(engine, number, ends);
  }
  engine.finish();
}

// Calls `job(engine, number, outcome)` after the search of each item.
template <class Job>
void search_each(const Items& items, std::string_view strategy, const Job& job,
                 Index budget = kUnlimited) {
  const Chain chain = choose_searches(strategy, items.grid.layer.shape, items.grid.rules);
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2> ends) {
    job(engine, number, engine.search(chain, ends[0], ends[1], budget));
  });
}

nb::object pack_walls(nb::handle walls) {
  if (!is_plain<bool>(walls)) return nb::none();
  const Index count = size_of(walls);
  nb::object bits = make_array<Word>({count / 64 + 2});
  const auto* cells = items_of<const uint8_t>(walls);
  auto* words = items_of<Word>(bits);
  {
    const WithoutGil released(count / 32);
    constexpr Index kAtOnce = 1 << 26;
    for (Index done = 0; done <= count; done += kAtOnce, heed_interrupts())
      pack(cells + done, std::min(count - done, kAtOnce), words + done / 64);
  }
  PyArray_CLEARFLAGS(as_array(bits), NPY_ARRAY_WRITEABLE);
  return bits;
}

// Returns the lone grid that some walls are or make, or None if they need more than packing.
nb::object take_grid(nb::handle walls) {
  constexpr Index kMostCells = 1 << 30;
  if (!PyArray_CheckExact(walls.ptr())) {
    const auto is_lone = [&] { return grid_record.read(walls)[2].is_none(); };
    return grid_record.is_kind_of(walls) && is_lone() ? nb::borrow(walls) : nb::none();
  }
  if (!is_plain<bool>(walls) || PyArray_NDIM(as_array(walls)) != 2) return nb::none();
  const Index rows = PyArray_DIM(as_array(walls), 0), cols = PyArray_DIM(as_array(walls), 1);
  if (rows * cols < 1 || rows * cols > kMostCells) return nb::none();
  static constinit nb::handle straight, classic;
  static constinit nb::handle shape, cells;  // of the last grid, which the next is likely to share
  if (!classic) {
    straight = import_from("mazevec.model.grid", "STRAIGHT").release();
    classic = import_from("mazevec.model.grid", "CLASSIC").release();
  }
  nb::object bits = pack_walls(walls);
  if (!shape || to_index(item(shape, 0)) != rows || to_index(item(shape, 1)) != cols) {
    std::exchange(cells, to_python(rows * cols).release()).dec_ref();
    std::exchange(shape, make_pair(rows, cols).release()).dec_ref();
  }
  const nb::object own_shape = nb::borrow(shape), own_cells = nb::borrow(cells);
  return grid_record.make(
      {bits, own_shape, Py_None, own_cells, straight, classic, Py_None, Py_None, Py_None});
}

bool place(nb::handle maze, nb::handle walls, nb::handle start, nb::handle goal, nb::handle name) {
  if (!PyTuple_CheckExact(start.ptr()) || !PyTuple_CheckExact(goal.ptr())) return false;
  const nb::object grid = take_grid(walls);
  if (grid.is_none()) return false;
  const Layer layer = read_grid(grid).layer;
  std::array<Index, 3> one{}, other{};
  if (!read_plain_cell(start, layer.shape.ndim, one.data()) ||
      !read_plain_cell(goal, layer.shape.ndim, other.data()))
    return false;
  const Index first = find_place(layer, one.data()), last = find_place(layer, other.data());
  if (first < 0 || last < 0) return false;
  maze_record.write(maze, {grid, make_pair(first, last), start, goal, name, Py_None});
  return true;
}

bool pair_up(nb::handle items, nb::handle walls, nb::handle ends) {
  const bool is_map = !PyArray_CheckExact(walls.ptr()) && map_record.is_kind_of(walls);
  const nb::handle given = is_map ? map_record.read(walls)[0] : walls;
  const int ndim = is_map && grid_record.is_kind_of(given)
                       ? int(PyTuple_GET_SIZE(grid_record.read(given)[1].ptr()))
                       : 2;
  for (const nb::handle end : nb::borrow<nb::tuple>(ends)) {
    std::array<Index, 3> numbers{};
    const bool is_row =
        is_plain<Index>(end) && PyArray_NDIM(as_array(end)) == 1 && size_of(end) == ndim;
    if (!is_row && !read_plain_cell(end, ndim, numbers.data())) return false;
  }
  const nb::object grid = take_grid(given);
  if (!grid.is_none())
    items_record.write(items, {grid, to_python(0), to_python(1), ends, Py_False});
  return !grid.is_none();
}

nb::object build(nb::handle kind, const nb::tuple& values) {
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

struct Solved {
  Outcome found;
  nb::object path, reached;
};

Solved search_one(nb::handle given, Index start, Index goal, std::string_view strategy, bool trace,
                  Index budget, bool watch) {
  const Grid grid = read_grid(given);
  const Shape& shape = grid.layer.shape;
  const Chain chain = choose_searches(strategy, shape, grid.rules);
  Engine engine(grid);
  engine.turn_to(0);
  nb::object path = nb::none(), reached = nb::none();
  const Outcome found = [&] {
    const WithoutGil released(shape.cells());
    return engine.search(chain, start, goal, budget);
  }();
  if (trace && found.steps >= 0) {
    path = make_array<int32_t>({found.steps + 1, shape.ndim});
    auto* cells = items_of<int32_t>(path);
    const WithoutGil released(found.steps);
    engine.trace(cells, found.steps);
  }
  if (watch && engine.marks_cells()) {
    reached = shape.ndim == 2 ? make_array<bool>({shape.rows, shape.cols})
                              : make_array<bool>({shape.floors, shape.rows, shape.cols});
    auto* mask = items_of<bool>(reached);
    const WithoutGil released(shape.cells());
    engine.mark_reached(mask);
  }
  engine.finish();
  return {found, std::move(path), std::move(reached)};
}

nb::object solve_maze(nb::handle maze, nb::handle trace) {
  const auto fields = maze_record.read(maze);
  const nb::object grid = nb::borrow(fields[0]);
  const Index start = to_index(item(fields[1], 0)), goal = to_index(item(fields[1], 1));
  const auto [found, path, reached] =
      search_one(grid, start, goal, "auto", bool(nb::bool_(trace)), kUnlimited, false);
  return solution_record.make({to_python(found.steps), path, strategy_names[size_t(found.kernel)],
                               to_python(found.expanded), Py_None, Py_None, Py_None,
                               nb::float_(found.cost)});
}

nb::tuple solve(nb::handle grid, Index start, Index goal, const nb::str& strategy, bool trace,
                Index budget, bool watch) {
  const auto [found, path, reached] =
      search_one(grid, start, goal, strategy.c_str(), trace, budget, watch);
  const nb::handle ran =
      found.searched ? nb::handle(strategy_names[size_t(found.kernel)]) : nb::handle(strategy);
  return nb::make_tuple(found.steps, found.cost, path, ran, found.expanded,
                        nb::handle(unit_names[size_t(found.unit)]), reached);
}

void count(nb::handle given, nb::handle out, std::string_view strategy, Index budget) {
  const Items items(given);
  auto* steps = is_plain<Index>(out) ? expect<Index>(out, items.count) : nullptr;
  auto* costs = steps ? nullptr : expect<double>(out, items.count);
  search_each(
      items, strategy,
      [&](Engine&, Index number, const Outcome& found) {
        steps ? void(steps[number] = found.steps) : void(costs[number] = found.cost);
      },
      budget);
}

// Finds the paths, and tells `note(number, outcome)` of each.
template <class Note>
nb::object trace_each(const Items& items, const Note& note) {
  const nb::object steps = make_array<Index>({items.count}),
                   costs = make_array<double>({items.count});
  const nb::object offsets = make_array<Index>({items.count + 1});
  auto *own_steps = items_of<Index>(steps), *ends = items_of<Index>(offsets);
  auto* own_costs = items_of<double>(costs);
  PathCells cells(items.grid.layer.shape.ndim);
  ends[0] = 0;
  search_each(items, "auto", [&](Engine& engine, Index number, const Outcome& found) {
    if (found.steps >= 0)
      engine.trace(cells.add(found.steps + 1, number, items.count), found.steps);
    own_steps[number] = found.steps, own_costs[number] = found.cost,
    ends[number + 1] = cells.size();
    note(number, found);
  });
  return paths_record.make({steps, costs, cells.to_array(), offsets});
}

nb::object trace(nb::handle given, nb::handle) {
  return trace_each(Items(given), [](Index, const Outcome&) {});
}

nb::tuple trace_as_solve(nb::handle given) {
  const Items items(given);
  const Array<Outcome> outcomes(items.count, Start::kUnset);
  const nb::object paths =
      trace_each(items, [&](Index number, const Outcome& found) { outcomes[number] = found; });
  nb::list strategies, expanded;
  for (const Outcome& found : outcomes)
    strategies.append(nb::handle(strategy_names[size_t(found.kernel)])),
        expanded.append(found.expanded);
  return nb::make_tuple(paths, strategies, expanded);
}

void mark_paths(nb::handle given, nb::handle out) {
  const Items items(given);
  auto* masks = expect<bool>(out, items.count * items.cells());
  search_each(items, "auto", [&](Engine& engine, Index number, const Outcome& found) {
    engine.mark_path(masks + number * items.cells(), found.steps);
  });
}

// Returns the name of the kernel that filled the last field.
const char* fill(nb::handle given, nb::handle out, nb::handle marks, double limit, bool backward) {
  const Items items(given);
  const Index cells = items.cells(), size = items.count * cells;
  const bool unit = items.grid.rules.is_unit();
  auto* steps = unit ? expect<int32_t>(out, size) : nullptr;
  auto* costs = unit ? nullptr : expect<double>(out, size);
  const auto* marked =
      marks.is_none() ? nullptr : reinterpret_cast<const uint8_t*>(expect<const bool>(marks, size));
  List<Index> sources;
  Name last{};
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2> ends) {
    if (marked) engine.list_open(marked + number * cells, sources);
    void* field = unit ? static_cast<void*>(steps + number * cells) : costs + number * cells;
    last = engine.fill(marked ? sources.begin() : ends.data(),
                       marked ? sources.size() : Index{ends[0] != kOnWall}, limit, backward, field);
  });
  return entry_of(last).name;
}

void mark_downhill(nb::handle given, nb::handle out) {
  const Items items(given);
  if (!dilates(items.grid.layer.shape, items.grid.rules))
    throw nb::value_error("its moves must be plain dilations");
  const Index each = items.cells() * (items.grid.rules.has_diagonals() ? 8 : 4);
  auto* masks = reinterpret_cast<uint8_t*>(expect<bool>(out, items.count * each));
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2> ends) {
    engine.mark_downhill(ends[0], masks + number * each);
  });
}

template <class Distance>
void measure_as(const Items& items, nb::handle sources, nb::handle targets, nb::handle out) {
  const Index rows = size_of(sources) / items.count, cols = size_of(targets) / items.count;
  const auto *from = expect<const Index>(sources, items.count * rows),
             *to = expect<const Index>(targets, items.count * cols);
  auto* distances = expect<Distance>(out, items.count * rows * cols);
  for_each(
      items,
      [&](Engine& engine, Index number, std::array<Index, 2>) {
        engine.measure(from + number * rows, rows, to + number * cols, cols,
                       distances + number * rows * cols);
      },
      rows);
}

void measure(nb::handle given, nb::handle out, nb::handle sources, nb::handle targets) {
  const Items items(given);
  if (!items.count) return;
  items.grid.rules.is_unit() ? measure_as<int32_t>(items, sources, targets, out)
                             : measure_as<double>(items, sources, targets, out);
}

void number_regions(nb::handle given, nb::handle out) {
  const Items items(given);
  auto* numbers = expect<int32_t>(out, items.count * items.cells());
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2>) {
    engine.number_regions(numbers + number * items.cells());
  });
}

void find_diameters(nb::handle given, nb::handle out) {
  const Items items(given);
  if (!items.grid.rules.is_unit()) throw nb::value_error("every move must cost 1");
  auto* diameters = expect<Index>(out, items.count);
  for_each(
      items,
      [&](Engine& engine, Index number, std::array<Index, 2>) {
        diameters[number] = engine.find_diameter();
      },
      items.cells());
}

void carve_passages(nb::handle uncut, Index width, Index first, Word state, bool newest) {
  auto* cells = expect<uint8_t>(uncut, size_of(uncut));
  const WithoutGil released(size_of(uncut));
  Work work;
  carve(cells, width, first, state, newest, work);
}

void leave_out(const nb::args& kernels) {
  uint32_t bits = 0;
  for (const nb::handle wanted : kernels) {
    const auto* found =
        std::find_if(kKernels.begin(), kKernels.end(),
                     [&](const KernelEntry& entry) { return is(wanted, entry.name); });
    if (found == kKernels.end()) throw nb::value_error("there is no such kernel");
    bits |= 1U << (found - kKernels.begin());
  }
  left_out = bits;
}

// Returns the name of the kernel that answers a query.
const char* name_kernel(nb::handle given, Index start, Index goal) {
  const Grid grid = read_grid(given);
  Engine engine(grid);
  engine.turn_to(0);
  return entry_of(engine.search(choose_for_auto(grid.layer.shape, grid.rules), start, goal).kernel)
      .name;
}

// Returns the seconds and the bytes that a map's searches have spent on preparing it.
nb::tuple measure_kept(Kept& kept) {
  std::unique_ptr<Workspace> space = kept.shelf.take();
  if (!space) return nb::make_tuple(0.0, 0);
  nb::tuple spent = nb::make_tuple(space->preparing_seconds, space->bytes);
  kept.shelf.put(std::move(space));
  return spent;
}

bool can_run_avx2() {
#if defined(MAZEVEC_HAS_AVX2)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  auto set = [](const char* kind, const char* message) {
    PyErr_SetString(nb::module_::import_("mazevec.errors").attr(kind).ptr(), message);
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const BadEnd&) {
    set("BadEnd", "an end is outside its grid, or on a wall");
  } catch (const OverBudget&) {
    set("BudgetExceeded", "a search used up its budget");
  } catch (const std::length_error& error) {
    set("MazeError", error.what());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "Unable to allocate the work space for a search");
  }
}

// nanobind's search for an overload would show in the time of these few functions.
template <auto Function, size_t Count>
PyObject* call_directly(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  try {
    if (count != Count) return PyErr_Format(PyExc_TypeError, "it takes %zu arguments", Count);
    std::array<nb::handle, Count> handles;
    std::copy_n(arguments, Count, handles.begin());
    return nb::cast(std::apply(Function, handles)).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (...) {
    translate(std::current_exception(), nullptr);
  }
  return nullptr;
}

template <auto Function, size_t Count>
PyMethodDef define(const char* name) noexcept {
  return {
      name,
      reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_directly<Function, Count>)),
      METH_FASTCALL, nullptr};
}

std::array direct_functions{define<place, 5>("place"), define<pair_up, 3>("pair_up"),
                            define<solve_maze, 2>("solve_maze"), PyMethodDef{}};

}  // namespace
}  // namespace mazevec

#define MAZEVEC_DEFINE(name) NB_MODULE(name, module)
MAZEVEC_DEFINE(MAZEVEC_MODULE) {
  using namespace mazevec;
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  nb::set_leak_warnings(false);  // maps may well be alive as the process ends
  nb::register_exception_translator(translate);
  module_name = nb::object(module.attr("__name__")).release().ptr(),
  slots_name = intern("__slots__");
  for (size_t k = 0; k < kKernels.size(); ++k) strategy_names[k] = intern(kKernels[k].strategy);
  for (size_t k = 0; k < kUnits.size(); ++k) unit_names[k] = intern(kUnits[k]);

  module.def("solve", solve)
      .def("count", count)
      .def("trace", trace, nb::arg(), nb::arg("out") = nb::none())
      .def("trace_as_solve", trace_as_solve);
  module.def("mark_paths", mark_paths).def("mark_downhill", mark_downhill);
  module.def("fill", fill, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("measure", measure)
      .def("number_regions", number_regions)
      .def("find_diameters", find_diameters);
  module.def("carve", carve_passages);

  module.def("pack", pack_walls).def("build", build);
  if (PyModule_AddFunctions(module.ptr(), direct_functions.data()) < 0) throw nb::python_error();
  nb::class_<Kept>(module, "Kept").def(nb::init<Index>()).def("measure", measure_kept);
  module.def("free_spares", [] { spares.clear(); });
  module.def("set_heed", [](nb::object heed) { WithoutGil::heed = heed.release().ptr(); });
  module.def("leave_out", leave_out)
      .def("name_kernel", name_kernel)
      .def("can_run_avx2", can_run_avx2);
  module.attr("SOURCES") = MAZEVEC_SOURCES;
}
