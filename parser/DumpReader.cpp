#include "parser/DumpReader.h"

#include "core/analysis/llvm/LlvmUnits.h"
#include "core/analysis/mlir/UnitSplitter.h"

namespace irscope {

Result<SplitDump> DumpReader::read(std::string_view body, Language language) {
  ContentHash hash = ContentHash::of(body);
  hash.high += static_cast<uint64_t>(language);
  if (const auto found = seen_.find(hash); found != seen_.end())
    return found->second;
  return seen_.emplace(hash, TRY(readFile(body, language, false))).first->second;
}

Result<SplitDump> DumpReader::readFile(std::string_view text, Language language, bool asModule) {
  if (language == Language::Ptx)
    return SplitDump{
        .unit = TRY(writer_.add({.operation = "module", .head = TRY(writer_.pieces().add(text))}))};
  Result<SplitDump> dump = language == Language::Mlir ? splitMlir(text, writer_, asModule)
                                                      : splitLlvm(text, writer_, asModule);
  if (!dump && dump.error().kind == ErrorKind::BadInput)
    return keepUnread(text, dump.error().message);
  return dump;
}

Result<SplitDump> DumpReader::keepUnread(std::string_view body, std::string problem) {
  return SplitDump{.margins = {TRY(writer_.pieces().add(body))}, .problem = std::move(problem)};
}

} // namespace irscope
