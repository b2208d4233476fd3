#pragma once

#include "replay/driver/Replay.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace irscope::ui {

/// What to run and where: the entry, the device or runner, a field for each argument that is filled
/// in with what a replay would infer, and the rarer options.
class ReplayForm : public QWidget {
  Q_OBJECT

public:
  /// `programFolder` is as in CompileRequest.
  explicit ReplayForm(std::filesystem::path programFolder);

  /// Keeps the chosen entry, or else takes `preferred`, where that is among them. What the user
  /// typed is kept while the signature stays the same.
  void setEntries(std::vector<Signature> entries, const std::string &preferred = {});
  /// Says whether there is such an entry.
  bool chooseEntry(const std::string &entry);

  /// With no stage. Fails with BadInput, naming the field.
  Result<ReplayRequest> request() const;
  /// Keeps the device and the runner for the next start.
  void remember() const;

Q_SIGNALS:
  void entryChosen();

private:
  QLineEdit *addOption(const char *name, const QString &label, const QString &placeholder);
  void showArguments();

  std::filesystem::path programFolder_;
  std::vector<Signature> entries_;
  /// The one that the argument fields belong to.
  Signature signature_;
  QFormLayout *layout_;
  QComboBox *entry_;
  QComboBox *device_;
  std::vector<QLineEdit *> arguments_;
  QLineEdit *runner_;
  QLineEdit *seed_;
  QLineEdit *timeLimit_;
  QLineEdit *grid_;
  QLineEdit *block_;
  QLineEdit *sharedBytes_;
  QLineEdit *architecture_;
  QLineEdit *frontEnd_;
};

} // namespace irscope::ui
