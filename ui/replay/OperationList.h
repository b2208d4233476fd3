#pragma once

#include "actions/replay/OperationWords.h"
#include "ui/LineLink.h"
#include "ui/common/Listing.h"

namespace irscope::ui {

/// Runs of single operations, each a link to its line.
class OperationList : public Listing {
  Q_OBJECT

public:
  enum Columns { Line, Role, Operation, Result };

  struct Row {
    SuspectOperation operation;
    /// Why it is listed, in a word.
    QString role;
    Tone tone = Tone::Neutral;
    int depth = 0;
  };

  explicit OperationList(const char *name);

  void setOperations(int stage, std::vector<Row> rows);
  /// As if the user had chosen the row.
  void follow(int row);

Q_SIGNALS:
  void linkChosen(const irscope::ui::LineLink &link);

private:
  int stage_ = 0;
  std::vector<Row> rows_;
};

} // namespace irscope::ui
