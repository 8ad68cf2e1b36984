// Dijkstra's search from both ends, whose nodes are the forks of a maze of corridors.
//
// Where no square of four cells is open, most cells have one way on. A wave need not keep step
// there: it runs to the next fork, marks no cell on the way, and logs its *arrival*. The waves take
// turns to settle their earliest arrival. One at a fork that the other wave has settled is a way,
// and the best is known once the two clocks add up to its length.
//
// A run goes a straight *leg* at a time, which is found in three words of a plane. Going right:
//
//     line before     0 0 0 0 0 1 0
//     this line       x 1 1 1 1 1 0
//     line after      0 0 0 0 0 0 0
//     stops           0 0 0 0 0 1 1       before | after | ~this
//
// The first stop is a fork, a wall or, as here, a corner. Then the next leg runs along a line of
// the other plane. Short dead ends are filled beforehand, which removes most of the forks.
#pragma once

#include "grid/layout.h"
#include "grid/planes.h"
#include "kernel.h"
#include "tuning.h"

namespace mazevec {

class Corridors final : public Kernel {
 public:
  Corridors(const Shape& shape, const Rules&)
      : planes_{Plane(shape.cols, shape.rows), Plane(shape.rows, shape.cols)},
        settled_{Plane(shape.rows, shape.cols), Plane(shape.rows, shape.cols)} {}

  void prepare(const Layer& layer, Work& work) override {
    reopened_.clear();
    const Survey survey = planes_[kRows].lay_rows(layer, work, true);
    if ((is_roomy_ = survey.roomy)) return;
    if (survey.openings * tuning::kCellsPerOpening > survey.open)
      fill_dead_ends(planes_[kRows], work);
    planes_[kColumns].lay_columns(planes_[kRows], layer.shape, work);
  }

  Found search(const Query& query) override {
    if (is_roomy_) return {kGaveUp};
    begin(query);
    Index best = kUnlimited, passed = 0;
    std::array<Index, 2> clocks{};
    for (int side = 0; !waiting_[side].empty();
         side ^= waiting_[1 - side].size() <= waiting_[side].size()) {
      if (waiting_[side].size() > tuning::kMostWaitingForks ||
          log_.size() > tuning::kMostWaitingForks + passed / tuning::kCellsPerArrival)
        return {kGaveUp};
      const uint32_t number = take_earliest(waiting_[side]);
      const Arrival from = log_[number];
      if ((clocks[side] = from.time) + clocks[1 - side] >= best) break;
      if (from.time && settled_[side].has(from.spot[kRows])) continue;
      settled_[side].set(from.spot[kRows]);
      for (unsigned ways = find_ways(from.spot) & ~(1U << (from.heading ^ 1)); ways;
           ways &= ways - 1) {
        Arrival to = from;
        to.heading = uint8_t(lowest_bit(ways)), to.parent = number;
        // A ring with no fork would have no end.
        const bool arrived = run(to, log_[1 - side].spot,
                                 std::min(best, from.time + query.layer.shape.cells()), query.work);
        passed += to.time - from.time;
        if (!arrived) continue;
        if (settled_[1 - side].has(to.spot[kRows])) {
          const uint32_t theirs = find_settled(1 - side, to.spot[kRows]);
          if (to.time + log_[theirs].time < best) {
            best = to.time + log_[theirs].time;
            meeting_[side] = uint32_t(log_.size()), meeting_[1 - side] = theirs;
          }
        }
        waiting_[side].push(Word(to.time) << 32 | log_.size());
        log_.push(to);
      }
    }
    return best == kUnlimited ? Found{kNoPath} : Found{best, double(best)};
  }

  bool marks_cells() const override { return false; }

  // Both halves are drawn from where they met, by going back over the legs of each arrival.
  void trace(const Query&, const Path& path) override {
    const Index middle = log_[meeting_[0]].time;
    const Index along = log_[meeting_[0]].spot[kRows] - planes_[kRows].position(0, 0);
    const Point met{int(along / planes_[kRows].pitch()), int(along % planes_[kRows].pitch())};
    path.set(middle, met);
    draw<-1>(meeting_[0], met, path.points() + middle, middle);
    draw<1>(meeting_[1], met, path.points() + middle, path.steps - middle);
  }

 private:
  // A heading is its number in `kKingMoves`. Half of that is the plane in which it runs.
  static constexpr int kColumns = 0, kRows = 1, kNoHeading = 4;
  static constexpr int kLongestLeg = 55;  // what one read covers, less a cell at either end
  static constexpr int kRounds = 6;       // of filling; even, so that it ends in the plane itself

