// What the textbook searches share. Each one mirrors a search in `backends/textbook`, which
// explains it, and finds the same path after expanding the same number of cells.
#pragma once

#include "prepared/terrain.h"

namespace mazevec {

// The parent and the cost of each cell that a search has reached, by padded index. Index 0 is
// padding, so a parent of 0 means unreached.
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
  void link(Index cell, Index parent, double cost) {
    link(cell, parent);
    costs_[cell] = cost;
  }

  // Appends the cells from `cell` to the root. With `jumps`, a link may span a straight or diagonal
  // run, whose cells are filled in.
  void walk(const Layout& layout, Index cell, bool jumps, PaddedPath& path) {
    path.push(uint32_t(cell));
    while (parents_[cell] != cell) {
      const Index parent = parents_[cell];
      const Cell gap = jumps ? layout.cell_at(parent) - layout.cell_at(cell) : Cell{};
      const Index step = jumps ? layout.offset({0, sign(gap.row), sign(gap.col)}) : parent - cell;
      for (; cell != parent; cell += step) {
        link(cell, cell + step);
        path.push(uint32_t(cell + step));
      }
    }
  }

 private:
  Array<uint32_t> parents_;
  Array<double> costs_;
  List<uint32_t> reached_;
};

// An entry of a frontier. Ties in priority go to the cell nearer the goal, and then to the earlier.
struct Entry {
  double priority, to_go;
  uint32_t cell;

  // Non-negative doubles have the same order as their bits, which can be compared with no branch.
  bool operator<(const Entry& other) const {
    auto bits = [](double number) { return std::bit_cast<Word>(number); };
    return bits(priority) <
           bits(other.priority) + (bits(to_go) < bits(other.to_go) + (cell < other.cell));
  }
};

// A priority queue that holds its best recent entry outside the heap. In A*, that entry is often
// the next to be taken.
template <class T>
class Frontier {
 public:
  void begin(const T& entry) {
    heap_.clear();
    held_ = entry;
    is_holding_ = true;
  }
  bool empty() const { return !is_holding_ && heap_.empty(); }

  void push(T entry) {
    if (!is_holding_ || entry < held_) std::swap(entry, held_);
    if (is_holding_) heap_.push(entry);
    is_holding_ = true;
  }

  T pop() {
    if (!is_holding_) return heap_.pop();
    is_holding_ = false;
    if (heap_.empty() || !(heap_.top() < held_)) return held_;
    const T least = heap_.pop();
    heap_.push(held_);
    return least;
  }

 private:
  Heap<T> heap_;
  T held_{};
  bool is_holding_ = false;
};

class Textbook : public Kernel {
 public:
  Textbook(const Shape& shape, const Rules& rules)
      : terrain_(shape, rules), tree_(terrain_.layout.size) {}

  void prepare(const Layer& layer, TableCache& tables, Work& work) override {
    terrain_.prepare(layer, tables, work);
  }
  void trace(const Query&, const Path& path) override { path_.write(terrain_.layout, path); }
  bool has_reached(const Query&, Cell cell) const override {
    return tree_.parent(terrain_.layout.index_of(cell));
  }

 protected:
  // Records the path from the root to a cell.
  Found build_path(Index cell, double cost, bool jumps) {
    path_.clear();
    tree_.walk(terrain_.layout, cell, jumps, path_);
    path_.reverse();
    return {path_.steps(), cost / terrain_.moves.scale};
  }

  Terrain terrain_;
  Tree tree_;
  PaddedPath path_;
};

}  // namespace mazevec
