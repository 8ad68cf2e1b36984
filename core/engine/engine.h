// The operations of the core, on one grid or stack, for the length of one call.
#pragma once

#include "engine/choice.h"
#include "engine/workspace.h"
#include "labels/flows.h"

namespace mazevec {

struct Grid {
  Layer layer;  // the first
  Rules rules;
  Index layers = 1;
  bool is_stack = false;
  Kept* kept = nullptr;               // unless it keeps nothing
  const uint8_t* unpacked = nullptr;  // in place of bits, for `search` alone: a byte for each wall
};

struct Outcome {
  Index steps;
  double cost;
  Index expanded = 0;
  bool searched = false;  // equal ends need no search, and nor does an end on a wall
  Name kernel = Name::kQueue;
  Unit unit = Unit::kCells;
};

// An *item* is what gets one answer. On a stack it is the layer of that number, and otherwise every
// item has the one grid. An end is a place, or `kOnWall`.
inline constexpr Index kOnWall = -1;

class Engine {
 public:
  explicit Engine(const Grid& grid)
      : grid_(grid),
        layer_(grid.layer),
        identity_(grid.kept ? grid.kept->identity : draw_identities(grid.layers)),
        space_(grid.kept ? grid.kept->shelf.take() : nullptr) {
    if (!space_) space_ = spares.take(layer_.shape, grid.rules);
    space_->is_timed = grid.kept && !grid.is_stack;
    held_before_ = bytes_held;
  }

  // After an exception its kernels may be in any state, so they are not used again.
  void finish() {
    space_->bytes += bytes_held - held_before_;
    grid_.kept ? grid_.kept->shelf.put(std::move(space_)) : spares.put(std::move(space_));
  }

  // The operations that follow are on this item's layer.
  const Layer& select_layer(Index item) {
    const Index number = grid_.is_stack ? item : 0;
    layer_.first = number * layer_.shape.cells(), layer_.identity = identity_ + number;
    if (grid_.unpacked) {
      Packer& packer = space_->packer;
      packer.begin(grid_.unpacked + std::exchange(layer_.first, 0), layer_.shape.cells());
      layer_.packer = &packer, layer_.walls = packer.bits();
    }
    work_.pass(kCellsPerItem);
    return layer_;
  }

  void pass(Index cells) { work_.pass(cells); }

  Outcome search(const Chain& chain, Index start, Index goal, Index budget = kUnlimited) {
    kernel_ = nullptr;
    if (start == kOnWall || goal == kOnWall) return {kNoPath, kInfinity};
    start_ = layer_.shape.cell_at(start), goal_ = layer_.shape.cell_at(goal);
    if (start == goal) return {0, 0};
    work_.restart(budget);
    Unit unit{};
    for (const Name* name = chain.begin();; ++name) {
      // Straight jumps gain only on some ground, and elsewhere are not even made.
      if (*name == Name::kJumps && !grid_.rules.has_diagonals() && !is_spacious(layer_)) continue;
      const KernelEntry& entry = entry_of(*name);
      if (layer_.packer && !entry.says_needs)
        std::exchange(layer_.packer, nullptr)->pack_rest(work_);
      const Index before = work_.expanded();
      kernel_ = &space_->ready(*name, layer_, work_);
      const Found found = kernel_->search(query(name + 1 != chain.end()));
      if (work_.expanded() > before || !before)
        unit = before && unit != entry.unit ? Unit::kMixed : entry.unit;
      if (found.steps != kGaveUp) {
        const double cost = found.steps < 0         ? kInfinity
                            : grid_.rules.is_unit() ? double(found.steps)
                                                    : found.cost;
        return {found.steps, cost, work_.expanded(), true, *name, unit};
      }
      if (work_.expanded() > before) space_->drop_if_large(*name);
    }
  }

  // Searches for the cheapest cell whose byte is not 0.
  Outcome search_nearest(Index start, const uint8_t* marks) {
    kernel_ = nullptr;
    if (start == kOnWall) return {kNoPath, kInfinity};
    start_ = layer_.shape.cell_at(start);
    if (marks[start]) return {0, 0};
    work_.restart();
    auto& dijkstra = space_->ready<Dijkstra>(Name::kDijkstra, layer_, work_);
    kernel_ = &dijkstra;
    const Found found = dijkstra.search_nearest(query(false), marks);
    return {found.steps, found.steps < 0 ? kInfinity : found.cost};
  }

