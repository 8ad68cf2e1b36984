// Exact diameters from a few distance fields, by keeping bounds (after Takes and Kosters, 2011).
// This mirrors `backends/scipy/diameters.py`.
//
// `longest` is a lower bound on the diameter. Each cell has an `upper` bound on any distance from
// it that could exceed `longest`, and is a *candidate* while that bound does. A longer path would
// join two candidates. So if the farthest candidate is `reach` steps from a source, then
//
//     upper[cell] <= steps[cell] + reach
//
// because a path can always go through the source. When no region has two candidates, `longest` is
// the diameter. Two kinds of source alternate. One with a high `upper` is peripheral, and may raise
// `longest`. One with a low `lower` bound on its greatest distance is central, and rules out many.
//
// On a loop every cell is equally peripheral, and the bounds rule out few. So after some rounds, a
// region that is a simple loop is measured directly. Small regions are then searched one by one, in
// time proportional to their own cells and not to the grid's.
#pragma once

#include <cmath>
#include <span>

#include "labels/regions.h"
#include "prepared/terrain.h"
#include "tuning.h"

namespace mazevec {

class Diameter final : public Kernel {
 public:
  Diameter(const Shape& shape, const Rules& rules)
      : shape_(shape),
        rules_(rules),
        members_(shape.cells(), Start::kUnset),
        steps_(shape.cells(), Start::kUnset) {}

  // `fill(sources, count, steps)` fills one field. Regions are not connected, so one field can
  // have a source in each.
  template <class Fill>
  int32_t measure(const Layer& layer, TableCache& tables, Regions& regions, const Fill& fill,
                  Work& work) {
    gather(regions.find(layer, work), regions.runs(), work);
    // A region of n cells is at least √n across, or ∛n in a volume. That first bound rules out most
    // small regions before any search. Across a seam, a path may be half as long.
    int32_t largest = 0;
    for (const Region& region : live_) largest = std::max(largest, region.size);
    const double side = layer.shape.ndim == 2 ? std::sqrt(largest) : std::cbrt(largest);
    int32_t longest = std::max(int32_t(side) - 1, 0) / (rules_.is_periodic() ? 2 : 1);
    // With no walls, no cell is more peripheral than a corner. On a torus the bounds would never
    // show that.
    if (largest == layer.shape.cells()) {
      const Index corner = 0;
      fill(&corner, 1, steps_.data());
      return *std::max_element(steps_.begin(), steps_.end());
    }
    for (Index round = 0;; ++round) {
      if (round == tuning::kDiameterRounds) find_exits(layer, tables, longest, work);
      live_.set_end(std::remove_if(live_.begin(), live_.end(), [&](const Region& region) {
        return region.ceiling <= longest;
      }));
      if (live_.empty()) return longest;
      sources_.clear();
      Index cells = 0;
      for (const Region& region : live_) {
        sources_.push(region.source);
        cells += region.size;
      }
      const bool are_thin = round >= tuning::kDiameterRounds &&
                            cells * tuning::kThinRegionDivisor < layer.shape.cells();
      if (!are_thin) fill(sources_.begin(), sources_.size(), steps_.data());
      for (Region& region : live_) {
        if (are_thin) fill_alone(region);
        tighten(region, round % 2, longest);
        work.tick(region.size);
      }
    }
  }

 private:
  struct Member {
    int32_t flat, upper, lower;
  };

  struct Region {
    Member* members;
    int32_t size;
    int32_t source;   // of its next field
    int32_t ceiling;  // an upper bound on its diameter
  };

  // Lists the cells of each region.
  void gather(int32_t count, const List<Regions::Run>& runs, Work& work) {
    live_.clear();
    for (int32_t k = 0; k < count; ++k) live_.push({});
    for (const Regions::Run& run : runs) live_[run.region].ceiling += run.end - run.begin;
    Member* next = members_.data();
    for (Region& region : live_) {
      region.members = next;
      next += region.ceiling;
      --region.ceiling;  // a path has fewer steps than the region has cells
    }
    for (const Regions::Run& run : runs) {
      Region& region = live_[run.region];
      if (!region.size) region.source = run.begin;
      for (int32_t flat = run.begin; flat < run.end; ++flat)
        region.members[region.size++] = {flat, region.ceiling, 0};
      work.tick(run.end - run.begin);
    }
  }

  // Records the moves that each cell allows. A region in which every cell has two is a simple loop,
  // and is finished here.
  void find_exits(const Layer& layer, TableCache& tables, int32_t& longest, Work& work) {
    Terrain terrain(layer.shape, rules_);
    terrain.prepare(layer, tables, work);
    if (!exits_.size()) exits_ = {layer.shape.cells(), Start::kUnset};
    for (int k = 0; k < terrain.moves.size(); ++k) deltas_[k] = terrain.moves[k].delta;
    for (Region& region : live_) {
      bool is_loop = true;
      for (const Member& member : std::span(region.members, region.size)) {
        exits_[member.flat] =
            terrain.find_exits(terrain.layout.index_of(layer.shape.cell_at(member.flat)));
        is_loop &= count_bits(exits_[member.flat]) == 2;
        work.tick(4);
      }
      if (is_loop) {
        longest = std::max(longest, region.size / 2);
        region.ceiling = 0;
      }
    }
  }

  // Fills the field of one region, breadth first, and touches no other cell.
  void fill_alone(const Region& region) {
    for (const Member& member : std::span(region.members, region.size))
      steps_[member.flat] = kNoPath;
    Index* head = queue_.reserve_more(region.size);
    Index* tail = head;
    steps_[region.source] = 0;
    *tail++ = region.source;
    for (; head != tail; ++head) {
      const Cell cell = shape_.cell_at(*head);
      for (uint32_t exits = exits_[*head]; exits; exits &= exits - 1) {
        const Index near = shape_.flat_index(shape_.wrap(cell + deltas_[lowest_bit(exits)]));
        if (steps_[near] != kNoPath) continue;
        steps_[near] = steps_[*head] + 1;
        *tail++ = near;
      }
    }
  }

  // Updates a region's bounds from its field, and chooses its next source.
  void tighten(Region& region, bool central, int32_t& longest) const {
    Member *const first = region.members, *const last = first + region.size;
    const int32_t* steps = steps_.data();
    int32_t farthest = 0, reach = 0, candidates = 0, ceiling = 0;
    for (const Member* member = first; member != last; ++member)
      farthest = std::max(farthest, steps[member->flat]);
    longest = std::max(longest, farthest);
    const int32_t record = longest;
    for (const Member* member = first; member != last; ++member)
      reach = std::max(reach, steps[member->flat] & -int32_t{member->upper > record});
    Index best = kUnlimited;  // a score in the high half, and a flat index in the low one
    for (Member* member = first; member != last; ++member) {
      const int32_t own = steps[member->flat];
      const int32_t upper = std::min(member->upper, own + reach);
      const int32_t lower = std::max({member->lower, own, farthest - own});
      member->upper = upper;
      member->lower = lower;
      candidates += upper > record;
      ceiling = std::max(ceiling, upper);
      best = std::min(best, Index{central ? lower : -upper} * (Index{1} << 32) + member->flat);
    }
    region.source = int32_t(best & 0x7FFFFFFF);
    region.ceiling = candidates > 1 ? ceiling : 0;
  }

  Shape shape_;
  Rules rules_;
  Array<Member> members_;  // region after region
  Array<int32_t> steps_;
  List<Region> live_;  // those that may still have a longer path
  List<Index> sources_, queue_;
  Array<uint32_t> exits_;
  std::array<Cell, 26> deltas_{};  // of each move
};

}  // namespace mazevec
