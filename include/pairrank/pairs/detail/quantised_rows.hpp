#pragma once
// Rows as bytes, with the terms of a bound that no score exceeds. Three steps lead there, each proved in its header:
//   score <= u.v + a(x) + a(y)            for the centred rows u and v, in centring.hpp;
//   u.v <= w(u).w(v)                      for the shortened rows w, in leading_axes.hpp, or else w(u) = u;
//   w(u).w(v) <= s t (q.p + m(u) + m(v))  for their bytes q and p, in byte_rounding.hpp.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/byte_rounding.hpp>
#include <pairrank/pairs/detail/centring.hpp>
#include <pairrank/pairs/detail/leading_axes.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/pack.hpp>

namespace pairrank::detail {

template <Real T>
using RowList = std::span<const simd::ScaledRow<T>>;

template <Real T>
class Quantiser {
 public:
  Quantiser(Centring<T> centring, std::optional<LeadingAxes> axes, RowList<T> sample, const simd::ScreenKernel& kernel)
      : centring_(std::move(centring)), axes_(std::move(axes)), rounding_(first_vectors(sample), kernel) {}

  [[nodiscard]] const Centring<T>& centring() const { return centring_; }
  [[nodiscard]] const simd::ScreenKernel& kernel() const { return rounding_.kernel(); }
  [[nodiscard]] Index quads() const { return rounding_.quads(); }

  /// Writes 4 * `quads()` bytes and a bound for each row.
  void quantise(RowList<T> rows, Side side, std::uint8_t* bytes, RowBound* bounds) const {
    for_each_vector(rows, side, [&](std::vector<double>& vector, float offset) {
      *bounds++ = rounding_.to_bytes(vector, offset, bytes);
      bytes += 4 * quads();
    });
  }

 private:
  /// Calls `visit(w, a)` for each row in turn.
  void for_each_vector(RowList<T> rows, Side side, FunctionRef<void(std::vector<double>&, float)> visit) const {
    std::vector<double> vector;
    const auto centre = [&](Index i) {
      if (i + 1 < std::ssize(rows)) simd::prefetch_row(rows[i + 1].values, centring_.depth());
      return centring_.centre(rows[i], side, vector);
    };
    if (!axes_) {
      for (Index i = 0; i < std::ssize(rows); ++i) visit(vector, centre(i).offset);
      return;
    }
    PlainRows<float> centred{std::ssize(rows), centring_.depth()};
    std::vector<CentredRow> sizes(rows.size());
    for (Index i = 0; i < centred.rows; ++i) {
      sizes[i] = centre(i);
      std::copy(vector.begin(), vector.end(), centred[i]);
    }
    const PlainRows<float> projected = axes_->project(centred);
    for (Index i = 0; i < centred.rows; ++i) {
      axes_->shorten(projected[i], sizes[i].squares, vector);
      visit(vector, sizes[i].offset);
    }
  }

  [[nodiscard]] std::vector<std::vector<double>> first_vectors(RowList<T> sample) const {
    // The rounding fits only two averages to them.
    constexpr std::size_t kEnough = 48;
    std::vector<std::vector<double>> vectors;
    for_each_vector(sample.first(std::min(sample.size(), kEnough)), Side::rows,
                    [&](std::vector<double>& vector, float /*offset*/) { vectors.push_back(vector); });
    return vectors;
  }

  Centring<T> centring_;
  std::optional<LeadingAxes> axes_;
  ByteRounding rounding_;
};

template <Real T>
std::vector<simd::ScaledRow<T>> rows_at(const PackedRows<T>& rows, std::span<const Index> ids) {
  std::vector<simd::ScaledRow<T>> listed;
  listed.reserve(ids.size());
  for (const Index id : ids) listed.push_back(rows[id]);
  return listed;
}

/// The listed rows, quantised, in that order.
class QuantisedRows {
 public:
  template <Real T>
  QuantisedRows(const Quantiser<T>& quantiser, const PackedRows<T>& rows, std::span<const Index> ids, Side side,
                ThreadTeam& team)
      : stride_(4 * quantiser.quads()), bounds_(ids.size()) {
    // The kernels read a whole last block, and fetch one more.
    const Index padding = 3 * stride_ * simd::kBlockRows;
    bytes_.resize(std::ssize(ids) * stride_ + padding);
    // Enough rows to repay the packing of the axes, and few enough to stay in the second-level cache.
    constexpr Index kTask = 192;
    team.for_each(divide_up(std::ssize(ids), kTask), [&](Index task, int) {
      const Index first = task * kTask;
      const auto own = rows_at(rows, ids.subspan(first, std::min(kTask, std::ssize(ids) - first)));
      quantiser.quantise(own, side, bytes_.data() + first * stride_, bounds_.data() + first);
    });
  }

  [[nodiscard]] const std::uint8_t* bytes(Index row) const { return bytes_.data() + row * stride_; }
  [[nodiscard]] const RowBound& bound(Index row) const { return bounds_[row]; }

 private:
  Index stride_;
  std::vector<std::uint8_t> bytes_;
  std::vector<RowBound> bounds_;
};

}  // namespace pairrank::detail
