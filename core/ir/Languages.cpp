#include "core/ir/IrLanguage.h"
#include "core/ir/llvm/LlvmLanguage.h"
#include "core/ir/mlir/MlirLanguage.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/ir/ptx/PtxLanguage.h"

#include <algorithm>

namespace irscope {
namespace {

/// Diagnostics and other output. A diff marks its changes by MLIR's tokens.
class PlainText : public LexedBy<MlirLexer> {
public:
  PlainText() : LexedBy({.id = Language::Plain, .title = "text"}) {}

  bool recognizes(std::string_view /*start*/) const override { return false; }
};

using Languages = std::array<const IrLanguage *, languageNames.size()>;

/// In the order in which they are asked to recognize a file.
const Languages &languages() {
  static const PlainText plainText;
  static const auto all = std::to_array<const IrLanguage *>(
      {&machineLanguage(), &ptxLanguage(), &llvmLanguage(), &mlirLanguage(), &plainText});
  return all;
}

} // namespace

const IrLanguage &irLanguage(Language language) {
  return **std::ranges::find(languages(), language, &IrLanguage::id);
}

std::optional<Language> recognizeLanguage(std::string_view start) {
  for (const IrLanguage *language : languages())
    if (language->recognizes(start))
      return language->id;
  return std::nullopt;
}

} // namespace irscope
