#include "ui/ExportActions.h"

#include "actions/export/BugReport.h"
#include "actions/export/Exports.h"
#include "actions/replay/BundleAction.h"
#include "actions/replay/DoctorAction.h"
#include "actions/replay/ReplayAction.h"
#include "actions/stages/ShowAction.h"
#include "actions/text/Words.h"
#include "ui/common/PlainText.h"

#include <QFileDialog>
#include <QMenu>

namespace irscope::ui {
namespace {

namespace fs = std::filesystem;

using Saved = Result<Answer<std::string>>;

template <typename T> Saved saved(const Answer<T> &answer, std::string remark = {}) {
  return Answer<std::string>{std::move(remark), answer.status, answer.caveats};
}

Saved writeReport(const LoadedLog &log, const Destination &file, const std::stop_token &stop) {
  const auto answer = TRY(exportHtml(log, stop));
  TRY(saveText(file, answer.value));
  return saved(answer);
}

Saved writeStage(const LoadedLog &log, int stage, const Destination &file,
                 const std::stop_token & /*stop*/) {
  const auto answer = TRY(showStage(log.trace(), {.stage = stage, .extent = Extent::Whole}));
  TRY(saveText(file, answer.value.text));
  return saved(answer);
}

Saved writeReproducer(const LoadedLog &log, const ReproducerRequest &request,
                      const Destination &file, const std::stop_token &stop) {
  const auto answer = TRY(exportReproducer(log, request, stop));
  TRY(saveText(file, answer.value.reproducer.text));
  return saved(answer);
}

Saved writePipelines(const LoadedLog &log, const fs::path &programFolder, const Destination &file,
                     const std::stop_token &stop) {
  const auto answer = TRY(exportPipelines(log, programFolder, stop));
  TRY(saveText(file, scriptOf(answer.value)));
  return saved(answer);
}

Saved writeStages(const LoadedLog &log, StageFileOptions options, const Destination &folder,
                  const std::stop_token &stop) {
  const auto answer = TRY(exportStages(log.trace(), options, folder, stop));
  return saved(answer, countOf(answer.value.files.size(), "file"));
}

Saved writeLog(const LoadedLog &log, const Destination &file, const std::stop_token & /*stop*/) {
  return saved(TRY(exportLog(log.trace(), file)));
}

Saved writeTrace(const OpenRequest &request, const Destination &file, const std::stop_token &stop) {
  return saved(TRY(ingestLog(request, file, stop)));
}

Saved writeWithoutTensors(const LoadedLog &log, const Destination &file,
                          const std::stop_token & /*stop*/) {
  return saved(TRY(exportWithoutTensors(log.trace(), file)));
}

Saved writeBundle(const LoadedLog &log, const Result<ReplayRequest> &request,
                  const Destination &file, const std::stop_token &stop) {
  const auto answer = TRY(saveBundle(log.trace(), TRY(request), file, stop));
  return saved(answer, describeBundle(answer.value));
}

Notice savedNotice(const QString &title, const Answer<std::string> &answer) {
  constexpr qsizetype mostSentences = 8;
  QStringList sentences;
  if (!answer.value.empty())
    sentences << sentence(answer.value);
  for (const Caveat &caveat : answer.caveats)
    sentences << sentence(describeCaveat(caveat));
  // Every compilation of a log may have the same warning.
  sentences.removeDuplicates();
  if (const qsizetype more = sentences.size() - mostSentences; more > 0)
    sentences = sentences.first(mostSentences) << QString("And %1 more.").arg(more);
  return {toneOf(answer.status), title, sentences.join(' ')};
}

Notice doctorNotice(const Answer<DoctorReport> &answer) {
  QStringList lines;
  for (const auto &[label, text] : describeInstallation(answer.value))
    lines << displayText(fmt::format("{}: {}", label, text));
  for (const std::string &problem : answer.value.installation.problems)
    lines << displayText(problem);
  return {toneOf(answer.status), "Devices and tools", lines.join('\n')};
}

} // namespace

ExportActions::ExportActions(const Navigator &navigator, const TraceOpener &opener,
                             fs::path programFolder, QWidget *window)
    : QObject(window), navigator_(navigator), opener_(opener),
      programFolder_(std::move(programFolder)), window_(window) {}

void ExportActions::addExports(QMenu &menu) {
  menu.addAction("&Report as HTML…", this, [this] {
    save("the report", "report.html", std::bind_front(writeReport, navigator_.log()));
  });
  menu.addAction("This &Stage's Whole Module…", this, [this] {
    save("the stage", stageFileName(),
         std::bind_front(writeStage, navigator_.log(), navigator_.stage().index));
  });
  menu.addAction("Re&producer of This Stage…", this, [this] {
    save("the reproducer", "reproducer-" + stageFileName(),
         std::bind_front(writeReproducer, navigator_.log(),
                         ReproducerRequest{.stage = navigator_.stage().index,
                                           .programFolder = programFolder_}));
  });
  for (const bool onlyChanged : {false, true})
    menu.addAction(onlyChanged ? "Every &Change, a File Each…" : "&Every Stage, a File Each…", this,
                   [this, onlyChanged] {
                     save("the stages", {},
                          std::bind_front(writeStages, navigator_.log(),
                                          StageFileOptions{onlyChanged, extent_}));
                   });
  menu.addAction("Pipeline Without Its &No-ops…", this, [this] {
    save("the pruned pipeline", "pipeline.txt",
         std::bind_front(writePipelines, navigator_.log(), programFolder_));
  });
  menu.addAction("The &Log as Plain Text…", this, [this] {
    save("the log", "plain.log", std::bind_front(writeLog, navigator_.log()));
  });
  menu.addAction("The &Trace, for SQL Queries…", this, [this] {
    save("the trace", "trace.irdb",
         std::bind_front(writeTrace, opener_.requestFor(opener_.files())));
  });
  menu.addAction("The Trace &Without Your Tensors…", this, [this] {
    save("the trace", "shared.irdb", std::bind_front(writeWithoutTensors, navigator_.log()));
  });
}

void ExportActions::saveValues(std::function<Result<std::string>()> encode) {
  save("the values", "values.npy",
       [encode = std::move(encode)](const Destination &file, const std::stop_token &) -> Saved {
         TRY(irscope::saveText(file, TRY(encode())));
         return {};
       });
}

void ExportActions::saveBundle(Result<ReplayRequest> request) {
  const int stage = navigator_.stage().index;
  if (request)
    request->compile.stage = stage;
  save("the bundle", QString("stage-%1.job").arg(stage),
       std::bind_front(writeBundle, navigator_.log(), std::move(request)));
}

void ExportActions::saveBugReport(const BisectReport &report, const TraceNames &names) {
  save("the bug report", "bug-report.html",
       [log = navigator_.log(), report, names](const Destination &file,
                                               const std::stop_token &stop) -> Saved {
         TRY(irscope::saveText(file, TRY(makeBugReport(log, report, names, stop))));
         return {};
       });
}

QString ExportActions::stageFileName() const {
  return QString::fromStdString(
      fileNameOf(navigator_.stage(), navigator_.trace()->stages().size()));
}

bool ExportActions::refusesForBeingBusy() {
  if (busy())
    Q_EMIT noticeGiven({Tone::Warning, "The last command has not ended", "Try again once it has."});
  return busy();
}

void ExportActions::save(const QString &what, const QString &suggestedName, Writer write) {
  if (refusesForBeingBusy())
    return;
  const QString title = "Save " + what;
  const QString path = suggestedName.isEmpty()
                           ? QFileDialog::getExistingDirectory(window_, title)
                           : QFileDialog::getSaveFileName(window_, title, suggestedName);
  if (path.isEmpty())
    return;
  std::vector<fs::path> inputs = otherInputs_();
  inputs.insert(inputs.end(),
                {opener_.files().log.toStdString(), opener_.files().input.toStdString()});
  Q_EMIT noticeGiven({Tone::Info, "Saving " + what + "…"});
  worker_.submit<Notice>(
      [write = std::move(write), place = Destination{path.toStdString(), std::move(inputs)},
       title = "Saved " + what + " to " + path](const std::stop_token &stop) -> Result<Notice> {
        TRY(checkDestination(place));
        return savedNotice(title, TRY(write(place, stop)));
      },
      [this, what](const Result<Notice> &notice) {
        Q_EMIT noticeGiven(notice ? *notice : failureNotice("Cannot save " + what, notice.error()));
      });
}

void ExportActions::saveText(const QString &what, const QString &suggestedName, std::string text) {
  save(what, suggestedName,
       [text = std::move(text)](const Destination &file, const std::stop_token &) -> Saved {
         TRY(irscope::saveText(file, text));
         return {};
       });
}

void ExportActions::saveOutputs(std::shared_ptr<const Replay> replay) {
  if (replay->outputs.empty()) {
    Q_EMIT noticeGiven(
        {Tone::Warning, "There are no outputs to save", "Run the stage first (F5)."});
    return;
  }
  save("the outputs", {},
       [replay = std::move(replay)](const Destination &folder, const std::stop_token &) -> Saved {
         TRY(irscope::saveOutputs(*replay, folder));
         return {};
       });
}

void ExportActions::describeInstallation() {
  if (refusesForBeingBusy())
    return;
  worker_.submit<Notice>(
      [folder = programFolder_](const std::stop_token &stop) {
        return doctorNotice(checkInstallation(folder, stop));
      },
      [this](const Result<Notice> &notice) { Q_EMIT noticeGiven(notice.value_or(Notice())); });
}

} // namespace irscope::ui
