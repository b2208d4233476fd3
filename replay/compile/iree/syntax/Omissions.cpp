#include "replay/compile/iree/syntax/Omissions.h"

#include <algorithm>

namespace irscope::iree {
namespace {

struct Omission {
  /// The name of the operation, or one of its tokens, starts with one of these.
  std::vector<std::string_view> starts;
  Caveat caveat;
  /// Narrows it further, where it is not null.
  bool (*applies)(Tokens) = nullptr;
};

/// As in `-> %0{%size}` and `-> (%0 as !stream.resource<*>{%size}, ...)`.
bool hasTiedResult(Tokens tokens) {
  tokens = tokens.subspan(std::min(findOutsideBrackets(tokens, "->") + 1, tokens.size()));
  if (!tokens.empty() && tokens[0].is("("))
    tokens = tokens.subspan(1);
  return std::ranges::any_of(splitAtCommas(tokens), [](Tokens result) {
    const size_t in = findOutsideBrackets(result, "in");
    result = result.subspan(in < result.size() ? in + 1 : 0);
    return !result.empty() && result[0].kind == TokenKind::Value;
  });
}

bool hasSeveralSlices(Tokens tokens) {
  return std::ranges::count(tokens, "[", &Token::text) > 1;
}

const std::vector<Omission> &omissions() {
  static const Caveat copiesTiedResults{
      CaveatKind::Redone,
      "the replay copies each resource that is written in place, which hides a missing clone",
      {"stream.async.clone", "iree-stream-materialize-copy-on-write",
       "iree-stream-elide-async-copies", "iree-stream-emplace-allocations"}};
  static const std::vector<Omission> all{
      {{"stream.timepoint.", "!stream.timepoint"},
       {CaveatKind::Dropped,
        "the replay drops timepoints and runs the operations in order, which hides a missing wait",
        {"stream.timepoint", "await("}}},
      {{"hal.fence.", "!hal.fence", "hal.tensor.barrier"},
       {CaveatKind::Dropped,
        "the replay drops fences and runs the operations in order, which hides a missing wait",
        {"hal.fence", "hal.tensor.barrier", " wait("}}},
      {{"stream.async.concurrent", "stream.cmd.concurrent"},
       {CaveatKind::Dropped,
        "the replay runs concurrent operations in order, which hides a race between them",
        {"stream.async.concurrent", "stream.cmd.concurrent", "iree-stream-schedule-concurrency"}}},
      {{"stream.async.fill", "stream.async.update", "stream.async.copy"}, copiesTiedResults},
      {{"stream.async.dispatch"}, copiesTiedResults, hasTiedResult},
      {{"stream.resource.pack"},
       {CaveatKind::Redone,
        "the replay gives each slice of `stream.resource.pack` memory of its own, which hides a "
        "wrong lifetime",
        {"stream.resource.pack", "iree-stream-schedule-allocation"}},
       hasSeveralSlices},
      {{"iree_encoding.", "#iree_encoding."},
       {CaveatKind::Dropped,
        "the replay takes encodings as the identity, which hides a wrong one",
        {"iree_encoding."}}},
      {{"iree_vector_ext.to_layout"},
       {CaveatKind::Dropped,
        "the replay takes vector layouts as the identity, which hides a wrong one",
        {"iree_vector_ext.to_layout", "#iree_vector_ext.nested_layout"}}},
      {{"iree_codegen.swizzle_hint"},
       {CaveatKind::Dropped,
        "the replay takes swizzles as the identity, which hides a wrong one",
        {"iree_codegen.swizzle_hint"}}},
  };
  return all;
}

} // namespace

void noteOmissions(std::string_view operation, Tokens tokens, Caveats &caveats) {
  const auto note = [&](std::string_view word) {
    if (!isIreeDialect(dialectOf(word)))
      return;
    for (const Omission &omission : omissions()) {
      if (std::ranges::any_of(omission.starts,
                              [&](std::string_view start) { return word.starts_with(start); }) &&
          (omission.applies == nullptr || omission.applies(tokens)))
        addCaveat(caveats, omission.caveat);
    }
  };
  note(operation);
  for (const Token &token : tokens) {
    if (token.kind == TokenKind::Type || token.kind == TokenKind::Attribute)
      note(token.text);
  }
}

} // namespace irscope::iree
