#include "core/analysis/llvm/LlvmText.h"

#include "core/Text.h"
#include "core/analysis/llvm/LlvmModule.h"
#include "core/analysis/llvm/LlvmUnits.h"
#include "core/ir/LlvmCanonical.h"
#include "core/ir/LlvmMeanings.h"
#include "core/ir/LlvmOutline.h"
#include "core/ir/Token.h"

#include <algorithm>

namespace irscope {
namespace {

/// Past this many pairs of blocks, a loop is compared with its whole function.
constexpr size_t maxBlockPairs = 1 << 20;

std::string sideOfChanges(std::string_view changes, Side side) {
  std::string text;
  for (const std::string_view line : splitLines(changes))
    if (!line.starts_with(side == Side::Before ? '+' : '-'))
      text.append(line.substr(line.empty() || line.starts_with("***") ? 0 : 1)) += '\n';
  return text;
}

/// One after the other, with a blank line between.
Result<std::string> join(const PieceStore &pieces, std::span<const UnitPtr> units, Side side) {
  std::string joined;
  for (const UnitPtr &unit : units) {
    const std::string text = TRY(pieces.read(*unit));
    const std::string shown =
        unit->operation == llvm_unit::changes ? sideOfChanges(text, side) : text;
    const std::string_view code = trim(shown);
    // The first line keeps its indentation.
    const size_t lineStart = code.empty() ? 0 : shown.rfind('\n', offsetIn(shown, code)) + 1;
    const size_t end = code.empty() ? 0 : offsetIn(shown, code) + code.size();
    joined += (joined.empty() ? "" : "\n") + shown.substr(lineStart, end - lineStart) + '\n';
  }
  return joined;
}

/// The shapes of a block's lines and the spelling of its first, sorted.
std::vector<uint64_t> traitsOf(std::string_view block) {
  const std::vector<std::string_view> lines = splitLines(block);
  std::vector<uint64_t> traits{spellingOf(lines.front())};
  for (const std::string_view line : lines)
    traits.insert(traits.end(), {shapeOf(line), spellingOf(line)});
  std::ranges::sort(traits);
  return traits;
}

} // namespace

Result<std::string> llvmText(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                             Side side, Extent extent, bool forDiff) {
  const PieceStore &pieces = trace.pieces();
  if (extent == Extent::Unit && !snapshot.path.empty())
    return join(pieces, snapshot.units, side);
  const LlvmProgram program = TRY(LlvmProgram::at(trace, snapshot));
  if (stage.language == Language::Machine)
    return join(pieces, program.machineFunctions, side);

  const Result<void> upToDate = checkUpToDate(pieces, program, !forDiff);
  if (!upToDate && upToDate.error().kind != ErrorKind::Unsupported)
    return tl::unexpected(upToDate.error());
  const std::string caveat = upToDate ? "" : "; Out of date: " + upToDate.error().message + '\n';
  if (!forDiff)
    return caveat + TRY(assembleModule(trace, program, snapshot.dump)).text;
  std::vector<UnitPtr> functions;
  functions.reserve(program.functions.size());
  for (const LlvmProgram::Function &function : program.functions)
    functions.push_back(function.unit);
  const Unit margins = program.module ? *program.module : Unit();
  const bool spliced = functions != margins.children;
  return std::string(spliced ? splicedNote : "") + caveat + TRY(pieces.read(margins.head)) +
         TRY(join(pieces, functions, side)) + '\n' + TRY(pieces.read(margins.tail));
}

std::string loopAsIn(std::string_view function, std::string_view loop) {
  const std::vector<std::string_view> own = splitBlocks(function);
  const std::vector<std::string_view> wanted = splitBlocks(loop);
  if (own.size() * wanted.size() > maxBlockPairs)
    return std::string(function);
  std::vector<std::vector<uint64_t>> ownTraits;
  std::ranges::transform(own, std::back_inserter(ownTraits), traitsOf);

  // The likeliest pairs are taken first, and each block only once.
  std::vector<std::tuple<double, size_t, size_t>> pairs;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::vector<uint64_t> traits = traitsOf(wanted[i]);
    for (size_t j = 0; j < own.size(); ++j) {
      std::vector<uint64_t> common;
      std::ranges::set_intersection(traits, ownTraits[j], std::back_inserter(common));
      if (common.size() > 1)
        pairs.emplace_back(-1.0 * common.size() / (traits.size() + ownTraits[j].size()), i, j);
    }
  }
  std::ranges::sort(pairs);
  std::vector<std::string_view> chosen(wanted.size());
  std::vector<bool> taken(own.size());
  for (const auto &[unlikeness, i, j] : pairs)
    if (chosen[i].empty() && !taken[j]) {
      chosen[i] = own[j];
      taken[j] = true;
    }

  std::string text;
  size_t copied = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const size_t start = offsetIn(loop, wanted[i]);
    text.append(loop.substr(copied, start - copied)).append(chosen[i]);
    copied = start + wanted[i].size();
  }
  return text.append(loop.substr(copied));
}

} // namespace irscope
