#pragma once
// LFW's pairs.txt: its numbers of folds and of pairs, or the latter alone; then `name i j` or `name1 i name2 j`.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/records.hpp>

namespace pairrank::detail {

inline bool is_lfw_pair_file(std::string_view text) {
  RecordScanner scanner(text, ' ');
  TextRecord counts, first;
  return scanner.next(counts) && counts.width() <= 2 && counts.count(all_digits) == counts.width() &&
         scanner.next(first) && first.width() >= 3 && !all_digits(first.cells[0].text);
}

struct LfwPairs {
  std::vector<std::string> keys;  ///< Two for each pair. Image 7 of Ann_Lee is Ann_Lee_0007.
  std::vector<Index> lines;
  std::vector<bool> genuine;
  std::vector<int> folds;
};

inline LfwPairs read_lfw_pairs(const InputFile& file, std::string_view text) {
  RecordScanner scanner(text, ' ');
  TextRecord record;
  scanner.next(record);
  const double folds = record.width() == 2 ? parse_number(record.cells[0].text).value_or(0) : 1;
  const double fold_size = 2 * parse_number(record.cells.back().text).value_or(0);
  const auto key_of = [&](Index name, Index image) {
    const std::string number(record.cells[image].text);
    const std::string zeros(4 - std::min<std::size_t>(number.size(), 4), '0');
    return std::string(record.cells[name].text) + "_" + zeros + number;
  };
  LfwPairs list;
  while (scanner.next(record)) {
    if (record.width() != 3 && record.width() != 4)
      file.fail_at(record.line, "this is neither 'name i j' nor 'name1 i name2 j'", cure("correct it"));
    list.genuine.push_back(record.width() == 3);
    list.keys.push_back(key_of(0, 1));
    list.keys.push_back(list.genuine.back() ? key_of(0, 2) : key_of(2, 3));
    list.lines.push_back(record.line);
  }
  if (double(list.lines.size()) != folds * fold_size)
    file.fail("its first line promises ", folds * fold_size, " pairs but it has ", list.lines.size(),
              cure("copy it again"));
  for (Index k = 0; folds > 1 && k < std::ssize(list.lines); ++k) list.folds.push_back(int(k / Index(fold_size)));
  return list;
}

}  // namespace pairrank::detail
