#include "core/support/Hash.h"

// Most texts are a few bytes, for which a call costs more than the hash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace irscope {

uint64_t hashText(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

ContentHash ContentHash::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

} // namespace irscope
