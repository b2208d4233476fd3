#include "ui/replay/EditPane.h"

#include "core/query/module/StageText.h"
#include "ui/Navigator.h"
#include "ui/code/Highlight.h"
#include "ui/common/Banner.h"
#include "ui/common/PlainText.h"

#include <QPlainTextEdit>
#include <QSyntaxHighlighter>
#include <QToolButton>

namespace irscope::ui {
namespace {

/// Qt's editor reads all of its text at once, on the UI thread.
constexpr size_t largestEditBytes = 512 << 10;
constexpr qsizetype largestColoredEdit = 64 << 10;

} // namespace

class EditHighlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

  void setLanguage(Language language) { language_ = language; }

protected:
  void highlightBlock(const QString &text) override {
    // A byte to a character, so that the spans count as Qt does.
    const std::string line = text.toLatin1().toStdString();
    for (const Span &span : highlight(line, {0, line.size()}, language_))
      if (span.color)
        setFormat(span.bytes.begin, span.bytes.end - span.bytes.begin,
                  colorsFor(QPalette()).*span.color);
  }

private:
  Language language_ = Language::Plain;
};

EditPane::EditPane(const Navigator &navigator)
    : Pane("Edit"), navigator_(navigator), editor_(new QPlainTextEdit),
      highlighter_(new EditHighlighter(editor_->document())), banner_(new Banner("editBanner")),
      revert_(textButton("revert", "Revert", [this] {
        edits_.erase(*std::exchange(shown_, std::nullopt));
        invalidate();
      })) {
  editor_->setObjectName("editor");
  editor_->setFont(codeFont());
  editor_->setFrameShape(QFrame::NoFrame);
  editor_->setLineWrapMode(QPlainTextEdit::NoWrap);
  setContent(columnOf({banner_, stretched(editor_)}), {revert_});
  setFocusProxy(editor_);
  connect(editor_, &QPlainTextEdit::modificationChanged, this, &EditPane::showState);
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    if (sameLog)
      return;
    shown_.reset();
    edits_.clear();
  });
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    putAside();
    invalidate();
  });
}

std::optional<std::string> EditPane::edit() const {
  if (isHidden() || shown_ != navigator_.stage().index || !editor_->document()->isModified())
    return std::nullopt;
  return editor_->toPlainText().toStdString();
}

void EditPane::putAside() {
  if (shown_ && editor_->document()->isModified())
    edits_[*shown_] = editor_->toPlainText();
  shown_.reset();
  editor_->setReadOnly(true);
  revert_->setEnabled(false);
}

void EditPane::showState() {
  const bool edited = shown_ && editor_->document()->isModified();
  revert_->setEnabled(edited);
  setSummary(edited ? "edited: F5 runs this, against the original" : "change it, then press F5");
}

void EditPane::refresh() {
  worker().submit<QString>(
      [trace = navigator_.trace(),
       stage = navigator_.stage().index](const std::stop_token &) -> Result<QString> {
        const std::string text = TRY(stageText(*trace, stage, Side::After, Extent::Unit));
        if (text.size() > largestEditBytes)
          return fail(ErrorKind::Unsupported,
                      "it is over {} KiB; edit a copy and run it with `irscope replay --edit`",
                      largestEditBytes >> 10);
        return QString::fromStdString(text);
      },
      [this](const Result<QString> &original) {
        const Stage &stage = navigator_.stage();
        const auto edit = edits_.find(stage.index);
        const QString text = edit != edits_.end() ? edit->second : original.value_or(QString());
        banner_->setNotice(
            original ? Notice()
                     : failureNotice("This stage cannot be edited here", original.error()));
        highlighter_->setLanguage(text.size() > largestColoredEdit ? Language::Plain
                                                                   : stage.language);
        editor_->setPlainText(text);
        editor_->setReadOnly(!original);
        editor_->document()->setModified(edit != edits_.end());
        if (original)
          shown_ = stage.index;
        showState();
      });
}

void EditPane::changeEvent(QEvent *event) {
  if (event->type() == QEvent::PaletteChange && shown_)
    highlighter_->rehighlight();
  Pane::changeEvent(event);
}

} // namespace irscope::ui
