#pragma once

#include "core/support/Result.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include <stdexcept>
#include <string_view>

namespace irscope {

/// "IRDB", in the file's application_id.
inline constexpr int traceApplicationId = 0x49524442;
/// In the file's user_version. docs/reference/trace-format.md describes each version.
inline constexpr int traceFormatVersion = 2;

void createSchema(SQLite::Database &database);

/// Says what an SQLite failure on `file` means to the user.
Error describeFailure(const SQLite::Exception &failure, std::string_view file);
Error damagedTrace(std::string_view file, std::string_view detail);

/// Runs `work`, which gives a Result, and turns SQLite's exceptions, and those of a number that
/// names no row, into errors on `file`.
template <typename Work> auto guarded(std::string_view file, const Work &work) -> decltype(work()) {
  try {
    return work();
  } catch (const SQLite::Exception &failure) {
    return tl::unexpected(describeFailure(failure, file));
  } catch (const std::out_of_range &) {
    return tl::unexpected(damagedTrace(file, "it refers to a row that it lacks"));
  }
}

} // namespace irscope
