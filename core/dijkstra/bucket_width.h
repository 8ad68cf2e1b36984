// Chooses how wide a range of costs goes into one bucket of Dijkstra's search.
//
// With buckets as narrow as the cheapest move, no cell is expanded twice. But if that move is rare,
// nearly every bucket holds a single cell, which is slow. So a wave starts with the width of a
// typical cheap move, which is guessed from a sample.
//
// The sample may miss a region of cheap cells. That region then falls into one bucket, whose cells
// improve one another again and again, as in Bellman and Ford's search. The sign of this is that
// many cells *return* to the bucket that is being expanded. The buckets are then narrowed, and are
// widened again when few cells return.
#pragma once

#include "dijkstra/buckets.h"
#include "tuning.h"

namespace mazevec {

class BucketWidth {
 public:
  BucketWidth() = default;

  // Buckets are slightly narrower than a move, so that despite rounding it always leaves its own.
  BucketWidth(double cheapest_move, double typical_move)
      : max_rate_((1 + 0x1p-20) / cheapest_move),
        min_rate_((1 + 0x1p-20) / std::max(typical_move, cheapest_move)),
        rate_(min_rate_) {}

  double buckets_per_cost() const { return rate_; }

  // Called after some cells of a bucket have been expanded. Returns whether the width changed.
  // Sorting the queue again is cheap, since more cells are expanded between changes than it holds.
  bool adjust(Index expanded, const Buckets& buckets) {
    expanded_ += expanded;
    returned_ += buckets.count_current();
    if (expanded_ < std::max(tuning::kMinCellsPerReview, 2 * buckets.size())) return false;
    const double before = rate_;
    if (returned_ * tuning::kCellsPerReturnIfWide > expanded_)
      rate_ = std::min(rate_ * tuning::kBucketWidthFactor, max_rate_);
    else if (returned_ * tuning::kCellsPerReturnIfNarrow < expanded_)
      rate_ = std::max(rate_ / tuning::kBucketWidthFactor, min_rate_);
    expanded_ = 0;
    returned_ = 0;
    return rate_ != before;
  }

 private:
  double max_rate_ = 1, min_rate_ = 1, rate_ = 1;  // in buckets for each unit of cost
  Index expanded_ = 0, returned_ = 0;              // since the last review
};

}  // namespace mazevec
