#include "parser/split/mlir/MlirSplitter.h"

#include "core/ir/mlir/Definitions.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr uint32_t inheritedFlags = Unit::UsesAliases | Unit::ElidesConstants | Unit::SkipsRegions;

bool isModuleLike(const Operation &op) {
  return op.name == "module" || op.name.ends_with(".module");
}

void noteKinds(const Operation &op, OperationKinds &kinds) {
  kinds.set(hashText(op.name) % kinds.size());
  for (const Region &region : op.regions)
    for (const Operation &inner : region.operations)
      noteKinds(inner, kinds);
}

class UnitBuilder {
public:
  using StandIns = decltype(AbridgedDump::standIns);

  UnitBuilder(std::string_view text, const StandIns &standIns, TraceWriter &writer,
              KnownUnits &known)
      : text_(text), standIns_(standIns), writer_(writer), known_(known) {}

  /// Also fails with BadInput where a stand-in is no child of a container.
  Result<SplitDump> split(bool asModule) {
    outline_ = TRY(outlineMlir(text_));
    const std::vector<Operation> &operations = outline_.operations;
    if (operations.empty() || !startLines(operations))
      return fail(ErrorKind::BadInput, "no operation follows the header");

    const size_t end = lineEndOf(operations.back().tokens.end - 1);
    const bool alone = operations.size() == 1 && (!asModule || isModuleLike(operations.front()));
    SplitDump dump;
    dump.margins.prologue = TRY(store(0, lineStartOf(operations[0].tokens.begin)));
    dump.unit = TRY(alone ? build(operations.front(), end, false) : buildImplicitModule(end));
    dump.margins.epilogue = TRY(store(end, text_.size()));
    dump.hasDefinitions = !outline_.aliases.empty() || outline_.resources.end != 0;
    dump.spacedLikeRoot = std::ranges::count(text_.substr(end), '\n') >= 2;
    dump.operationKinds = kinds_;
    return dump;
  }

private:
  size_t lineStartOf(size_t token) const {
    const size_t lineEnd = text_.rfind('\n', offsetIn(text_, outline_.tokens[token].text));
    return lineEnd == std::string_view::npos ? 0 : lineEnd + 1;
  }

  size_t lineEndOf(size_t token) const {
    const size_t lineEnd = text_.find('\n', offsetIn(text_, outline_.tokens[token].text));
    return lineEnd == std::string_view::npos ? text_.size() : lineEnd + 1;
  }

  /// The unit of `op`, whose lines end at the byte `end`.
  Result<UnitPtr> build(const Operation &op, size_t end, bool isChild) {
    std::string_view name = op.name;
    name.remove_prefix(name.starts_with("builtin.") ? name.find('.') + 1 : 0);
    Unit unit{.operation = std::string(name), .symbol = op.hasResults() ? "" : op.symbol};
    unit.flags = op.generic ? Unit::Generic : 0U;
    const size_t begin = lineStartOf(op.tokens.begin);
    if (!isContainer(op)) {
      unit.flags |= flagsOf(op.tokens);
      unit.head = TRY(store(begin, end));
      OperationKinds kinds;
      noteKinds(op, kinds);
      kinds_ |= kinds;
      UnitPtr stored = TRY(writer_.add(std::move(unit)));
      if (isChild)
        known_.remember(text_.substr(begin, end - begin), stored, !op.regions.empty(), kinds);
      return stored;
    }

    kinds_.set(hashText(op.name) % kinds_.size());
    const Region &region = op.regions.front();
    const size_t close = region.tokens.end - 1;
    const TokenRange head{op.tokens.begin,
                          region.operations.empty() ? close : region.operations[0].tokens.begin};
    unit.flags |= Unit::Container | flagsOf(head) | flagsOf({close, op.tokens.end});
    if (namesValues(head) || std::ranges::any_of(region.operations, &Operation::hasResults))
      unit.flags |= Unit::SharesValues;
    unit.head = TRY(store(begin, lineStartOf(head.end)));
    TRY(addChildren(unit, region.operations, lineStartOf(close)));
    unit.tail = TRY(store(lineStartOf(close), end));
    return writer_.add(std::move(unit));
  }

