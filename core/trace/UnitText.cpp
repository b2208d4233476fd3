#include "core/trace/UnitText.h"

#include "core/support/Indent.h"
#include "core/support/Text.h"

namespace irscope {
namespace {

void appendIndented(std::string &out, std::string_view text, size_t depth) {
  const size_t oldIndent = indentOf(text);
  for (const std::string_view line : splitLines(text)) {
    if (!line.empty())
      out.append(2 * depth, ' ').append(line.substr(std::min(oldIndent, indentOf(line))));
    out += '\n';
  }
}

Result<void> appendUnit(std::string &out, const PieceStore &pieces, const Unit &unit, size_t depth,
                        bool inModule) {
  std::string head = TRY(pieces.read(unit.head));
  // Only the top level and a builtin module let `builtin.` go unsaid.
  if (!inModule && trim(head).starts_with("module"))
    head.insert(head.find("module"), "builtin.");
  appendIndented(out, head, depth);
  for (const UnitPtr &child : unit.children)
    TRY(appendUnit(out, pieces, *child, head.empty() ? depth : depth + 1, unit.isModule()));
  appendIndented(out, TRY(pieces.read(unit.tail)), depth);
  return {};
}

} // namespace

Result<std::string> renderUnit(const PieceStore &pieces, const Unit &unit, size_t depth) {
  std::string text;
  TRY(appendUnit(text, pieces, unit, depth, true));
  return text;
}

Result<std::shared_ptr<const MarginDefinitions>>
MarginDefinitions::read(const PieceStore &pieces, const PrologueEpilogue &margins) {
  const uint64_t key = (uint64_t{margins.prologue} << 32) | margins.epilogue;
  return pieces.derived().get<MarginDefinitions>(
      key, [&]() -> Result<std::shared_ptr<MarginDefinitions>> {
        auto loaded = std::make_shared<MarginDefinitions>();
        loaded->text_ = TRY(pieces.read(margins.prologue));
        loaded->text_ += TRY(pieces.read(margins.epilogue));
        loaded->outline_ = TRY(outlineMlir(loaded->text_));
        loaded->definitions_.emplace(loaded->outline_);
        return loaded;
      });
}

} // namespace irscope
