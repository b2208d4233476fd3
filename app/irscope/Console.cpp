#include "app/irscope/Console.h"

#include "actions/text/Table.h"
#include "actions/text/Words.h"
#include "core/support/Text.h"

#include <iostream>

namespace irscope {

void printText(std::string_view text) {
  std::cout << printable(text);
}

void printTable(std::string_view alignment, const std::vector<std::vector<std::string>> &rows) {
  printText(tableOf(alignment, rows));
}

void printJson(std::string_view document) {
  std::cout << document << '\n';
}

void printWarning(std::string_view message) {
  std::cerr << "irscope: warning: " << printable(message) << '\n';
}

void printError(std::string_view message) {
  std::cerr << "irscope: error: " << printable(message) << '\n';
}

void printCaveats(const Caveats &caveats) {
  for (const Caveat &caveat : caveats)
    printWarning(describeCaveat(caveat));
}

} // namespace irscope
