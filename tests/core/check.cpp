// Checks every search and field of the core against a plain Dijkstra search, with no Python. It
// prints a digest of all the answers and paths, which must be the same for every compiler and
// processor. It also checks that threads share prepared tables, and that stacks reuse theirs.
#include <cstdio>
#include <queue>
#include <random>
#include <thread>
#include <vector>

#include "engine/engine.h"
#include "reading/row_packer.h"

namespace mazevec {
thread_local Index bytes_allocated = 0;
void* allocate(size_t bytes, bool zeroed) {
  bytes_allocated += Index(bytes);
  return zeroed ? calloc(bytes, 1) : malloc(bytes);
}
void* reallocate(void* memory, size_t bytes) { return realloc(memory, bytes); }
void deallocate(void* memory) { free(memory); }
void check_interrupts() {}
}  // namespace mazevec

namespace {

using namespace mazevec;

std::mt19937 dice;
Word digest = 0;
int case_number = 0;

int roll(Index sides) { return int(dice() % sides); }
void note(Word value) { digest = (digest ^ value) * 0x100000001B3 + (digest >> 29); }

void require(bool holds, const char* what, const char* kernel) {
  if (holds) return;
  std::printf("case %d: %s gave a wrong %s\n", case_number, kernel, what);
  std::exit(1);
}

bool is_close(double one, double other) {
  return one == other || std::abs(one - other) <= 1e-12 * std::min(one, other);
}

struct Case {
  Shape shape{};
  Rules rules;
  std::vector<uint8_t> walls;
  std::vector<double> costs;
  std::vector<uint8_t> forbidden;  // a plane for each move, if it is directed
  std::vector<double> move_costs;  // likewise, if it has them

  Cell across_seams(Cell cell) const {
    const Cell wrapped = shape.wrap(cell);
    return {rules.wraps[0] ? wrapped.floor : cell.floor, rules.wraps[1] ? wrapped.row : cell.row,
            rules.wraps[2] ? wrapped.col : cell.col};
  }

  // Returns the move that leads from one cell to another, which may cross a seam.
  Cell find_gap(Cell from, Cell to) const {
    auto along = [&](int axis, int gap, int side) {
      return rules.wraps[axis] && std::abs(gap) == side - 1 ? -sign(gap) : gap;
    };
    const Cell gap = to - from;
    return {along(0, gap.floor, shape.floors), along(1, gap.row, shape.rows),
            along(2, gap.col, shape.cols)};
  }

  bool is_open(Cell cell) const {
    cell = across_seams(cell);
    const bool inside = unsigned(cell.floor) < unsigned(shape.floors) &&
                        unsigned(cell.row) < unsigned(shape.rows) &&
                        unsigned(cell.col) < unsigned(shape.cols);
    return inside && !walls[shape.flat_index(cell)];
  }

  // Returns what a move costs, or inf if it is not allowed.
  double move_cost(Cell from, Cell to) const {
    const Cell gap = find_gap(from, to);
    const int axes = (gap.floor != 0) + (gap.row != 0) + (gap.col != 0);
    const int longest = std::max({std::abs(gap.floor), std::abs(gap.row), std::abs(gap.col)});
    if (longest != 1 || !is_open(to) || (axes > 1 && !rules.has_diagonals())) return kInfinity;
    int closed = 0;
    for (int part = 0; part < 8 && axes > 1; ++part)
      closed += !is_open(
          from + Cell{gap.floor * (part >> 2), gap.row * (part >> 1 & 1), gap.col * (part & 1)});
    if (closed > (rules.corners == Corners::kAvoid ? 0 : rules.corners == Corners::kTouch ? 2 : 8))
      return kInfinity;
    if (rules.directed) {
      static constexpr std::array kDeltas{list_deltas(2), list_deltas(3)};
      const auto& deltas = kDeltas[shape.ndim - 2];
      const Index move = std::find(deltas.begin(), deltas.end(), gap) - deltas.begin();
      const Index at = move * shape.cells() + shape.flat_index(from);
      if (forbidden[at]) return kInfinity;
      if (rules.has_move_costs) return move_costs[at];
    }
    const double entered = costs[shape.flat_index(to)], left = costs[shape.flat_index(from)];
    return (rules.diagonal == Diagonal::kEuclidean ? std::sqrt(axes) : 1) *
           (rules.pays_mean ? (left + entered) / 2 : entered);
  }

