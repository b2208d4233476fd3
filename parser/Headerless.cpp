#include "parser/Headerless.h"

#include "core/Text.h"
#include "core/ir/Outline.h"
#include "parser/MlirBody.h"

namespace irscope {
namespace {

constexpr size_t sampleBytes = 4096;

bool isBinary(std::string_view text) {
  return text.substr(0, sampleBytes).find('\0') != std::string_view::npos;
}

} // namespace

bool isBareMlir(std::string_view text) {
  if (isBinary(text))
    return false;
  // The start settles it, and a large file of something else is not worth outlining.
  const std::string_view start = text.substr(0, 16 << 20);
  const Result<Outline> outline = outlineMlir(start);
  if (!outline)
    return true;
  if (outline->operations.empty())
    return false;
  const Operation &first = outline->operations.front();
  return startsOperation(outline->textOf(first.tokens)) &&
         (!first.regions.empty() || !first.symbol.empty() || first.generic);
}

std::string explainHeaderless(std::string_view text) {
  constexpr std::string_view advice =
      "Make a log with --mlir-print-ir-after-all, and save standard error: 2> passes.log";
  if (trim(text).empty())
    return fmt::format("the file is empty. {}", advice);
  if (isBinary(text))
    return "this is not UTF-8 text. If the log is compressed or in UTF-16, convert it first";
  if (text.find("*** IR Dump ") != std::string_view::npos)
    return "its `*** IR Dump` headers are not read yet: irscope reads the logs of MLIR 14 and "
           "later";

  constexpr size_t shownLines = 3;
  constexpr size_t shownColumns = 100;
  std::string message = "found no IR dump and no MLIR. The file starts:\n";
  const std::vector<std::string_view> lines = splitLines(trim(text.substr(0, sampleBytes)));
  for (size_t i = 0; i < std::min(lines.size(), shownLines); ++i)
    message += fmt::format("  | {}\n", lines[i].substr(0, shownColumns));
  return message += advice;
}

} // namespace irscope
