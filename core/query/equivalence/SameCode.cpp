#include "core/query/equivalence/SameCode.h"

#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/ir/mlir/MlirCanonical.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

/// A module's target, types, globals and attribute groups, in any order. Its metadata is left out,
/// since that names the source file and the compiler's version.
uint64_t digestOfModule(std::string_view text) {
  uint64_t digest = 0;
  for (const std::string_view line : splitLines(text))
    if (!line.starts_with('!') && !line.starts_with("source_filename"))
      digest += spellingOf(line);
  return digest;
}

Result<std::optional<bool>> isSameMlir(std::string_view a, std::string_view b) {
  const Outline first = TRY(outlineMlir(a));
  const Outline second = TRY(outlineMlir(b));
  if (!first.operations.empty() && !second.operations.empty() &&
      first.operations.front().generic != second.operations.front().generic)
    return std::nullopt;
  return TRY(compareOperations(a, Definitions(first), b, Definitions(second))) !=
         Equivalence::Different;
}

} // namespace

Result<std::optional<bool>> isSameCode(std::string_view a, std::string_view b, Language language) {
  if (a == b || a.empty() || b.empty())
    return a == b;
  if (language == Language::Mlir)
    return isSameMlir(a, b);
  if (language != Language::Llvm)
    return std::ranges::equal(splitLines(trim(a)), splitLines(trim(b)), {}, withoutSlotIndex,
                              withoutSlotIndex);
  return startsLlvmModule(a) ? digestOfModule(a) == digestOfModule(b)
                             : LlvmForm::of(a).code == LlvmForm::of(b).code;
}

} // namespace irscope