  std::vector<double> find_costs(const std::vector<Index>& sources, bool backward) const {
    std::vector<double> best(shape.cells(), kInfinity);
    std::priority_queue<std::pair<double, Index>> frontier;
    for (const Index source : sources) {
      best[source] = 0;
      frontier.emplace(0, source);
    }
    while (!frontier.empty()) {
      const auto [key, flat] = frontier.top();
      frontier.pop();
      if (-key != best[flat]) continue;
      for (int k = shape.ndim == 2 ? 9 : 0; k < (shape.ndim == 2 ? 18 : 27); ++k) {
        const Cell from = shape.cell_at(flat);
        const Cell to = across_seams(from + Cell{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1});
        if (!is_open(to)) continue;
        const double total = best[flat] + (backward ? move_cost(to, from) : move_cost(from, to));
        if (total < best[shape.flat_index(to)]) {
          best[shape.flat_index(to)] = total;
          frontier.emplace(-total, shape.flat_index(to));
        }
      }
    }
    return best;
  }
};

// Gives a case seams, directions or both.
void make_irregular(Case& made) {
  const std::array sides{made.shape.floors, made.shape.rows, made.shape.cols};
  const bool may_wrap = roll(2);
  for (int axis = 0; axis < 3; ++axis)
    made.rules.wraps[axis] = may_wrap && sides[axis] >= 3 && roll(3);
  if (may_wrap && roll(2)) return;
  made.rules.directed = true;
  made.rules.has_move_costs = !made.rules.weighted && roll(3) == 0;
  if (made.rules.has_move_costs && made.rules.has_diagonals())
    made.rules.diagonal = Diagonal::kUnit;
  const Index count = made.shape.cells() * Moves(Layout(made.shape), made.rules).size();
  const int powers = roll(2) ? 0 : roll(120);
  for (Index at = 0; at < count; ++at) {
    made.forbidden.push_back(roll(10) == 0);
    const double cost = 1 + roll(90) / 10.0;
    if (made.rules.has_move_costs) made.move_costs.push_back(std::ldexp(cost, roll(powers + 1)));
  }
}

Case draw_case() {
  constexpr std::array kSides{1, 2, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 90, 129, 200};
  Case made;
  auto side = [&] { return kSides[roll(kSides.size())]; };
  made.shape = roll(8) ? Shape{2, 1, side(), side()}
                       : Shape{3, 1 + roll(roll(4) ? 6 : 40), 1 + roll(40), side()};
  const bool is_town = !roll(40);
  if (is_town) made.shape = {2, 1, 512 + roll(40), 512 + roll(90)};
  if (roll(2))
    made.rules = {Diagonal(1 + roll(2)),
                  Corners(made.shape.ndim == 3 ? 2 * roll(2) : std::min(roll(4), 2))};
  made.rules.weighted = roll(5) == 0;
  made.rules.pays_mean = made.rules.weighted && roll(3) == 0;
  const int kind = roll(6);
  const int density = roll(3) ? roll(45) : roll(3);
  const int powers = roll(2) ? 0 : roll(120);
  for (Index flat = 0; flat < made.shape.cells(); ++flat) {
    const Cell cell = made.shape.cell_at(flat);
    bool wall = roll(100) < density;
    if (kind == 0)  // corridors
      wall = (cell.row % 2 && cell.col % 2) || ((cell.row % 2 || cell.col % 2) && wall);
    if (kind == 1)
      wall = cell.col % 2 && cell.row != (cell.col % 4 == 1 ? 0 : made.shape.rows - 1) && roll(200);
    if (kind == 2) wall = (cell.row % 23 == 0 || cell.col % 19 == 0) && roll(16);  // rooms
    if (is_town)  // blocks with streets between, some of them closed
      wall = (cell.row % 61 > 17 || (cell.row / 61 + cell.col / 47 * kind) % 5 == 3) &&
             (cell.col + cell.row / 8) % 47 > 20;
    const double cost = roll(300) || powers ? 1 + roll(90) / 10.0 : 1e-9;
    made.walls.push_back(wall && flat);
    made.costs.push_back(made.walls.back()     ? kInfinity
                         : made.rules.weighted ? std::ldexp(cost, roll(powers + 1))
                                               : 1);
  }
  if (!is_town && roll(4) == 0) make_irregular(made);
  return made;
}

void check_outcome(const Case& own, Engine& engine, const Outcome& found, const Endpoint& start,
                   const Endpoint& goal, double least) {
  const char* kernel = entry_of(found.kernel).name;
  require(is_close(found.cost, least) ||
              (found.kernel == Name::kGreedy && found.cost >= least && found.steps >= 0),
          "cost", kernel);
  note(found.steps);
  note(found.expanded);
  note(std::bit_cast<Word>(found.cost));
  if (found.steps < 0) return;
  const int ndim = own.shape.ndim;
  std::vector<int32_t> numbers((found.steps + 1) * ndim);
  engine.trace(numbers.data(), found.steps);
  auto cell = [&](Index step) {
    return ndim == 2 ? Cell{0, numbers[2 * step], numbers[2 * step + 1]}
                     : load<Cell>(&numbers[3 * step]);
  };
  double cost = 0;
  for (Index step = 0; step < found.steps; ++step)
    cost += own.move_cost(cell(step), cell(step + 1));
  require(start.has(own.shape.flat_index(cell(0))) &&
              goal.has(own.shape.flat_index(cell(found.steps))) && is_close(cost, found.cost),
          "path", kernel);
  for (const int32_t number : numbers) note(number);
}

void check_search(const Case& own, Engine& engine, const Chain& chain, Index start, Index goal,
                  double least) {
  check_outcome(own, engine, engine.search(chain, start, goal), {start}, {goal}, least);
}

// Searches from a cell to a set that has `member` and a few more, and back. `least` is the field
// of that cell.
void check_sets(const Case& own, Engine& engine, Index cell, Index member,
                const std::vector<double>& least) {
  std::vector<uint8_t> marks(least.size());
  for (int k = 0; k < 3; ++k) marks[roll(own.shape.cells())] = 1;
  marks[member] = 1;
  const Endpoint single{cell}, set{member, marks.data()};
  const std::vector<double> least_back = own.find_costs({cell}, true);
  double to_set = kInfinity, from_set = kInfinity;
  for (size_t flat = 0; flat < marks.size(); ++flat) {
    if (!marks[flat]) continue;
    to_set = std::min(to_set, least[flat]);
    from_set = std::min(from_set, least_back[flat]);
  }
  check_outcome(own, engine, engine.search_sets(single, set), single, set, to_set);
  check_outcome(own, engine, engine.search_sets(set, single), set, single, from_set);
}

void check_field(const Case& own, Engine& engine, const std::vector<Index>& sources) {
  const bool backward = roll(2);
  const double limit = roll(3) ? kInfinity : roll(60) + 0.55555;
  const std::vector<double> least = own.find_costs(sources, backward);
  std::vector<int32_t> steps(least.size());
  std::vector<double> costs(least.size());
  const bool unit = own.rules.is_unit();
  const Name name = engine.fill(sources.data(), Index(sources.size()), limit, backward,
                                unit ? static_cast<void*>(steps.data()) : costs.data());
  for (size_t flat = 0; flat < least.size(); ++flat) {
    const double cost = !unit ? costs[flat] : steps[flat] == kNoPath ? kInfinity : steps[flat];
    require(is_close(cost, least[flat] <= limit ? least[flat] : kInfinity), "field",
            entry_of(name).name);
    note(std::bit_cast<Word>(cost));
  }
}

void check(const Case& own) {
  std::vector<Word> words(own.walls.size() / 64 + 2);
  pack(own.walls.data(), own.shape.cells(), words.data());
  Grid grid{{own.shape, reinterpret_cast<const uint8_t*>(words.data())}, own.rules};
  GridCache cache(1);
  if (case_number % 2) grid.cache = &cache;
  if (own.rules.weighted) grid.layer.costs.doubles = own.costs.data();
  grid.layer.cheapest = *std::min_element(own.costs.begin(), own.costs.end());
  std::vector<Word> forbidden(own.forbidden.size() / 64 + 2);
  if (own.rules.directed) {
    pack(own.forbidden.data(), Index(own.forbidden.size()), forbidden.data());
    grid.layer.forbidden = reinterpret_cast<const uint8_t*>(forbidden.data());
  }
  if (own.rules.has_move_costs) {
    grid.layer.move_costs.doubles = own.move_costs.data();
    grid.layer.cheapest = *std::min_element(own.move_costs.begin(), own.move_costs.end());
  }
  Engine engine(grid);
  engine.select_layer(0);
  Grid unpacked{{own.shape}, own.rules};
  unpacked.unpacked = own.walls.data();
  auto draw_open = [&] {
    Index flat = roll(own.shape.cells());
    while (own.walls[flat]) --flat;
    return flat;
  };
  const Index start = draw_open();
  const std::vector<double> least = own.find_costs({start}, false);
  const bool is_unweighted_2d =
      own.shape.ndim == 2 && !own.rules.weighted && own.rules.is_regular();
  const bool is_plain = is_unweighted_2d && !own.rules.has_diagonals();
  for (int round = 0; round < 8; ++round) {
    left_out = round ? dice() : 0;  // so that every kernel gets every kind of terrain
    const Index goal = draw_open();
    for (const std::string_view strategy :
         {"auto", "astar", "greedy", "bidirectional", "jps", "detour", "flat-queue"}) {
      if (strategy == "jps" && !is_unweighted_2d) continue;
      if ((strategy == "detour" || strategy == "flat-queue") && !is_plain) continue;
      if (round < 2 || strategy == "auto")
        check_search(own, engine, choose_searches(strategy, own.shape, own.rules), start, goal,
                     least[goal]);
    }
    if (is_unweighted_2d) {
      Engine packing(unpacked);
      packing.select_layer(0);
      check_search(own, packing, choose_for_auto(own.shape, own.rules), start, goal, least[goal]);
      packing.finish();
    }
    if (round < 2) check_sets(own, engine, start, goal, least);
    if (round < 3)
      check_field(own, engine,
                  goal == start || roll(3) ? std::vector{goal} : std::vector{start, goal});
  }
  engine.finish();
}

// Identical layers of open terrain with a few pillars, which no kernel gives up on.
struct Pillars {
  static constexpr Shape kShape{2, 1, 200, 200};
  std::vector<Word> words;
  std::vector<double> costs;
  Grid grid;

