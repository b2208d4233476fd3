#include "app/irscope/Console.h"

#include "core/support/Text.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace irscope {

void printText(std::string_view text) {
  std::cout << printable(text);
}

void printJson(const Json &document) {
  std::cout << document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) << '\n';
}

Json stringOrNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

void printWarning(std::string_view message) {
  std::cerr << "irscope: warning: " << printable(message) << '\n';
}

void printError(std::string_view message) {
  std::cerr << "irscope: error: " << printable(message) << '\n';
}

} // namespace irscope
