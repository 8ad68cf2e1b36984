// Holds every search and field of the core to a plain Dijkstra search, with no Python. It prints a
// digest of all the answers and paths, which must be the same for every compiler and processor.
#include <cstdio>
#include <queue>
#include <random>
#include <vector>

#include "engine/engine.h"

namespace mazevec {
void* allocate(size_t bytes, bool zeroed) { return zeroed ? calloc(bytes, 1) : malloc(bytes); }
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

  bool is_open(Cell cell) const {
    const bool inside = unsigned(cell.floor) < unsigned(shape.floors) &&
                        unsigned(cell.row) < unsigned(shape.rows) &&
                        unsigned(cell.col) < unsigned(shape.cols);
    return inside && !walls[shape.flat_index(cell)];
  }

  // Returns what a move costs, or inf if it is not allowed.
  double price(Cell from, Cell to) const {
    const Cell gap = to - from;
    const int axes = (gap.floor != 0) + (gap.row != 0) + (gap.col != 0);
    const int longest = std::max({std::abs(gap.floor), std::abs(gap.row), std::abs(gap.col)});
    if (longest != 1 || !is_open(to) || (axes > 1 && !rules.has_diagonals())) return kInfinity;
    int closed = 0;
    for (int part = 0; part < 8 && axes > 1; ++part)
      closed += !is_open(
          from + Cell{gap.floor * (part >> 2), gap.row * (part >> 1 & 1), gap.col * (part & 1)});
    if (closed > (rules.corners == Corners::kAvoid ? 0 : rules.corners == Corners::kTouch ? 2 : 8))
      return kInfinity;
    const double entered = costs[shape.flat_index(to)], left = costs[shape.flat_index(from)];
    return (rules.diagonal == Diagonal::kEuclidean ? std::sqrt(axes) : 1) *
           (rules.pays_mean ? (left + entered) / 2 : entered);
  }

  std::vector<double> find_costs(const std::vector<Index>& sources, bool backward) const {
    std::vector<double> best(shape.cells(), kInfinity);
    std::priority_queue<std::pair<double, Index>> frontier;
    for (const Index source : sources) best[source] = 0, frontier.emplace(0, source);
    for (; !frontier.empty();) {
      const auto [key, place] = frontier.top();
      frontier.pop();
      for (int k = shape.ndim == 2 ? 9 : 0; k < (shape.ndim == 2 ? 18 : 27) && -key == best[place];
           ++k) {
        const Cell from = shape.cell_at(place),
                   to = from + Cell{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1};
        if (!is_open(to)) continue;
        const double total = best[place] + (backward ? price(to, from) : price(from, to));
        if (total < best[shape.flat_index(to)])
          best[shape.flat_index(to)] = total, frontier.emplace(-total, shape.flat_index(to));
      }
    }
    return best;
  }
};

Case draw_case() {
  constexpr std::array kSides{1, 2, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 90, 129, 200};
  Case made;
  auto side = [&] { return kSides[roll(kSides.size())]; };
  made.shape = roll(8) ? Shape{2, 1, side(), side()} : Shape{3, 1 + roll(6), 1 + roll(20), side()};
  const bool is_town = !roll(40);
  if (is_town) made.shape = {2, 1, 512 + roll(40), 512 + roll(90)};
  if (roll(2))
    made.rules = {Diagonal(1 + roll(2)),
                  Corners(made.shape.ndim == 3 ? 2 * roll(2) : std::min(roll(4), 2))};
  made.rules.weighted = roll(5) == 0, made.rules.pays_mean = made.rules.weighted && roll(3) == 0;
  const int kind = roll(6), density = roll(3) ? roll(45) : roll(3),
            powers = roll(2) ? 0 : roll(120);
  for (Index place = 0; place < made.shape.cells(); ++place) {
    const Cell cell = made.shape.cell_at(place);
    bool wall = roll(100) < density;
    if (kind == 0)
      wall =
          (cell.row % 2 && cell.col % 2) || ((cell.row % 2 || cell.col % 2) && wall);  // corridors
    if (kind == 1)
      wall = cell.col % 2 && cell.row != (cell.col % 4 == 1 ? 0 : made.shape.rows - 1) && roll(200);
    if (kind == 2) wall = (cell.row % 23 == 0 || cell.col % 19 == 0) && roll(16);  // rooms
    if (is_town)  // blocks with streets between, some of them closed
      wall = (cell.row % 61 > 17 || (cell.row / 61 + cell.col / 47 * kind) % 5 == 3) &&
             (cell.col + cell.row / 8) % 47 > 20;
    const double cost = roll(300) || powers ? 1 + roll(90) / 10.0 : 1e-9;
    made.walls.push_back(wall && place);
    made.costs.push_back(made.walls.back()     ? kInfinity
                         : made.rules.weighted ? std::ldexp(cost, roll(powers + 1))
                                               : 1);
  }
  return made;
}

