// The operations of the core. An `Engine` runs them on one grid or stack, on one thread, for the
// duration of one call. It borrows a workspace, and runs a chain of kernels for each item.
#pragma once

#include "engine/choice.h"
#include "engine/workspace.h"
#include "labels/flows.h"

namespace mazevec {

struct Grid {
  Layer layer;  // the first one
  Rules rules;
  Index layers = 1;
  bool is_stack = false;
  GridCache* cache = nullptr;  // null for a single-use grid
  // For lazy packing: the walls as one byte a cell, in place of bits. Only `search` supports it.
  const uint8_t* unpacked = nullptr;
  // How far the planes of one layer are from those of the next, or 0 if a stack shares them.
  Index forbidden_stride = 0, move_costs_stride = 0;
};

struct Outcome {
  Index steps;
  double cost;
  Index expanded = 0;
  bool searched = false;  // false if the endpoints are equal, or one is on a wall
  Name kernel = Name::kQueue;
  Unit unit = Unit::kCells;
};

class Engine {
 public:
  explicit Engine(const Grid& grid)
      : grid_(grid),
        layer_(grid.layer),
        identity_(grid.cache ? grid.cache->identity : reserve_identities(grid.layers)),
        workspace_(grid.cache ? grid.cache->workspaces.take() : nullptr) {
    if (!workspace_) workspace_ = spare_workspaces.take(layer_.shape, grid.rules);
    const bool shares_tables = grid.cache && !grid.is_stack;
    workspace_->tables.share_with(shares_tables ? &grid.cache->tables : nullptr);
    workspace_->is_timed = shares_tables;
    held_before_ = bytes_held;
  }

  // Returns the workspace to its pool. After an exception this is not called, and the workspace is
  // freed, since its kernels may be in any state.
  void finish() {
    workspace_->bytes += bytes_held - held_before_;
    if (grid_.cache)
      grid_.cache->workspaces.put(std::move(workspace_));
    else
      spare_workspaces.put(std::move(workspace_));
  }

  // Selects the layer for the operations that follow. An *item* is what gets one answer. In a stack
  // it has the layer with its number, and otherwise all items have the same grid.
  const Layer& select_layer(Index item) {
    const Index number = grid_.is_stack ? item : 0;
    layer_.first = number * layer_.shape.cells();
    layer_.identity = identity_ + number;
    layer_.costs = grid_.layer.costs + layer_.first;
    if (layer_.forbidden) {
      layer_.first_forbidden = number * grid_.forbidden_stride;
      layer_.move_costs = grid_.layer.move_costs + number * grid_.move_costs_stride;
    }
    if (grid_.unpacked) {
      LazyPacker& packer = workspace_->packer;
      packer.begin(grid_.unpacked + layer_.first, layer_.shape.cells());
      layer_.first = 0;
      layer_.packer = &packer;
      layer_.walls = packer.bits();
    }
    work_.tick(kCellsPerItem);
    return layer_;
  }

  // Counts the caller's own work toward the next check for interrupts.
  void tick(Index cells) { work_.tick(cells); }

  // Tries the kernels of a chain in order, until one does not give up. Each endpoint is a flat
  // index, or `kOnWall`.
  Outcome search(const Chain& chain, Index start, Index goal, Index budget = kUnlimited) {
    kernel_ = nullptr;
    is_backward_ = false;
    if (start == kOnWall || goal == kOnWall) return {kNoPath, kInfinity};
    start_ = layer_.shape.cell_at(start);
    goal_ = layer_.shape.cell_at(goal);
    if (start == goal) return {0, 0};
    work_.restart(budget);
    Unit unit{};
    for (const Name* name = chain.begin();; ++name) {
      // Without diagonals, jump points gain only on spacious grids. Elsewhere, do not even prepare.
      if (*name == Name::kJumps && !grid_.rules.has_diagonals() && !is_spacious(layer_)) continue;
      const KernelEntry& entry = entry_of(*name);
      if (layer_.packer && !entry.packs_lazily) {
        layer_.packer->pack_rest(work_);
        layer_.packer = nullptr;
      }
      const Index before = work_.expanded();
      kernel_ = &get_kernel(*name);
      const Found found = kernel_->search(query(name + 1 != chain.end()));
      const bool did_work = work_.expanded() > before;
      if (before == 0)
        unit = entry.unit;
      else if (did_work && unit != entry.unit)
        unit = Unit::kMixed;
      if (found.steps != kGaveUp)
        return {found.steps, cost_of(found), work_.expanded(), true, *name, unit};
      if (did_work) workspace_->free_if_larger(*name, tuning::kHugeGridCells);
    }
  }

