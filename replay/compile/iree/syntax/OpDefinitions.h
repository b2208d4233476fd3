#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irscope::iree {

/// The operands of one of IREE's operations, and the ways to spell it. What it means is in
/// `patterns`.
struct Definition {
  /// Names separated by spaces. One may start or end in `*`.
  std::string_view operations;
  /// Groups of operands in the order of the generic form, each `name[:kind][?|*]`. A kind is a
  /// type, another group, `bytes`, `tensor`, `memref`, `shaped`, `number`, `any`, or the `element`
  /// of the first type shown; the default is `index`. `?` makes a group optional and `*` a list.
  /// One named `_` has no bearing on a replay, and no form fills it.
  std::string_view operands;
  /// Custom forms, as CustomForm.h describes them. The first that fits is taken.
  std::vector<std::string> forms;
  /// The types of the results: each word is a kind, or an attribute that has a type. `result` is a
  /// group that has only types.
  std::string_view results = "result";
};

/// Holds the sizes of the groups of an operation that a form has spelled. IREE's own name for that
/// may be taken, since some of its passes leave a stale one behind.
inline constexpr std::string_view groupSizesAttribute = "iree.groups";

using Definitions = std::vector<Definition>;

struct OperandGroup {
  std::string_view name;
  std::string_view kind;
  bool isOptional = false;
  bool isList = false;
};

std::vector<OperandGroup> groupsOf(const Definition &definition);

/// There are several where IREE has changed the operands.
std::vector<const Definition *> definitionsOf(std::string_view operation);

/// The forms of an operation that lists parameters in braces, each followed by `each`.
std::vector<std::string> parameterForms(std::string_view before, std::string_view each,
                                        std::string_view after);

/// `util`, `flow`, and the `hal` operations on tensors.
const Definitions &flowDefinitions();
const Definitions &streamDefinitions();
/// The host's `hal` operations.
const Definitions &halDefinitions();
/// What a dispatch holds.
const Definitions &dispatchDefinitions();
/// `amdgpu` and `rocdl`.
const Definitions &amdDefinitions();

} // namespace irscope::iree