void check_search(const Case& own, Engine& engine, const Chain& chain, Index start, Index goal,
                  double least) {
  const Outcome found = engine.search(chain, start, goal);
  const char* kernel = entry_of(found.kernel).name;
  require(is_close(found.cost, least) ||
              (found.kernel == Name::kGreedy && found.cost >= least && found.steps >= 0),
          "cost", kernel);
  note(found.steps), note(found.expanded), note(std::bit_cast<Word>(found.cost));
  if (found.steps < 0) return;
  const int ndim = own.shape.ndim;
  std::vector<int32_t> numbers((found.steps + 1) * ndim);
  engine.trace(numbers.data(), found.steps);
  auto cell = [&](Index step) {
    return ndim == 2 ? Cell{0, numbers[2 * step], numbers[2 * step + 1]}
                     : load<Cell>(&numbers[3 * step]);
  };
  double cost = 0;
  for (Index step = 0; step < found.steps; ++step) cost += own.price(cell(step), cell(step + 1));
  require(cell(0) == own.shape.cell_at(start) && cell(found.steps) == own.shape.cell_at(goal) &&
              is_close(cost, found.cost),
          "path", kernel);
  for (const int32_t number : numbers) note(number);
}

void check_field(const Case& own, Engine& engine, const std::vector<Index>& sources) {
  const bool backward = roll(2) && own.rules.weighted;
  const double limit = roll(3) ? kInfinity : roll(60) + 0.55555;
  const std::vector<double> least = own.find_costs(sources, backward);
  std::vector<int32_t> steps(least.size());
  std::vector<double> costs(least.size());
  const bool unit = own.rules.is_unit();
  const Name name = engine.fill(sources.data(), Index(sources.size()), limit, backward,
                                unit ? static_cast<void*>(steps.data()) : costs.data());
  for (size_t place = 0; place < least.size(); ++place) {
    const double cost = !unit ? costs[place] : steps[place] == kNoPath ? kInfinity : steps[place];
    require(is_close(cost, least[place] <= limit ? least[place] : kInfinity), "field",
            entry_of(name).name);
    note(std::bit_cast<Word>(cost));
  }
}

void check(const Case& own) {
  std::vector<Word> words(own.walls.size() / 64 + 2);
  pack(own.walls.data(), own.shape.cells(), words.data());
  Grid grid{{own.shape, reinterpret_cast<const uint8_t*>(words.data())}, own.rules};
  if (own.rules.weighted) grid.layer.doubles = own.costs.data();
  grid.layer.cheapest = *std::min_element(own.costs.begin(), own.costs.end());
  Engine engine(grid);
  engine.select_layer(0);
  Grid unpacked{{own.shape}, own.rules};
  unpacked.unpacked = own.walls.data();
  auto draw_open = [&] {
    Index place = roll(own.shape.cells());
    while (own.walls[place]) --place;
    return place;
  };
  const Index start = draw_open();
  const std::vector<double> least = own.find_costs({start}, false);
  const bool is_flat = own.shape.ndim == 2 && !own.rules.weighted,
             is_plain = is_flat && !own.rules.has_diagonals();
  for (int turn = 0; turn < 8; ++turn) {
    left_out = turn ? dice() : 0;  // so that every kernel gets every kind of ground
    const Index goal = draw_open();
    for (const std::string_view strategy :
         {"auto", "astar", "greedy", "bidirectional", "jps", "detour", "flat-queue"}) {
      const bool serves = strategy == "jps"                                  ? is_flat
                          : strategy == "detour" || strategy == "flat-queue" ? is_plain
                                                                             : true;
      if (serves && (turn < 2 || strategy == "auto"))
        check_search(own, engine, choose_searches(strategy, own.shape, own.rules), start, goal,
                     least[goal]);
    }
    if (is_flat) {
      Engine packing(unpacked);
      packing.select_layer(0);
      check_search(own, packing, choose_for_auto(own.shape, own.rules), start, goal, least[goal]);
      packing.finish();
    }
    if (turn < 3)
      check_field(own, engine,
                  goal == start || roll(3) ? std::vector{goal} : std::vector{start, goal});
  }
  engine.finish();
}

}  // namespace

int main(int count, char** arguments) {
  const int cases = count > 1 ? std::atoi(arguments[1]) : 300;
  for (case_number = 0; case_number < cases; ++case_number) {
    dice.seed(case_number);
    check(draw_case());
  }
  std::printf("%d cases: %016llx\n", cases, static_cast<unsigned long long>(digest));
}
