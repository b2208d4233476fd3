#pragma once

#include "replay/bisect/Bisect.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace irscope::ui {

/// The options of a bisection, as the user typed them.
struct BisectSettings {
  QString from;
  QString to;
  std::string expected;
  std::string absolute;
  std::string relative;
  std::string ulps;
  bool all = false;

  /// Reads the files of expected values, so it is not for the UI thread.
  Result<BisectRequest> requestFor(ReplayRequest replay) const;
};

/// Which stages to search, and what counts as a difference.
class BisectForm : public QWidget {
public:
  BisectForm();

  BisectSettings settings() const;

private:
  QLineEdit *from_;
  QLineEdit *to_;
  QLineEdit *expected_;
  QLineEdit *absolute_;
  QLineEdit *relative_;
  QLineEdit *ulps_;
  QCheckBox *all_;
};

} // namespace irscope::ui
