// What the textbook searches share. Each is the twin of one in `backends/textbook`, which explains
// it, and gives the same path after the same count of cells.
#pragma once

#include "grid/terrain.h"

namespace mazevec {

// What one wave knows of each index. Index 0 is padding, and stands for no parent.
class Tree {
 public:
  explicit Tree(Index size) : parents_(size, Start::kZeroed), costs_(size, Start::kUnset) {}

  uint32_t parent(Index cell) const { return parents_[cell]; }
  double& cost(Index cell) const { return costs_[cell]; }

  void begin(Index root) {
    for (const uint32_t cell : reached_) parents_[cell] = 0;
    reached_.clear();
    link(root, root, 0);
  }

  bool improves(Index cell, double cost) const { return !parents_[cell] || cost < costs_[cell]; }

  void link(Index cell, Index parent) {
    if (!parents_[cell]) reached_.push(uint32_t(cell));
    parents_[cell] = uint32_t(parent);
  }
  void link(Index cell, Index parent, double cost) { link(cell, parent), costs_[cell] = cost; }

  // Adds the cells from one to the root. A link may span a straight or diagonal run, and is then
  // filled in.
  void walk(const Layout& layout, Index cell, bool jumps, Way& way) {
    for (way.push(uint32_t(cell)); parents_[cell] != cell;) {
      const Index parent = parents_[cell];
      const Cell gap = jumps ? layout.cell_at(parent) - layout.cell_at(cell) : Cell{};
      const Index step = jumps ? layout.offset({0, sign(gap.row), sign(gap.col)}) : parent - cell;
      for (; cell != parent; cell += step) link(cell, cell + step), way.push(uint32_t(cell + step));
    }
  }

 private:
  Array<uint32_t> parents_;
  Array<double> costs_;
  List<uint32_t> reached_;
};

// The order of a frontier: by priority, then the nearer to the goal, then the earlier cell.
struct Entry {
  double priority, to_go;
  uint32_t cell;

  // No number is negative, so the bits of each are in its order, and compare with no branch.
  bool operator<(const Entry& other) const {
    auto bits = [](double number) { return std::bit_cast<Word>(number); };
    return bits(priority) <
           bits(other.priority) + (bits(to_go) < bits(other.to_go) + (cell < other.cell));
  }
};

// A heap with its newest best entry *held* outside it. In A* that is often the next to be taken.
template <class T>
class Frontier {
 public:
  void begin(const T& entry) { heap_.clear(), held_ = entry, holds_ = true; }
  bool empty() const { return !holds_ && heap_.empty(); }

  void push(T entry) {
    if (!holds_ || entry < held_) std::swap(entry, held_);
    if (std::exchange(holds_, true)) heap_.push(entry);
  }

  T pop() {
    if (!std::exchange(holds_, false)) return heap_.pop();
    if (heap_.empty() || !(heap_.top() < held_)) return held_;
    const T least = heap_.pop();
    heap_.push(held_);
    return least;
  }

 private:
  Heap<T> heap_;
  T held_{};
  bool holds_ = false;
};

class Textbook : public Kernel {
 public:
  Textbook(const Shape& shape, const Rules& rules)
      : terrain_(shape, rules), tree_(terrain_.layout.size) {}

  void prepare(const Layer& layer, Work& work) override { terrain_.lay(layer, work); }
  void trace(const Query&, const Path& path) override { way_.write(terrain_.layout, path); }
  bool has_reached(const Query&, Cell cell) const override {
    return tree_.parent(terrain_.layout.index_of(cell));
  }

 protected:
  // Walks the tree back from a cell.
  Found arrive(Index cell, double cost, bool jumps) {
    way_.clear();
    tree_.walk(terrain_.layout, cell, jumps, way_);
    way_.turn_round();
    return {way_.steps(), cost / terrain_.moves.scale};
  }

  Terrain terrain_;
  Tree tree_;
  Way way_;
};

}  // namespace mazevec
