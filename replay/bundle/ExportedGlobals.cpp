#include "replay/bundle/ExportedGlobals.h"

#include <nlohmann/json.hpp>
// irscope-run is copied to machines that have no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <span>

namespace irscope {
namespace {

using Json = nlohmann::json;

constexpr std::string_view constantName = "irscope_globals";
constexpr std::string_view outputPrefix = "global.";
/// File systems allow 255 bytes.
constexpr size_t longestName = 160;

std::optional<GlobalPart> readPart(const Json &json) {
  const std::optional<ElementType> type = parseElementType(json.at("type").get<std::string>());
  if (!type)
    return std::nullopt;
  GlobalPart part{.global = json.at("global").get<std::string>(), .type = *type};
  if (!json.at("offset").is_null())
    part.offset = json.at("offset").get<uint64_t>();
  json.at("shape").get_to(part.shape);
  json.at("byteStrides").get_to(part.byteStrides);
  if (!byteCount(part.shape, part.type) || part.shape.size() != part.byteStrides.size())
    return std::nullopt;
  return part;
}

} // namespace

Constant describeGlobals(const std::vector<GlobalPart> &parts) {
  Json list = Json::array();
  for (const GlobalPart &part : parts)
    list.push_back({{"global", part.global},
                    {"offset", part.offset ? Json(*part.offset) : Json()},
                    {"type", nameOf(part.type)},
                    {"shape", part.shape},
                    {"byteStrides", part.byteStrides}});
  const std::string text = list.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::span bytes = std::as_bytes(std::span(text));
  return {std::string(constantName), {bytes.begin(), bytes.end()}};
}

Result<std::vector<GlobalPart>> globalsOf(const Bundle &bundle) {
  std::vector<GlobalPart> parts;
  const auto found = std::ranges::find(bundle.constants, constantName, &Constant::name);
  if (found == bundle.constants.end())
    return parts;
  const auto damaged = fail(ErrorKind::BadInput, "the bundle's list of globals is damaged");
  try {
    for (const Json &json : Json::parse(std::string_view(
             reinterpret_cast<const char *>(found->bytes.data()), found->bytes.size()))) {
      std::optional<GlobalPart> part = readPart(json);
      if (!part)
        return damaged;
      parts.push_back(std::move(*part));
    }
  } catch (const Json::exception &) {
    return damaged;
  }
  return parts;
}

std::string outputNameOf(const GlobalPart &part) {
  std::string name(outputPrefix);
  for (const char c : part.global)
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_')
      name += c;
    else
      name += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  if (name.size() > longestName)
    name = fmt::format("{:.{}}-{:016x}", name, longestName, XXH3_64bits(name.data(), name.size()));
  return part.offset ? fmt::format("{}.{}", name, *part.offset) : name;
}

bool isGlobalOutput(std::string_view name) {
  return name.starts_with(outputPrefix);
}

RunArrays takeArrays(Outcome &outcome, const std::vector<GlobalPart> &parts) {
  RunArrays arrays;
  std::vector<Output> globals;
  if (outcome.results.size() >= 2 * parts.size()) {
    const size_t resultCount = outcome.results.size() - (2 * parts.size());
    size_t next = resultCount;
    for (const GlobalPart &part : parts)
      for (std::vector<Output> *list : {&arrays.initialGlobals, &globals})
        list->push_back({outputNameOf(part), std::move(outcome.results[next++])});
    outcome.results.resize(resultCount);
  }
  arrays.outputs = takeOutputs(outcome);
  std::ranges::move(globals, std::back_inserter(arrays.outputs));
  return arrays;
}

} // namespace irscope
