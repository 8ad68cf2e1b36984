// Bidirectional Dijkstra's search whose nodes are the forks of a maze of corridors.
//
// Where no 2×2 square is open, most cells have only one exit besides their entrance. A wave need
// not advance level by level there. It runs to the next fork without marking any cell, and logs its
// *arrival*. The two waves take turns to settle their earliest arrival. An arrival at a fork that
// the other wave has settled completes a path. The best path is final once the times of the two
// waves add up to its length.
//
// A run advances by one straight *leg* at a time, which it finds in three words of a bit plane.
// Going right:
//
//     line before     0 0 0 0 0 1 0
//     this line       x 1 1 1 1 1 0
//     line after      0 0 0 0 0 0 0
//     stops           0 0 0 0 0 1 1       before | after | ~this
//
// The first stop is a fork, a wall or, as here, a corner. After a corner, the next leg runs along a
// line of the other plane. Short dead ends are filled in beforehand, which removes most forks.
//
// A search reopens the dead ends near its endpoints, so the planes are scratch space and not a
// shared table.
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

  void prepare(const Layer& layer, TableCache&, Work& work) override {
    reopened_.clear();
    const Survey survey = planes_[kRows].copy_rows(layer, work, true);
    has_open_square_ = survey.has_open_square;
    if (has_open_square_) return;
    if (survey.openings * tuning::kCellsPerOpening > survey.open)
      fill_dead_ends(planes_[kRows], work);
    planes_[kColumns].copy_transposed(planes_[kRows], layer.shape, work);
  }

  Found search(const Query& query) override {
    if (has_open_square_) return {kGaveUp};
    begin(query);
    Index best = kUnlimited, cells_run = 0;
    std::array<Index, 2> times{};
    // The wave with fewer forks waiting goes next.
    for (int side = 0; !waiting_[side].empty();
         side ^= waiting_[1 - side].size() <= waiting_[side].size()) {
      if (waiting_[side].size() > tuning::kMaxWaitingForks ||
          log_.size() > tuning::kMaxWaitingForks + cells_run / tuning::kMinCellsPerArrival)
        return {kGaveUp};
      const uint32_t number = take_earliest(waiting_[side]);
      const Arrival from = log_[number];
      times[side] = from.time;
      if (times[0] + times[1] >= best) break;
      if (from.time && settled_[side].has(from.spot[kRows])) continue;
      settled_[side].set(from.spot[kRows]);
      const unsigned entrance = 1U << (from.heading ^ 1);
      for (unsigned exits = find_exits(from.spot) & ~entrance; exits; exits &= exits - 1) {
        Arrival to = from;
        to.heading = uint8_t(lowest_bit(exits));
        to.parent = number;
        // Without a time limit, a run round a ring that has no fork would never end.
        const Index until = std::min(best, from.time + query.layer.shape.cells());
        const bool arrived = run(to, log_[1 - side].spot, until, query.work);
        cells_run += to.time - from.time;
        if (!arrived) continue;
        if (settled_[1 - side].has(to.spot[kRows])) {
          const uint32_t theirs = find_settled(1 - side, to.spot[kRows]);
          if (to.time + log_[theirs].time < best) {
            best = to.time + log_[theirs].time;
            meeting_[side] = uint32_t(log_.size());
            meeting_[1 - side] = theirs;
          }
        }
        waiting_[side].push(Word(to.time) << 32 | log_.size());
        log_.push(to);
      }
    }
    return best == kUnlimited ? Found{kNoPath} : Found{best, double(best)};
  }

  bool marks_cells() const override { return false; }

  // Both halves are drawn from the meeting cell, by going back over the legs of each arrival.
  void trace(const Query&, const Path& path) override {
    const Index middle = log_[meeting_[0]].time;
    const Index along = log_[meeting_[0]].spot[kRows] - planes_[kRows].position(0, 0);
    const Point met{int(along / planes_[kRows].pitch()), int(along % planes_[kRows].pitch())};
    path.set(middle, met);
    draw<-1>(meeting_[0], met, path.points() + middle, middle);
    draw<1>(meeting_[1], met, path.points() + middle, path.steps - middle);
  }

 private:
  // A heading is a move's number in `kKingMoves`. Half of it is the number of the plane it runs in.
  static constexpr int kColumns = 0, kRows = 1, kNoHeading = 4;
  static constexpr int kMaxLeg = 55;     // the cells in one read, less one at either end
  static constexpr int kFillRounds = 6;  // even, so that the result ends up in the plane itself

  using Spot = std::array<Index, 2>;  // a cell's position in each plane

  struct Arrival {
    Spot spot;
    Index time;      // the steps from the wave's source
    Index legs_end;  // its legs end at this index of `legs_`
    uint32_t parent;
    uint8_t heading, side;
  };

  Spot locate(int row, int col) const {
    return {planes_[kColumns].position(col, row), planes_[kRows].position(row, col)};
  }

  // Each round closes every cell with fewer than two open neighbours. No path passes through those.
  //
  //     # . . # #        # . # # #        # # # # #
  //     # . # . #   ->   # . # # #   ->   # . # # #
  //     . . . . .        . . . . .        . . . . .
  void fill_dead_ends(Plane& plane, Work& work) {
    const Index stride = plane.pitch() / 64, end = plane.words().size() - stride;
    if (buffer_.size() < plane.words().size()) buffer_ = {plane.words().size(), Start::kUnset};
    std::fill_n(buffer_.begin(), stride, 0);
    std::fill_n(buffer_.begin() + end, stride, 0);
    for (int round = 0; round < kFillRounds; ++round) {
      const Word* __restrict from = (round % 2 ? buffer_ : plane.words()).data();
      Word* __restrict to = (round % 2 ? plane.words() : buffer_).data();
      for (Index at = stride; at < end; ++at) {
        const Word above = from[at - stride], left = from[at] << 1 | from[at - 1] >> 63;
        const Word below = from[at + stride], right = from[at] >> 1 | from[at + 1] << 63;
        to[at] = from[at] & ((left & right) | (above & below) | ((left | right) & (above | below)));
      }
      work.tick(end);
    }
  }

  void flip(const Spot& spot) {
    planes_[kColumns].flip(spot[kColumns]);
    planes_[kRows].flip(spot[kRows]);
  }

  // Undoes the last search, and logs the endpoints as the first arrivals.
  void begin(const Query& query) {
    for (const Spot& spot : reopened_) flip(spot);
    for (const Arrival& arrival : log_) settled_[arrival.side].clear_word(arrival.spot[kRows]);
    reopened_.clear();
    log_.clear();
    legs_.clear();
    for (const uint8_t side : {0, 1}) {
      const Cell endpoint = side ? query.goal : query.start;
      reopen_around(query.layer, endpoint);
      log_.push({locate(endpoint.row, endpoint.col), 0, 0, side, kNoHeading, side});
      settled_[side].set(log_[side].spot[kRows]);
      waiting_[side].clear();
      waiting_[side].push(side);
    }
  }

  // Reopens the filled cells near an endpoint, since it may be in a dead end.
  void reopen_around(const Layer& layer, Cell endpoint) {
    const int top = std::max(endpoint.row - kFillRounds + 1, 0);
    const int bottom = std::min(endpoint.row + kFillRounds, layer.shape.rows);
    const int left = std::max(endpoint.col - kFillRounds + 1, 0);
    const int right = std::min(endpoint.col + kFillRounds, layer.shape.cols);
    for (int row = top; row < bottom; ++row) {
      const Word open = layer.open(layer.flat_index(row, left), right - left);
      const Word still_open = planes_[kRows].read(locate(row, left)[kRows]).here;
      for (Word filled = open & ~still_open; filled; filled &= filled - 1) {
        const Spot spot = locate(row, left + lowest_bit(filled));
        reopened_.push(spot);
        flip(spot);
      }
    }
  }

  // An entry has a time in its high half, and the number of an arrival in its low half. There are
  // too few for a heap to pay, so this scans them, with no branch.
  static uint32_t take_earliest(List<Word>& waiting) {
    Word least = waiting.pop();
    for (Word& entry : waiting) {
      const Word swap = (entry ^ least) & -Word{entry < least};
      entry ^= swap;
      least ^= swap;
    }
    return uint32_t(least);
  }

  // Returns the number of a wave's earliest arrival at a position.
  uint32_t find_settled(int side, Index position) const {
    uint32_t found = 0;
    Index time = kUnlimited;
    for (const Arrival& arrival : log_) {
      if (arrival.spot[kRows] == position && arrival.side == side && arrival.time < time) {
        found = uint32_t(&arrival - log_.begin());
        time = arrival.time;
      }
    }
    return found;
  }

  // Returns a bit for each heading that leads to an open cell.
  unsigned find_exits(const Spot& spot) const {
    const unsigned around = planes_[kRows].look_around(spot[kRows]);
    return (around >> 1 & 1) | (around >> 6 & 2) | (around >> 1 & 4) | (around >> 2 & 8);
  }

  // Advances an arrival to the next fork, or to `target`. Returns false if it meets a dead end or
  // passes the time `until`. Each leg is logged as one byte: 4 × its length + its heading.
  [[gnu::noinline]] bool run(Arrival& arrival, const Spot& target, Index until, Work& work) {
    constexpr Word kFirst = 2, kLast = Word{1} << kMaxLeg, kInside = 2 * kLast - kFirst;
    struct Cursor {  // the runner in one plane
      const uint8_t* bytes;
      Index pitch, at, target;
    };
    auto cursor_in = [&](int k) {
      return Cursor{planes_[k].bytes(), planes_[k].pitch(), arrival.spot[k], target[k]};
    };
    int plane = arrival.heading / 2;
    Cursor own = cursor_in(plane), other = cursor_in(1 - plane);
    Index forward = arrival.heading % 2, time = arrival.time;
    const Index first_leg = legs_.size();
    enum : uint8_t { kRunning, kArrived, kStuck } state = kRunning;
    while (state == kRunning && time < until) {
      constexpr int kLegsAtOnce = 256;
      uint8_t* leg = legs_.reserve_more(kLegsAtOnce);
      const uint8_t* const last = leg + kLegsAtOnce;
      const Index began = time;
      while (leg != last) {
        // Going forward the read starts at the runner, and going back it ends there.
        const Index first = own.at - ((forward - 1) & (kMaxLeg + 1));
        const Lines lines = Plane::read(own.bytes, own.pitch, first);
        const Word stops = (lines.before | lines.after | ~lines.here) & kInside;
        const int stop = select(forward, lowest_bit(stops | kLast), highest_bit(stops | kFirst));
        Index move = first + stop - own.at;
        Word corners =
            (lines.before ^ lines.after) & lines.here & ~(lines.here << 1 & lines.here >> 1);
        Word forks = (lines.before | lines.after) & lines.here;
        if (Word(own.target - first) <= kMaxLeg) [[unlikely]] {
          const Index ahead = (own.target - own.at) * (2 * forward - 1);
          if (0 < ahead &&
              ahead <= std::abs(move)) {  // the target is on this leg: treat it as a fork
            move = own.target - own.at;
            corners = 0;
            forks = kAll;
          }
        }
        *leg++ = uint8_t(4 * std::abs(move) + Index{2} * plane + forward);
        time += std::abs(move);
        own.at += move;
        other.at += move * other.pitch;
        if (corners >> stop & 1) {
          std::swap(own, other);
          plane ^= 1;
          forward = Index(lines.after >> stop & 1);
        } else if (forks >> stop & 1) {
          state = kArrived;
          break;
        } else if (!(lines.here >> stop & 1)) {
          state = kStuck;
          break;
        }
      }
      legs_.set_end(leg);
      work.expand(time - began);
    }
    if (state != kArrived) legs_.set_end(legs_.begin() + first_leg);
    arrival.spot[plane] = own.at;
    arrival.spot[1 - plane] = other.at;
    arrival.time = time;
    arrival.legs_end = legs_.size();
    arrival.heading = uint8_t(Index{2} * plane + forward);
    return state == kArrived;
  }

  // Writes the `steps` cells that led to an arrival at `met`, before or after `to` in the path. A
  // cell is held as one word, so that a move is one addition.
  template <int Direction>
  void draw(uint32_t number, Point met, Point* to, Index steps) const {
    constexpr Words kAhead = Direction > 0 ? Words{1, 2, 3, 4} : Words{4, 3, 2, 1};
    constexpr Word kColumn = Word{1} << 32;
    static constexpr std::array<Word, 4> kBack{1, kAll, kColumn, -kColumn};  // against each heading
    const std::array<Words, 4> fours{kAhead * kBack[0], kAhead * kBack[1], kAhead * kBack[2],
                                     kAhead * kBack[3]};
    auto cell = std::bit_cast<Word>(met);
    for (; steps; number = log_[number].parent) {
      const uint8_t* leg = legs_.begin() + log_[number].legs_end;
      const Index parent_time = log_[log_[number].parent].time;
      while (steps > parent_time) {
        --leg;
        const Index heading = *leg % 4, length = *leg / 4;
        if (steps >= length + 8) {  // write eight at a time; the next leg overwrites any excess
          Words four = cell + fours[heading];
          for (Index done = 0; done < length; done += 8) {
            for (const Index first : {done, done + 4}) {
              store(Direction > 0 ? to + first + 1 : to - first - 4, four);
              four += 4 * kBack[heading];
            }
          }
        } else {
          for (Index done = 1; done <= length; ++done)
            store(to + Direction * done, cell + done * kBack[heading]);
        }
        cell += length * kBack[heading];
        to += Direction * length;
        steps -= length;
      }
    }
  }

  std::array<Plane, 2> planes_;   // the open cells by columns and by rows, without the dead ends
  std::array<Plane, 2> settled_;  // the forks that each wave has settled
  std::array<List<Word>, 2> waiting_;
  List<Arrival> log_;  // the first two are the start and the goal
  List<uint8_t> legs_;
  List<Spot> reopened_;
  Array<Word> buffer_;                 // for `fill_dead_ends`
  std::array<uint32_t, 2> meeting_{};  // each wave's arrival on the best path
  bool has_open_square_ = false;
};

}  // namespace mazevec
