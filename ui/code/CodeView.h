#pragma once

#include "ui/code/Anchor.h"
#include "ui/code/Layout.h"
#include "ui/code/Overlay.h"

#include <QAbstractScrollArea>

#include <span>

namespace irscope::ui {

struct CodeMetrics;
class MarkedScrollBar;

/// A highlighted text, or a diff. It paints only the lines on screen.
class CodeView : public QAbstractScrollArea {
  Q_OBJECT

public:
  explicit CodeView(const char *name);

  /// Shows the anchor, which is in this document; else the note; else the first hunk of a diff or
  /// the start of a text. Null clears the view.
  void setDocument(SharedDocument document, const std::optional<Anchor> &anchor = {},
                   std::optional<Note> note = {});
  const Document &document() const { return *document_; }
  const SharedDocument &sharedDocument() const { return document_; }
  /// What the user is looking at; none at the untouched start of a text.
  std::optional<Anchor> anchor() const;

  void setWrapping(bool wrap);
  void setFolding(bool fold);
  /// A view that is too narrow for two sides is unified all the same.
  void setUnified(bool unified);
  /// An empty column keeps the room for a blame that is yet to come.
  void setBlame(std::optional<BlameColumn> blame);
  void setMatches(std::vector<Place> matches);
  /// Lights up these lines of one side, and unfolds them. With `scrolls`, it goes to the first.
  void lightLines(const std::vector<int> &numbers, Side side, bool scrolls);
  /// The side of the picked row on which it has a line; none where no row is picked.
  std::optional<Place> pickedLine() const;
  const Overlay &overlay() const { return overlay_; }
  const std::optional<Note> &note() const { return options_.note; }

  /// Unfolds a place, scrolls to it and picks its row.
  void reveal(const Place &place);
  void clearSelection();
  std::string selectedText() const;
  void copySelection() const;
  void selectAll();

  /// Moves to the next hunk, or for a negative `direction` the previous one. After scrolling away
  /// from the current hunk, that is counted from what is on screen.
  void stepHunk(int direction);
  size_t currentHunk() const { return currentHunk_; }

  std::span<const ScreenLine> linesOnScreen() const;
  /// The middle of a place's first character in the viewport, where it is on screen.
  std::optional<QPoint> positionOf(const Place &place) const;

Q_SIGNALS:
  void documentChanged();
  void currentHunkChanged();
  /// Also when the pick goes.
  void linePicked();
  void characterClicked(const irscope::ui::Place &place);
  /// The pointer has come to rest there.
  void characterHovered(const irscope::ui::Place &place, QPoint screenPosition);
  void blameClicked(int stage);

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void changeEvent(QEvent *event) override;

  // Defined in CodeViewInput.cpp.
  bool viewportEvent(QEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *event) override;

private:
  CodeMetrics metrics() const;
  /// Lays the lines out anew, and keeps the place.
  void reflow();
  void layOutLines();
  void markScrollBar();
  void updateScrollBars();
  void showHunk(size_t hunk);
  void scrollToColumn(size_t column);
  size_t firstLineOf(size_t row) const;
  std::optional<size_t> lineShowing(const Place &place) const;
  void pick(const Place &place);

  const ScreenLine *lineAt(QPoint position) const;
  Side sideAt(const ScreenLine &line, QPoint position) const;
  /// The character under `position`; past the end of the text, an empty place.
  Place placeAt(const ScreenLine &line, Side side, QPoint position) const;
  bool opensAt(QPoint position) const;
  int blameAt(QPoint position) const;

  SharedDocument document_;
  bool wrap_ = true;
  bool unified_ = false;
  LayoutOptions options_;
  std::vector<ScreenLine> lines_;
  Overlay overlay_;
  size_t currentHunk_ = 0;
  bool scrolledByUser_ = false;
  /// The selection is that which came with the note, and not the user's.
  bool pickedForNote_ = false;
  bool dragging_ = false;
  MarkedScrollBar *scrollBar_;
};

} // namespace irscope::ui
