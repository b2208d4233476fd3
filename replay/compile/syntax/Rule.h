#pragma once

#include "replay/compile/syntax/Types.h"

#include <functional>
#include <map>

namespace irscope::syntax {

class ProducerSyntax;

/// One operation that a rule has matched.
class Match {
public:
  /// None unless `tokens` fit `pattern`. In a pattern, `%name` takes all the tokens up to the one
  /// that follows it, outside brackets. All arguments must outlive the match.
  static std::optional<Match> make(std::string_view pattern, Tokens tokens,
                                   const ProducerSyntax &producer, size_t &freshNames);

  /// What `%name` took; empty where the pattern lacks it.
  Tokens operator[](std::string_view name) const;

  /// Gives `%name` a text of its own.
  void bind(const std::string &name, std::string text) { texts_[name] = std::move(text); }

  /// Replaces each `%name` in `code` by what it stands for. Any other value gets a name that the
  /// stage cannot have. Of a type, `%name.element` is its element type, and `%name.tensor` its
  /// shape as a tensor.
  Result<std::string> expand(std::string_view code);

  std::string freshName() const { return fmt::format("%irscope.{}", (*freshNames_)++); }

private:
  Result<std::string> textOf(std::string_view name);

  std::map<std::string_view, Tokens> taken_;
  std::map<std::string, std::string, std::less<>> texts_;
  const ProducerSyntax *producer_ = nullptr;
  size_t *freshNames_ = nullptr;
};

/// Rewrites one spelling of an operation. The code may use `%op` for the operation's name,
/// `%generic` for that in quotes, `%results` for its results and their `=`, and `%body` for the
/// operations of its first region.
struct Rule {
  /// As for isAmongNames().
  std::string_view operations;
  /// Fits what follows the name. It leaves out regions that hold code.
  std::string_view pattern;
  std::string code;
  /// Makes the code where no fixed one will do.
  std::function<Result<std::string>(Match &)> write;
};

/// The first rule that fits is taken.
using Rules = std::vector<Rule>;

template <typename Row>
std::vector<Row> concatenate(std::initializer_list<std::vector<Row>> lists) {
  std::vector<Row> all;
  for (const std::vector<Row> &rows : lists)
    all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

/// `names` are separated by spaces. One may start or end in `*`.
bool isAmongNames(std::string_view operation, std::string_view names);

/// The spellings of upstream operations in older and newer MLIR than ours.
const Rules &driftRules();

} // namespace irscope::syntax
