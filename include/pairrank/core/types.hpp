#pragma once

#include <concepts>

#include <Eigen/Core>

#include <pairrank/core/detail/toolchain.hpp>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "pairrank needs IEEE arithmetic for exact counts and NaN checks: compile this file without -ffast-math"
#endif
#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "pairrank needs Eigen 3.4 or later"
#endif

#if defined(__clang__) && defined(__x86_64__) && !EIGEN_VERSION_AT_LEAST(5, 0, 0)
namespace pairrank::detail {
/// Under Clang, this Eigen takes minima and maxima by assembly in AT&T's syntax, so in Intel's they come out wrong. No
/// macro tells the syntax, but braces hold {AT&T|Intel} text for the assembler.
[[gnu::used]] inline void refuse_intel_syntax() {
  asm("{|.error \"pairrank: with Clang, -masm=intel makes Eigen 3 compute wrongly; drop it, or use Eigen 5\"}" :);
}
}  // namespace pairrank::detail
#endif

// A program that links pairrank::compiled takes the function templates marked with this from that library, in both
// precisions. None of them owns an Eigen matrix, whose alignment would depend on the flags of each side.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(PAIRRANK_DEFINE_INSTANCES)
#define PAIRRANK_INSTANCE_OF(function) template decltype(function) function
#elif defined(PAIRRANK_COMPILED)
#define PAIRRANK_INSTANCE_OF(function) extern template decltype(function) function
#else
#define PAIRRANK_INSTANCE_OF(function) static_assert(true)
#endif
#define PAIRRANK_COMPILED_ONCE(function) \
  PAIRRANK_INSTANCE_OF(function<float>); \
  PAIRRANK_INSTANCE_OF(function<double>)
// NOLINTEND(bugprone-macro-parentheses)

namespace pairrank {

using Index = Eigen::Index;

/// The two precisions that the library computes in.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Samples as rows, each contiguous.
template <class Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A view of contiguous rows. Made from any other Eigen matrix expression, it holds one repacked copy.
template <class Scalar>
using RowsRef = Eigen::Ref<const RowMatrix<Scalar>>;

/// One sample, as a kernel or a similarity receives it from a matrix.
template <class Scalar>
using Row = Eigen::Map<const Eigen::Vector<Scalar, Eigen::Dynamic>>;

/// Any dense Eigen matrix, array, map or expression.
template <class T>
concept DenseExpression = requires(const T& expression) {
  typename T::Scalar;
  T::IsVectorAtCompileTime;
  expression.matrix();
};

/// A dense Eigen expression of `float` or `double`, in either storage order, whose rows are samples.
template <class T>
concept RealMatrix = DenseExpression<T> && Real<typename T::Scalar>;

namespace detail {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// A row of a `RowMatrix` or a `RowsRef`, in the type that users' functions receive.
template <RealMatrix Rows>
  requires(bool(Rows::IsRowMajor))
Row<typename Rows::Scalar> row_at(const Rows& rows, Index row) {
  return {rows.data() + row * rows.outerStride(), rows.cols()};
}

/// The positions begin, begin + 1, ..., end - 1.
struct Span {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end > begin ? end - begin : 0; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] Span within(Span other) const {
    return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
  }

  friend bool operator==(const Span&, const Span&) = default;
};

constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }

}  // namespace detail
}  // namespace pairrank
