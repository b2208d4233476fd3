#include "replay/bundle/Slice.h"

#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

namespace irscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice::Statement, kind, operation, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice::Thread, launch, block, thread)

namespace {

using Json = nlohmann::json;

template <typename T> std::string_view bytesOf(const std::vector<T> &items) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T)};
}

template <typename T> void readItems(std::string_view bytes, std::vector<T> &items) {
  items.resize(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), items.size() * sizeof(T), reinterpret_cast<char *>(items.data()));
}

bool isWhole(const Slice &slice) {
  const auto precede = [](std::span<const Slice::Operand> operands, size_t user) {
    return std::ranges::all_of(operands, [&](const Slice::Operand &operand) {
      return operand.step == Slice::none || operand.step < user;
    });
  };
  for (size_t number = 0; number < slice.steps.size(); ++number)
    if (const Slice::Step &step = slice.steps[number];
        step.statement >= slice.statements.size() || step.thread >= slice.threads.size() ||
        uint64_t{step.firstOperand} + step.operandCount > slice.operands.size() ||
        !precede(slice.operandsOf(step), number))
      return false;
  return precede(slice.roots, slice.steps.size());
}

} // namespace

std::string encodeSlice(const Slice &slice) {
  const std::string manifest = Json{
      {"statements", slice.statements},
      {"threads", slice.threads},
      {"isCut", slice.isCut}}.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  return packContainer(
      {manifest, {bytesOf(slice.steps), bytesOf(slice.operands), bytesOf(slice.roots)}});
}

Result<Slice> decodeSlice(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "slice"));
  Slice slice;
  try {
    const Json manifest = Json::parse(container.manifest);
    manifest.at("statements").get_to(slice.statements);
    manifest.at("threads").get_to(slice.threads);
    manifest.at("isCut").get_to(slice.isCut);
    readItems(container.blobs.at(0), slice.steps);
    readItems(container.blobs.at(1), slice.operands);
    readItems(container.blobs.at(2), slice.roots);
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged slice: {}", error.what());
  }
  if (!isWhole(slice))
    return fail(ErrorKind::BadInput, "damaged slice: it refers to steps that it lacks");
  return slice;
}

} // namespace irscope
