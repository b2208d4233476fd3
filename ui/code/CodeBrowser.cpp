#include "ui/code/CodeBrowser.h"

#include "core/ir/Demangle.h"
#include "core/ir/References.h"
#include "core/support/Text.h"
#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/common/Theme.h"
#include "ui/common/Widgets.h"

#include <QGuiApplication>
#include <QLineEdit>
#include <QToolTip>

namespace irscope::ui {
namespace {

constexpr size_t mostMatches = 20'000;

struct Mentions {
  QString name;
  std::vector<Place> places;
  std::optional<size_t> definition;
  /// The line of the definition.
  QString quote;
  /// Empty unless the name is a mangled one.
  QString demangled;

  /// The one that covers `place`.
  Place at(const Place &place) const {
    const auto found = std::ranges::find_if(places, [&](const Place &each) {
      return each.row == place.row && each.bytes.end > place.bytes.begin;
    });
    return found == places.end() ? place : *found;
  }
};

Result<Mentions> findMentions(const Document &document, const Place &place) {
  const References found =
      TRY(findReferences(document.text(place.side), document.language,
                         {document.line(place.row, place.side).number, place.bytes.begin}));
  Mentions mentions{.name = displayText(found.name, 60), .definition = found.definition};
  if (found.name.starts_with("@_"))
    if (const std::string plain = demangle(found.name.substr(1)); plain != found.name.substr(1))
      mentions.demangled = displayText(plain, 1500);
  size_t row = 0;
  for (const Mention &mention : found.mentions) {
    while (document.line(row, place.side).number != mention.line)
      ++row;
    mentions.places.push_back(
        {row, place.side, {mention.column, mention.column + found.name.size()}});
  }
  if (found.definition)
    mentions.quote = displayText(
        trim(document.line(mentions.places[*found.definition].row, place.side).text), 1500);
  return mentions;
}

} // namespace

CodeBrowser::CodeBrowser(const char *name)
    : view_(new CodeView(name)), needle_(fieldOf((std::string(name) + "Needle").c_str(), "Find")),
      status_(new ElidedLabel), quote_(new ElidedLabel) {
  needle_->setMaximumWidth(fontMetrics().averageCharWidth() * 40);
  needle_->hide();
  status_->setObjectName(QString(name) + "Matches");
  status_->setForegroundRole(QPalette::WindowText);
  quote_->setFont(codeFont());
  strip_ = rowOf({needle_, status_, stretched(quote_),
                  iconButton(Icon::Up, "Previous (Shift+F3)", [this] { stepMatch(-1); }),
                  iconButton(Icon::Down, "Next (F3)", [this] { stepMatch(1); }),
                  iconButton(Icon::Close, "Close (Esc)", [this] { dismiss(); })},
                 {10, 3, 4, 3}, 8);
  strip_->hide();
  fill(this, {stretched(view_), strip_});
  setFocusProxy(view_);

  connect(needle_, &QLineEdit::textEdited, this, [this] { search(true); });
  connect(needle_, &QLineEdit::returnPressed, this, [this] {
    stepMatch(QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  });
  connect(view_, &CodeView::characterClicked, this, &CodeBrowser::showMentions);
  connect(view_, &CodeView::characterHovered, this, &CodeBrowser::showDefinitionTip);
  connect(view_, &CodeView::documentChanged, this, [this] {
    worker_.cancel();
    hoverWorker_.cancel();
    definition_.reset();
    if (needle_->isHidden())
      strip_->hide();
    else
      search(false);
  });
}

void CodeBrowser::beginSearch() {
  const std::string selected = view_->selectedText();
  const bool usable =
      !selected.empty() && selected.size() < 200 && selected.find('\n') == std::string::npos;
  if (usable)
    needle_->setText(QString::fromStdString(selected));
  needle_->show();
  strip_->show();
  needle_->setFocus();
  needle_->selectAll();
  search(false);
}

void CodeBrowser::dismiss() {
  worker_.cancel();
  if (needle_->hasFocus())
    view_->setFocus();
  needle_->hide();
  strip_->hide();
  definition_.reset();
  view_->setMatches({});
  view_->clearSelection();
  Q_EMIT dismissed();
}

void CodeBrowser::search(bool revealNearest) {
  definition_.reset();
  quote_->setText({});
  worker_.submit<std::vector<Place>>(
      [document = view_->sharedDocument(), needle = needle_->text().toStdString()](
          const std::stop_token &) { return searchDocument(*document, needle, mostMatches); },
      [this, revealNearest](Result<std::vector<Place>> places) {
        view_->setMatches(std::move(places).value_or(std::vector<Place>()));
        describeSearch({});
        const std::vector<Place> &matches = view_->overlay().matches;
        if (!revealNearest || matches.empty())
          return;
        const auto nearest =
            std::ranges::lower_bound(matches, view_->linesOnScreen().front().row, {}, &Place::row);
        showMatch((nearest - matches.begin()) % matches.size());
      });
}

void CodeBrowser::describeSearch(std::optional<size_t> current) {
  const size_t count = view_->overlay().matches.size();
  const QString total =
      (count == mostMatches ? "the first " : "") + counted(count, "match", "matches");
  status_->setText(needle_->text().isEmpty() ? QString()
                   : current                 ? QString("%1 of ").arg(*current + 1) + total
                                             : total);
}

void CodeBrowser::showMatch(size_t match) {
  view_->reveal(view_->overlay().matches[match]);
  if (!needle_->isHidden())
    describeSearch(match);
}

void CodeBrowser::stepMatch(int direction) {
  const Overlay &overlay = view_->overlay();
  const std::vector<Place> &matches = overlay.matches;
  if (matches.empty())
    return;
  const Selection from =
      overlay.selection.value_or(Selection{.cursor = {view_->linesOnScreen().front().row}});
  const auto order = [](const Place &place) {
    return std::tuple(place.row, place.side, place.bytes.begin);
  };
  const ptrdiff_t past =
      std::ranges::upper_bound(matches, std::tuple(from.cursor.row, from.side, from.cursor.byte),
                               {}, order) -
      matches.begin();
  const bool onMatch = past > 0 && matches[past - 1].row == from.cursor.row &&
                       matches[past - 1].side == from.side &&
                       from.cursor.byte < matches[past - 1].bytes.end;
  const ptrdiff_t target = direction > 0 ? past : past - (onMatch ? 2 : 1);
  showMatch((target + matches.size()) % matches.size());
}

void CodeBrowser::goToDefinition() {
  if (definition_)
    showMatch(*definition_);
}

void CodeBrowser::showMentions(const Place &place) {
  worker_.submit<Mentions>(
      [document = view_->sharedDocument(), place](const std::stop_token &) {
        return place.bytes.begin == place.bytes.end ? Mentions() : findMentions(*document, place);
      },
      [this, place, side = place.side](Result<Mentions> mentions) {
        if (mentions && mentions->definition)
          Q_EMIT clicked(mentions->at(place), mentions->places[*mentions->definition]);
        else
          Q_EMIT clicked(place, std::nullopt);
        const bool found = mentions && !mentions->places.empty();
        // A click beside any name leaves a search as it is.
        if (!found && !needle_->isHidden())
          return;
        needle_->hide();
        strip_->setVisible(found);
        definition_ = found ? mentions->definition : std::nullopt;
        view_->setMatches(found ? mentions->places : std::vector<Place>());
        if (!found)
          return;
        const QString uses =
            counted(mentions->places.size() - (definition_ ? 1 : 0), "use", "uses");
        QString status = mentions->name + ": " + uses;
        if (definition_)
          status +=
              QString(", defined on line %1")
                  .arg(view_->document().line(mentions->places[*definition_].row, side).number);
        status_->setText(status);
        quote_->setText(mentions->quote);
      });
}

void CodeBrowser::showDefinitionTip(const Place &place, QPoint screenPosition) {
  hoverWorker_.submit<Mentions>(
      [document = view_->sharedDocument(), place](const std::stop_token &) {
        return findMentions(*document, place);
      },
      [this, place, screenPosition](const Result<Mentions> &mentions) {
        if (!mentions)
          return;
        const bool definedElsewhere =
            mentions->definition && mentions->places[*mentions->definition].row != place.row;
        const QString tip = mentions->demangled.isEmpty() && definedElsewhere ? mentions->quote
                                                                              : mentions->demangled;
        if (!tip.isEmpty())
          QToolTip::showText(screenPosition, "<tt>" + plainToolTip(tip) + "</tt>", view_);
        if (mentions->definition)
          Q_EMIT nameHovered(mentions->at(place), mentions->places[*mentions->definition],
                             screenPosition);
      });
}

} // namespace irscope::ui
