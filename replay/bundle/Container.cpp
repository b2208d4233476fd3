#include "replay/bundle/Container.h"

// irscope-run is copied to machines that have no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

namespace irscope {
namespace {

/// The high byte and the line ends show up a channel that is not binary-safe, such as a terminal.
constexpr std::string_view magic = "\x89IRS\r\n\x1A\n";

template <typename T> void appendNumber(std::string &out, T number) {
  out.append(reinterpret_cast<const char *>(&number), sizeof number);
}

void appendSection(std::string &out, std::string_view section) {
  appendNumber<uint64_t>(out, section.size());
  out += section;
}

uint64_t checksumOf(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

class Cursor {
public:
  Cursor(std::string_view bytes, std::string_view kind) : rest_(bytes), kind_(kind) {}

  size_t remaining() const { return rest_.size(); }

  Result<std::string_view> take(uint64_t count) {
    if (count > rest_.size())
      return fail(ErrorKind::BadInput, "the {} is cut short: at least {} bytes are missing", kind_,
                  count - rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T> Result<T> number() {
    T value;
    std::memcpy(&value, TRY(take(sizeof value)).data(), sizeof value);
    return value;
  }

  Result<std::string_view> section() { return take(TRY(number<uint64_t>())); }

private:
  std::string_view rest_;
  std::string_view kind_;
};

} // namespace

std::string packContainer(const Container &container) {
  size_t size =
      magic.size() + 2 * sizeof(uint32_t) + 2 * sizeof(uint64_t) + container.manifest.size();
  for (const std::string_view blob : container.blobs)
    size += sizeof(uint64_t) + blob.size();
  std::string out;
  out.reserve(size);
  out += magic;
  appendNumber<uint32_t>(out, bundleFormatVersion);
  appendNumber<uint32_t>(out, container.blobs.size());
  appendSection(out, container.manifest);
  for (const std::string_view blob : container.blobs)
    appendSection(out, blob);
  appendNumber(out, checksumOf(out));
  return out;
}

Result<Container> unpackContainer(std::string_view bytes, std::string_view kind) {
  if (!bytes.starts_with(magic))
    return fail(ErrorKind::BadInput, "not an irscope {}: {}", kind,
                bytes.empty() ? "it is empty" : "it starts with the wrong bytes");
  Cursor cursor(bytes.substr(magic.size()), kind);
  const uint32_t version = TRY(cursor.number<uint32_t>());
  if (version == 0)
    return fail(ErrorKind::BadInput, "the {} is damaged: there is no format version 0", kind);
  if (version > bundleFormatVersion)
    return fail(ErrorKind::BadInput,
                "the {} has format version {}, and irscope " IRSCOPE_VERSION
                " reads up to version {}; use the same release on both sides",
                kind, version, bundleFormatVersion);
  const uint32_t blobCount = TRY(cursor.number<uint32_t>());
  Container container{TRY(cursor.section()), {}, version};
  for (uint32_t i = 0; i < blobCount; ++i)
    container.blobs.push_back(TRY(cursor.section()));
  const std::string_view checked = bytes.substr(0, bytes.size() - cursor.remaining());
  if (version >= 2 && TRY(cursor.number<uint64_t>()) != checksumOf(checked))
    return fail(ErrorKind::BadInput, "the {} is damaged: its checksum does not match", kind);
  if (cursor.remaining() > 0)
    return fail(ErrorKind::BadInput, "the {} is damaged: {} bytes follow its end", kind,
                cursor.remaining());
  return container;
}

} // namespace irscope
