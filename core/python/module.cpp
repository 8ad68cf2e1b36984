// The core as a Python module, whose types are in `mazevec/_portable.pyi`. Only this folder knows
// of Python.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include "python/generating.h"
#include "python/intake.h"
#include "python/operations.h"

namespace mazevec {

void* allocate(size_t bytes, bool zeroed) {
  return zeroed ? PyMem_RawCalloc(bytes, 1) : PyMem_RawMalloc(bytes);
}
void* reallocate(void* memory, size_t bytes) { return PyMem_RawRealloc(memory, bytes); }
void deallocate(void* memory) { PyMem_RawFree(memory); }
void check_interrupts() { WithoutGil::listen(); }

namespace {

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
  engine.select_layer(0);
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

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  auto set = [](const char* kind, const char* message) {
    PyErr_SetString(nb::module_::import_("mazevec.errors").attr(kind).ptr(), message);
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const BadEndpoint&) {
    set("BadEndpoint", "an end is outside its grid, or on a wall");
  } catch (const OverBudget&) {
    set("BudgetExceeded", "a search used up its budget");
  } catch (const std::length_error& error) {
    set("MazeError", error.what());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "Unable to allocate the work space for a search");
  }
}

// nanobind's search for an overload would show in the time of these few functions.
template <auto Function, int Count, int Least>
PyObject* call_directly(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  try {
    if (count < Least || count > Count)
      return PyErr_Format(PyExc_TypeError, "it takes %d arguments", Count);
    std::array<nb::handle, Count> handles;
    std::copy_n(arguments, count, handles.begin());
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

template <auto Function, int Count, int Least = Count>
PyMethodDef define(const char* name) noexcept {
  return {name,
          reinterpret_cast<PyCFunction>(
              reinterpret_cast<void (*)()>(call_directly<Function, Count, Least>)),
          METH_FASTCALL, nullptr};
}

std::array direct_functions{define<place, 5>("place"),           define<pair_up, 5>("pair_up"),
                            define<solve_maze, 2>("solve_maze"), define<trace, 2, 1>("trace"),
                            define<mark_paths, 2>("mark_paths"), PyMethodDef{}};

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

  module.def("solve", solve).def("count", count).def("trace_as_solve", trace_as_solve);
  module.def("flow", flow).def("follow", follow);
  module.def("trace_nearest", trace_nearest, nb::arg(), nb::arg().none(), nb::arg());
  module.def("mark_downhill", mark_downhill, nb::arg(), nb::arg(), nb::arg("marks") = nb::none());
  module.def("fill", fill, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("measure", measure)
      .def("number_regions", number_regions)
      .def("find_diameters", find_diameters);
  module.def("roll", roll_dice).def("carve", carve_passages).def("blur", blur_heights);
  module.def("find_far_endpoints", choose_far_ends);

  module.def("pack", pack_walls).def("may_stay_unpacked", may_stay_unpacked).def("build", build);
  module.def("copy_costs", copy_costs, nb::arg(), nb::arg().none(), nb::arg());
  if (PyModule_AddFunctions(module.ptr(), direct_functions.data()) < 0) throw nb::python_error();
  nb::class_<Kept>(module, "Kept").def(nb::init<Index>()).def("measure", measure_kept);
  module.def("free_spares", [] { spares.clear(); });
  module.def("set_interrupt_check",
             [](nb::object heed) { WithoutGil::heed = heed.release().ptr(); });
  module.def("leave_out", leave_out).def("name_kernel", name_kernel);
  module.attr("SOURCES") = MAZEVEC_SOURCES;
}