  // Searches for the cheapest path from any cell of one endpoint to any cell of the other.
  Outcome search_sets(const Endpoint& start, const Endpoint& goal) {
    kernel_ = nullptr;
    if (start.cell == kOnWall || goal.cell == kOnWall) return {kNoPath, kInfinity};
    // The wave begins at a single cell if there is one. The set is then read only where it goes.
    is_backward_ = !goal.marks;
    const Endpoint& sought = is_backward_ ? start : goal;
    const std::span<const Index> sources = list_cells(is_backward_ ? goal : start);
    for (const Index source : sources) {
      if (!sought.has(source)) continue;
      start_ = layer_.shape.cell_at(source);
      return {0, 0};
    }
    work_.restart();
    const Field field = make_field(sources, kInfinity, is_backward_);
    for (const Name name : add_general_kernels({}, layer_.shape, grid_.rules)) {
      kernel_ = &get_kernel(name);
      const Found found = kernel_->reach(field, sought);
      if (found.steps != kGaveUp)
        return {found.steps, cost_of(found), work_.expanded(), true, name};
      workspace_->free_if_larger(name, tuning::kLargeReachCells);
    }
    throw std::logic_error("the last kernel of a chain gave up");
  }

  // Writes the cells of the path that the last search found.
  void trace(int32_t* cells, Index steps) {
    const Path path(cells, steps, layer_.shape.ndim);
    if (kernel_)
      kernel_->trace(query(false), path);
    else
      path.set(0, start_);
    if (is_backward_) path.reverse();
    work_.tick(steps);
  }

  // Writes that path as a mask of the grid.
  void mark_path(bool* mask, Index steps) {
    const Shape shape = layer_.shape;
    fill_with(mask, shape.cells(), false, work_);
    if (steps < 0) return;
    const Index count = (steps + 1) * shape.ndim;
    int32_t* cells = workspace_->path.reserve_more(count);
    trace(cells, steps);
    for (const int32_t* at = cells; at != cells + count; at += shape.ndim) {
      const Cell cell = shape.ndim == 2 ? Cell{0, at[0], at[1]} : load<Cell>(at);
      mask[shape.flat_index(cell)] = true;
    }
  }

  // Whether the last search can tell which cells it reached.
  bool marks_cells() const { return !kernel_ || kernel_->marks_cells(); }

  void mark_reached(bool* reached) {
    for (Index flat = 0; flat < layer_.shape.cells(); ++flat) {
      const Cell cell = layer_.shape.cell_at(flat);
      reached[flat] = kernel_ ? kernel_->has_reached(query(false), cell) : cell == start_;
      work_.tick(1);
    }
  }

  // Returns the flat indices of an endpoint's open cells. They are valid until the next call.
  std::span<const Index> list_cells(const Endpoint& endpoint) {
    List<Index>& cells = workspace_->sources;
    endpoint.list(layer_, cells, work_);
    return {cells.begin(), size_t(cells.size())};
  }

  // Fills the field of some open cells, and returns the kernel that did so. `FieldWriter` describes
  // `out` and `storage`.
  Name fill(const Index* sources, Index count, double limit, bool backward, void* out,
            const Storage* storage = nullptr) {
    return fill(make_field({sources, size_t(count)}, limit, backward), out, storage);
  }

  // Fills a flow field: each cell's cost, its move toward the nearest source, and that source's
  // label. On entry, `labels` has a number from 0 on each source, and -1 elsewhere.
  void flow(double limit, bool backward, int32_t* labels, double* costs, int8_t* moves) {
    List<Index>& sources = workspace_->sources;
    list_labelled(layer_, labels, sources, work_);
    const Index count = sources.size();
    Field field = make_field({sources.begin(), size_t(count)}, limit, backward);
    if (!fill_and_derive_moves(field, costs, moves)) {
      work_.restart();
      FieldWriter writer = make_writer(costs, nullptr, limit);
      field.out = &writer;
      auto& dijkstra = get_kernel<Dijkstra>(Name::kDijkstra);
      dijkstra.fill(field);
      writer.flush();
      dijkstra.write_moves(field, costs, moves);
    }
    if (count != 1) {
      Flow(layer_.shape, grid_.rules, moves).spread_labels(costs, labels, work_);
      return;
    }
    const int32_t label = labels[sources[0]];
    for_each_chunk(layer_.shape.cells(), work_, [=](Index begin, Index end) {
      for (Index flat = begin; flat < end; ++flat)
        labels[flat] = label | moves[flat] >> 7;  // -1 where there is no move
    });
    labels[sources[0]] = label;
  }

