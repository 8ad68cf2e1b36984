// A large grid as tiles. Only the tiles near a wave are loaded and dilated.
//
// A wave moves in *turns* of 16 steps, which is half a tile. So in one turn, the frontier in a
// corner of a tile can reach only the four tiles round that corner. Only those are *awake*:
//
//     . . . . | . . . .
//     . . . . | . . . .
//     --------+--------
//     . . . . | F . . .        F wakes its own tile, and the three above it and to its left
//     . . . . | . . . .
//
// Each floor of a volume has tiles of its own, and a frontier wakes those up to 16 floors away. On
// a periodic grid, the tiles at one edge also wake those at the opposite edge.
//
// A tile's open cells are loaded during the search, and stored beside its waves so that they share
// cache lines. So they are scratch space and not a shared table.
#pragma once

#include <span>

#include "base/memory.h"
#include "wave/tile.h"

namespace mazevec {

inline constexpr int kTurnSteps = 16;

inline Index count_tiles(int side) { return (side + kTileSide - 1) / kTileSide; }

// `Waves` is what a kernel stores in each tile. It is all zeros where no wave has been.
template <class Waves>
class Tiling {
 public:
  struct alignas(64) Node : Waves {
    alignas(32) Tile open;  // aligned past the padding of `Waves`, which `restart` zeroes too
    Quarter frontier;     // the newest cells of the wave that moved last, with the quarters merged
    Word layer;           // the identity of the layer that `open` was loaded from
    int32_t front, back;  // the offsets to this tile on the next floors, or 0 if there is none
    uint32_t turn;        // the last turn for which it was woken; 0 if this search has not used it
  };
  using Nodes = List<Node*>;

  // A border of empty tiles surrounds each floor, and is never woken. One column of it is both the
  // left and the right border, and one row lies between two floors.
  Tiling(const Shape& shape, const Rules& rules)
      : corners_(rules.has_diagonals() ? ~Quarter{} : kNearCorners),
        shape_(shape),
        wraps_(rules.wraps),
        across_(count_tiles(shape.cols) + 1),
        floor_size_((count_tiles(shape.rows) + 1) * across_),
        nodes_(shape.floors * floor_size_ + across_ + 1, Start::kZeroed) {
    for (Index floor = 0; floor <= shape.floors; ++floor)
      for (Index at = 0; at < across_; ++at) nodes_[floor * floor_size_ + at].turn = kNever;
    for (Index at = 0; at < nodes_.size(); at += across_) nodes_[at].turn = kNever;
  }

  Index across() const { return across_; }
  Index size() const { return nodes_.size(); }
  Index number_of(const Node* node) const { return node - nodes_.data(); }
  Node* node_at(int row, int col) const {
    return &nodes_[((row >> 5) + 1) * across_ + (col >> 5) + 1];
  }
  Node* node_at(Cell cell) const { return node_at(cell.row, cell.col) + cell.floor * floor_size_; }
  Cell corner_of(const Node* node) const {
    auto number = uint32_t(number_of(node));
    const auto across = uint32_t(across_);
    uint32_t floor = 0;
    if (shape_.floors > 1) {
      floor = number / uint32_t(floor_size_);
      number %= uint32_t(floor_size_);
    }
    return {int(floor), int(number / across - 1) * kTileSide, int(number % across - 1) * kTileSide};
  }

  // Clears the last search. The open cells stay loaded, in case the next search has the same layer.
  void restart() {
    for (Node* node : used_) {
      static_assert(sizeof(Waves) % 32 == 0);  // some processors align a vector to only 16
      auto* waves = reinterpret_cast<char*>(static_cast<Waves*>(node));
      unroll<sizeof(Waves) / 32>([&](auto k) { store(waves + Index{32} * k, Quarter{}); });
      node->frontier = Quarter{};
      node->turn = 0;
    }
    used_.clear();
    turn_ = 0;
  }

