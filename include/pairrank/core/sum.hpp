#pragma once

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

/// A sum of finite terms that carries each addition's rounding error (Knuth's two-sum), so that its own error does
/// not grow with the number of terms.
class CompensatedSum {
 public:
  CompensatedSum& operator+=(double term) {
    const double total = sum_ + term;
    const double absorbed = total - sum_;
    error_ += (sum_ - (total - absorbed)) + (term - absorbed);
    sum_ = total;
    return *this;
  }
  [[nodiscard]] double value() const { return sum_ + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

}  // namespace pairrank::detail
