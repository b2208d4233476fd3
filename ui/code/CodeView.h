#pragma once

#include "core/analysis/StageText.h"
#include "ui/code/Layout.h"

#include <QAbstractScrollArea>

#include <optional>
#include <span>

namespace irscope::ui {

struct CodeMetrics;
class HunkScrollBar;

/// A highlighted text, or a diff side by side. It paints only the lines on screen.
class CodeView : public QAbstractScrollArea {
  Q_OBJECT

public:
  explicit CodeView(const char *name);

  /// Shows the start of a text, or the first hunk of a diff. Null clears the view.
  void setDocument(SharedDocument document);
  const Document &document() const { return *document_; }

  void setWrapping(bool wrap);
  void setFolding(bool fold);

  /// Moves to the next hunk, or for a negative `direction` the previous one. After scrolling away
  /// from the current hunk, that is counted from what is on screen.
  void stepHunk(int direction);
  size_t currentHunk() const { return currentHunk_; }

  std::span<const ScreenLine> linesOnScreen() const;

Q_SIGNALS:
  void currentHunkChanged();

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;

private:
  /// Whole rows of one side, from where the drag began to where it is now.
  struct Selection {
    Side side;
    size_t anchor;
    size_t cursor;

    RowRange rows() const { return {std::min(anchor, cursor), std::max(anchor, cursor) + 1}; }
  };

  CodeMetrics metrics() const;
  void layOutLines();
  void updateScrollBars();
  void showHunk(size_t hunk);
  size_t firstLineOf(size_t row) const;
  const ScreenLine *lineAt(QPoint position) const;
  Side sideAt(QPoint position) const;
  bool opensAt(QPoint position) const;
  void copySelection() const;

  SharedDocument document_;
  bool wrap_ = true;
  LayoutOptions options_;
  std::vector<ScreenLine> lines_;
  size_t currentHunk_ = 0;
  std::optional<Selection> selection_;
  HunkScrollBar *scrollBar_;
};

} // namespace irscope::ui
