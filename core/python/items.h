// The two classes that Python builds from arrays and numbers, and passes to the operations: a grid,
// and the items to answer on it. Kernels check no bounds, so sizes and endpoints are checked here.
#pragma once

#include <optional>

#include "engine/engine.h"
#include "python/arrays.h"
#include "python/gil.h"

namespace mazevec {

// The number of words that hold the packed walls of some cells, with a spare word at the end.
inline Index count_packed_words(Index cells) { return cells / 64 + 2; }

// Reads (rows, cols) or (floors, rows, cols).
inline Shape read_shape(const nb::tuple& sides) {
  const int ndim = int(sides.size());
  if (ndim != 2 && ndim != 3) throw nb::type_error("a grid has two or three axes");
  const int floors = ndim == 3 ? nb::cast<int>(sides[0]) : 1;
  return {ndim, floors, nb::cast<int>(sides[ndim - 2]), nb::cast<int>(sides[ndim - 1])};
}

// Reads the fields of a movement, and the size of a cell along each axis or None.
inline Rules read_rules(std::optional<std::string_view> diagonal, std::string_view corners,
                        std::string_view pay, nb::handle spacing) {
  Rules rules;
  if (diagonal) {
    rules.diagonal = diagonal == "unit" ? Diagonal::kUnit : Diagonal::kEuclidean;
    if (corners == "cut") rules.corners = Corners::kCut;
    if (corners == "touch") rules.corners = Corners::kTouch;
  }
  rules.pays_mean = pay == "mean";
  if (!spacing.is_none()) {
    const size_t ndim = nb::len(spacing);
    for (size_t axis = 0; axis < ndim; ++axis)
      rules.spacing.at(3 - ndim + axis) = nb::cast<double>(spacing[axis]);
  }
  return rules;
}

// Reads whether each axis is periodic, or None.
inline std::array<bool, 3> read_wraps(nb::handle wrap, const Shape& shape) {
  std::array<bool, 3> wraps{};
  const std::array sides{shape.floors, shape.rows, shape.cols};
  for (int axis = 3 - shape.ndim; axis < 3 && !wrap.is_none(); ++axis) {
    wraps[axis] = nb::cast<bool>(wrap[axis + shape.ndim - 3]);
    if (wraps[axis] && sides[axis] < 3) throw nb::value_error("a wrapped axis is too short");
  }
  return wraps;
}

// Reads an array of `count` floats or doubles, or None.
inline Costs read_costs(nb::handle costs, Index count) {
  if (is_array_of<float>(costs)) return {checked_data<const float>(costs, count), nullptr};
  return {nullptr, optional_data<const double>(costs, count)};
}

// A `Grid`, with the arrays that it points into and what searches have prepared from it.
class BoundGrid {
 public:
  // A single grid with straight moves and no costs, which caches nothing.
  BoundGrid(nb::handle walls, const nb::tuple& shape)
      : BoundGrid(walls, shape, std::nullopt, Rules{}, nb::none(), 1, false) {}

  BoundGrid(nb::handle walls, const nb::tuple& shape, std::optional<Index> layers,
            const Rules& rules, nb::handle costs, double cheapest, bool caches)
      : walls_(nb::borrow(walls)), costs_(nb::borrow(costs)) {
    grid_.layer.shape = read_shape(shape);
    grid_.is_stack = layers.has_value();
    grid_.layers = layers.value_or(1);
    const Index cells = grid_.layers * grid_.layer.shape.cells();

    if (is_array_of<Word>(walls) && size_of(walls) >= count_packed_words(cells))
      grid_.layer.walls = data_of<const uint8_t>(walls);
    else if (is_array_of<bool>(walls) && size_of(walls) == cells)
      grid_.unpacked = data_of<const uint8_t>(walls);
    else
      throw nb::value_error("the walls of this map are damaged: they are too few for its shape");

    grid_.rules = rules;
    grid_.rules.weighted = !costs.is_none();
    grid_.rules.pays_mean = rules.pays_mean && grid_.rules.weighted;
    grid_.layer.cheapest = cheapest;
    grid_.layer.costs = read_costs(costs, cells);

    if (caches) cache_ = std::make_unique<GridCache>(grid_.layers);
    grid_.cache = cache_.get();
  }

