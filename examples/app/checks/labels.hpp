#pragma once
// The checks of labels. `name` is always the keyword that gave them.

#include <cstddef>
#include <string>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::app {

void check_label_count(const std::string& name, std::size_t labels, Index rows);

[[noreturn]] void refuse_missing_label(const std::string& name, Index row);

/// Refuses unless each of the `rows` has a label.
void check_complete(const std::string& name, const std::vector<std::string>& labels, Index rows);

/// The one of `labels` that `positive` stands for. As in Python, 1 also stands for True, and True for 1.
std::string positive_among(const std::vector<std::string>& labels, const std::string& positive);

}  // namespace pairrank::app
