#pragma once
// Everything that needs only Eigen.

#include <pairrank/core/checks.hpp>
#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/normal.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/wide_integer.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