  // These four are about the last search.
  void trace(int32_t* cells, Index steps) {
    const Path path(cells, steps, layer_.shape.ndim);
    kernel_ ? kernel_->trace(query(false), path) : path.set(0, start_);
    work_.pass(steps);
  }

  void mark_path(bool* mask, Index steps) {
    const Shape shape = layer_.shape;
    fill_with(mask, shape.cells(), false, work_);
    if (steps < 0) return;
    int32_t* cells = space_->path.make_room((steps + 1) * shape.ndim);
    trace(cells, steps);
    for (const int32_t* end = cells + (steps + 1) * shape.ndim; cells != end; cells += shape.ndim)
      mask[shape.flat_index(shape.ndim == 2 ? Cell{0, cells[0], cells[1]} : load<Cell>(cells))] =
          true;
  }

  bool marks_cells() const { return !kernel_ || kernel_->marks_cells(); }

  void mark_reached(bool* reached) {
    for (Index place = 0; place < layer_.shape.cells(); ++place, work_.pass(1)) {
      const Cell cell = layer_.shape.cell_at(place);
      reached[place] = kernel_ ? kernel_->has_reached(query(false), cell) : cell == start_;
    }
  }

  // Lists the places of the open cells whose bytes are not 0.
  void list_open(const uint8_t* marks, List<Index>& places) {
    places.clear();
    const Index cells = layer_.shape.cells();
    for (Index first = 0; first < cells; first += 32, work_.pass(1)) {
      Bytes some{};
      cells - first >= 32 ? void(some = load<Bytes>(marks + first))
                          : void(std::memcpy(&some, marks + first, cells - first));
      for (uint32_t rest = to_bits(some) & layer_.open32(first); rest; rest &= rest - 1)
        places.push(first + lowest_bit(rest));
    }
  }

  // Fills the field of some open places. `out` holds what `Field` says. Returns the kernel that
  // did.
  Name fill(const Index* sources, Index count, double limit, bool backward, void* out) {
    work_.restart();
    const Field field{layer_,
                      sources,
                      count,
                      limit,
                      backward,
                      static_cast<int32_t*>(out),
                      static_cast<double*>(out),
                      work_};
    if (!count) {
      const Index cells = layer_.shape.cells();
      grid_.rules.is_unit() ? fill_with(field.steps, cells, kNoPath, work_)
                            : fill_with(field.costs, cells, kInfinity, work_);
      return Name::kQueue;
    }
    if (fields_.begin() == fields_.end()) fields_ = choose_fields(layer_.shape, grid_.rules);
    for (const Name name : fields_)
      if (attempt(name, [&](Kernel& kernel) { return kernel.fill(field); })) return name;
    throw std::logic_error("the last kernel of a chain gave up");
  }

  // `names` has a number from 0 on each source, and -1 elsewhere. Each cell gets its source's.
  void flow(double limit, bool backward, int32_t* names, double* costs, int8_t* moves,
            List<Index>& sources) {
    sources.clear();
    for (Index first = 0, cells = layer_.shape.cells(); first < cells; first += 8) {
      if (first + 8 <= cells && !any(~load<Ints>(names + first))) continue;
      for (Index place = first; place < std::min(first + 8, cells); ++place)
        if (names[place] >= 0)
          layer_.is_open(place) ? sources.push(place) : void(names[place] = kNoPath);
    }
    work_.restart();
    const Field field{layer_,   sources.begin(), sources.size(), limit,
                      backward, nullptr,         costs,          work_};
    if (!fill_and_descend(field, moves)) {
      auto& dijkstra = space_->ready<Dijkstra>(Name::kDijkstra, layer_, work_);
      dijkstra.fill(field);
      dijkstra.write_moves(field, moves);
    }
    if (sources.size() != 1) return Flow(layer_.shape, moves).spread_names(costs, names, work_);
    const int32_t name = names[sources[0]];
    for (Index place = 0, cells = layer_.shape.cells(); place < cells; ++place)
      names[place] = name | moves[place] >> 7;
    names[sources[0]] = name;
  }

