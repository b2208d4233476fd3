#include "core/ir/mlir/OperationNames.h"

#include <algorithm>

namespace irscope {
namespace {

void countMlir(const std::vector<Operation> &operations, std::string_view enclosing,
               IrLanguage::OperationCounts &counts) {
  for (const Operation &op : operations) {
    const std::string name = fullOperationName(op.name, enclosing);
    ++counts[name];
    for (const Region &region : op.regions)
      countMlir(region.operations, name, counts);
  }
}

class MlirLister {
public:
  MlirLister(std::string_view text, const Outline &outline) : text_(text), outline_(outline) {}

  std::vector<SymbolEntry> list() && {
    add(outline_.operations, 0);
    return std::move(entries_);
  }

private:
  static bool definesSymbol(const Operation &op) {
    return op.name.ends_with("module") || (!op.symbol.empty() && !op.hasResults());
  }

  void add(const std::vector<Operation> &operations, int depth) {
    for (const Operation &op : operations) {
      if (!definesSymbol(op))
        continue;
      const size_t offset = offsetIn(text_, outline_.tokens[op.tokens.begin].text);
      line_ += std::count(text_.begin() + counted_, text_.begin() + offset, '\n');
      counted_ = offset;
      entries_.push_back({line_, depth, std::string(op.name), op.symbol});
      // In a function, `call @g` only looks like a declaration.
      for (const Region &region : op.regions)
        if (op.name.ends_with("module") ||
            std::ranges::any_of(region.operations, [](const Operation &inner) {
              return definesSymbol(inner) && !inner.regions.empty();
            }))
          add(region.operations, depth + 1);
    }
  }

  std::string_view text_;
  const Outline &outline_;
  std::vector<SymbolEntry> entries_;
  size_t counted_ = 0;
  int line_ = 1;
};

} // namespace

std::string fullOperationName(std::string_view name, std::string_view enclosing) {
  if (name.find('.') != std::string_view::npos)
    return std::string(name);
  const bool builtin =
      enclosing.empty() || name == "module" || name == "unrealized_conversion_cast";
  return fmt::format("{}.{}", builtin ? "builtin" : enclosing.substr(0, enclosing.find('.')), name);
}

IrLanguage::OperationCounts countMlirOperations(const Outline &outline) {
  IrLanguage::OperationCounts counts;
  countMlir(outline.operations, {}, counts);
  return counts;
}

std::vector<SymbolEntry> listMlirSymbols(std::string_view text, const Outline &outline) {
  return MlirLister(text, outline).list();
}

} // namespace irscope