  // Writes the distance from each source to each target, with a row for each source. The values
  // are those that a field would have.
  template <class Distance>
  void measure(std::span<const Index> sources, std::span<const Index> targets, double limit,
               bool backward, Distance* out) {
    constexpr Distance kUnreached = std::is_integral_v<Distance> ? kNoPath : kInfinity;
    const Shape& shape = layer_.shape;
    const auto count = Index(targets.size());
    List<Cell>& cells = workspace_->targets;
    cells.clear();
    for (const Index target : targets) cells.push(shape.cell_at(target));
    const bool may_sweep = Sweeps::is_worthwhile(shape, limit) &&
                           suits_sweeps(shape, grid_.rules) && !is_left_out(Name::kSweeps);
    for (const Index& source : sources) {
      Distance* const row = std::exchange(out, out + count);
      if (!layer_.is_open(source)) {
        std::fill_n(row, count, kUnreached);
        continue;
      }
      if constexpr (std::is_integral_v<Distance>) {
        auto sweep = [&](Kernel& kernel) {
          const std::span<const Cell> listed(cells.begin(), size_t(count));
          return static_cast<Sweeps&>(kernel).measure(shape.cell_at(source), listed, row, work_);
        };
        if (may_sweep && attempt(Name::kSweeps, sweep)) {
          std::replace_if(row, row + count, [=](int32_t steps) { return steps > limit; }, kNoPath);
          continue;
        }
      }
      auto* buffer = get_field_buffer<Distance>();
      Field field = make_field({&source, 1}, limit, backward);
      if (count * tuning::kCellsPerSample >= shape.cells()) {
        fill(field, buffer);
        for (Index k = 0; k < count; ++k) row[k] = buffer[targets[k]];
        continue;
      }
      FieldWriter writer = make_writer(buffer, nullptr, limit);
      field.out = &writer;
      field.is_sampled = true;
      run_field_chain(field);
      for (Index k = 0; k < count; ++k) {
        const double distance = kernel_->distance_at(field, targets[k]);
        row[k] = distance <= limit && distance < kInfinity ? Distance(distance) : kUnreached;
      }
    }
  }

  // Writes, for each move, a mask of the cells where it begins a shortest path to a goal. The grid
  // must be one that `dilates`.
  void mark_downhill(const Index* goals, Index count, uint8_t* masks) {
    const auto& downhill = get_kernel<Downhill>(Name::kDownhill);
    fill(goals, count, kInfinity, false, downhill.steps());
    downhill.mark(masks, work_);
  }

  void number_regions(int32_t* numbers) {
    auto& regions = get_kernel<Regions>(Name::kRegions);
    regions.find(layer_, work_);
    regions.write(layer_, numbers, work_);
  }

  // Every move must cost 1.
  Index find_diameter() {
    if (suits_reaches(layer_.shape, grid_.rules))
      return get_kernel<Reaches>(Name::kReaches).measure(layer_);
    auto fill_one = [&](const Index* sources, Index count, int32_t* steps) {
      fill(sources, count, kInfinity, false, steps);
    };
    auto& regions = get_kernel<Regions>(Name::kRegions);
    auto& diameter = get_kernel<Diameter>(Name::kDiameter);
    return diameter.measure(layer_, workspace_->tables, regions, fill_one, work_);
  }

 private:
  static constexpr Index kCellsPerItem = 64;  // even the smallest item takes as long as this

  template <class Wanted = Kernel>
  Wanted& get_kernel(Name name) {
    return workspace_->get_kernel<Wanted>(name, layer_, work_);
  }

  template <class Distance>
  Distance* get_field_buffer() {
    const Index bytes = layer_.shape.cells() * Index(sizeof(Distance));
    return reinterpret_cast<Distance*>(workspace_->field.reserve_more(bytes));
  }

