#include "replay/bundle/Taps.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace irscope {
namespace {

using Json = nlohmann::json;

constexpr std::string_view tableStart = "\n// taps ";

auto fieldsOf(auto &tap) {
  return std::tie(tap.number, tap.instruction, tap.function, tap.line, tap.operation, tap.operand,
                  tap.element, tap.type, tap.width, tap.source, tap.isConstant, tap.constant,
                  tap.isFinal, tap.branchLine);
}

void readTable(std::string_view ptx, std::vector<Tap> &taps) {
  const size_t start = ptx.rfind(tableStart);
  if (start == std::string_view::npos)
    return;
  ptx.remove_prefix(start + tableStart.size());
  for (const Json &row : Json::parse(ptx.substr(0, ptx.find('\n'))))
    std::apply([&, next = 0](auto &...fields) mutable { (row.at(next++).get_to(fields), ...); },
               fieldsOf(taps.emplace_back()));
}

} // namespace

std::optional<ElementType> floatTypeOf(Tap::Type type) {
  using enum ElementType;
  constexpr std::array<std::optional<ElementType>, 6> types{std::nullopt, std::nullopt, F16,
                                                            BF16,         F32,          F64};
  return types[static_cast<size_t>(type) % types.size()];
}

double floatOf(ElementType type, uint64_t bits) {
  Array array{type, {}, std::vector<std::byte>(sizeInBytes(type))};
  array.setBits(0, bits);
  return array.at(0);
}

std::string encodeTaps(const std::vector<Tap> &taps) {
  Json rows = Json::array();
  for (const Tap &tap : taps)
    rows.push_back(
        std::apply([](const auto &...fields) { return Json::array({fields...}); }, fieldsOf(tap)));
  return std::string(tableStart) + rows.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

Result<std::vector<Tap>> tapsOf(const Bundle &bundle) {
  std::vector<Tap> taps;
  try {
    readTable(bundle.hostPtx, taps);
    for (const KernelModule &module : bundle.modules)
      readTable(module.ptx, taps);
  } catch (const Json::exception &error) {
    return fail(ErrorKind::BadInput, "damaged table of taps: {}", error.what());
  }
  std::ranges::sort(taps, {}, &Tap::number);
  return taps;
}

} // namespace irscope
