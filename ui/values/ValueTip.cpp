#include "ui/values/ValueTip.h"

#include "actions/replay/ValueWords.h"
#include "core/support/Text.h"
#include "ui/common/PlainText.h"

#include <QMouseEvent>
#include <QToolTip>
#include <QWidget>

#include <ranges>

namespace irscope::ui {
namespace {

constexpr size_t mostScalars = 8;
constexpr size_t mostVectors = 4;
constexpr size_t mostElements = 4;
constexpr size_t mostCaveats = 2;
constexpr int restingPixels = 6;
constexpr int tipMs = 120'000;

QString escaped(std::string_view text, size_t maxBytes = 400) {
  return displayText(text, maxBytes).toHtmlEscaped();
}

QString cell(const QString &html, const QString &style = {}) {
  return "<td style='white-space: pre; padding-right: 14px; " + style + "'>" + html + "</td>";
}

QString code(std::string_view text, size_t maxBytes = 400) {
  return "<tt>" + escaped(text, maxBytes) + "</tt>";
}

QString definitionOf(const ValueSubject &subject) {
  return code(trim(subject.content.document->code(subject.place.row, subject.place.side)), 110);
}

QString valueAt(const ValuePair::Half &half, size_t index) {
  if (!half.history || index >= half.history->kept())
    return {};
  return code(
      describeSample(*half.history, half.history->at(index), half.addresses(), mostElements), 1500);
}

/// It starts at the first difference, where there is one.
QString tableOf(const ValuePair &pair, const Colors &colors) {
  const ValueHistory &history = *pair.own.history;
  const size_t rank = history.site().shape.size();
  const size_t rows = rank == 0 ? mostScalars : rank == 1 ? mostVectors : 1;
  const size_t first = pair.firstDifference.value_or(0) / rows * rows;
  const QString muted = "color: " + colors.muted.name();
  QString html = "<tr>";
  for (const QString &title : QStringList{"Launch", "Block", "Thread", "Iteration", "Value",
                                          pair.other.history ? pair.otherTitle() : QString()})
    html += cell(title, muted);
  for (size_t index = first; index < std::min(first + rows, history.kept()); ++index) {
    html += "</tr><tr>";
    const Sample sample = history.at(index);
    for (const std::string &part : describePlace(history, sample))
      html += cell(code(part), muted);
    const bool differs = pair.firstDifference && index < pair.other.history->kept() &&
                         pair.other.history->at(index).value != sample.value;
    html += cell(valueAt(pair.own, index), differs ? "color: " + colors.error.name() : QString()) +
            cell(valueAt(pair.other, index));
  }
  return history.kept() == 0 ? QString() : "<table style='margin: 4px 0'>" + html + "</tr></table>";
}

QString lineOf(const QString &html, const QString &style = "white-space: pre") {
  return "<div style='" + style + "'>" + html + "</div>";
}

QString tipOf(const ValuePair &pair, const Colors &colors) {
  const Answer<ValuesReport> &answer = *pair.own.answer;
  QString html = lineOf("<b>" + escaped(describeHistory(*pair.own.history)) + "</b>") +
                 tableOf(pair, colors) +
                 lineOf(pair.otherTitle() + ": " + pair.verdict.toHtmlEscaped(), {});
  if (pair.other.history)
    html += lineOf(code(pair.other.answer->value.observed.text, 110));
  const QString muted = "color: " + colors.muted.name();
  if (const std::optional<Error> &fault = answer.value.observed.fault)
    html += lineOf("The run stopped at a fault: " + escaped(fault->message, 200),
                   "color: " + colors.error.name());
  for (const Caveat &caveat : answer.caveats | std::views::take(mostCaveats))
    html += lineOf(sentence(caveat.message).toHtmlEscaped(), muted);
  return html + lineOf("Click it, and Values (V) lists them all.", muted);
}

} // namespace

ValueTip::ValueTip(QWidget &viewport) : viewport_(viewport) {
  viewport.installEventFilter(this);
}

void ValueTip::show(std::shared_ptr<ValueLookup> lookup, ValueSubject subject,
                    QPoint screenPosition) {
  restingAt_ = screenPosition;
  const auto display = [this, definition = lineOf(definitionOf(subject))](const QString &html) {
    if (restingAt_)
      QToolTip::showText(*restingAt_, definition + html, &viewport_, {}, tipMs);
  };
  display(lineOf("Running the stage on the emulator…"));
  worker_.submit<QString>(
      [lookup = std::move(lookup), subject = std::move(subject),
       colors = colorsFor(QToolTip::palette())](const std::stop_token &stop) -> Result<QString> {
        return tipOf(TRY(lookup->find(subject, {}, stop)), colors);
      },
      [display](const Result<QString> &html) {
        display(html ? *html : lineOf("No value to show: " + escaped(html.error().message), {}));
      });
}

bool ValueTip::eventFilter(QObject * /*watched*/, QEvent *event) {
  const QEvent::Type type = event->type();
  const bool hasMoved =
      type == QEvent::MouseMove && restingAt_ &&
      (static_cast<QMouseEvent *>(event)->globalPosition() - *restingAt_).manhattanLength() >
          restingPixels;
  if (restingAt_ && (hasMoved || type == QEvent::Leave || type == QEvent::Wheel ||
                     type == QEvent::MouseButtonPress || type == QEvent::ToolTip)) {
    restingAt_.reset();
    QToolTip::hideText();
  }
  return false;
}

} // namespace irscope::ui
