#include "replay/bundle/Session.h"

#include "replay/bundle/Container.h"

#include <nlohmann/json.hpp>

// irscope-run is copied to machines that have no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace irscope {
namespace {

using Json = nlohmann::json;

std::string hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void keepOnly(auto &blobs, const std::vector<std::string> &hashes) {
  std::erase_if(blobs,
                [&](const auto &blob) { return std::ranges::count(hashes, blob.first) == 0; });
}

} // namespace

Result<std::string> RequestWriter::write(const SessionRequest &request) {
  Container job = TRY(unpackContainer(request.job, "job"));
  job.blobs.push_back(job.manifest);
  std::vector<std::string> parts;
  Container message;
  for (const std::string_view blob : job.blobs)
    if (sent_.emplace(parts.emplace_back(hashOf(blob)), blob.size()).second)
      message.blobs.push_back(blob);
  size_t keptBytes = 0;
  for (const auto &[hash, size] : sent_)
    keptBytes += size;
  if (keptBytes > limitBytes_)
    keepOnly(sent_, parts);
  const std::string manifest =
      Json{{"device", request.device},
           {"timeout", request.timeoutSeconds},
           {"parts", parts},
           {"forget", keptBytes > limitBytes_}}
          .dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  message.manifest = manifest;
  return packContainer(message);
}

Result<SessionRequest> RequestReader::read(std::string_view bytes) {
  const Container message = TRY(unpackContainer(bytes, "request"));
  for (const std::string_view blob : message.blobs)
    kept_.emplace(hashOf(blob), blob);
  try {
    const Json manifest = Json::parse(message.manifest);
    const std::vector<std::string> parts = manifest.at("parts");
    if (manifest.at("forget"))
      keepOnly(kept_, parts);
    Container job;
    for (const std::string &part : parts)
      job.blobs.emplace_back(kept_.at(part));
    job.manifest = job.blobs.at(parts.size() - 1);
    job.blobs.pop_back();
    return SessionRequest{manifest.at("device"), manifest.at("timeout"), packContainer(job)};
  } catch (const std::exception &error) {
    return fail(ErrorKind::BadInput, "damaged request: {}", error.what());
  }
}

} // namespace irscope
