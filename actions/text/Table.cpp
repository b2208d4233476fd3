#include "actions/text/Table.h"

#include <algorithm>

namespace irscope {

std::string tableOf(std::string_view alignment, const std::vector<std::vector<std::string>> &rows) {
  // One very long name should not push every other row off the screen.
  constexpr size_t maxPaddedWidth = 60;
  std::vector<size_t> widths(alignment.size());
  for (const std::vector<std::string> &row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      if (row[column].size() <= maxPaddedWidth)
        widths[column] = std::max(widths[column], row[column].size());

  std::string table;
  for (const std::vector<std::string> &row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - std::min(widths[column], row[column].size()), ' ');
      line += alignment[column] == 'r' ? padding + row[column] : row[column] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + '\n';
  }
  return table;
}

} // namespace irscope
