#pragma once

#include "core/ir/mlir/MlirOutline.h"

#include <string>
#include <unordered_map>

namespace irscope {

/// What a root dump defines outside its operation: aliases and resources. It points into the
/// outline, which must outlive it.
class Definitions {
public:
  explicit Definitions(const Outline &outline);

  /// The value of the alias that `token` names; empty where it names none.
  std::span<const Token> alias(const Token &token) const;

  /// The definitions, in their order, of the aliases that `text` needs directly or not.
  std::string aliasesNeededBy(std::string_view text) const;

  /// The trailer with the resources of constants that `text` names; empty where it names none.
  std::string resourcesNeededBy(std::string_view text) const;

  /// Whether a resource that both define has other contents. One that only a single side defines
  /// does not count: a resource is printed only while something uses it.
  bool resourcesConflict(const Definitions &other) const;

private:
  const Outline &outline_;
  /// Each alias's place in the outline's list.
  std::unordered_map<std::string_view, size_t> aliases_;
  std::unordered_map<std::string, std::string_view> resources_;
};

/// Whether `token` is spelled as an alias is: dialect attributes and types hold a dot or a `<`.
bool looksLikeAlias(const Token &token, const Token &next);

} // namespace irscope
