#pragma once
// The precompiled header of pairrank's own programs. The templates named here take erased similarities and losses, so
// each program would compile the same code; shared_instances.cpp compiles it once for all. Users need none of this.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <variant>

#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/logistic.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/pair_roc.hpp>

#ifndef PAIRRANK_INSTANCE
#define PAIRRANK_INSTANCE extern template
#endif

#define PAIRRANK_INSTANCES_FOR(T)                                                                              \
  PAIRRANK_INSTANCE decltype(detail::principal_axes<T>) detail::principal_axes<T>;                             \
  PAIRRANK_INSTANCE decltype(detail::fit_batches<Network<T>>) detail::fit_batches<Network<T>>;                 \
  PAIRRANK_INSTANCE decltype(detail::fit_network_embedding<T>) detail::fit_network_embedding<T>;               \
  PAIRRANK_INSTANCE decltype(detail::fit_given_embedding<Network<T>>) detail::fit_given_embedding<Network<T>>; \
  PAIRRANK_INSTANCE PenalisedFit<LinearScore> LogisticLearner::operator()(const BinarySample<T>&) const;

namespace pairrank {
PAIRRANK_INSTANCES_FOR(float)
PAIRRANK_INSTANCES_FOR(double)
PAIRRANK_INSTANCE decltype(detail::choose_matcher<float>) detail::choose_matcher<float>;
}  // namespace pairrank
