#pragma once
// A fair score of a table: its fit, and its file. Needs nlohmann-json.

#include <pairrank/io/models/table_file.hpp>
#include <pairrank/tables/fit_fair_table_score.hpp>
