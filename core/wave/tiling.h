// A large grid as tiles, of which only those near a wave are laid and dilated.
//
// A wave moves in *turns* of 16 steps, which is half a tile. So the frontier in one corner of a
// tile can get no farther in a turn than the four tiles round that corner. Only those are *awake*:
//
//     . . . . | . . . .
//     . . . . | . . . .
//     --------+--------
//     . . . . | F . . .        F wakes the tiles above it, to its left, and above those
//     . . . . | . . . .
#pragma once

#include "base/memory.h"
#include "wave/tile.h"

namespace mazevec {

inline constexpr int kTurn = 16;

// `Waves` is what a kernel keeps in each tile. It is all zeros where no wave has been.
template <class Waves>
class Tiling {
 public:
  struct alignas(64) Node : Waves {
    alignas(32) Tile open;  // aligned past the padding of `Waves`, which `restart` zeroes too
    Quarter frontier;  // the newest cells of the wave that moved last, with the quarters joined
    Word layer;        // the identity of the one that `open` shows
    uint32_t turn;     // the last for which it was woken; 0 if it is unused
  };
  using Awake = List<Node*>;

  // A border of empty tiles surrounds the grid. One of them serves both sides.
  Tiling(const Shape& shape, bool king)
      : across_((shape.cols + kTileSide - 1) / kTileSide + 1),
        nodes_(((shape.rows + kTileSide - 1) / kTileSide + 2) * across_ + 1, Start::kZeroed),
        corners_(king ? ~Quarter{} : kNearCorners) {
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
  const Awake& used() const { return used_; }

  // Wipes the last search. The open cells stay, in case the layer does.
  void restart() {
    for (Node* node : used_) {
      static_assert(sizeof(Waves) % 32 == 0);  // some processors align a vector to just 16
      auto* waves = reinterpret_cast<char*>(static_cast<Waves*>(node));
      unroll<sizeof(Waves) / 32>([&](auto k) { store(waves + Index{32} * k, Quarter{}); });
      node->frontier = Quarter{}, node->turn = 0;
    }
    used_.clear();
    turn_ = 0;
  }

  // Replaces a list by the tiles within a turn of their frontiers.
  void wake(const Layer& layer, Awake& awake) {
    // Whether a tile is wanted cannot be predicted. So each is written, and kept by moving the end.
    Node** named = named_.make_room(9 * awake.size());
    for (Node* node : awake) {
      // Two bits for each lane: the upper half of the tile, and the lower.
      const uint32_t all = to_bits(Bytes(node->frontier));
      const uint32_t in_corners = to_bits(Bytes(node->frontier & corners_));
      unroll<9>([&](auto zone) {
        constexpr int kDown = zone / 3 - 1, kRight = zone % 3 - 1;
        constexpr uint32_t kRows = kDown < 0 ? 0x55555555 : kDown ? 0xAAAAAAAA : ~0U;
        constexpr uint32_t kCols = kRight < 0 ? 0x0000FFFF : kRight ? 0xFFFF0000 : ~0U;
        *named = node + kDown * across_ + kRight;
        named += ((kDown && kRight ? in_corners : all) & kRows & kCols) != 0;
      });
    }
    const uint32_t turn = ++turn_;
    awake.clear();
    Node **kept = awake.make_room(named - named_.begin() + 1),
         **unused = used_.make_room(9 + named - named_.begin());
    for (Node** next = named_.begin(); next != named; ++next) {
      Node* node = *kept = *unused = *next;
      const uint32_t last = node->turn;
      node->turn = std::max(last, turn);
      kept += last < turn, unused += last == 0;
    }
    awake.end_at(kept);
    for (Node** next = used_.end(); next != unused; ++next) {
      if ((*next)->layer == layer.identity) continue;
      layer.need(corner_of(*next).row, kTileSide);
      (*next)->open = read_tile(layer, corner_of(*next));
      (*next)->layer = layer.identity;
    }
    used_.end_at(unused);
  }

 private:
  static constexpr uint32_t kNever = ~0U;

  // By straight moves, only these cells are within a turn of the tile across a corner.
  static constexpr Quarter kNearCorners{0xFFFF, 0xFE7F, 0xFC3F, 0xF81F, 0xF00F, 0xE007,
                                        0xC003, 0x8001, 0x8001, 0xC003, 0xE007, 0xF00F,
                                        0xF81F, 0xFC3F, 0xFE7F, 0xFFFF};

  Index across_;
  Array<Node> nodes_;
  Quarter corners_;
  Awake used_, named_;
  uint32_t turn_ = 0;
};

}  // namespace mazevec