  // Makes a new grid directed. Both arrays have a plane for each move: either for each layer, or
  // one set that a stack shares. `forbidden` is packed, and has `forbidden_sets` of them.
  void direct(nb::handle forbidden, Index forbidden_sets, nb::handle move_costs) {
    const Shape& shape = grid_.layer.shape;
    const Index stride = shape.cells() * Moves(Layout(shape), grid_.rules).size();
    const Index words = count_packed_words(forbidden_sets * stride);
    if (forbidden_sets != 1 && forbidden_sets != grid_.layers)
      throw nb::value_error("the exits of this map are damaged: they do not match its layers");
    grid_.layer.forbidden =
        reinterpret_cast<const uint8_t*>(checked_data<const Word>(forbidden, words));
    grid_.forbidden_stride = forbidden_sets == 1 ? 0 : stride;
    grid_.rules.directed = true;
    forbidden_ = nb::borrow(forbidden);
    if (move_costs.is_none()) return;

    const bool is_shared = size_of(move_costs) == stride;
    grid_.layer.move_costs = read_costs(move_costs, is_shared ? stride : grid_.layers * stride);
    grid_.move_costs_stride = is_shared ? 0 : stride;
    grid_.rules.has_move_costs = true;
    costs_ = nb::borrow(move_costs);
  }

  // Returns the grid, whose walls may be a byte to a cell. Only a search for a goal supports that.
  const Grid& maybe_unpacked() const { return grid_; }

  const Grid& packed() const {
    if (grid_.unpacked) throw nb::type_error("this operation needs packed walls");
    return grid_;
  }

 private:
  nb::object walls_;
  nb::object costs_;  // of the cells or of the moves
  nb::object forbidden_;
  std::unique_ptr<GridCache> cache_;
  Grid grid_;
};

// Reads a tuple of `ndim` Python integers, or returns false if it is anything else. An integer
// that needs over 64 bits is read as -1, which is outside every grid too.
inline bool read_cell(nb::handle cell, int ndim, Index* coordinates) {
  if (!PyTuple_CheckExact(cell.ptr()) || PyTuple_GET_SIZE(cell.ptr()) != ndim) return false;
  for (int axis = 0; axis < ndim; ++axis) {
    PyObject* number = PyTuple_GET_ITEM(cell.ptr(), axis);
    if (!PyLong_CheckExact(number)) return false;
    int overflow = 0;
    coordinates[axis] = PyLong_AsLongLongAndOverflow(number, &overflow);
  }
  return true;
}

inline constexpr Index kOutside = -2;

// The core's only check of an endpoint. Returns its flat index, `kOnWall` or `kOutside`.
inline Index locate_endpoint(const Grid& grid, const Layer& layer, const Index* coordinates) {
  const Shape& shape = layer.shape;
  const Index floor = shape.ndim == 3 ? coordinates[0] : 0;
  const Index row = coordinates[shape.ndim - 2];
  const Index col = coordinates[shape.ndim - 1];
  // As an unsigned word, a negative coordinate is too large.
  if (Word(floor) >= Word(shape.floors) || Word(row) >= Word(shape.rows) ||
      Word(col) >= Word(shape.cols))
    return kOutside;
  const Index flat = shape.flat_index({int(floor), int(row), int(col)});
  const bool is_open = layer.walls ? layer.is_open(flat) : !grid.unpacked[layer.first + flat];
  return is_open ? flat : kOnWall;
}

struct EndpointError : std::exception {
  const char* what() const noexcept override {
    return "an endpoint is outside its grid, or on a wall";
  }
};

inline constexpr Index kEmptySet = -3;

// Returns the first open cell among those that are marked, or else `kOnWall` or `kEmptySet`.
inline Index locate_set(const Layer& layer, const uint8_t* marks) {
  Index found = kEmptySet;
  Work work;
  Endpoint{kOnWall, marks}.scan(layer.shape.cells(), work, [&](Index flat, uint32_t members) {
    const uint32_t open = members & layer.open32(flat);
    found = open ? flat + lowest_bit(open) : kOnWall;
    return !open;
  });
  return found;
}

// One item's endpoints: a start or source, and perhaps a goal.
using Endpoints = std::array<Endpoint, 2>;

// An item is what gets one answer. On a stack, item k is layer `first + k`. Otherwise all the items
// are on the same grid.
class Items {
 public:
  const BoundGrid& grid;
  const Index first;
  const Index count;

