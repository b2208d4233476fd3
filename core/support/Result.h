#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace irscope {

/// Whose problem a failure is. It decides the exit status and a replay's status.
enum class ErrorKind {
  BadInput,    ///< Bad usage, or input that cannot be read.
  Unsupported, ///< Valid input that irscope cannot compile or run.
  Fault,       ///< The replayed code did something illegal.
  Timeout,     ///< The replayed code did not end in time.
  Environment, ///< irscope or its surroundings failed.
  Cancelled,   ///< The user stopped the work.
};

/// `message` names the place, what went wrong and what to try. It may quote a log, so it must be
/// escaped for wherever it is shown.
struct Error {
  ErrorKind kind;
  std::string message;
};

template <typename T> using Result = tl::expected<T, Error>;

template <typename... Args>
[[nodiscard]] tl::unexpected<Error> fail(ErrorKind kind, fmt::format_string<Args...> format,
                                         Args &&...args) {
  return tl::unexpected(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

/// The exit status of every irscope program for a failure of this kind.
constexpr int exitStatus(ErrorKind kind) {
  switch (kind) {
  case ErrorKind::Fault:
  case ErrorKind::Timeout:
    return 1;
  case ErrorKind::BadInput:
    return 2;
  case ErrorKind::Unsupported:
    return 3;
  case ErrorKind::Environment:
  case ErrorKind::Cancelled:
    break;
  }
  return 4;
}

namespace detail {
template <typename T> T takeValue(Result<T> &result) {
  return std::move(*result);
}
inline void takeValue(Result<void> & /*result*/) {}
} // namespace detail

} // namespace irscope

/// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                                                                   \
  __extension__({                                                                                  \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") auto tried =     \
        (__VA_ARGS__);                                                                             \
    _Pragma("GCC diagnostic pop") if (!tried) return tl::unexpected(std::move(tried.error()));     \
    ::irscope::detail::takeValue(tried);                                                           \
  })
