#pragma once

#include "replay/compile/syntax/Types.h"

#include <functional>
#include <map>

namespace irscope::iree {

/// One operation that a rule has matched.
class Match {
public:
  /// None unless `tokens` fit `pattern`. In a pattern, `%name` takes all the tokens up to the one
  /// that follows it, outside brackets. Both must outlive the match.
  static std::optional<Match> make(std::string_view pattern, Tokens tokens, size_t &freshNames);

  /// Matches a part of the operation, whose code then has names of its own.
  Result<Match> part(std::string_view pattern, Tokens tokens) const;

  /// What `%name` took; empty where the pattern lacks it.
  Tokens operator[](std::string_view name) const;

  /// Gives `%name` a text of its own.
  void bind(const std::string &name, std::string text) { texts_[name] = std::move(text); }

  /// Replaces each `%name` in `code` by what it stands for. Any other value gets a name that the
  /// stage cannot have. Of a type, `%name` leaves out the dynamic sizes, and these give more:
  ///   %name.sizes    the values of its dynamic sizes
  ///   %name.extents  all its sizes, as numbers or values
  ///   %name.element  its element type
  ///   %name.tensor, %name.memref, %name.strided  its shape as a tensor, as a dense memref and as
  ///                  a memref of any layout
  ///   %name.ones     a 1 for each dimension
  ///   %name.bytes    an operation that gives its size in bytes
  Result<std::string> expand(std::string_view code);

  std::string freshName() const { return fmt::format("%iree.{}", (*freshNames_)++); }

private:
  Result<std::string> textOf(std::string_view name);

  std::map<std::string_view, Tokens> taken_;
  std::map<std::string, std::string, std::less<>> texts_;
  size_t *freshNames_ = nullptr;
};

/// Rewrites one spelling of an operation. The code may use `%op` for the operation's name,
/// `%generic` for that in quotes, `%results` for its results and their `=`, and `%body` for the
/// operations of its first region.
struct Rule {
  /// Names separated by spaces. One may start or end in `*`.
  std::string_view operations;
  /// Fits what follows the name. It leaves out regions that hold code.
  std::string_view pattern;
  std::string code;
  /// Makes the code where no fixed one will do.
  std::function<Result<std::string>(Match &)> write;

  bool covers(std::string_view operation) const;
};

/// The first rule that fits is taken.
using Rules = std::vector<Rule>;

Rules concatenate(std::initializer_list<Rules> lists);

/// Code that gives `%results` the values of `operands`, whose types are `types`.
std::string forward(std::string_view operands, std::string_view types);

/// Code that runs `%body` after `prologue`, with names of its own, and gives it `results`.
std::string inScope(std::string_view types, std::string_view prologue,
                    std::string_view results = "%results");

Tokens withoutParentheses(Tokens tokens);

/// Text that names the arguments in `%a: type, ...` and gives them `values`.
std::string bindArguments(Tokens arguments, const std::vector<std::string> &values);

/// The spellings of upstream operations in older and newer MLIR than ours.
const Rules &driftRules();
/// How a dispatch gets its bindings, its constants and its place in the grid.
const Rules &interfaceRules();
/// The work within a dispatch.
const Rules &dispatchRules();
/// `iree_linalg_ext`.
const Rules &linalgExtRules();
/// A program's functions and its operations on tensors.
const Rules &flowRules();
/// Its operations on resources.
const Rules &streamRules();

} // namespace irscope::iree