  // Each of up to two `endpoints` is a cell or a boolean mask: one for all the items, or an array
  // with one for each.
  Items(const BoundGrid& grid, Index first, Index count, const nb::tuple& endpoints,
        bool allows_walls)
      : grid(grid), first(first), count(count), allows_walls_(allows_walls) {
    if (is_stack() && first + count > grid.maybe_unpacked().layers)
      throw nb::index_error("the stack has too few grids");
    const int ndim = shape().ndim;
    role_count_ = std::min(int(endpoints.size()), 2);
    for (int k = 0; k < role_count_; ++k) {
      const nb::object given = endpoints[k];
      Role& role = roles_[k];
      role.coordinates = role.single.data();
      if (read_cell(given, ndim, role.single.data())) continue;
      if (PyArray_Check(given.ptr()) && PyArray_ISBOOL(as_array(given))) {
        grid.packed();  // throws if it is not
        role.array =
            steal_or_throw(PyArray_FROMANY(given.ptr(), NPY_BOOL, 0, 0, NPY_ARRAY_IN_ARRAY));
        role.stride = PyArray_NDIM(as_array(given)) > ndim ? cells() : 0;
        role.marks = optional_mask(role.array, role.stride ? total_cells() : cells());
        continue;
      }
      role.array = steal_or_throw(
          PyArray_FROMANY(given.ptr(), NPY_INT64, 1, 2, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST));
      role.stride = PyArray_NDIM(as_array(role.array)) == 2 ? ndim : 0;
      role.coordinates = checked_data<const Index>(role.array, role.stride ? count * ndim : ndim);
    }
  }
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;

  const Shape& shape() const { return grid.maybe_unpacked().layer.shape; }
  const Rules& rules() const { return grid.maybe_unpacked().rules; }
  bool is_stack() const { return grid.maybe_unpacked().is_stack; }
  Index cells() const { return shape().cells(); }
  Index total_cells() const { return count * cells(); }
  bool has_sets() const { return roles_[0].marks || roles_[1].marks; }

  // Calls `job(engine, number, endpoints)` for each item, without the GIL. The job may go over its
  // grid up to `passes` times.
  template <class Job>
  void for_each(const Job& job, Index passes = 1) const {
    run(grid.packed(), job, passes);
  }

  // The same for a job that only searches for a goal, and so supports unpacked walls.
  template <class Job>
  void for_each_search(const Job& job) const {
    run(grid.maybe_unpacked(), job, 1);
  }

 private:
  // The cells that play one role, such as all the starts.
  struct Role {
    const Index* coordinates = nullptr;  // points into `single` or `array`
    const uint8_t* marks = nullptr;      // for a set, in place of those; points into `array`
    Index stride = 0;                    // 0 where all the items have the same one
    std::array<Index, 3> single{};
    nb::object array;
  };

  template <class Job>
  void run(const Grid& searched, const Job& job, Index passes) const {
    const WithoutGil released(total_cells() * std::min(passes, WithoutGil::kLeastCells));
    if (count > 1) check_endpoints();
    Engine engine(searched);
    Endpoints endpoints{};
    for (Index number = 0; number < count; ++number) {
      const Layer& layer = engine.select_layer(first + number);
      for (int k = 0; k < role_count_; ++k) {
        const bool is_unchanged = number && !roles_[k].stride && !is_stack();
        if (!is_unchanged) endpoints[k] = locate(roles_[k], layer, number);
      }
      job(engine, number, endpoints);
    }
    engine.finish();
  }

  // Returns an item's endpoint. It has no open cell if it is an empty set, or if that is allowed.
  Endpoint locate(const Role& role, const Layer& layer, Index number) const {
    const Index offset = number * role.stride;
    const uint8_t* marks = role.marks ? role.marks + offset : nullptr;
    const Index cell =
        marks ? locate_set(layer, marks)
              : locate_endpoint(grid.maybe_unpacked(), layer, role.coordinates + offset);
    if (cell == kOutside || (cell == kOnWall && !allows_walls_)) throw EndpointError{};
    return {std::max(cell, kOnWall), marks};
  }

  // Finds an invalid cell of any item before time is spent on the others. Sets would take too long.
  void check_endpoints() const {
    Layer layer = grid.maybe_unpacked().layer;
    for (Index number = 0; number < count; ++number) {
      layer.first = is_stack() ? (first + number) * cells() : 0;
      for (int k = 0; k < role_count_; ++k)
        if (!roles_[k].marks) locate(roles_[k], layer, number);
    }
  }

  std::array<Role, 2> roles_;
  int role_count_ = 0;
  bool allows_walls_;
};

}  // namespace mazevec
