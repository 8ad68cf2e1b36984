// The operations of an engine, as `mazevec/backends/protocol.py` describes them.
#pragma once

#include "python/gil.h"
#include "python/jobs.h"

namespace mazevec {

// The names that answers carry, made once.
inline std::array<PyObject*, kKernels.size()> strategy_names;
inline std::array<PyObject*, kUnits.size()> unit_names;

// Calls `job(engine, number, ends)` for each item, which may search its grid so many `times`.
template <class Job>
void for_each(const Items& items, const Job& job, Index times = 1) {
  const WithoutGil released(items.count * items.cells() *
                            std::min(times, WithoutGil::kWorthwhileCells));
  if (items.count > 1) items.check_ends();
  Engine engine(items.grid);
  for (Index number = 0; number < items.count; ++number) {
    const Layer& layer = engine.select_layer(items.first + number);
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

struct Solved {
  Outcome found;
  nb::object path, reached;
};

inline Solved search_one(nb::handle given, Index start, Index goal, std::string_view strategy,
                         bool trace, Index budget, bool watch) {
  const Grid grid = read_grid(given);
  const Shape& shape = grid.layer.shape;
  const Chain chain = choose_searches(strategy, shape, grid.rules);
  Engine engine(grid);
  engine.select_layer(0);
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

inline nb::object solve_maze(nb::handle maze, nb::handle trace) {
  const auto fields = maze_record.read(maze);
  const nb::object grid = nb::borrow(fields[0]);
  const Index start = to_index(item(fields[1], 0)), goal = to_index(item(fields[1], 1));
  const auto [found, path, reached] =
      search_one(grid, start, goal, "auto", bool(nb::bool_(trace)), kUnlimited, false);
  return solution_record.make({to_python(found.steps), path, strategy_names[size_t(found.kernel)],
                               to_python(found.expanded), Py_None, Py_None, Py_None,
                               nb::float_(found.cost)});
}

inline nb::tuple solve(nb::handle grid, Index start, Index goal, const nb::str& strategy,
                       bool trace, Index budget, bool watch) {
  const auto [found, path, reached] =
      search_one(grid, start, goal, strategy.c_str(), trace, budget, watch);
  const nb::handle ran =
      found.searched ? nb::handle(strategy_names[size_t(found.kernel)]) : nb::handle(strategy);
  return nb::make_tuple(found.steps, found.cost, path, ran, found.expanded,
                        nb::handle(unit_names[size_t(found.unit)]), reached);
}

inline void count(nb::handle given, nb::handle out, std::string_view strategy, Index budget) {
  const Items items(given, true);
  auto* steps = is_plain<Index>(out) ? expect<Index>(out, items.count) : nullptr;
  auto* costs = steps ? nullptr : expect<double>(out, items.count);
  search_each(
      items, strategy,
      [&](Engine&, Index number, const Outcome& found) {
        steps ? void(steps[number] = found.steps) : void(costs[number] = found.cost);
      },
      budget);
}

// Gathers paths. `find(engine, number, ends, room)` returns an item's outcome, after it has written
// any path to `room(steps)`.
template <class Find>
nb::object gather_paths(const Items& items, const Find& find) {
  const nb::object steps = make_array<Index>({items.count}),
                   costs = make_array<double>({items.count});
  const nb::object offsets = make_array<Index>({items.count + 1});
  auto *own_steps = items_of<Index>(steps), *own_offsets = items_of<Index>(offsets);
  auto* own_costs = items_of<double>(costs);
  PathCells cells(items.grid.layer.shape.ndim);
  own_offsets[0] = 0;
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2> ends) {
    const Outcome found = find(engine, number, ends, [&](Index length) {
      return cells.add(length + 1, number, items.count);
    });
    own_steps[number] = found.steps, own_costs[number] = found.cost;
    own_offsets[number + 1] = cells.size();
  });
  return paths_record.make({steps, costs, cells.to_array(), offsets});
}

// Finds the paths, and tells `note(number, outcome)` of each.
template <class Note>
nb::object trace_each(const Items& items, const Note& note) {
  const Chain chain = choose_for_auto(items.grid.layer.shape, items.grid.rules);
  return gather_paths(items,
                      [&](Engine& engine, Index number, std::array<Index, 2> ends, auto room) {
                        const Outcome found = engine.search(chain, ends[0], ends[1]);
                        if (found.steps >= 0) engine.trace(room(found.steps), found.steps);
                        return note(number, found), found;
                      });
}

inline const uint8_t* read_marks(nb::handle marks, Index count) {
  return marks.is_none() ? nullptr
                         : reinterpret_cast<const uint8_t*>(expect<const bool>(marks, count));
}

inline nb::object trace_nearest(nb::handle given, nb::handle /*out*/, nb::handle marks) {
  const Items items(given);
  const Index apart = items.grid.is_stack ? items.cells() : 0;
  const uint8_t* marked = read_marks(marks, apart ? items.count * apart : items.cells());
  return gather_paths(
      items, [&](Engine& engine, Index number, std::array<Index, 2> ends, auto room) {
        const Outcome found = engine.search_nearest(ends[0], marked + number * apart);
        if (found.steps >= 0) engine.trace(room(found.steps), found.steps);
        return found;
      });
}

inline nb::object follow(nb::handle given, nb::handle cost, nb::handle move, bool turned) {
  const Items items(given);
  const Shape& shape = items.grid.layer.shape;
  const auto* costs = expect<const double>(cost, items.cells());
  const Flow flow(shape, expect<const int8_t>(move, items.cells()));
  return gather_paths(items, [&](Engine& engine, Index, std::array<Index, 2> ends, auto room) {
    if (ends[0] == kOnWall || costs[ends[0]] == kInfinity) return Outcome{kNoPath, kInfinity};
    const Index steps = flow.count_steps(ends[0]);
    flow.write(ends[0], Path(room(steps), steps, shape.ndim), turned);
    engine.pass(steps);
    return Outcome{steps, costs[ends[0]]};
  });
}

inline void flow(nb::handle given, nb::handle goal, nb::handle cost, nb::handle move, double limit,
                 bool backward) {
  const Items items(given);
  const Index cells = items.cells(), size = items.count * cells;
  auto* names = expect<int32_t>(goal, size);
  auto* costs = expect<double>(cost, size);
  auto* moves = expect<int8_t>(move, size);
  List<Index> sources;
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2>) {
    const Index first = number * cells;
    engine.flow(limit, backward, names + first, costs + first, moves + first, sources);
  });
}

