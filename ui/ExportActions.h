#pragma once

#include "core/query/module/StageText.h"
#include "ui/TraceOpener.h"

class QMenu;

namespace irscope {
struct BisectReport;
struct Replay;
struct ReplayRequest;
struct TraceNames;
} // namespace irscope

namespace irscope::ui {

/// The commands that need no pane, such as the exports. Each runs off the UI thread, one at a time,
/// and ends in a notice.
class ExportActions : public QObject {
  Q_OBJECT

public:
  /// `programFolder` is as in CompileRequest. File dialogs belong to `window`.
  ExportActions(const Navigator &navigator, const TraceOpener &opener,
                std::filesystem::path programFolder, QWidget *window);

  /// Adds a command for each thing that can be made of the trace.
  void addExports(QMenu &menu);
  /// What the file of each stage is to hold.
  void setExtent(Extent extent) { extent_ = extent; }
  /// Names the files that panes read, which nothing may be saved over.
  void setOtherInputs(std::function<std::vector<std::filesystem::path>()> list) {
    otherInputs_ = std::move(list);
  }
  /// These ask where to save.
  void saveText(const QString &what, const QString &suggestedName, std::string text);
  void saveOutputs(std::shared_ptr<const Replay> replay);
  /// `encode` gives the bytes of a `.npy` file.
  void saveValues(std::function<Result<std::string>()> encode);
  void saveBundle(Result<ReplayRequest> request);
  void saveBugReport(const BisectReport &report, const TraceNames &names);
  /// What `irscope doctor` finds.
  void describeInstallation();

  bool busy() const { return worker_.busy(); }

Q_SIGNALS:
  void noticeGiven(const irscope::ui::Notice &notice);

private:
  /// Calls an action and saves what it gives. The value is a remark on that, and may be empty.
  using Writer =
      std::function<Result<Answer<std::string>>(const Destination &, const std::stop_token &)>;

  /// Into a folder, where no name is suggested.
  void save(const QString &what, const QString &suggestedName, Writer write);
  bool refusesForBeingBusy();
  QString stageFileName() const;

  const Navigator &navigator_;
  const TraceOpener &opener_;
  std::function<std::vector<std::filesystem::path>()> otherInputs_;
  Extent extent_ = Extent::Unit;
  std::filesystem::path programFolder_;
  QWidget *window_;
  Worker worker_;
};

} // namespace irscope::ui
