#include "ui/reports/OutlinePane.h"

#include "actions/text/TypedText.h"
#include "core/ir/BriefName.h"
#include "core/ir/IrLanguage.h"
#include "ui/code/CodeView.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"

#include <QLineEdit>

namespace irscope::ui {
namespace {

using Entry = OutlinePane::Entry;

Result<std::vector<Entry>> outlineOf(const Document &document, const std::string &filter) {
  std::vector<Entry> entries;
  size_t row = 0;
  for (SymbolEntry &symbol :
       TRY(irLanguage(document.language).listSymbols(document.text(Side::After)))) {
    while (document.diff.rows[row].after.number != symbol.line)
      ++row;
    entries.push_back({std::move(symbol), row});
  }
  for (size_t index = 0; index < entries.size(); ++index) {
    const size_t end = index + 1 < entries.size() ? entries[index + 1].row : SIZE_MAX;
    const auto hunk =
        std::ranges::upper_bound(document.hunks, entries[index].row, {}, &RowRange::end);
    entries[index].changed = hunk != document.hunks.end() && hunk->begin < end;
  }
  std::erase_if(entries, [&](const Entry &entry) {
    return !filter.empty() && findTyped(entry.symbol.symbol, filter) == std::string::npos &&
           findTyped(briefName(entry.symbol.symbol), filter) == std::string::npos;
  });
  return entries;
}

} // namespace

OutlinePane::OutlinePane(CodeView &code)
    : Pane("Outline"), code_(code), filter_(fieldOf("outlineFilter", "Filter")),
      list_(new Listing("outline", {{}, {{}, Column::Kind::Text, 12}})) {
  setContent(list_, {filter_});
  setFocusProxy(filter_);
  connect(&code, &CodeView::documentChanged, this, [this] {
    entries_.clear();
    list_->setRemark({});
    invalidate();
  });
  connect(filter_, &QLineEdit::textChanged, this, &OutlinePane::invalidate);
  const auto reveal = [this](int row) {
    if (row < std::ssize(entries_))
      code_.reveal({entries_[row].row});
  };
  connect(list_, &Listing::rowChosen, this, reveal);
  connect(filter_, &QLineEdit::returnPressed, this, [reveal] { reveal(0); });
}

void OutlinePane::refresh() {
  worker().submit<std::vector<Entry>>(
      [document = code_.sharedDocument(), filter = filter_->text().toStdString()](
          const std::stop_token &) { return outlineOf(*document, filter); },
      [this](Result<std::vector<Entry>> entries) {
        entries_ = entries ? std::move(*entries) : std::vector<Entry>();
        if (entries_.empty())
          return entries ? list_->setRemark("No symbols") : list_->setFailure(entries.error());
        list_->setRows(entries_.size(), [this](int row, int column) -> Cell {
          const auto &[symbol, place, changed] = entries_[row];
          if (column == 1)
            return {displayText(symbol.operation), Tone::Neutral};
          return {QString(3 * symbol.depth, ' ') +
                      (symbol.symbol.empty() ? "(no name)"
                                             : '@' + displayText(briefName(symbol.symbol))),
                  changed ? std::optional(Tone::Info) : std::nullopt};
        });
      });
}

} // namespace irscope::ui