  /// The module that a file of several operations implies.
  Result<UnitPtr> buildImplicitModule(size_t end) {
    Unit unit{.operation = "module", .flags = Unit::Container | Unit::SharesValues};
    TRY(addChildren(unit, outline_.operations, end));
    return writer_.add(std::move(unit));
  }

  Result<PieceId> store(size_t begin, size_t end) {
    const auto next = standIns_.lower_bound(begin);
    if ((next != standIns_.end() && next->first < end) ||
        (next != standIns_.begin() && std::prev(next)->second.end > begin))
      return fail(ErrorKind::BadInput, "a known unit stands within another");
    return writer_.pieces().add(text_.substr(begin, end - begin));
  }

  /// Units are cut at line starts.
  bool startLines(const std::vector<Operation> &operations) const {
    return std::ranges::all_of(operations, [&](const Operation &op) {
      return outline_.tokens[op.tokens.begin].startsLine;
    });
  }

  Result<void> addChildren(Unit &unit, const std::vector<Operation> &operations, size_t end) {
    for (size_t i = 0; i < operations.size(); ++i) {
      const size_t childEnd =
          i + 1 == operations.size() ? end : lineStartOf(operations[i + 1].tokens.begin);
      const auto standIn = standIns_.find(lineStartOf(operations[i].tokens.begin));
      if (standIn == standIns_.end() || standIn->second.end != childEnd) {
        unit.children.push_back(TRY(build(operations[i], childEnd, true)));
        continue;
      }
      const AbridgedDump::StandIn &run = standIn->second;
      unit.children.insert(unit.children.end(), run.units.begin(), run.units.end());
      kinds_ |= run.kinds;
    }
    for (const UnitPtr &child : unit.children)
      unit.flags |= child->flags & inheritedFlags;
    return {};
  }

  bool namesValues(TokenRange range) const {
    return std::ranges::any_of(outline_.tokensOf(range),
                               [](const Token &token) { return token.kind == TokenKind::Value; });
  }

  /// Whether passes may run on the operations inside `op`.
  bool isContainer(const Operation &op) const {
    if (op.regions.size() != 1 || op.hasResults())
      return false;
    const Region &region = op.regions.front();
    const Token &close = outline_.tokens[region.tokens.end - 1];
    if (region.labels.size() > 1 || !close.is("}") || !close.startsLine ||
        !startLines(region.operations))
      return false;
    // CIRCT's `hw.module @m(%a)` is a function in all but name.
    if (isModuleLike(op) && !namesValues({op.tokens.begin, region.tokens.begin}))
      return true;
    return std::ranges::any_of(region.operations, [](const Operation &child) {
      return !child.regions.empty() && !child.hasResults() &&
             (!child.symbol.empty() || isModuleLike(child));
    });
  }

  uint32_t flagsOf(TokenRange range) const {
    const std::span<const Token> tokens = outline_.tokensOf(range);
    const Token none;
    uint32_t flags = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Token &next = i + 1 < tokens.size() ? tokens[i + 1] : none;
      if (looksLikeAlias(tokens[i], next))
        flags |= Unit::UsesAliases;
      else if (tokens[i].is("__elided__") || tokens[i].is("\"elided_large_const\""))
        flags |= Unit::ElidesConstants;
      else if (tokens[i].is("{") && next.is("."))
        flags |= Unit::SkipsRegions;
    }
    return flags;
  }

  std::string_view text_;
  const StandIns &standIns_;
  TraceWriter &writer_;
  KnownUnits &known_;
  Outline outline_;
  OperationKinds kinds_;
};

} // namespace

Result<SplitDump> MlirSplitter::split(std::string_view text, bool asModule) {
  if (const std::optional<AbridgedDump> abridged = known_.abridge(text)) {
    Result<SplitDump> dump =
        UnitBuilder(abridged->text, abridged->standIns, writer_, known_).split(asModule);
    if (dump || dump.error().kind != ErrorKind::BadInput)
      return dump;
  }
  return UnitBuilder(text, {}, writer_, known_).split(asModule);
}

} // namespace irscope
