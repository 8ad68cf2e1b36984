// How cheap the cells of a weighted grid typically are.
//
// A heuristic normally assumes that every cell is as cheap as the cheapest. If a few cells, such as
// roads, are nearly free, that makes it useless. A search can assume a typical low cost instead,
// provided that it then continues for as much as the cheaper cells could possibly save.
#pragma once

#include "grid/move_cost.h"
#include "prepared/tables.h"
#include "tuning.h"

namespace mazevec {

// The costs of a layer's cells, or else those of its moves.
struct AllCosts {
  Costs values;
  Index count;

  AllCosts(const Layer& layer, int move_count)
      : values(layer.move_costs ? layer.move_costs : layer.costs),
        count(layer.shape.cells() * (layer.move_costs ? move_count : 1)) {}
};

// Returns a cost that few are below. That is the second lowest in a sample if the cheapest is far
// below it, and otherwise the cheapest. It is only a guess, which must not decide how a search's
// time grows.
inline double guess_low_cost(const Layer& layer, const AllCosts& costs) {
  if (!costs.values) return layer.cheapest;
  double lowest = kInfinity, second = kInfinity;
  for (Index k = 0; k < std::min(costs.count, tuning::kCostSamples); ++k) {
    // The multiples of the golden ratio are spread evenly, whatever the count.
    const double fraction = uint32_t(k * 0x9E3779B1) * 0x1p-32;
    const double cost = costs.values[Index(fraction * double(costs.count))];
    second = std::min(second, std::max(lowest, cost));
    lowest = std::min(lowest, cost);
  }
  const bool is_cheapest_rare =
      second != kInfinity && second >= tuning::kRareCheapFactor * layer.cheapest;
  return is_cheapest_rare ? second : layer.cheapest;
}

struct CostSurvey final : Table {
  static constexpr TableId kId = TableId::kCostSurvey;

  double low_cost = 0;  // few cells cost less than this
  double savings = 0;   // the most that those cells can save on a path, or a number too big to use

  CostSurvey(const Shape&, const Rules& rules) : move_count_(rules.has_diagonals() ? 8 : 4) {}

  void build(const Layer& layer, Work& work, const PlaneMoveCosts& moves) {
    const AllCosts costs(layer, move_count_);
    low_cost = guess_low_cost(layer, costs);
    savings = 0;
    if (low_cost == layer.cheapest) return;
    low_cost *= tuning::kSampledCostFraction;
    const double useless =
        low_cost * moves.distance({}, last_cell(layer.shape).point()) / moves.longest();
    const double shortfall = costs.values.visit(
        [&](const auto* values) { return sum_shortfalls(values, costs.count, useless, work); });
    savings = shortfall * moves.longest() * (1 + 0x1p-20);
  }

 private:
  // Adds up by how much each cell is below `low_cost`. It may stop once the sum exceeds `enough`.
  template <class Cost>
  double sum_shortfalls(const Cost* costs, Index cells, double enough, Work& work) const {
    const Doubles low = Doubles{} + low_cost;
    Doubles even_sums{}, odd_sums{};
    auto total = [](Doubles sums) { return sums[0] + sums[1] + sums[2] + sums[3]; };
    Index flat = 0;
    for (; flat + 8 <= cells; flat += 8) {
      Doubles even, odd;
      deinterleave(costs + flat, even, odd);
      even_sums += low - lesser(even, low);
      odd_sums += low - lesser(odd, low);
      if (flat % 4096) continue;
      work.tick(512);
      if (total(even_sums) > enough) return total(even_sums + odd_sums);
    }
    for (; flat < cells; ++flat)
      even_sums += Doubles{low_cost - std::min<double>(costs[flat], low_cost), 0, 0, 0};
    return total(even_sums + odd_sums);
  }

  int move_count_;
};

}  // namespace mazevec
