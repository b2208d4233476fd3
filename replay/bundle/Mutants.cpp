#include "replay/bundle/Mutants.h"

#include "replay/bundle/Compare.h"
#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace irscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Patch, tap, kind, first, second, constant, operation, type,
                                   width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mutant, patches, watched)

namespace {

using Json = nlohmann::json;

std::string textOf(const Json &json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

} // namespace

bool isRight(Outcome outcome, const std::vector<GlobalPart> &globals, const MutantTrials &trials) {
  if (outcome.error ||
      comparePrinted(trials.printed, outcome.printed).agreement == Agreement::Different)
    return false;
  const std::vector<Output> outputs = takeArrays(outcome, globals).outputs;
  return std::ranges::all_of(trials.expected, [&](const Output &expected) {
    // A pass may remove a global.
    const auto own = std::ranges::find(outputs, expected.name, &Output::name);
    return own == outputs.end() ||
           compareArrays(expected.value, own->value, {.ignoresUnwritten = true}).agreement !=
               Agreement::Different;
  });
}

std::string encodeTrials(const MutantTrials &trials) {
  Outcome expected{.printed = trials.printed};
  Json names = Json::array();
  for (const auto &[name, value] : trials.expected) {
    names.push_back(name);
    expected.results.push_back(value);
  }
  return packContainer(
      {textOf({{"mutants", trials.mutants}, {"names", names}}), {encodeOutcome(expected)}});
}

Result<MutantTrials> decodeTrials(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "list of mutants"));
  try {
    const Json manifest = Json::parse(container.manifest);
    Outcome expected = TRY(decodeOutcome(container.blobs.at(0)));
    MutantTrials trials{manifest.at("mutants"), {}, std::move(expected.printed)};
    for (Array &value : expected.results)
      trials.expected.push_back(
          {manifest.at("names").at(trials.expected.size()), std::move(value)});
    return trials;
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged list of mutants: {}", error.what());
  }
}

std::string encodeResults(const MutantResults &results) {
  Json rights = Json::array();
  Json coverages = Json::array();
  Container container;
  for (const auto &[isRight, values, coverage] : results.mutants) {
    rights.push_back(isRight);
    coverages.push_back(coverage);
    container.blobs.emplace_back(reinterpret_cast<const char *>(values.data()),
                                 values.size() * sizeof(TapValue));
  }
  const std::string manifest =
      textOf({{"needsNone", results.needsNone}, {"rights", rights}, {"coverages", coverages}});
  container.manifest = manifest;
  return packContainer(container);
}

Result<MutantResults> decodeResults(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "result of mutants"));
  try {
    const Json manifest = Json::parse(container.manifest);
    MutantResults results{manifest.at("needsNone")};
    for (const std::string_view blob : container.blobs) {
      MutantResult result{manifest.at("rights").at(results.mutants.size()),
                          std::vector<TapValue>(blob.size() / sizeof(TapValue)),
                          manifest.at("coverages").at(results.mutants.size())};
      std::copy_n(blob.data(), result.values.size() * sizeof(TapValue),
                  reinterpret_cast<char *>(result.values.data()));
      results.mutants.push_back(std::move(result));
    }
    return results;
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged result of mutants: {}", error.what());
  }
}

} // namespace irscope
