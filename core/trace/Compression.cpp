#include "core/trace/Compression.h"

#include <zstd.h>

#include <memory>

namespace irscope {

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  // The default level takes half as long again, and saves a twentieth of the space.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  const size_t bound = ZSTD_compressBound(bytes.size());
  const auto frame = std::make_unique_for_overwrite<char[]>(bound);
  const size_t size = ZSTD_compress2(context.get(), frame.get(), bound, bytes.data(), bytes.size());
  // With room for the worst case, only memory can run out.
  if (ZSTD_isError(size) != 0)
    throw std::bad_alloc();
  return {frame.get(), size};
}

std::optional<std::string> decompress(std::string_view frame) {
  // SQLite's own limit on a blob. It keeps a damaged frame from asking for any amount of memory.
  constexpr size_t maxBytes = 1'000'000'000;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > maxBytes)
    return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, frame.data(), frame.size()) != size)
    return std::nullopt;
  return bytes;
}

} // namespace irscope