inline nb::object trace(nb::handle given, nb::handle) {
  return trace_each(Items(given, true), [](Index, const Outcome&) {});
}

inline nb::tuple trace_as_solve(nb::handle given) {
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

inline nb::object mark_paths(nb::handle given, nb::handle out) {
  const Items items(given, true);
  auto* masks = expect<bool>(out, items.count * items.cells());
  search_each(items, "auto", [&](Engine& engine, Index number, const Outcome& found) {
    engine.mark_path(masks + number * items.cells(), found.steps);
  });
  return nb::none();
}

// Returns the name of the kernel that filled the last field.
inline const char* fill(nb::handle given, nb::handle out, nb::handle marks, double limit,
                        bool backward) {
  const Items items(given);
  const Index cells = items.cells(), size = items.count * cells;
  const bool unit = items.grid.rules.is_unit();
  auto* steps = unit ? expect<int32_t>(out, size) : nullptr;
  auto* costs = unit ? nullptr : expect<double>(out, size);
  const uint8_t* marked = read_marks(marks, size);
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

inline void mark_downhill(nb::handle given, nb::handle out, nb::handle marks) {
  const Items items(given);
  if (!dilates(items.grid.layer.shape, items.grid.rules))
    throw nb::value_error("its moves must be plain dilations");
  const Index each = items.cells() * (items.grid.rules.has_diagonals() ? 8 : 4);
  auto* masks = reinterpret_cast<uint8_t*>(expect<bool>(out, items.count * each));
  const uint8_t* marked = read_marks(marks, items.count * items.cells());
  List<Index> goals;
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2> ends) {
    if (marked) engine.list_open(marked + number * items.cells(), goals);
    engine.mark_downhill(marked ? goals.begin() : ends.data(),
                         marked ? goals.size() : Index{ends[0] != kOnWall}, masks + number * each);
  });
}

template <class Distance>
void measure_as(const Items& items, nb::handle sources, nb::handle targets, bool backward,
                nb::handle out) {
  const Index rows = size_of(sources) / items.count, cols = size_of(targets) / items.count;
  const auto *from = expect<const Index>(sources, items.count * rows),
             *to = expect<const Index>(targets, items.count * cols);
  auto* distances = expect<Distance>(out, items.count * rows * cols);
  for_each(
      items,
      [&](Engine& engine, Index number, std::array<Index, 2>) {
        engine.measure(from + number * rows, rows, to + number * cols, cols, backward,
                       distances + number * rows * cols);
      },
      rows);
}

inline void measure(nb::handle given, nb::handle out, nb::handle sources, nb::handle targets,
                    bool backward) {
  const Items items(given);
  if (!items.count) return;
  items.grid.rules.is_unit() ? measure_as<int32_t>(items, sources, targets, backward, out)
                             : measure_as<double>(items, sources, targets, backward, out);
}

inline void number_regions(nb::handle given, nb::handle out) {
  const Items items(given);
  auto* numbers = expect<int32_t>(out, items.count * items.cells());
  for_each(items, [&](Engine& engine, Index number, std::array<Index, 2>) {
    engine.number_regions(numbers + number * items.cells());
  });
}

inline void find_diameters(nb::handle given, nb::handle out) {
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

}  // namespace mazevec
