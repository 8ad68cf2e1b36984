// Exact diameters from a few fields, by bounding (after Takes and Kosters, 2011). This is the twin
// of `backends/scipy/diameters.py`.
//
// `longest` is a distance that some way must reach. Each cell has an `upper` bound on any distance
// from it that could beat that, and it is *hopeful* while its bound does. A longer way would join
// two hopeful cells. So if the farthest hopeful cell is `reach` steps from a source,
//
//     upper[cell] <= steps[cell] + reach
//
// since one may always go by the source. When no region has two hopeful cells, `longest` is the
// diameter. Sources take turns: one with a high `upper` lies far out, and may raise `longest`; one
// with a low `lower` bound on its farthest distance is central, and rules out many cells.
//
// Round a loop every cell is as far out as any other, and the bounds rule out few. So after some
// rounds a bare loop is simply measured, and thin regions are searched at the cost of their own
// cells.
#pragma once

#include <cmath>
#include <span>

#include "grid/terrain.h"
#include "labels/regions.h"

namespace mazevec {

class Diameter final : public Kernel {
 public:
  Diameter(const Shape& shape, const Rules& rules)
      : rules_(rules),
        members_(shape.cells(), Start::kUnset),
        steps_(shape.cells(), Start::kUnset) {}

  // `fill(sources, count, steps)` fills one field. Regions do not meet, so it serves one in each.
  template <class Fill>
  int32_t measure(const Layer& layer, Regions& regions, const Fill& fill, Work& work) {
    gather(regions.find(layer, work), regions.runs(), work);
    int32_t longest = 0;
    // A region spans a box that holds its cells. That rules out most pockets before any search.
    for (const Region& region : live_) longest = std::max(longest, region.size);
    longest =
        std::max(int32_t(layer.shape.ndim == 2 ? std::sqrt(longest) : std::cbrt(longest)) - 1, 0);
    for (Index round = 0;; ++round) {
      if (round == tuning::kDiameterRounds) find_exits(layer, longest, work);
      live_.end_at(std::remove_if(live_.begin(), live_.end(),
                                  [&](const Region& region) { return region.ceiling <= longest; }));
      if (live_.empty()) return longest;
      sources_.clear();
      Index cells = 0;
      for (const Region& region : live_) sources_.push(region.source), cells += region.size;
      const bool are_thin =
          round >= tuning::kDiameterRounds && cells * tuning::kThinRegions < layer.shape.cells();
      if (!are_thin) fill(sources_.begin(), sources_.size(), steps_.data());
      for (Region& region : live_) {
        if (are_thin) fill_alone(region);
        tighten(region, round % 2, longest), work.pass(region.size);
      }
    }
  }

 private:
  struct Member {
    int32_t place, upper, lower;
  };

  struct Region {
    Member* members;
    int32_t size, source, ceiling;  // no way in it is longer than the last
  };

  void gather(int32_t count, const List<Regions::Run>& runs, Work& work) {
    live_.clear();
    for (int32_t k = 0; k < count; ++k) live_.push({});
    for (const Regions::Run& run : runs) live_[run.region].ceiling += run.end - run.begin;
    Member* next = members_.data();
    for (Region& region : live_) region.members = next, next += region.ceiling--;
    for (const Regions::Run& run : runs) {
      Region& region = live_[run.region];
      if (!region.size) region.source = run.begin;
      for (int32_t place = run.begin; place < run.end; ++place)
        region.members[region.size++] = {place, region.ceiling, 0};
      work.pass(run.end - run.begin);
    }
  }

  // Notes the moves that each cell allows, and settles the regions in which every cell has two.
  void find_exits(const Layer& layer, int32_t& longest, Work& work) {
    Terrain terrain(layer.shape, rules_);
    terrain.lay(layer, work);
    if (!exits_.size()) exits_ = {layer.shape.cells(), Start::kUnset};
    for (int k = 0; k < terrain.moves.size(); ++k)
      offsets_[k] = layer.shape.flat_index(terrain.moves[k].delta);
    for (Region& region : live_) {
      bool is_loop = true;
      for (const Member& member : std::span(region.members, region.size)) {
        exits_[member.place] =
            terrain.find_exits(terrain.layout.index_of(layer.shape.cell_at(member.place)));
        is_loop &= count_bits(exits_[member.place]) == 2;
        work.pass(4);
      }
      if (is_loop) longest = std::max(longest, region.size / 2), region.ceiling = 0;
    }
  }

  // Fills the field of one region, breadth first, and touches no other cell.
  void fill_alone(const Region& region) {
    for (const Member& member : std::span(region.members, region.size))
      steps_[member.place] = kNoPath;
    Index *head = queue_.make_room(region.size), *tail = head;
    for (steps_[*tail++ = region.source] = 0; head != tail; ++head) {
      for (uint32_t exits = exits_[*head]; exits; exits &= exits - 1) {
        const Index near = *head + offsets_[lowest_bit(exits)];
        if (steps_[near] == kNoPath) steps_[*tail++ = near] = steps_[*head] + 1;
      }
    }
  }

  void tighten(Region& region, bool central, int32_t& longest) const {
    Member *const first = region.members, *const last = first + region.size;
    const int32_t* steps = steps_.data();
    int32_t farthest = 0, reach = 0, hopeful = 0, ceiling = 0;
    for (const Member* member = first; member != last; ++member)
      farthest = std::max(farthest, steps[member->place]);
    const int32_t record = longest = std::max(longest, farthest);
    for (const Member* member = first; member != last; ++member)
      reach = std::max(reach, steps[member->place] & -int32_t{member->upper > record});
    Index best = kUnlimited;
    for (Member* member = first; member != last; ++member) {
      const int32_t own = steps[member->place], upper = std::min(member->upper, own + reach);
      const int32_t lower = std::max({member->lower, own, farthest - own});
      member->upper = upper, member->lower = lower;
      hopeful += upper > record, ceiling = std::max(ceiling, upper);
      best = std::min(best, Index{central ? lower : -upper} * (Index{1} << 32) + member->place);
    }
    region.source = int32_t(best & 0x7FFFFFFF), region.ceiling = hopeful > 1 ? ceiling : 0;
  }

  Rules rules_;
  Array<Member> members_;  // region after region
  Array<int32_t> steps_;
  List<Region> live_;
  List<Index> sources_, queue_;
  Array<uint32_t> exits_;
  std::array<Index, 26> offsets_{};  // of the moves, in places
};

}  // namespace mazevec
