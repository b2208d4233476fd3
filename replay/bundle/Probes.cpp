#include "replay/bundle/Probes.h"

#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <span>

namespace irscope {
namespace {

using Json = nlohmann::json;

constexpr std::string_view planName = "irscope_probes";
constexpr std::array<std::string_view, 3> kindNames{"operation", "arguments", "counter"};
constexpr std::array<std::string_view, 6> roleNames{"result",  "argument", "stored",
                                                    "written", "operand",  "counter"};
constexpr std::array<std::string_view, 3> formNames{"registers", "memory", "tile"};

template <typename Enum> Enum named(std::span<const std::string_view> names, const Json &name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end())
    throw std::invalid_argument("unknown " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

template <typename T> Json orNull(const std::optional<T> &value) {
  return value ? Json(*value) : Json();
}

template <typename T> std::optional<T> optionalOf(const Json &value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

/// Runs `read`, and turns what it throws into an error.
template <typename Read> auto reading(Read read) -> Result<decltype(read())> {
  try {
    return read();
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged probes: {}", error.what());
  }
}

std::string dump(const Json &json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json jsonOf(const std::vector<ProbeSite> &sites) {
  Json list = Json::array();
  for (const ProbeSite &site : sites)
    list.push_back({{"line", site.line},
                    {"role", roleNames[static_cast<size_t>(site.role)]},
                    {"number", site.number},
                    {"member", site.member},
                    {"form", formNames[static_cast<size_t>(site.form)]},
                    {"type", nameOf(site.type)},
                    {"isPointer", site.isPointer},
                    {"shape", site.shape},
                    {"startsFunction", site.startsFunction},
                    {"refusal", site.refusal}});
  return list;
}

std::vector<ProbeSite> sitesIn(const Json &list) {
  std::vector<ProbeSite> sites;
  for (const Json &site : list) {
    sites.push_back(
        {site.at("line"), named<ProbeRole>(roleNames, site.at("role")), site.at("number"),
         site.at("member"), named<ProbeForm>(formNames, site.at("form")),
         parseArrayElementType(site.at("type").get<std::string>()).value(), site.at("isPointer"),
         site.at("shape"), site.at("startsFunction"), site.at("refusal")});
    if (const ProbeSite &last = sites.back();
        last.form != ProbeForm::Memory && !byteCount(last.shape, last.type))
      throw std::invalid_argument("a value has no fixed size");
  }
  return sites;
}

// A run may leave a million series, so they are packed as bytes.

template <typename T> void put(std::string &out, const T &value) {
  out.append(reinterpret_cast<const char *>(&value), sizeof value);
}

template <typename T> void put(std::string &out, const std::vector<T> &values) {
  put(out, uint64_t{values.size()});
  out.append(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T));
}

void takeBytes(std::string_view &in, void *to, size_t bytes) {
  if (bytes > in.size())
    throw std::length_error("a series is cut short");
  std::copy_n(in.data(), bytes, static_cast<char *>(to));
  in.remove_prefix(bytes);
}

template <typename T> void take(std::string_view &in, T &value) {
  takeBytes(in, &value, sizeof value);
}

template <typename T> void take(std::string_view &in, std::vector<T> &values) {
  uint64_t count = 0;
  take(in, count);
  // One more than there can be fails below.
  values.resize(std::min<uint64_t>(count, (in.size() / sizeof(T)) + 1));
  takeBytes(in, values.data(), values.size() * sizeof(T));
}

void forFields(auto &series, auto &onHost, const auto &visit) {
  const auto each = [&](auto &...fields) { (visit(fields), ...); };
  each(series.site, series.place.launch, onHost, series.place.block, series.place.thread,
       series.firstIteration, series.count, series.elements, series.sizes, series.seen);
}

} // namespace

std::string encodeProbeRequests(const std::vector<ProbeRequest> &requests) {
  Json list = Json::array();
  for (const ProbeRequest &request : requests)
    list.push_back(
        {{"kind", kindNames[static_cast<size_t>(request.kind)]}, {"line", request.line}});
  return dump(list);
}

Result<std::vector<ProbeRequest>> decodeProbeRequests(std::string_view json) {
  return reading([&] {
    std::vector<ProbeRequest> requests;
    for (const Json &request : Json::parse(json))
      requests.push_back(
          {named<ProbeRequest::Kind>(kindNames, request.at("kind")), request.at("line")});
    return requests;
  });
}

Result<std::vector<ProbeSite>> decodeProbeSites(std::string_view json) {
  return reading([&] { return sitesIn(Json::parse(json)); });
}

void setProbePlan(Bundle &bundle, const ProbePlan &plan) {
  std::erase_if(bundle.constants, [](const Constant &each) { return each.name == planName; });
  const std::string text = dump({{"sites", jsonOf(plan.sites)},
                                 {"launch", orNull(plan.filter.launch)},
                                 {"block", orNull(plan.filter.block)},
                                 {"thread", orNull(plan.filter.thread)},
                                 {"byteLimit", plan.byteLimit}});
  const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
  bundle.constants.push_back({std::string(planName), {bytes.begin(), bytes.end()}});
}

Result<ProbePlan> probePlanOf(const Bundle &bundle) {
  const auto found = std::ranges::find(bundle.constants, planName, &Constant::name);
  if (found == bundle.constants.end())
    return ProbePlan();
  return reading([&] {
    const Json plan = Json::parse(
        std::string_view(reinterpret_cast<const char *>(found->bytes.data()), found->bytes.size()));
    return ProbePlan{sitesIn(plan.at("sites")),
                     {optionalOf<uint64_t>(plan.at("launch")), optionalOf<Dim3>(plan.at("block")),
                      optionalOf<Dim3>(plan.at("thread"))},
                     plan.at("byteLimit")};
  });
}

std::string encodeProbeRecord(const ProbeRecord &record) {
  Json regions = Json::array();
  for (const ProbeRegion &region : record.regions)
    regions.push_back({{"address", region.address},
                       {"argument", orNull(region.argument)},
                       {"space", region.space}});
  const std::string manifest =
      dump({{"counts", record.counts}, {"edges", record.edges}, {"regions", regions}});
  std::string packed;
  for (const ProbeSeries &series : record.series) {
    const uint8_t onHost = series.place.onHost ? 1 : 0;
    forFields(series, onHost, [&](const auto &field) { put(packed, field); });
  }
  return packContainer({manifest, {packed}});
}

Result<ProbeRecord> decodeProbeRecord(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "record of probes"));
  return reading([&] {
    const Json manifest = Json::parse(container.manifest);
    ProbeRecord record{manifest.at("counts"), manifest.at("edges")};
    for (const Json &region : manifest.at("regions"))
      record.regions.push_back(
          {region.at("address"), optionalOf<uint32_t>(region.at("argument")), region.at("space")});
    for (std::string_view packed = container.blobs.at(0); !packed.empty();) {
      ProbeSeries &series = record.series.emplace_back();
      uint8_t onHost = 0;
      forFields(series, onHost, [&](auto &field) { take(packed, field); });
      series.place.onHost = onHost != 0;
    }
    return record;
  });
}

} // namespace irscope
