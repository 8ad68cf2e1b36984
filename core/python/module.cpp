// The core as a Python module. Each function checks its arrays, releases the GIL and calls
// `Engine`. Only arrays, numbers and strings cross this boundary. `mazevec/_portable.pyi` documents
// the functions, and `mazevec/backends/core.py` calls them.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <span>

#include "generators/blur.h"
#include "generators/carve.h"
#include "generators/far_endpoints.h"
#include "generators/pcg64.h"
#include "python/items.h"
#include "python/packing.h"
#include "reading/few_colours.h"
#include "reading/row_packer.h"

namespace mazevec {

// The core's memory comes from Python's allocator, so that `tracemalloc` sees it.
void* allocate(size_t bytes, bool zeroed) {
  return zeroed ? PyMem_RawCalloc(bytes, 1) : PyMem_RawMalloc(bytes);
}
void* reallocate(void* memory, size_t bytes) { return PyMem_RawRealloc(memory, bytes); }
void deallocate(void* memory) { PyMem_RawFree(memory); }
void check_interrupts() { WithoutGil::check_interrupts(); }

namespace {

// Packing.

nb::object pack_rows(nb::handle text, nb::handle model, Index first, Index stride, Index cols,
                     nb::handle roles) {
  const Index length = size_of(model);
  const RowFormat format{checked_data<const uint8_t>(model, length), length, first, stride, cols};
  if (!format.is_valid()) throw nb::value_error("the cells do not fit in the model row");
  const Index rows = size_of(text) / length;
  const auto* bytes = checked_data<const uint8_t>(text, rows * length);
  const nb::object bits = make_array<Word>({count_packed_words(rows * cols)});
  RowPacker packer(format, checked_data<const uint8_t>(roles, 256), data_of<Word>(bits));
  bool is_packed = false;
  {
    const WithoutGil released(rows * length / 8);
    Work work;
    is_packed = packer.pack(bytes, rows, work);
  }
  if (!is_packed) return nb::none();
  const nb::object listed = make_array<Index>({packer.listed().size(), 2});
  std::copy(packer.listed().begin(), packer.listed().end(), data_of<ListedCell>(listed));
  return nb::make_tuple(bits, listed);
}

template <class Pixel>
Index map_colours_as(nb::handle pixels, nb::handle colours, nb::handle results, nb::handle out) {
  const Index count = size_of(out);
  const Index colour_count = size_of(results);
  const auto* from = checked_data<const Pixel>(pixels, count);
  const auto* known = checked_data<const Pixel>(colours, colour_count);
  const auto* values = checked_data<const uint8_t>(results, colour_count);
  auto* to = checked_data<uint8_t>(out, count);
  const WithoutGil released(count / 4);
  return map_colours(from, count, known, values, colour_count, to);
}

Index map_pixels(nb::handle pixels, nb::handle colours, nb::handle results, nb::handle out) {
  if (is_array_of<uint8_t>(pixels)) return map_colours_as<uint8_t>(pixels, colours, results, out);
  return map_colours_as<int32_t>(pixels, colours, results, out);
}

bool may_stay_unpacked(nb::handle walls) {
  if (!is_array_of<bool>(walls)) return false;
  const int ndim = PyArray_NDIM(as_array(walls));
  const npy_intp* sides = PyArray_DIMS(as_array(walls));
  return ndim >= 2 && sides[ndim - 2] * sides[ndim - 1] >= tuning::kUnpackedCells;
}

// Returns the flat indices of a start and a goal, or None unless both are open cells.
nb::object locate(nb::handle walls, const nb::tuple& shape, nb::handle start, nb::handle goal) {
  const BoundGrid bound(walls, shape);
  const Grid& grid = bound.maybe_unpacked();
  auto locate_one = [&](nb::handle cell) {
    std::array<Index, 3> coordinates{};
    if (!read_cell(cell, grid.layer.shape.ndim, coordinates.data())) return kOutside;
    return locate_endpoint(grid, grid.layer, coordinates.data());
  };
  const Index first = locate_one(start);
  const Index last = locate_one(goal);
  if (first < 0 || last < 0) return nb::none();
  return nb::make_tuple(first, last);
}

// Searching.

// The strings that answers carry, made once: each kernel's strategy, and the units of work.
std::array<nb::handle, kKernels.size()> strategy_names;
std::array<nb::handle, kUnits.size()> unit_names;

// Answers one query in Python numbers. For a small grid, arrays would cost more than the search.
nb::tuple search_one(const BoundGrid& bound, Index start, Index goal, const nb::str& strategy,
                     bool wants_path, Index budget, bool wants_reached) {
  allocate_thread_locals();
  const Grid& grid = bound.packed();
  const Shape& shape = grid.layer.shape;
  const Chain chain = choose_searches(strategy.c_str(), shape, grid.rules);
  Engine engine(grid);
  engine.select_layer(0);
  Outcome found{};
  {
    const WithoutGil released(shape.cells());
    found = engine.search(chain, start, goal, budget);
  }
  nb::object path = nb::none();
  if (wants_path && found.steps >= 0) {
    path = make_array<int32_t>({found.steps + 1, shape.ndim});
    auto* cells = data_of<int32_t>(path);
    const WithoutGil released(found.steps);
    engine.trace(cells, found.steps);
  }
  nb::object reached = nb::none();
  if (wants_reached && engine.marks_cells()) {
    reached = shape.ndim == 2 ? make_array<bool>({shape.rows, shape.cols})
                              : make_array<bool>({shape.floors, shape.rows, shape.cols});
    auto* mask = data_of<bool>(reached);
    const WithoutGil released(shape.cells());
    engine.mark_reached(mask);
  }
  engine.finish();
  const nb::handle ran =
      found.searched ? strategy_names[size_t(found.kernel)] : nb::handle(strategy);
  return nb::make_tuple(found.steps, found.cost, path, ran, found.expanded,
                        unit_names[size_t(found.unit)], reached);
}

// Answers each item, and writes whichever output arrays are given. With `offsets` it also returns
// the cells of all the paths.
nb::object search(const Items& items, std::string_view strategy, Index budget, nb::handle steps_out,
                  nb::handle costs_out, nb::handle offsets_out, nb::handle masks_out,
                  nb::handle expanded_out, nb::handle kernels_out) {
  const Index count = items.count;
  const Index cells = items.cells();
  auto* steps = optional_data<Index>(steps_out, count);
  auto* costs = optional_data<double>(costs_out, count);
  auto* offsets = optional_data<Index>(offsets_out, count + 1);
  auto* masks = optional_data<bool>(masks_out, items.total_cells());
  auto* expanded = optional_data<Index>(expanded_out, count);
  auto* kernels = optional_data<uint8_t>(kernels_out, count);

  PathBuffer paths(items.shape().ndim);
  if (offsets) offsets[0] = 0;
  auto store_answer = [&](Engine& engine, Index number, const Outcome& found) {
    if (steps) steps[number] = found.steps;
    if (costs) costs[number] = found.cost;
    if (expanded) expanded[number] = found.expanded;
    if (kernels) kernels[number] = uint8_t(found.kernel);
    if (masks != nullptr) engine.mark_path(masks + number * cells, found.steps);
    if (!offsets) return;
    if (found.steps >= 0) engine.trace(paths.append(found.steps + 1, number, count), found.steps);
    offsets[number + 1] = paths.size();
  };

  if (items.has_sets()) {
    if (strategy != "auto") throw nb::type_error("only auto searches between sets");
    items.for_each([&](Engine& engine, Index number, const Endpoints& endpoints) {
      store_answer(engine, number, engine.search_sets(endpoints[0], endpoints[1]));
    });
  } else {
    const Chain chain = choose_searches(strategy, items.shape(), items.rules());
    items.for_each_search([&](Engine& engine, Index number, const Endpoints& endpoints) {
      const auto [start, goal] = endpoints;
      store_answer(engine, number, engine.search(chain, start.cell, goal.cell, budget));
    });
  }
  return offsets ? paths.to_array() : nb::none();
}

// Follows a flow's moves from each item's endpoint. The outputs are those of `search`.
nb::object follow(const Items& items, nb::handle cost, nb::handle move, bool reverse,
                  nb::handle steps_out, nb::handle costs_out, nb::handle offsets_out) {
  const Shape& shape = items.shape();
  const auto* field = checked_data<const double>(cost, items.cells());
  const Flow flow(shape, items.rules(), checked_data<const int8_t>(move, items.cells()));
  auto* steps = checked_data<Index>(steps_out, items.count);
  auto* costs = checked_data<double>(costs_out, items.count);
  auto* offsets = checked_data<Index>(offsets_out, items.count + 1);
  PathBuffer paths(shape.ndim);
  offsets[0] = 0;
  items.for_each([&](Engine& engine, Index number, const Endpoints& endpoints) {
    const Index start = endpoints[0].cell;
    costs[number] = start == kOnWall ? kInfinity : field[start];
    steps[number] = kNoPath;
    if (costs[number] != kInfinity) {
      const Index length = flow.count_steps(start);
      int32_t* cells = paths.append(length + 1, number, items.count);
      flow.write(start, Path(cells, length, shape.ndim), reverse);
      engine.tick(length);
      steps[number] = length;
    }
    offsets[number + 1] = paths.size();
  });
  return paths.to_array();
}

// Filling fields.

const char* fill_each(const Items& items, void* out, Index cell_bytes, double limit, bool backward,
                      const Storage* storage) {
  Name kernel{};
  items.for_each([&](Engine& engine, Index number, const Endpoints& endpoints) {
    const auto sources = engine.list_cells(endpoints[0]);
    void* field = static_cast<char*>(out) + number * items.cells() * cell_bytes;
    kernel = engine.fill(sources.data(), Index(sources.size()), limit, backward, field, storage);
  });
  return entry_of(kernel).name;
}

const char* fill(const Items& items, nb::handle out, double limit, bool backward) {
  const Index cells = items.total_cells();
  if (items.rules().is_unit())
    return fill_each(items, checked_data<int32_t>(out, cells), 4, limit, backward, nullptr);
  return fill_each(items, checked_data<double>(out, cells), 8, limit, backward, nullptr);
}

bool fill_converted(const Items& items, nb::handle out, double limit, bool backward,
                    const nb::bytes& unreached, nb::handle factor, double most) {
  if (size_of(out) != items.total_cells()) throw nb::type_error("out has another size");
  PyArrayObject* array = as_array(out);
  const int dtype = PyArray_TYPE(array);
  const bool is_float = dtype == NPY_FLOAT32 || dtype == NPY_FLOAT64;
  if (!PyArray_ISCARRAY(array) || !(is_float || PyArray_ISINTEGER(array))) return false;
  Storage storage{is_float,
                  int(PyArray_ITEMSIZE(array)),
                  0,
                  nb::cast<double>(factor[0]),
                  nb::cast<double>(factor[1]),
                  most};
  std::memcpy(&storage.unreached, unreached.c_str(), std::min(unreached.size(), sizeof(Word)));
  try {
    fill_each(items, PyArray_DATA(array), storage.bytes, limit, backward, &storage);
  } catch (const DoesNotFit&) {
    return false;
  }
  return true;
}

void fill_flow(const Items& items, nb::handle goal, nb::handle cost, nb::handle move, double limit,
               bool backward) {
  auto* goals = checked_data<int32_t>(goal, items.total_cells());
  auto* costs = checked_data<double>(cost, items.total_cells());
  auto* moves = checked_data<int8_t>(move, items.total_cells());
  items.for_each([&](Engine& engine, Index number, const Endpoints&) {
    const Index first = number * items.cells();
    engine.flow(limit, backward, goals + first, costs + first, moves + first);
  });
}

template <class Distance>
void measure_as(const Items& items, nb::handle out, nb::handle sources, nb::handle targets,
                double limit, bool backward) {
  const Index rows = size_of(sources) / items.count;
  const Index cols = size_of(targets) / items.count;
  const auto* from = checked_data<const Index>(sources, items.count * rows);
  const auto* to = checked_data<const Index>(targets, items.count * cols);
  auto* distances = checked_data<Distance>(out, items.count * rows * cols);
  auto fill_matrix = [&](Engine& engine, Index number, const Endpoints&) {
    engine.measure({from + number * rows, size_t(rows)}, {to + number * cols, size_t(cols)}, limit,
                   backward, distances + number * rows * cols);
  };
  items.for_each(fill_matrix, rows);
}

void measure(const Items& items, nb::handle out, nb::handle sources, nb::handle targets,
             double limit, bool backward) {
  if (!items.count) return;
  if (items.rules().is_unit())
    measure_as<int32_t>(items, out, sources, targets, limit, backward);
  else
    measure_as<double>(items, out, sources, targets, limit, backward);
}

// Labelling.

void mark_downhill(const Items& items, nb::handle out) {
  if (!dilates(items.shape(), items.rules()))
    throw nb::type_error("the moves must be plain dilations");
  const Index stride = items.cells() * (items.rules().has_diagonals() ? 8 : 4);
  auto* masks = reinterpret_cast<uint8_t*>(checked_data<bool>(out, items.count * stride));
  items.for_each([&](Engine& engine, Index number, const Endpoints& endpoints) {
    const auto goals = engine.list_cells(endpoints[0]);
    engine.mark_downhill(goals.data(), Index(goals.size()), masks + number * stride);
  });
}

void number_regions(const Items& items, nb::handle out) {
  auto* numbers = checked_data<int32_t>(out, items.total_cells());
  items.for_each([&](Engine& engine, Index number, const Endpoints&) {
    engine.number_regions(numbers + number * items.cells());
  });
}

void find_diameters(const Items& items, nb::handle out) {
  if (!items.rules().is_unit()) throw nb::type_error("every move must cost 1");
  auto* diameters = checked_data<Index>(out, items.count);
  auto find = [&](Engine& engine, Index number, const Endpoints&) {
    diameters[number] = engine.find_diameter();
  };
  items.for_each(find, items.cells());
}

// The inner loops of the generators.

void draw_random(Word seed, nb::handle used, nb::handle out) {
  const Index count = size_of(used);
  const Index each = count ? size_of(out) / count : 0;
  const auto* skipped = checked_data<const Index>(used, count);
  auto* numbers = checked_data<Word>(out, count * each);
  const WithoutGil released(count * each);
  Work work;
  for (Index number = 0; number < count; ++number) {
    Pcg64 generator(seed + number);
    for (Index k = 0; k < skipped[number]; ++k) generator.next();
    for (Index k = 0; k < each; ++k) {
      numbers[number * each + k] = generator.next();
      work.tick(1);
    }
  }
}

void carve_passages(nb::handle uncut, nb::handle seeds, bool newest) {
  const auto [count, rows, cols] = stack_shape(uncut);
  auto* cells = checked_data<uint8_t>(uncut, count * rows * cols);
  const auto* states = checked_data<const Index>(seeds, count);
  const WithoutGil released(count * rows * cols);
  Work work;
  List<Index> active;
  for (Index number = 0; number < count; ++number)
    carve(cells + number * rows * cols, cols, states[number], newest, active, work);
}

void blur_heights(nb::handle heights, nb::handle weights) {
  const auto [count, rows, cols] = stack_shape(heights);
  auto* cells = checked_data<float>(heights, count * rows * cols);
  const Index radius = size_of(weights) / 2;
  const Blur blur(rows, cols, checked_data<const double>(weights, 2 * radius + 1), radius);
  const WithoutGil released(count * rows * cols);
  Work work;
  for (Index number = 0; number < count; ++number) blur.apply(cells + number * rows * cols, work);
}

void choose_far_endpoints(const Items& items, nb::handle out) {
  auto* endpoints = checked_data<Index>(out, 4 * items.count);
  Layer layer = items.grid.packed().layer;
  const WithoutGil released(items.total_cells());
  Regions regions(layer.shape, items.rules());
  Work work;
  for (Index number = 0; number < items.count; ++number) {
    layer.first = (items.first + number) * items.cells();
    find_far_endpoints(layer, regions, endpoints + 4 * number, work);
  }
}

// For comparisons, tests and benchmarks.

nb::tuple measure_prepared(const BoundGrid& bound) {
  GridCache* cache = bound.packed().cache;
  const GridCache::Spent spent = cache ? cache->measure() : GridCache::Spent{};
  return nb::make_tuple(spent.seconds, spent.bytes);
}

void leave_out(const nb::args& kernels) {
  uint32_t bits = 0;
  for (const nb::handle kernel : kernels) {
    const auto name = nb::cast<std::string_view>(kernel);
    auto has_name = [&](const KernelEntry& entry) { return name == entry.name; };
    const auto found = std::find_if(kKernels.begin(), kKernels.end(), has_name);
    if (found == kKernels.end()) throw nb::value_error("there is no such kernel");
    bits |= 1U << (found - kKernels.begin());
  }
  left_out = bits;
}

const char* name_kernel(const BoundGrid& bound, Index start, Index goal) {
  const Grid& grid = bound.packed();
  Engine engine(grid);
  engine.select_layer(0);
  const Outcome found = engine.search(choose_for_auto(grid.layer.shape, grid.rules), start, goal);
  return entry_of(found.kernel).name;
}

void translate_bad_alloc(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "Unable to allocate the workspace for a search");
  }
}

