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
// A tile's open cells are loaded during the search, and stored beside its waves so that they share
// cache lines. So they are scratch space and not a shared table.
#pragma once

#include <span>

#include "base/memory.h"
#include "wave/tile.h"

namespace mazevec {

inline constexpr int kTurnSteps = 16;

// `Waves` is what a kernel stores in each tile. It is all zeros where no wave has been.
template <class Waves>
class Tiling {
 public:
  struct alignas(64) Node : Waves {
    alignas(32) Tile open;  // aligned past the padding of `Waves`, which `restart` zeroes too
    Quarter frontier;  // the newest cells of the wave that moved last, with the quarters merged
    Word layer;        // the identity of the layer that `open` was loaded from
    uint32_t turn;     // the last turn for which it was woken; 0 if this search has not used it
  };
  using Nodes = List<Node*>;

  // A border of empty tiles surrounds the grid, and is never woken. One column of it is both the
  // left and the right border.
  Tiling(const Shape& shape, bool is_king)
      : across_((shape.cols + kTileSide - 1) / kTileSide + 1),
        nodes_(((shape.rows + kTileSide - 1) / kTileSide + 2) * across_ + 1, Start::kZeroed),
        corners_(is_king ? ~Quarter{} : kNearCorners) {
    for (Index at = 0; at < across_; ++at) nodes_[at].turn = nodes_.end()[-1 - at].turn = kNever;
    for (Index at = 0; at < nodes_.size(); at += across_) nodes_[at].turn = kNever;
  }

  Index across() const { return across_; }
  Index size() const { return nodes_.size(); }
  Index number_of(const Node* node) const { return node - nodes_.data(); }
  Node* node_at(int row, int col) const {
    return &nodes_[((row >> 5) + 1) * across_ + (col >> 5) + 1];
  }
  Point corner_of(const Node* node) const {
    const auto number = uint32_t(number_of(node)), across = uint32_t(across_);
    return {int(number / across - 1) * kTileSide, int(number % across - 1) * kTileSide};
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

    for (Node** next = used_.end(); next != used_end; ++next) {
      Node* node = *next;
      if (node->layer == layer.identity) continue;
      layer.pack_rows(corner_of(node).row, kTileSide);
      node->open = read_tile(layer, corner_of(node));
      node->layer = layer.identity;
    }
    const std::span<Node* const> first_used(used_.end(), used_end);
    used_.set_end(used_end);
    return first_used;
  }

 private:
  static constexpr uint32_t kNever = ~0U;

  // By straight moves, only these cells are within one turn of the tile across a corner.
  static constexpr Quarter kNearCorners{0xFFFF, 0xFE7F, 0xFC3F, 0xF81F, 0xF00F, 0xE007,
                                        0xC003, 0x8001, 0x8001, 0xC003, 0xE007, 0xF00F,
                                        0xF81F, 0xFC3F, 0xFE7F, 0xFFFF};

  Index across_;
  Array<Node> nodes_;
  Quarter corners_;
  Nodes used_, candidates_;
  uint32_t turn_ = 0;
};

}  // namespace mazevec
