// The library pairrank::compiled: every function template that these headers mark with PAIRRANK_COMPILED_ONCE.

#define PAIRRANK_DEFINE_INSTANCES

#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/gallery_fpirs.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