nb::handle intern(const char* text) {
  return steal_or_throw(PyUnicode_InternFromString(text)).release();
}

// A keyword argument that is None unless it is given.
auto optional_arg(const char* name) { return nb::arg(name) = nb::none(); }

void define_module(nb::module_& module) {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  nb::set_leak_warnings(false);  // maps may well be alive as the process ends
  nb::register_exception_translator(translate_bad_alloc);
  const nb::exception<EndpointError> endpoint_error(module, "EndpointError");
  const nb::exception<OverBudget> budget_error(module, "BudgetError");

  for (size_t k = 0; k < kKernels.size(); ++k) strategy_names[k] = intern(kKernels[k].strategy);
  for (size_t k = 0; k < kUnits.size(); ++k) unit_names[k] = intern(kUnits[k]);
  nb::list strategies;
  for (const nb::handle name : strategy_names) strategies.append(name);
  module.attr("KERNEL_STRATEGIES") = nb::tuple(strategies);
  module.attr("SOURCES") = MAZEVEC_SOURCES;

  auto make_grid = [](BoundGrid* self, nb::handle walls, const nb::tuple& shape,
                      std::optional<Index> layers, std::optional<std::string_view> diagonal,
                      std::string_view corners, std::string_view pay, nb::handle spacing,
                      nb::handle wrap, nb::handle costs, double cheapest, bool caches) {
    Rules rules = read_rules(diagonal, corners, pay, spacing);
    rules.wraps = read_wraps(wrap, read_shape(shape));
    new (self) BoundGrid(walls, shape, layers, rules, costs, cheapest, caches);
  };
  nb::class_<BoundGrid>(module, "Grid")
      .def(nb::init<nb::handle, const nb::tuple&>())
      .def("__init__", make_grid, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg())
      .def("direct", &BoundGrid::direct, nb::arg(), nb::arg(), nb::arg().none())
      .def("measure", measure_prepared);
  nb::class_<Items>(module, "Items")
      .def(nb::init<const BoundGrid&, Index, Index, const nb::tuple&, bool>(),
           nb::keep_alive<1, 2>());

  module.def("pack", pack_walls);
  module.def("copy_costs", copy_costs, nb::arg(), nb::arg().none(), nb::arg());
  module.def("pack_rows", pack_rows);
  module.def("map_colours", map_pixels);
  module.def("may_stay_unpacked", may_stay_unpacked);
  module.def("locate", locate, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());

  module.def("search_one", search_one);
  module.def("search", search, nb::arg("items"), nb::arg("strategy") = "auto",
             nb::arg("budget") = kUnlimited, nb::kw_only(), optional_arg("steps"),
             optional_arg("costs"), optional_arg("offsets"), optional_arg("masks"),
             optional_arg("expanded"), optional_arg("kernels"));
  module.def("follow", follow, nb::arg("items"), nb::kw_only(), nb::arg("cost"), nb::arg("move"),
             nb::arg("reverse"), nb::arg("steps"), nb::arg("costs"), nb::arg("offsets"));

  module.def("fill", fill);
  module.def("fill_converted", fill_converted);
  module.def("flow", fill_flow);
  module.def("measure", measure);

  module.def("mark_downhill", mark_downhill);
  module.def("number_regions", number_regions);
  module.def("find_diameters", find_diameters);

  module.def("draw_random", draw_random);
  module.def("carve", carve_passages);
  module.def("blur", blur_heights);
  module.def("find_far_endpoints", choose_far_endpoints);

  module.def("allocate_thread_locals", allocate_thread_locals);
  module.def("free_spares", [] { spare_workspaces.clear(); });
  module.def("set_interrupt_check",
             [](nb::object check) { WithoutGil::interrupt_check = check.release().ptr(); });
  module.def("leave_out", leave_out);
  module.def("name_kernel", name_kernel);
}

}  // namespace
}  // namespace mazevec

// The indirection expands `MAZEVEC_MODULE` before `NB_MODULE` pastes it into other names.
#define MAZEVEC_DEFINE(name) NB_MODULE(name, module)
MAZEVEC_DEFINE(MAZEVEC_MODULE) { mazevec::define_module(module); }
