#include "parser/split/llvm/LlvmSplitter.h"

#include "core/ir/llvm/LlvmOutline.h"
#include "core/support/Text.h"

namespace irscope {
namespace {

Result<UnitPtr> storeLeaf(std::string_view kind, std::string_view name, std::string_view text,
                          TraceWriter &writer) {
  return writer.add({.operation = std::string(kind),
                     .symbol = std::string(name),
                     .head = TRY(writer.pieces().add(text))});
}

Result<UnitPtr> storeFunction(const LlvmFunction &function, TraceWriter &writer) {
  return storeLeaf(function.hasBody ? llvm_unit::function : llvm_unit::declaration, function.name,
                   function.text, writer);
}

bool showsChanges(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\n'), text.size()));
  return text.starts_with("*** IR for function") || text.starts_with('+') ||
         text.starts_with('-') || text.find_first_not_of(' ') == 3 ||
         (text.starts_with(' ') && !text.starts_with(" (loop: ") && !text.starts_with("  "));
}

} // namespace

Result<SplitDump> splitLlvm(std::string_view text, TraceWriter &writer, bool asModule) {
  SplitDump dump;
  if (const std::string_view name = machineFunctionName(text); !name.empty()) {
    dump.unit = TRY(storeLeaf(llvm_unit::machineFunction, name, text, writer));
    return dump;
  }
  if (!asModule && showsChanges(text)) {
    dump.unit = TRY(storeLeaf(llvm_unit::changes, {}, text, writer));
    return dump;
  }

  if (trim(text) == "Printing <null> Function")
    return fail(ErrorKind::BadInput, "{}", noFunction);

  const LlvmOutline outline = outlineLlvm(text);
  const bool isModule = asModule || startsLlvmModule(text);
  if (!isModule && outline.functions.empty()) {
    if (splitBlocks(text).empty())
      return fail(ErrorKind::BadInput, "no IR follows the header");
    dump.unit = TRY(storeLeaf(llvm_unit::loop, {}, text, writer));
    return dump;
  }

  const PieceId head = TRY(writer.pieces().add(outline.head));
  const PieceId tail = TRY(writer.pieces().add(outline.tail));
  if (!isModule && outline.functions.size() == 1) {
    dump.margins = {head, tail};
    dump.unit = TRY(storeFunction(outline.functions.front(), writer));
    return dump;
  }
  Unit unit{.operation = std::string(isModule ? "module" : llvm_unit::scc),
            .flags = Unit::Container,
            .head = head,
            .tail = tail};
  for (const LlvmFunction &function : outline.functions) {
    unit.children.push_back(TRY(storeFunction(function, writer)));
    if (!isModule)
      unit.symbol += (unit.symbol.empty() ? "" : ", ") + function.name;
  }
  dump.unit = TRY(writer.add(std::move(unit)));
  return dump;
}

const UnitPath &llvmPathOf(const LoggedDump &dump) {
  static const UnitPath whole;
  static const UnitPath part{0};
  return dump.body->unit && dump.body->unit->isModule() ? whole : part;
}

} // namespace irscope
