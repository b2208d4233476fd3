#include "replay/bundle/KeptCalls.h"

#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

namespace irscope {

using Json = nlohmann::json;

std::string encodeKeptCalls(const KeptCalls &kept) {
  Container container{.blobs = {kept.buffers.begin(), kept.buffers.end()}};
  Json calls = Json::array();
  for (const KeptCall &call : kept.calls) {
    calls.push_back({{"bindings", call.bindings}, {"scalars", call.scalars}});
    container.blobs.emplace_back(call.callee);
  }
  const std::string manifest = calls.dump();
  container.manifest = manifest;
  return packContainer(container);
}

Array asResult(const KeptCalls &kept) {
  const std::string encoded = encodeKeptCalls(kept);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(encoded));
  return {ElementType::U8, {std::ssize(bytes)}, {bytes.begin(), bytes.end()}};
}

Result<KeptCalls> decodeKeptCalls(std::string_view bytes) {
  const Container container = TRY(unpackContainer(bytes, "list of calls"));
  KeptCalls kept;
  try {
    const Json calls = Json::parse(container.manifest);
    const size_t bufferCount =
        container.blobs.size() - std::min(container.blobs.size(), calls.size());
    for (const Json &call : calls)
      kept.calls.push_back({std::string(container.blobs.at(bufferCount + kept.calls.size())),
                            call.at("bindings"), call.at("scalars")});
    for (const std::string_view buffer : std::span(container.blobs).first(bufferCount))
      kept.buffers.emplace_back(buffer);
    for (const KeptCall &call : kept.calls)
      for (const size_t number : call.bindings)
        if (number >= bufferCount)
          return fail(ErrorKind::BadInput, "damaged list of calls: it lacks buffer {}", number);
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged list of calls: {}", error.what());
  }
  return kept;
}

std::string encodeCallLayout(const CallLayout &layout) {
  return Json{{"signature", encodeSignatures({layout.signature})},
              {"byteOffsets", layout.byteOffsets}}
      .dump();
}

Result<CallLayout> decodeCallLayout(std::string_view bytes) {
  try {
    const Json layout = Json::parse(bytes);
    const std::vector<Signature> signatures =
        TRY(decodeSignatures(layout.at("signature").get<std::string>()));
    return CallLayout{signatures.at(0), layout.at("byteOffsets")};
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged layout of a call: {}", error.what());
  }
}

} // namespace irscope
