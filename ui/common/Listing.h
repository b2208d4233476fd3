#pragma once

#include "ui/common/Theme.h"

#include <QTableView>

#include <functional>
#include <optional>

namespace irscope::ui {

struct Cell {
  Cell(QString shown = {}, std::optional<Tone> color = {}) : text(std::move(shown)), tone(color) {}

  QString text;
  /// None for ordinary text.
  std::optional<Tone> tone;
  /// For a Bar, how much of it is filled, from 0 to 1; below 0 for no bar.
  double share = 0;
};

struct Column {
  enum class Kind { Text, Number, Code, Badge, Bar };

  QString title;
  Kind kind = Kind::Text;
  /// In characters; 0 shares what the others leave.
  int width = 0;
};

/// Sets a table up to be flat and dense, with whole rows selected.
void makeCompact(QTableView &table);
/// The tint of a selected row. A solid fill would drown the colours in it.
void paintRowBackground(QPainter &painter, const QStyleOptionViewItem &option, bool firstColumn);

/// A table of plain text that asks only for the cells in sight.
class Listing : public QTableView {
  Q_OBJECT

public:
  using Cells = std::function<Cell(int row, int column)>;

  /// Without a title for any column, there is no header.
  Listing(const char *name, const std::vector<Column> &columns);

  /// `cells` must stay valid until the next call.
  void setRows(size_t count, Cells cells);
  /// Leaves it empty but for this remark.
  void setRemark(const QString &remark, Tone tone = Tone::Neutral);
  /// The same for an action that failed.
  void setFailure(const Error &error);
  /// Neutral while it has rows.
  Tone remarkTone() const { return remarkTone_; }
  void setTitle(int column, const QString &title);
  /// Marks a row and scrolls to it, without choosing it; -1 marks none.
  void markRow(int row);

Q_SIGNALS:
  /// By a click, an arrow key or Enter.
  void rowChosen(int row);

protected:
  void paintEvent(QPaintEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  class Model;
  class Delegate;

  Model *model_;
  QString remark_;
  Tone remarkTone_ = Tone::Neutral;
};

} // namespace irscope::ui
