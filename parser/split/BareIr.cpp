#include "parser/split/BareIr.h"

#include "core/ir/llvm/LlvmBody.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/ir/mlir/MlirBody.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/support/Text.h"
#include "parser/split/Mixing.h"

namespace irscope {
namespace {

constexpr size_t sampleBytes = 4096;

bool isBinary(std::string_view text) {
  return text.substr(0, sampleBytes).find('\0') != std::string_view::npos;
}

bool isMlir(std::string_view text) {
  const Result<Outline> outline = outlineMlir(text);
  if (!outline)
    return true;
  if (outline->operations.empty())
    return false;
  const Operation &first = outline->operations.front();
  return startsOperation(outline->textOf(first.tokens)) &&
         (!first.regions.empty() ||
          (first.name.ends_with("module") && outline->textOf(first.tokens).ends_with('}')) ||
          !first.symbol.empty() || first.generic);
}

} // namespace

std::optional<Language> languageOfBareIr(std::string_view text) {
  text = text.substr(0, examinedBytes);
  if (isBinary(text))
    return std::nullopt;
  if (!machineFunctionName(text).empty())
    return Language::Machine;
  for (const std::string_view whole : splitLines(text)) {
    const std::string_view line = trim(whole);
    if (line.starts_with(".version "))
      return Language::Ptx;
    // `%0 = ` and `!alias = ` can start MLIR too.
    const bool ambiguous =
        line.starts_with('!') ||
        (line.starts_with('%') && line.find(" = type ") == std::string_view::npos);
    if (isLlvmEntity(line) && !ambiguous)
      return Language::Llvm;
    if (!line.empty() && line.find_first_of(";/*") != 0)
      break;
  }
  // Only a long run of aliases keeps the first operation out of the first part.
  return isMlir(text.substr(0, 16 * sampleBytes)) || isMlir(text) ? std::optional(Language::Mlir)
                                                                  : std::nullopt;
}

std::string explainNoIr(std::string_view text) {
  constexpr std::string_view advice =
      "To make a log, save standard error (2> passes.log) with --mlir-print-ir-after-all for MLIR, "
      "-print-after-all for opt and llc, -mllvm -print-after-all for clang, or MLIR_ENABLE_DUMP=1 "
      "for Triton";
  text = text.substr(0, examinedBytes);
  if (trim(text).empty())
    return fmt::format("the file is empty. {}", advice);
  if (text.starts_with("BC\xef\xbf\xbd") || (text.starts_with("ML\xef") && isBinary(text)))
    return "this is bitcode; print it as text with llvm-dis or mlir-opt first";
  if (isBinary(text))
    return fmt::format("this is not text, or it is UTF-16 without its byte order mark: convert "
                       "that with iconv -f UTF-16LE. A log may be packed once, with gzip, bzip2, "
                       "xz, zstd or zip. {}",
                       advice);

  constexpr size_t shownLines = 3;
  constexpr size_t shownColumns = 100;
  std::string message = "found no IR dump and no IR. The file starts:\n";
  const std::vector<std::string_view> lines = splitLines(trim(text).substr(0, sampleBytes));
  for (size_t i = 0; i < std::min(lines.size(), shownLines); ++i)
    message += fmt::format("  | {}\n", lines[i].substr(0, shownColumns));
  if (text.find("IR Dump After Pattern Application") != std::string_view::npos)
    message += "Its `After Pattern Application` dumps come from -debug, and are of patterns, not "
               "passes.\n";
  if (const auto line = findMixedLine(text))
    message +=
        fmt::format("From line {}, {}; run one at a time (--mlir-disable-threading for MLIR).\n",
                    *line + 1, mixedText);
  return message += advice;
}

} // namespace irscope