  using Spot = std::array<Index, 2>;  // a cell's position in each plane

  struct Arrival {
    Spot spot;
    Index time;
    Index legs_end;  // its legs are the last in `legs_` before this
    uint32_t parent;
    uint8_t heading, side;
  };

  Spot locate(int row, int col) const {
    return {planes_[kColumns].position(col, row), planes_[kRows].position(row, col)};
  }

  // A round closes every cell that has fewer than two open neighbours. No path passes through one.
  //
  //     # . . # #        # . # # #        # # # # #
  //     # . # . #   ->   # . # # #   ->   # . # # #
  //     . . . . .        . . . . .        . . . . .
  void fill_dead_ends(Plane& plane, Work& work) {
    const Index stride = plane.pitch() / 64, end = plane.words().size() - stride;
    if (spare_.size() < plane.words().size()) spare_ = {plane.words().size(), Start::kUnset};
    std::fill_n(spare_.begin(), stride, 0), std::fill_n(spare_.begin() + end, stride, 0);
    for (int round = 0; round < kRounds; ++round) {
      const Word* __restrict from = (round % 2 ? spare_ : plane.words()).data();
      Word* __restrict to = (round % 2 ? plane.words() : spare_).data();
      for (Index at = stride; at < end; ++at) {
        const Word above = from[at - stride], left = from[at] << 1 | from[at - 1] >> 63;
        const Word below = from[at + stride], right = from[at] >> 1 | from[at + 1] << 63;
        to[at] = from[at] & ((left & right) | (above & below) | ((left | right) & (above | below)));
      }
      work.pass(end);
    }
  }

  void flip(const Spot& spot) { planes_[0].flip(spot[0]), planes_[1].flip(spot[1]); }

  // Undoes the last search, and opens again the dead ends round the ends of this one.
  void begin(const Query& query) {
    for (const Spot& spot : reopened_) flip(spot);
    for (const Arrival& arrival : log_) settled_[arrival.side].clear_word(arrival.spot[kRows]);
    reopened_.clear(), log_.clear(), legs_.clear();
    const Shape& shape = query.layer.shape;
    for (const uint8_t side : {0, 1}) {
      const Cell end = side ? query.goal : query.start;
      const int left = std::max(end.col - kRounds + 1, 0),
                width = std::min(end.col + kRounds, shape.cols) - left;
      for (int row = std::max(end.row - kRounds + 1, 0);
           row < std::min(end.row + kRounds, shape.rows); ++row) {
        Word filled = query.layer.open(query.layer.flat_index(row, left), width);
        for (filled &= ~planes_[kRows].read(locate(row, left)[kRows]).here; filled;
             filled &= filled - 1) {
          reopened_.push(locate(row, left + lowest_bit(filled)));
          flip(reopened_.end()[-1]);
        }
      }
      log_.push({locate(end.row, end.col), 0, 0, side, kNoHeading, side});
      settled_[side].set(log_[side].spot[kRows]);
      waiting_[side].clear();
      waiting_[side].push(side);
    }
  }

  // An entry is a time and the number of an arrival. They are so few that a heap would not pay.
  static uint32_t take_earliest(List<Word>& waiting) {
    Word least = waiting.pop();
    for (Word& entry : waiting) {
      const Word swap = (entry ^ least) & -Word{entry < least};
      entry ^= swap, least ^= swap;
    }
    return uint32_t(least);
  }

  uint32_t find_settled(int side, Index position) const {
    uint32_t found = 0;
    Index time = kUnlimited;
    for (const Arrival& arrival : log_)
      if (arrival.spot[kRows] == position && arrival.side == side && arrival.time < time)
        found = uint32_t(&arrival - log_.begin()), time = arrival.time;
    return found;
  }

  unsigned find_ways(const Spot& spot) const {
    const unsigned around = planes_[kRows].look_around(spot[kRows]);
    return (around >> 1 & 1) | (around >> 6 & 2) | (around >> 1 & 4) | (around >> 2 & 8);
  }

