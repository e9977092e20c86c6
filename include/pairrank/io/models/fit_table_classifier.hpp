#pragma once
// A label ranker of a table: its fit, and its file. Needs nlohmann-json.

#include <pairrank/io/models/table_file.hpp>
#include <pairrank/tables/fit_table_classifier.hpp>
