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

// Returns a cost that few cells are below. That is the second lowest in a sample if the cheapest
// cell is far below it, and otherwise the cost of the cheapest cell.
inline double guess_low_cost(const Layer& layer) {
  if (!layer.singles && !layer.doubles) return layer.cheapest;
  double lowest = kInfinity, second = kInfinity;
  const Index cells = layer.shape.cells();
  for (Index k = 0; k < std::min(cells, tuning::kCostSamples); ++k) {
    const double cost = layer.cost(Index(Word(k) * 0x9E3779B1 % Word(cells)));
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

  CostSurvey(const Shape&, const Rules&) {}

  void build(const Layer& layer, Work& work, const PlaneMoveCosts& moves) {
    low_cost = guess_low_cost(layer);
    savings = 0;
    if (low_cost == layer.cheapest) return;
    low_cost *= tuning::kSampledCostFraction;
    const double useless =
        low_cost * moves.distance({}, last_cell(layer.shape).point()) / moves.longest();
    const Index cells = layer.shape.cells();
    const double shortfall =
        layer.singles ? sum_shortfalls(layer.singles + layer.first, cells, useless, work)
                      : sum_shortfalls(layer.doubles + layer.first, cells, useless, work);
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
};

}  // namespace mazevec
