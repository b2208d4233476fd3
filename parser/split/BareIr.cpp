#include "parser/split/BareIr.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Text.h"
#include "parser/split/Mixing.h"

namespace irscope {
namespace {

constexpr size_t sampleBytes = 4096;

bool isBinary(std::string_view text) {
  return text.substr(0, sampleBytes).find('\0') != std::string_view::npos;
}

} // namespace

std::optional<Language> languageOfBareIr(std::string_view text) {
  text = text.substr(0, examinedBytes);
  return isBinary(text) ? std::nullopt : recognizeLanguage(text);
}

std::string explainNoIr(std::string_view text) {
  constexpr std::string_view advice =
      "Put your compile after `irscope record -o run.irdb --` to record it. To make a log, save "
      "standard error (2> passes.log) with --mlir-print-ir-after-all for MLIR, "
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
