#include "core/query/source/llvm/CarriedLocations.h"

#include "core/ir/LineIndex.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmLocations.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/query/diff/Diff.h"
#include "core/trace/LlvmUnits.h"

#include <unordered_map>

namespace irscope {
namespace {

constexpr int64_t maxComparedBytes = 32 << 20;

/// Null for one that is not known. The empty location is known to be no line.
using Location = std::shared_ptr<const SourceLocation>;

struct ModuleNodes {
  explicit ModuleNodes(std::string metadata) : text(std::move(metadata)), nodes(text) {}
  std::string text;
  LlvmDebugNodes nodes;
};

/// A function's text, and the location that each line spells.
struct Version {
  std::string text;
  std::vector<Location> locations;
};

/// A dump of the module, and each function's distinct dumps from there to the stage.
struct Route {
  UnitPtr module;
  std::unordered_map<std::string_view, std::vector<UnitPtr>> versions;

  explicit Route(const std::vector<DumpRecord> &dumps) {
    if (dumps.empty() || !dumps.front().unit || !dumps.front().unit->isModule())
      return;
    module = dumps.front().unit;
    for (const UnitPtr &function : module->children)
      versions[function->symbol] = {function};
    for (const DumpRecord &dump : std::span(dumps).subspan(1))
      for (const UnitPtr &function : dump.unit ? functionsOf(dump.unit) : std::span<UnitPtr>())
        if (const auto own = versions.find(function->symbol);
            own != versions.end() && own->second.back()->id != function->id)
          own->second.push_back(function);
  }
};

std::string_view opcodeOf(std::string_view line) {
  LlvmLexer lexer(line);
  Token token = lexer.next();
  while (token.kind == TokenKind::Value || token.is("=") || token.text.ends_with("tail"))
    token = lexer.next();
  return token.text;
}

/// The pairs of lines, from 0, that hold one instruction. Jumps all look alike, so one with
/// another target is taken for another.
Result<std::vector<std::pair<size_t, size_t>>> pairLines(std::string_view from,
                                                         std::string_view to) {
  std::vector<std::pair<size_t, size_t>> pairs;
  for (const DiffRow &row : TRY(diffTexts(from, to, DiffMode::Structural, Language::Llvm)).rows)
    if (row.before.number != 0 && row.after.number != 0 &&
        opcodeOf(row.before.text) == opcodeOf(row.after.text) &&
        (row.kind == RowKind::Same || row.after.text.find("br label ") == std::string::npos))
      pairs.emplace_back(row.before.number - 1, row.after.number - 1);
  return pairs;
}

/// Lines that share a node share a location, so those that stayed speak for the new ones.
Result<Version> step(const Version &from, std::string text) {
  Version to{std::move(text)};
  const std::vector<std::string_view> lines = splitLines(to.text);
  to.locations.resize(lines.size());
  std::unordered_map<std::string_view, Location> ofNode;
  for (const auto [earlier, later] : TRY(pairLines(from.text, to.text)))
    if (const Location &location = to.locations[later] = from.locations[earlier]) {
      Location &agreed = ofNode.try_emplace(debugNodeIn(lines[later]), location).first->second;
      if (agreed && *agreed != *location)
        agreed = nullptr;
    }
  // A function that was spliced into its module has lost all its numbers.
  if (to.text.find("!dbg") != std::string::npos)
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view node = debugNodeIn(lines[i]);
      to.locations[i] = node.empty() ? nullptr : ofNode[node];
    }
  return to;
}

class Carrier {
public:
  explicit Carrier(const PieceStore &pieces) : pieces_(pieces) {}

  /// One for each line of `text`, or none.
  Result<std::vector<Location>> carry(const Route &route, std::string_view function,
                                      std::string_view text) {
    const auto versions = route.versions.find(function);
    if (versions == route.versions.end() || bytesLeft_ < 0)
      return {};
    Version version = TRY(inModule(*route.module, *versions->second.front()));
    if (std::ranges::all_of(version.locations, std::logical_not()))
      return {};
    for (const UnitPtr &unit : std::span(versions->second).subspan(1)) {
      bytesLeft_ -= std::ssize(version.text);
      if (bytesLeft_ < 0)
        return {};
      version = TRY(step(version, TRY(pieces_.read(*unit))));
    }
    bytesLeft_ -= std::ssize(text);
    return TRY(step(version, std::string(text))).locations;
  }

private:
  Result<Version> inModule(const Unit &module, const Unit &function) const {
    const std::shared_ptr<const ModuleNodes> metadata = TRY(pieces_.derived().get<ModuleNodes>(
        module.tail, [&]() -> Result<std::shared_ptr<ModuleNodes>> {
          return std::make_shared<ModuleNodes>(TRY(pieces_.read(module.tail)));
        }));
    Version version{TRY(pieces_.read(function))};
    for (const std::string_view line : splitLines(version.text)) {
      const std::string_view node = debugNodeIn(line);
      version.locations.push_back(
          node.empty() ? nullptr : std::make_shared<SourceLocation>(metadata->nodes.resolve(node)));
    }
    return version;
  }

  const PieceStore &pieces_;
  int64_t bytesLeft_ = maxComparedBytes;
};

bool hasLocation(const TextLocations &locations, int firstLine, size_t lineCount) {
  for (size_t i = 0; i < lineCount; ++i)
    if (locations.anyOfLine(firstLine + static_cast<int>(i)))
      return true;
  return false;
}

} // namespace

Result<void> carryLlvmLocations(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                                std::string_view text, TextLocations &locations) {
  if (stage.language != Language::Llvm || snapshot.path.empty() ||
      (locations.spellings.empty() && locations.tableLines.empty()))
    return {};
  std::vector<LlvmFunction> functions = outlineLlvm(text).functions;
  if (functions.empty())
    functions.push_back({.name = stage.symbol, .text = text, .hasBody = true});
  std::vector<DumpRecord> later = TRY(trace.dumpsAfter(snapshot.dump));
  std::ranges::reverse(later);
  const Route forward(TRY(trace.dumpsInForce(snapshot.dump)));
  const Route backward(later);

  const LineIndex index(text);
  Carrier carrier(trace.pieces());
  for (const LlvmFunction &function : functions) {
    const int firstLine = index.lineOf(function.text);
    const std::vector<std::string_view> lines = splitLines(function.text);
    if (!function.hasBody || hasLocation(locations, firstLine, lines.size()))
      continue;
    std::vector<Location> first = TRY(carrier.carry(forward, function.name, function.text));
    std::vector<Location> second = TRY(carrier.carry(backward, function.name, function.text));
    first.resize(lines.size());
    second.resize(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      const Location &location = first[i] ? first[i] : second[i];
      if (!location || (second[i] && *second[i] != *location))
        continue;
      const int place = locations.add(*location);
      size_t start = i;
      while (start > 0 && continuesInstruction(lines[start]))
        --start;
      for (; start <= i; ++start)
        locations.assign(firstLine + static_cast<int>(start), place);
      locations.isInferred = true;
    }
  }
  return {};
}

} // namespace irscope
