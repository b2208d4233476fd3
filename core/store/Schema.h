#pragma once

#include "core/Result.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace irscope {

/// "IRDB", in the file's application_id.
inline constexpr int traceApplicationId = 0x49524442;
/// In the file's user_version. docs/trace-format.md describes each version.
inline constexpr int traceFormatVersion = 1;

void createSchema(SQLite::Database &database);

/// Lists of numbers are blobs of little-endian 32-bit words.
void bindNumbers(SQLite::Statement &statement, int parameter, const std::vector<uint32_t> &numbers);
std::vector<uint32_t> numbersOf(const SQLite::Column &column);

/// Says what an SQLite failure on `file` means to the user.
Error describeFailure(const SQLite::Exception &failure, std::string_view file);
Error damagedTrace(std::string_view file, std::string_view detail);

/// Runs `work`, which gives a Result, and turns SQLite's exceptions into errors on `file`.
template <typename Work> auto guarded(std::string_view file, const Work &work) -> decltype(work()) {
  try {
    return work();
  } catch (const SQLite::Exception &failure) {
    return tl::unexpected(describeFailure(failure, file));
  }
}

} // namespace irscope
