#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// What is known of the passes that a wrapper runs, its children.
enum class WrapperKind : uint8_t {
  /// Nothing.
  Any,
  /// It edits nothing before them, so its dump shows all of its own work.
  OnlyRuns,
  /// They run in rounds on the units within its own, and it edits those between rounds.
  EditsBetweenRounds,
  /// One runs on each unit within its own that it has just edited. Mostly there is none.
  EditsFirst,
  /// They run on the units within its own, and it does nothing else.
  Adaptor,
};

/// The passes that run other passes. A log of After dumps alone shows no nesting, and only some
/// wrappers leave a sign in it, so it takes a table too.
class WrapperTable {
public:
  /// The known wrappers, and those in `extra`: one pass name or argument a line, with `#` comments.
  explicit WrapperTable(std::string_view extra = {});

  std::optional<WrapperKind> find(std::string_view pass, std::string_view argument) const;

private:
  std::map<std::string, WrapperKind, std::less<>> kinds_;
};

} // namespace irscope
