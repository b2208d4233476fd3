#pragma once

#include "app/irscope/Command.h"
#include "core/query/diff/Diff.h"

namespace irscope {

/// How a command that shows diffs prints them.
class DiffOptions {
public:
  /// Adds its options to a command's.
  std::vector<Option> after(std::vector<Option> options);
  Result<void> check() const;

  /// Prints nothing where the sides are the same. The names head a unified diff.
  void print(const Diff &diff, std::string_view beforeName, std::string_view afterName) const;
  /// The hunks alone, as print() lays them out. An excerpt for a report shortens long lines even
  /// in a pipe.
  std::string format(const Diff &diff, bool isExcerpt) const;
  int context() const { return context_; }

private:
  bool sideBySide_ = false;
  int context_ = 3;
  std::string colour_ = "auto";
  bool brackets_ = false;
  bool fullLines_ = false;
  std::optional<int> width_;
};

} // namespace irscope
