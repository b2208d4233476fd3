#include "parser/source/LogCleaner.h"

#include "parser/source/Decorations.h"
#include "parser/source/Indentation.h"
#include "parser/source/LineLayout.h"
#include "parser/source/Markup.h"
#include "parser/source/StringLiterals.h"
#include "parser/source/TerminalCodes.h"
#include "parser/source/TextDecoder.h"

namespace irscope {
namespace {

/// The filters see the same blocks however the bytes arrive, so they reach the same conclusions.
constexpr size_t blockBytes = 128 << 10;

} // namespace

LogCleaner::LogCleaner(Sink sink, const Notice &onWarning)
    : sink_(std::move(sink)), decoder_(std::make_unique<TextDecoder>()) {
  // From the outside in: the last thing done to a log is the first to undo.
  filters_.push_back(std::make_unique<ChosenFilter>([](std::string_view sample) {
    std::unique_ptr<TextFilter> markup = readMarkup(sample);
    return markup ? std::move(markup) : readStringLiterals(sample);
  }));
  filters_.push_back(std::make_unique<TerminalCodes>());
  filters_.push_back(std::make_unique<WholeLines>());
  filters_.push_back(std::make_unique<Decorations>());
  filters_.push_back(std::make_unique<ChosenFilter>([onWarning](std::string_view sample) {
    return std::make_unique<Layout>(sample, onWarning);
  }));
  filters_.push_back(std::make_unique<ChosenFilter>(
      [](std::string_view sample) { return std::make_unique<Indentation>(sample); }));
}

LogCleaner::~LogCleaner() = default;

Result<void> LogCleaner::feed(std::string_view bytes) {
  while (bytes_.size() + bytes.size() >= blockBytes) {
    const std::string_view rest = bytes.substr(0, blockBytes - bytes_.size());
    bytes.remove_prefix(rest.size());
    TRY(clean(bytes_.empty() ? rest : std::string_view(bytes_ += rest), false));
    bytes_.clear();
  }
  bytes_ += bytes;
  return {};
}

Result<void> LogCleaner::finish() {
  return clean(bytes_, true);
}

Result<void> LogCleaner::clean(std::string_view block, bool atEnd) {
  std::string_view text = decoder_->decode(block);
  for (const std::unique_ptr<TextFilter> &filter : filters_)
    text = filter->apply(text, atEnd);
  return text.empty() ? Result<void>() : sink_(text);
}

} // namespace irscope