  // Replaces a list of tiles by those that their frontiers can reach in one turn. Returns those of
  // them that this search has not used before.
  std::span<Node* const> wake(const Layer& layer, Nodes& awake) {
    // Which tiles are needed cannot be predicted. So in both loops every candidate is written, and
    // the end of the list advances only past those that are needed.
    Node** candidates_end = candidates_.reserve_more(9 * awake.size());
    for (Node* node : awake) {
      // Each lane gives two bits: one for the upper half of the tile, and one for the lower.
      const uint32_t all = to_bits(Bytes(node->frontier));
      const uint32_t in_corners = to_bits(Bytes(node->frontier & corners_));
      unroll<9>([&](auto zone) {
        constexpr int kDown = zone / 3 - 1, kRight = zone % 3 - 1;
        constexpr uint32_t kRows = std::array{0x55555555U, ~0U, 0xAAAAAAAAU}[kDown + 1];
        constexpr uint32_t kCols = std::array{0x0000FFFFU, ~0U, 0xFFFF0000U}[kRight + 1];
        *candidates_end = node + kDown * across_ + kRight;
        candidates_end += ((kDown && kRight ? in_corners : all) & kRows & kCols) != 0;
      });
    }

    // Remove the duplicates, and note the tiles that this search uses for the first time.
    const uint32_t turn = ++turn_;
    const Index count = candidates_end - candidates_.begin();
    awake.clear();
    Node** awake_end = awake.reserve_more(count + 1);
    Node** used_end = used_.reserve_more(count + 9);
    for (Node** next = candidates_.begin(); next != candidates_end; ++next) {
      Node* node = *next;
      *awake_end = *used_end = node;
      const uint32_t last_turn = node->turn;
      node->turn = std::max(last_turn, turn);
      awake_end += last_turn < turn;
      used_end += last_turn == 0;
    }
    awake.set_end(awake_end);
    const Index used_before = used_.size();
    used_.set_end(used_end);

    if (wraps_[2]) wake_across_seam(awake, &Cell::col, shape_.cols);
    if (wraps_[1]) wake_across_seam(awake, &Cell::row, shape_.rows);
    if (shape_.floors > 1) wake_other_floors(awake);

    const std::span<Node* const> first_used(used_.begin() + used_before, used_.end());
    for (Node* node : first_used)
      if (node->layer != layer.identity) load(layer, node);
    return first_used;
  }

 private:
  static constexpr uint32_t kNever = ~0U;

  void load(const Layer& layer, Node* node) const {
    const Cell corner = corner_of(node);
    layer.pack_rows(corner.row, kTileSide);
    node->open = read_tile(layer, corner);
    node->layer = layer.identity;
    node->front = int32_t((next_floor(corner.floor, -1) - corner.floor) * floor_size_);
    node->back = int32_t((next_floor(corner.floor, 1) - corner.floor) * floor_size_);
  }

  // Returns the floor after one in a direction, or that same floor if it is the last.
  int next_floor(int floor, int step) const {
    const int next = shape_.wrap({floor + step, 0, 0}).floor;
    return wraps_[0] || next == floor + step ? next : floor;
  }

  void wake_one(Node* node, Nodes& awake) {
    if (node->turn == turn_) return;
    if (node->turn == 0) used_.push(node);
    node->turn = turn_;
    awake.push(node);
  }

  // A wave can get a turn's steps beyond a seam. The last tile may be narrower than that.
  void wake_across_seam(Nodes& awake, int32_t Cell::* axis, int side) {
    for (Index k = 0, count = awake.size(); k < count; ++k) {
      const Cell corner = corner_of(awake[k]);
      auto wake_at = [&](int coordinate) {
        Cell cell = corner;
        cell.*axis = coordinate;
        wake_one(node_at(cell), awake);
      };
      if (corner.*axis + kTileSide >= side) wake_at(0);
      if (corner.*axis > 0) continue;
      wake_at(side - 1);
      wake_at(std::max(side - kTurnSteps, 0));
    }
  }

  // Going from each awake tile, this stops at the next that was awake, which continues from there.
  void wake_other_floors(Nodes& awake) {
    const Index count = awake.size();
    for (Node* node : awake) node->turn = kNever;
    for (Index k = 0; k < count; ++k) {
      Cell cell = corner_of(awake[k]);
      const int own_floor = cell.floor;
      for (const int step : {-1, 1}) {
        cell.floor = own_floor;
        for (int distance = 0; distance < kTurnSteps; ++distance) {
          const int before = std::exchange(cell.floor, next_floor(cell.floor, step));
          if (cell.floor == before || node_at(cell)->turn == kNever) break;
          wake_one(node_at(cell), awake);
        }
      }
    }
    for (Index k = 0; k < count; ++k) awake[k]->turn = turn_;
  }

  // By straight moves, only these cells are within one turn of the tile across a corner.
  static constexpr Quarter kNearCorners{0xFFFF, 0xFE7F, 0xFC3F, 0xF81F, 0xF00F, 0xE007,
                                        0xC003, 0x8001, 0x8001, 0xC003, 0xE007, 0xF00F,
                                        0xF81F, 0xFC3F, 0xFE7F, 0xFFFF};

  Quarter corners_;
  Shape shape_;
  std::array<bool, 3> wraps_;
  uint32_t turn_ = 0;
  Index across_;
  Index floor_size_;  // the tiles of one floor, with their border
  Array<Node> nodes_;
  Nodes used_, candidates_;
};

}  // namespace mazevec