  // Writes the distances from each source to each target: a row for each source.
  template <class Distance>
  void measure(const Index* sources, Index source_count, const Index* targets, Index count,
               bool backward, Distance* out) {
    const Shape& shape = layer_.shape;
    List<Cell>& cells = space_->targets;
    cells.clear();
    for (Index k = 0; k < count; ++k) cells.push(shape.cell_at(targets[k]));
    for (const Index* source = sources; source != sources + source_count; ++source, out += count) {
      const bool is_open = layer_.is_open(*source);
      if constexpr (std::is_integral_v<Distance>) {
        auto sweep = [&](Kernel& kernel) {
          return static_cast<Sweeps&>(kernel).measure(shape.cell_at(*source), cells, out, work_);
        };
        if (is_open && suits_sweeps(shape, grid_.rules) && !is_left_out(Name::kSweeps) &&
            attempt(Name::kSweeps, sweep))
          continue;
      }
      auto* field = reinterpret_cast<Distance*>(
          space_->field.make_room(shape.cells() * Index(sizeof(Distance))));
      fill(source, is_open, kInfinity, backward, field);
      for (Index k = 0; k < count; ++k) out[k] = field[targets[k]];
    }
  }

  // Writes a mask for each move, on a grid that `dilates`.
  void mark_downhill(const Index* goals, Index count, uint8_t* masks) {
    const auto& downhill = space_->ready<Downhill>(Name::kDownhill, layer_, work_);
    fill(goals, count, kInfinity, false, downhill.steps());
    downhill.mark(masks, work_);
  }

  void number_regions(int32_t* numbers) {
    auto& regions = space_->ready<Regions>(Name::kRegions, layer_, work_);
    regions.find(layer_, work_);
    regions.write(layer_, numbers, work_);
  }

  // Every move must cost 1.
  Index find_diameter() {
    if (suits_reaches(layer_.shape, grid_.rules))
      return space_->ready<Reaches>(Name::kReaches, layer_, work_).measure(layer_);
    auto fill_one = [&](const Index* sources, Index count, int32_t* steps) {
      fill(sources, count, kInfinity, false, steps);
    };
    auto& regions = space_->ready<Regions>(Name::kRegions, layer_, work_);
    return space_->ready<Diameter>(Name::kDiameter, layer_, work_)
        .measure(layer_, regions, fill_one, work_);
  }

 private:
  static constexpr Index kCellsPerItem = 64;  // as long as so many take, at the least

  Query query(bool may_give_up) { return {layer_, start_, goal_, work_, may_give_up}; }

  // Fills a flow's costs with a kernel that is quicker than `Dijkstra`, but keeps no moves.
  bool fill_and_descend(const Field& field, int8_t* moves) {
    const Shape& shape = layer_.shape;
    const bool is_plain = dilates(shape, grid_.rules);
    if (!is_plain && !suits_cost_tiles(shape, grid_.rules)) return false;
    auto* steps =
        is_plain ? reinterpret_cast<int32_t*>(space_->field.make_room(4 * shape.cells())) : nullptr;
    fill(field.sources, field.source_count, field.limit, field.backward,
         is_plain ? static_cast<void*>(steps) : field.costs);
    for (Index place = 0, cells = is_plain ? shape.cells() : 0; place < cells; ++place)
      field.costs[place] = steps[place] < 0 ? kInfinity : steps[place];
    return grid_.rules.has_diagonals() ? descend<8>(field, grid_.rules, moves)
                                       : descend<4>(field, grid_.rules, moves);
  }

  // Lets a kernel try a field, unless it is resting. A field is the same whoever fills it, so one
  // that keeps giving up may be passed over.
  template <class Job>
  bool attempt(Name name, const Job& job) {
    Rest& rest = rests_[size_t(name)];
    if (rest.left) return --rest.left, false;
    if (job(space_->ready(name, layer_, work_))) return rest.length = 0, true;
    rest.left =
        std::exchange(rest.length, uint8_t(std::min(2 * rest.length + 1, tuning::kLongestRest)));
    space_->drop_if_large(name);
    return false;
  }

  struct Rest {
    uint8_t left, length;
  };

  const Grid& grid_;
  Layer layer_;
  Word identity_;
  std::unique_ptr<Workspace> space_;
  Index held_before_;
  Work work_;
  Chain fields_;
  Kernel* kernel_ = nullptr;
  Cell start_{}, goal_{};
  std::array<Rest, kKernels.size()> rests_{};
};

}  // namespace mazevec