  // Returns a field that has no output yet.
  Field make_field(std::span<const Index> sources, double limit, bool backward) {
    return {layer_, sources.data(), Index(sources.size()), limit, backward, nullptr, work_};
  }

  // Only a writer with a `storage` uses the field buffer, so one without may write to that buffer.
  FieldWriter make_writer(void* out, const Storage* storage, double limit) {
    return {out, storage, grid_.rules.is_unit(), limit, workspace_->field, work_};
  }

  Name fill(Field field, void* out, const Storage* storage = nullptr) {
    FieldWriter writer = make_writer(out, storage, field.limit);
    field.out = &writer;
    const Index cells = layer_.shape.cells();
    Name name = Name::kQueue;
    if (field.source_count)
      name = run_field_chain(field);
    else if (grid_.rules.is_unit())
      fill_with(writer.next<int32_t>(cells), cells, kNoPath, work_);
    else
      fill_with(writer.next<double>(cells), cells, kInfinity, work_);
    writer.flush();
    return name;
  }

  Name run_field_chain(const Field& field) {
    work_.restart();
    if (field_chain_.begin() == field_chain_.end())
      field_chain_ = choose_fields(layer_.shape, grid_.rules);
    for (const Name name : field_chain_)
      if (attempt(name, [&](Kernel& kernel) { return kernel.fill(field); })) return name;
    throw std::logic_error("the last kernel of a chain gave up");
  }

  Query query(bool may_give_up) { return {layer_, start_, goal_, work_, may_give_up}; }

  double cost_of(const Found& found) const {
    if (found.steps < 0) return kInfinity;
    return grid_.rules.is_unit() ? double(found.steps) : found.cost;
  }

  // Fills a flow's costs with a kernel that is faster than `Dijkstra` but records no moves, and
  // derives the moves from the costs. Returns false if that is not possible, or would be slower, as
  // it is with the 26 moves of a volume.
  bool fill_and_derive_moves(const Field& field, double* costs, int8_t* moves) {
    const Shape& shape = layer_.shape;
    const Rules& rules = grid_.rules;
    if (dilates(shape, rules)) {
      fill(field, costs, &kAsCosts);
    } else if (rules.is_unit() && !(shape.ndim == 3 && rules.has_diagonals())) {
      auto* steps = get_field_buffer<int32_t>();
      fill(field, steps);
      // The moves lead back to the sources, against the wave.
      const uint32_t* exits = get_exits(workspace_->tables, layer_, !field.backward, work_);
      derive_from_steps(shape, rules, exits, steps, costs, moves, work_);
      return true;
    } else if (suits_cost_tiles(shape, rules) && !rules.directed) {
      fill(field, costs);
    } else {
      return false;
    }
    return rules.has_diagonals() ? derive_moves<8>(field, rules, costs, moves)
                                 : derive_moves<4>(field, rules, costs, moves);
  }

  // Lets a kernel try a field, and returns whether it succeeded. A kernel that keeps giving up is
  // skipped for longer and longer. That changes no answer, since all kernels fill the same field.
  template <class Job>
  bool attempt(Name name, const Job& job) {
    Backoff& backoff = backoffs_[size_t(name)];
    if (backoff.skips_left) {
      --backoff.skips_left;
      return false;
    }
    kernel_ = &get_kernel(name);
    if (job(*kernel_)) {
      backoff.next_skips = 0;
      return true;
    }
    backoff.skips_left = backoff.next_skips;
    backoff.next_skips = uint8_t(std::min(2 * backoff.next_skips + 1, tuning::kMaxSkippedFields));
    workspace_->free_if_larger(name, tuning::kHugeGridCells);
    return false;
  }

  struct Backoff {
    uint8_t skips_left, next_skips;
  };

  const Grid& grid_;
  Layer layer_;
  Word identity_;  // of the grid's first layer
  std::unique_ptr<Workspace> workspace_;
  Index held_before_;
  Work work_;
  Chain field_chain_;
  Kernel* kernel_ = nullptr;  // the one that did the last job, if any was needed
  bool is_backward_ = false;  // whether its wave went from the goal to the start
  Cell start_{}, goal_{};
  std::array<Backoff, kKernels.size()> backoffs_{};
};

}  // namespace mazevec