  Pillars(const Rules& rules, Index layers) : grid{{kShape}, rules, layers, layers > 1} {
    std::vector<uint8_t> walls;
    for (Index flat = 0; flat < layers * kShape.cells(); ++flat) {
      const Cell cell = kShape.cell_at(flat % kShape.cells());
      walls.push_back(cell.row % 40 == 20 && cell.col % 40 == 20);
      costs.push_back(walls.back() ? kInfinity : 1 + cell.col % 3);
    }
    words.resize(walls.size() / 64 + 2);
    pack(walls.data(), Index(walls.size()), words.data());
    grid.layer.walls = reinterpret_cast<const uint8_t*>(words.data());
    if (rules.weighted) grid.layer.costs.doubles = costs.data();
  }

  // Runs a kernel on a layer, and returns the bytes that this thread allocated for that.
  Index run(Engine& engine, Name name, Index item) const {
    std::vector<int32_t> steps(kShape.cells());
    const Index before = bytes_allocated, start = 0, goal = kShape.cells() - 1;
    engine.select_layer(item);
    const Name ran = name == Name::kSweeps
                         ? engine.fill(&start, 1, kInfinity, false, steps.data())
                         : engine.search(Chain().end_with(name), start, goal).kernel;
    require(ran == name, "choice of kernel", entry_of(name).name);
    return bytes_allocated - before;
  }
};

// The first engine holds on to its workspace, so the second thread needs one of its own. It must
// allocate the same scratch space, but none of the tables.
void check_threads_share_tables(Name name, const Rules& rules) {
  spare_workspaces.clear();
  Pillars map(rules, 1);
  GridCache cache(1);
  map.grid.cache = &cache;
  Engine first(map.grid);
  const Index by_first = map.run(first, name, 0);
  const Index in_tables = cache.tables.bytes();
  Index by_second = 0;
  std::thread([&] {
    Engine second(map.grid);
    by_second = map.run(second, name, 0);
    second.finish();
  }).join();
  first.finish();
  const char* kernel = entry_of(name).name;
  require(in_tables >= Pillars::kShape.cells() / 8, "size of shared tables", kernel);
  require(by_second > 0 && by_second <= by_first - in_tables, "size for a second thread", kernel);
  require(cache.tables.bytes() == in_tables, "size after a second thread", kernel);
}

void check_stacks_reuse_tables(Name name, const Rules& rules) {
  const Pillars stack(rules, 2);
  Engine engine(stack.grid);
  stack.run(engine, name, 0);
  require(stack.run(engine, name, 1) == 0, "size for a second layer", entry_of(name).name);
  engine.finish();
}

// A kernel must notice that another has rebuilt their common table for a different layer.
void check_kernels_follow_the_layer() {
  Pillars stack({.weighted = true}, 2);
  const Index cells = Pillars::kShape.cells();
  for (Index flat = cells; flat < 2 * cells; ++flat) stack.costs[flat] *= 2;
  Engine engine(stack.grid);
  auto cost_on = [&](Index item, Name name) {
    engine.select_layer(item);
    return engine.search(Chain().end_with(name), 0, cells - 1).cost;
  };
  const double cost = cost_on(0, Name::kAstar);
  require(cost_on(1, Name::kDijkstra) == 2 * cost, "cost on a second layer", "buckets");
  require(cost_on(0, Name::kAstar) == cost, "cost back on the first layer", "astar");
  engine.finish();
}

void check_tables() {
  const Rules straight, octile{Diagonal::kEuclidean}, weighted{.weighted = true};
  for (const auto& [name, rules] :
       {std::pair{Name::kJumps, octile}, {Name::kSweeps, straight}, {Name::kAstar, weighted}}) {
    check_threads_share_tables(name, rules);
    check_stacks_reuse_tables(name, rules);
  }
  check_threads_share_tables(Name::kFringe, octile);
  check_threads_share_tables(Name::kDijkstra, weighted);
  const Rules periodic{.wraps = {false, true, true}};
  check_threads_share_tables(Name::kQueue, periodic);
  check_stacks_reuse_tables(Name::kQueue, periodic);
  check_kernels_follow_the_layer();
}

// Packs rows of random bytes, in which an odd byte is a wall.
void check_row_packer() {
  const Index rows = 1 + roll(5);
  const Index stride = 1 + roll(4);
  const Index cols = 64 + roll(200);
  const Index length = cols * stride + 1;
  std::array<uint8_t, 256> roles{};
  for (int byte = 0; byte < 256; ++byte)
    roles[byte] = uint8_t(byte % 2 ? Role::kWall : Role::kOpen);
  std::vector<uint8_t> text(rows * length, ',');
  std::vector<Word> expected(rows * cols / 64 + 2);
  const int symbols = 1 + roll(256);
  for (Index flat = 0; flat < rows * cols; ++flat) {
    const int byte = roll(symbols);
    text[flat / cols * length + flat % cols * stride] = uint8_t(byte);
    expected[flat / 64] |= Word(byte % 2) << flat % 64;
  }
  std::vector<Word> words(expected.size(), kAll);
  RowPacker packer({text.data(), length, 0, stride, cols}, roles.data(), words.data());
  Work work;
  require(packer.pack(text.data(), rows, work) && words == expected, "grid", "the row packer");
  note(packer.listed().size());
}

}  // namespace

int main(int count, char** arguments) {
  const int cases = count > 1 ? std::atoi(arguments[1]) : 300;
  check_tables();
  for (case_number = 0; case_number < cases; ++case_number) {
    dice.seed(case_number);
    check(draw_case());
    check_row_packer();
  }
  std::printf("%d cases: %016llx\n", cases, static_cast<unsigned long long>(digest));
}
