#pragma once

#include "actions/replay/BisectOptions.h"
#include "actions/replay/ReplayOptions.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace irscope::ui {

class CommandField;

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
  /// Offers a choice among a trace's launches, where it has any.
  void setLaunches(std::vector<RecordedLaunch> launches);
  /// Keeps to the launches of the stage's compilation.
  void setCompilation(int compilation);
  /// Says whether there is such an entry.
  bool chooseEntry(const std::string &entry);
  /// Fills in the fields of the chosen entry as a bisection has found them.
  void setInput(const ReplayInput &input, bool checksUndefined);

  /// With no stage. Fails with BadInput, naming the field.
  Result<ReplayRequest> request() const;
  /// Those that the fields name, as in `@a.npy`.
  std::vector<std::filesystem::path> argumentFiles() const;
  /// Keeps the device for the next start, and the commands to offer then.
  void remember() const;
  /// For another log. The runner and the front end are then only offered.
  void withdrawCommands();

Q_SIGNALS:
  void entryChosen();

private:
  QLineEdit *addOption(const char *name, const QString &label, const QString &placeholder);
  void showArguments();
  void showPrompts();

  std::filesystem::path programFolder_;
  std::vector<Signature> entries_;
  /// The one that the argument fields belong to.
  Signature signature_;
  QFormLayout *layout_;
  QComboBox *entry_;
  std::vector<RecordedLaunch> launches_;
  int compilation_ = 0;
  QComboBox *launch_;
  QComboBox *device_;
  std::vector<QLineEdit *> arguments_;
  CommandField *runner_;
  QLineEdit *seed_;
  QLineEdit *timeLimit_;
  QLineEdit *grid_;
  QLineEdit *block_;
  QLineEdit *sharedBytes_;
  QLineEdit *architecture_;
  QLineEdit *parameters_;
  CommandField *frontEnd_;
  QCheckBox *checksUndefined_;
};

} // namespace irscope::ui