  // Runs on to the next fork, or to `end`. Says whether it got there, and not to a dead end or past
  // a time. Each leg is noted as a byte: four times its length, plus its heading.
  [[gnu::noinline]] bool run(Arrival& arrival, const Spot& end, Index until, Work& work) {
    constexpr Word kFirst = 2, kLast = Word{1} << kLongestLeg, kInside = 2 * kLast - kFirst;
    struct Along {
      const uint8_t* bytes;
      Index pitch, at, end;
    };
    auto along = [&](int k) {
      return Along{planes_[k].bytes(), planes_[k].pitch(), arrival.spot[k], end[k]};
    };
    int plane = arrival.heading / 2;
    Along own = along(plane), other = along(1 - plane);
    Index forward = arrival.heading % 2, time = arrival.time;
    const Index first_leg = legs_.size();
    enum : uint8_t { kRunning, kArrived, kStuck } state = kRunning;
    while (state == kRunning && time < until) {
      constexpr int kLegsAtOnce = 256;
      uint8_t *leg = legs_.make_room(kLegsAtOnce), *const last = leg + kLegsAtOnce;
      const Index began = time;
      while (leg != last) {
        const Index first =
            own.at - ((forward - 1) & (kLongestLeg + 1));  // going back, it ends here
        const Lines lines = Plane::read(own.bytes, own.pitch, first);
        const Word stops = (lines.before | lines.after | ~lines.here) & kInside;
        const int stop = select(forward, lowest_bit(stops | kLast), highest_bit(stops | kFirst));
        Index move = first + stop - own.at;
        Word corners =
            (lines.before ^ lines.after) & lines.here & ~(lines.here << 1 & lines.here >> 1);
        Word forks = (lines.before | lines.after) & lines.here;
        if (Word(own.end - first) <= kLongestLeg) [[unlikely]] {
          const Index ahead = (own.end - own.at) * (2 * forward - 1);
          if (0 < ahead && ahead <= std::abs(move))
            move = own.end - own.at, corners = 0, forks = kAll;
        }
        *leg++ = uint8_t(4 * std::abs(move) + Index{2} * plane + forward);
        time += std::abs(move), own.at += move, other.at += move * other.pitch;
        if (corners >> stop & 1) {
          std::swap(own, other);
          plane ^= 1, forward = Index(lines.after >> stop & 1);
        } else if (forks >> stop & 1) {
          state = kArrived;
          break;
        } else if (!(lines.here >> stop & 1)) {
          state = kStuck;
          break;
        }
      }
      legs_.end_at(leg);
      work.expand(time - began);
    }
    if (state != kArrived) legs_.end_at(legs_.begin() + first_leg);
    arrival.spot[plane] = own.at, arrival.spot[1 - plane] = other.at;
    arrival.time = time, arrival.legs_end = legs_.size(),
    arrival.heading = uint8_t(Index{2} * plane + forward);
    return state == kArrived;
  }

  // Writes the `steps` cells that led to an arrival, going in a direction from `to`.
  template <int Direction>
  void draw(uint32_t number, Point met, Point* to, Index steps) const {
    constexpr Words kAhead = Direction > 0 ? Words{1, 2, 3, 4} : Words{4, 3, 2, 1};
    constexpr Word kColumn = Word{1} << 32;
    static constexpr std::array<Word, 4> kBack{1, kAll, kColumn, -kColumn};
    const std::array<Words, 4> fours{kAhead * kBack[0], kAhead * kBack[1], kAhead * kBack[2],
                                     kAhead * kBack[3]};
    auto cell = std::bit_cast<Word>(met);
    for (; steps; number = log_[number].parent) {
      const uint8_t* leg = legs_.begin() + log_[number].legs_end;
      for (const Index until = log_[log_[number].parent].time; steps > until;) {
        const Index heading = *--leg % 4, length = *leg / 4;
        if (steps >= length + 8) {  // what is written too far is mended by the next leg
          Words four = cell + fours[heading];
          for (Index done = 0; done < length; done += 8)
            for (const Index first : {done, done + 4})
              store(Direction > 0 ? to + first + 1 : to - first - 4, four),
                  four += 4 * kBack[heading];
        } else {
          for (Index done = 1; done <= length; ++done)
            store(to + Direction * done, cell + done * kBack[heading]);
        }
        cell += length * kBack[heading], to += Direction * length, steps -= length;
      }
    }
  }

  std::array<Plane, 2> planes_;
  std::array<Plane, 2> settled_;  // each wave's forks
  std::array<List<Word>, 2> waiting_;
  List<Arrival> log_;  // the first two are the start and the goal
  List<uint8_t> legs_;
  List<Spot> reopened_;
  Array<Word> spare_;
  std::array<uint32_t, 2> meeting_{};
  bool is_roomy_ = false;
};

}  // namespace mazevec
