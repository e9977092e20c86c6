#pragma once

#include <concepts>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

template <class Signature>
class FunctionRef;

/// A parameter that takes any callable, and does not own it. A `std::function` takes several times as long to compile.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* held, Arguments... arguments) {
          return static_cast<Result>((*static_cast<const Callable*>(held))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace pairrank::detail
