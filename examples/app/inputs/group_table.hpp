#pragma once

#include <string>
#include <vector>

#include <pairrank/io/table.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// The columns that `names` lists, which the table must have. None if it is empty.
std::vector<Index> listed_group_columns(const Table& table, const std::string& names);

/// Gives each row the group of its identity in `reading.group_table`, such as Kaldi's spk2gender.
void look_up_groups(Embeddings& data, const Reading& reading);

}  // namespace pairrank::app
