#pragma once

#include "app/irscope-run/Serve.h"

namespace irscope {

/// Reads a job or an outcome. An error names the file.
template <typename Decode>
auto readDecoded(const std::filesystem::path &file, Decode decode) -> decltype(decode("")) {
  auto decoded = decode(TRY(readAll(TRY(openFile(file, "rb")).get(), file.string())));
  if (!decoded)
    return fail(ErrorKind::BadInput, "{}: {}", file.string(), decoded.error().message);
  return decoded;
}

} // namespace irscope
