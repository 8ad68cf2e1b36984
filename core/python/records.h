// Reading and making objects of Python classes that have `__slots__`, at the addresses of those
// slots. By the names of their attributes, it would take longer than the search of a small grid.
#pragma once

#include <structmember.h>

#include "python/arrays.h"

namespace mazevec {

inline nb::object import_from(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

// The core loads before the classes do, so each is looked up at its first use.
template <size_t Count>
class Record {
 public:
  using Values = std::array<nb::handle, Count>;

  constexpr Record(const char* module, const char* name,
                   std::array<const char*, Count> fields) noexcept
      : module_(module), name_(name), fields_(fields) {}

  bool is_kind_of(nb::handle object) { return PyObject_TypeCheck(object.ptr(), type()); }

  // The values live as long as the object keeps them.
  Values read(nb::handle object) {
    if (!is_kind_of(object)) throw nb::type_error("the core was given an object of another class");
    Values values;
    for (size_t k = 0; k < Count; ++k) {
      values[k] = slot(object, k);
      if (!values[k]) throw nb::attribute_error(fields_[k]);
    }
    return values;
  }

  void write(nb::handle object, const Values& values) {
    if (!is_kind_of(object)) throw nb::type_error("the core was given an object of another class");
    for (size_t k = 0; k < Count; ++k)
      Py_XDECREF(std::exchange(slot(object, k), values[k].inc_ref().ptr()));
  }

  nb::object make(const Values& values) {
    nb::object made = check(type()->tp_alloc(type_, 0));
    write(made, values);
    return made;
  }

 private:
  PyTypeObject* type() {
    if (!type_) [[unlikely]]
      look_up();
    return type_;
  }

  [[gnu::noinline]] void look_up() {
    nb::object kind = import_from(module_, name_);
    for (size_t k = 0; k < Count; ++k) {
      const nb::object member = kind.attr(fields_[k]);
      if (!Py_IS_TYPE(member.ptr(), &PyMemberDescr_Type)) throw nb::attribute_error(fields_[k]);
      offsets_[k] = reinterpret_cast<PyMemberDescrObject*>(member.ptr())->d_member->offset;
    }
    type_ = reinterpret_cast<PyTypeObject*>(kind.release().ptr());
  }

  PyObject*& slot(nb::handle object, size_t field) const {
    return *reinterpret_cast<PyObject**>(reinterpret_cast<char*>(object.ptr()) + offsets_[field]);
  }

  const char *module_, *name_;
  std::array<const char*, Count> fields_;
  std::array<Index, Count> offsets_{};
  PyTypeObject* type_ = nullptr;
};

inline constinit Record<10> grid_record{"mazevec.model.grid",
                                        "Grid",
                                        {"bits", "shape", "layers", "cells", "movement", "rules",
                                         "costs", "spacing", "_walls", "_kept"}};
inline constinit Record<5> items_record{
    "mazevec.model.items", "Items", {"grid", "first", "count", "endpoints", "allows_walls"}};
inline constinit Record<12> call_record{
    "mazevec.api.call",
    "Call",
    {"grid", "first", "count", "endpoints", "allows_walls", "span", "roles", "batch", "layers",
     "unpacked", "workers", "only_searches"}};
inline constinit Record<1> map_record{"mazevec.model.map", "Map", {"_grid"}};
inline constinit Record<4> paths_record{
    "mazevec.model.answers", "Paths", {"steps", "cost", "cells", "offsets"}};
inline constinit Record<6> maze_record{
    "mazevec.model.maze", "Maze", {"_grid", "_places", "_start", "_goal", "_name", "_map"}};
inline constinit Record<8> solution_record{
    "mazevec.model.solution",
    "Solution",
    {"steps", "path", "strategy", "expanded", "source", "index", "error", "cost"}};

}  // namespace mazevec
