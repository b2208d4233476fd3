#include "replay/bundle/SuppliedConstants.h"

#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

using Json = nlohmann::json;

/// A name or a path may hold any bytes, as JSON's strings may not, so each text is a blob.
constexpr std::array texts{&SuppliedConstant::name, &SuppliedConstant::file,
                           &SuppliedConstant::fileStamp, &SuppliedConstant::literal,
                           &SuppliedConstant::madeUpType};

} // namespace

std::string parameterName(std::string_view scope, std::string_view key) {
  return fmt::format("{}{}::{}", parameterPrefix, scope, key);
}

std::string encodeConstants(const std::vector<SuppliedConstant> &constants) {
  Container container;
  Json numbers = Json::array();
  for (const SuppliedConstant &constant : constants) {
    numbers.push_back({constant.byteCount, constant.fileOffset});
    for (const auto text : texts)
      container.blobs.emplace_back(constant.*text);
    container.blobs.push_back(constant.bytes ? *constant.bytes : std::string_view());
  }
  const std::string manifest = numbers.dump();
  container.manifest = manifest;
  return packContainer(container);
}

Result<std::vector<SuppliedConstant>> decodeConstants(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "list of constants"));
  std::vector<SuppliedConstant> constants;
  try {
    for (size_t blob = 0; const Json &numbers : Json::parse(container.manifest)) {
      SuppliedConstant &constant = constants.emplace_back();
      constant.byteCount = numbers.at(0);
      constant.fileOffset = numbers.at(1);
      for (const auto text : texts)
        constant.*text = container.blobs.at(blob++);
      if (const std::string_view data = container.blobs.at(blob++); !data.empty())
        constant.bytes = std::make_shared<std::string>(data);
    }
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged list of constants: {}", error.what());
  }
  return constants;
}

} // namespace irscope
