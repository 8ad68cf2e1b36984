// Smooths noise down its columns and then along its rows, as `scipy.ndimage.correlate1d` does.
// The terms are added in SciPy's order, so the results are identical to the bit.
#pragma once

#include <array>

#include "base/memory.h"
#include "base/vectors.h"
#include "base/work.h"

namespace mazevec {

class Blur {
 public:
  // There is a weight for each cell within `reach` on either side, and they are symmetric.
  Blur(Index rows, Index cols, const double* weights, Index reach)
      : rows_(rows),
        cols_(cols),
        reach_(reach),
        weights_(weights),
        lines_(std::max(rows, cols) + 2 * reach + kSums, Start::kZeroed) {}

  void apply(float* heights, Work& work) const {
    smooth(heights, rows_, cols_, cols_, 1, work);
    smooth(heights, cols_, 1, rows_, cols_, work);
  }

 private:
  static constexpr int kLanes = kRegisterBytes / sizeof(double);
  using Lanes = NativeVector<double, kLanes>;
  static constexpr int kSums =
      4;  // computed together, since each addition depends on the one before

  // Smooths `count` lines that begin `apart` from each other, one in each lane.
  void smooth(float* heights, Index length, Index stride, Index count, Index apart,
              Work& work) const {
    Lanes* line = &lines_[reach_];
    for (Index first = 0; first < count; first += kLanes) {
      std::array<float*, kLanes> own{};  // any spare lanes repeat the last line
      for (Index k = 0; k < kLanes; ++k) own[k] = heights + std::min(first + k, count - 1) * apart;
      for (Index at = 0; at < length; ++at) {
        Lanes cells{};
        unroll<kLanes>([&](int k) { cells[k] = own[k][at * stride]; });
        line[at] = cells;
      }
      // Reflect the line at both ends. A short line is reflected repeatedly.
      for (Index k = 0; k < reach_; ++k) {
        line[-1 - k] = line[k];
        line[length + k] = line[length - 1 - k];
      }
      for (Index at = 0; at < length; at += kSums) {
        work.tick(kSums * kLanes);
        std::array<Lanes, kSums> sums{};
        unroll<kSums>([&](int next) { sums[next] = line[at + next] * weights_[reach_]; });
        for (Index k = reach_; k > 0; --k) {
          unroll<kSums>([&](int next) {
            sums[next] += (line[at + next - k] + line[at + next + k]) * weights_[reach_ - k];
          });
        }
        unroll<kSums>([&](int next) {
          if (at + next >= length) return;
          const auto singles = __builtin_convertvector(sums[next], NativeVector<float, kLanes>);
          unroll<kLanes>([&](int k) { own[k][(at + next) * stride] = singles[k]; });
        });
      }
    }
  }

  Index rows_, cols_, reach_;
  const double* weights_;
  Array<Lanes> lines_;
};

}  // namespace mazevec
