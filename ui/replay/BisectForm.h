#pragma once

#include "actions/replay/BisectOptions.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace irscope::ui {

/// Which stages to search, and what counts as a difference.
class BisectForm : public QWidget {
public:
  BisectForm();

  /// Fails with BadInput, naming the field.
  Result<BisectSettings> settings() const;
  /// Otherwise every entry is checked.
  bool keepsToEntry() const;
  /// Otherwise every recorded launch is.
  bool keepsToLaunch() const;
  /// For a trace that has launches.
  void offerLaunch(bool offers);
  std::vector<std::filesystem::path> expectedFiles() const;

private:
  QLineEdit *from_;
  QLineEdit *to_;
  QLineEdit *expected_;
  QLineEdit *absolute_;
  QLineEdit *relative_;
  QLineEdit *ulps_;
  QLineEdit *searchTime_;
  QLineEdit *jobs_;
  QCheckBox *all_;
  QCheckBox *operation_;
  QCheckBox *oneEntry_;
  QCheckBox *oneLaunch_;
};

} // namespace irscope::ui
