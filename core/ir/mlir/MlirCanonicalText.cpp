#include "core/ir/mlir/MlirCanonicalText.h"

#include "core/ir/mlir/MlirCanonical.h"
#include "core/support/Hash.h"

namespace irscope {
namespace {

class MlirCanonicalText : public CanonicalText {
public:
  using CanonicalText::CanonicalText;

  Result<void> prepare() {
    groupByLine(TRY(canonicalAtoms(outline(), definitions_)), outline().resources);
    describeRegion(outline().operations, 0, 0);
    traceValues();
    return {};
  }

  std::span<const Token> aliasValue(const Token &token) const override {
    return definitions_.alias(token);
  }

private:
  void describeRegion(const std::vector<Operation> &operations, uint64_t parent, uint64_t scope) {
    const std::span<CodeLine> code = codeLines();
    for (const Operation &op : operations) {
      const bool definesSymbol = !op.symbol.empty() && !op.regions.empty();
      const uint64_t innerScope = definesSymbol ? mixHash(scope, hashText(op.symbol)) : scope;
      const uint64_t ownShape = code[codeLineOf(op.tokens.begin)].shape;
      // Lowering `func.func` to `llvm.func` keeps the function, and so its arguments.
      const std::string_view name =
          definesSymbol ? op.name.substr(op.name.rfind('.') + 1) : op.name;
      const auto describe = [&](TokenRange range, std::string_view operation, uint64_t outer) {
        for (size_t line = codeLineOf(range.begin); line <= codeLineOf(range.end - 1); ++line) {
          code[line].operation = operation;
          code[line].parent = outer;
          code[line].scope = innerScope;
        }
      };
      size_t next = op.tokens.begin;
      for (const Region &region : op.regions) {
        describe({next, region.tokens.begin + 1}, name,
                 next == op.tokens.begin ? parent : ownShape);
        for (const TokenRange label : region.labels)
          describe(label, "^", ownShape);
        describeRegion(region.operations, ownShape, innerScope);
        next = region.tokens.end - 1;
      }
      describe({next, op.tokens.end}, name, op.regions.empty() ? parent : ownShape);
      // Closing braces look alike and have no users, so their operation tells them apart.
      if (!op.regions.empty())
        code[codeLineOf(next)].users += hashText(name);
    }
  }

  Definitions definitions_{outline()};
};

} // namespace

Result<std::unique_ptr<CanonicalText>> canonicalizeMlir(std::string_view text) {
  auto canonical = std::make_unique<MlirCanonicalText>(text, TRY(outlineMlir(text)));
  TRY(canonical->prepare());
  return canonical;
}

} // namespace irscope
