#include "ui/ExportActions.h"

#include "actions/LoadedLog.h"
#include "actions/export/HtmlReport.h"
#include "actions/export/PrunedPipeline.h"
#include "actions/export/Reproducer.h"
#include "actions/export/StageFiles.h"
#include "actions/replay/ReplayFiles.h"
#include "core/query/module/StageText.h"
#include "parser/Ingest.h"
#include "replay/bundle/Container.h"
#include "replay/driver/Doctor.h"
#include "replay/driver/PassNames.h"
#include "replay/driver/Reprinter.h"
#include "ui/common/PlainText.h"

#include <QFileDialog>
#include <QMenu>

namespace irscope::ui {
namespace {

namespace fs = std::filesystem;

using SharedHistory = std::shared_ptr<LazyHistory>;

std::string sentencesOf(const std::vector<std::string> &clauses) {
  std::string sentences;
  for (const std::string &clause : clauses)
    sentences += sentence(clause).toStdString() + ' ';
  return sentences;
}

Result<std::string> writeReport(const SharedHistory &log, OutputFiles &output, const fs::path &file,
                                const std::stop_token &stop) {
  TRY(output.add(file, TRY(makeHtmlReport(log->trace(), *TRY(log->get(stop)), stop))));
  return {};
}

Result<std::string> writeStage(const SharedTrace &trace, int stage, OutputFiles &output,
                               const fs::path &file, const std::stop_token & /*stop*/) {
  TRY(output.add(file, TRY(stageText(*trace, stage, Side::After, Extent::Whole))));
  return {};
}

Result<std::string> writeStages(const SharedTrace &trace, StageFileOptions options,
                                OutputFiles &output, const fs::path &folder,
                                const std::stop_token &stop) {
  return counted(TRY(addStageFiles(output, *trace, folder, options, stop)).size(), "file", "files")
      .toStdString();
}

Result<std::string> writePlainLog(const SharedTrace &trace, OutputFiles &output,
                                  const fs::path &file, const std::stop_token & /*stop*/) {
  TRY(output.addStream(file, std::bind_front(&Trace::exportLog, trace)));
  return {};
}

Result<std::string> writeTrace(const LogFiles &files, const fs::path &programFolder,
                               OutputFiles & /*output*/, const fs::path &file,
                               const std::stop_token &stop) {
  TRY(ingest(
      files.log.toStdString(), file,
      {.stop = stop, .input = files.input.toStdString(), .reprint = reprinterOf(programFolder)}));
  return {};
}

Result<std::string> writeBundle(const SharedTrace &trace, int stage,
                                const Result<ReplayRequest> &asked, OutputFiles &output,
                                const fs::path &file, const std::stop_token &stop) {
  ReplayRequest request = TRY(asked);
  request.compile.stage = stage;
  request.compile.stop = stop;
  const Job job = TRY(prepareJob(*trace, request));
  TRY(output.add(file, encodeJob(job)));
  return sentencesOf(messagesOf(job.bundle.caveats)) + sentencesOf(job.bundle.warnings);
}

Result<PassRuns> runsOf(LazyHistory &log, const fs::path &programFolder,
                        const std::stop_token &stop) {
  return PassRuns::of(log.trace(), *TRY(log.get(stop)), llvmPassNamer(programFolder));
}

Result<std::string> writeReproducer(const SharedHistory &log, const fs::path &programFolder,
                                    int stage, OutputFiles &output, const fs::path &file,
                                    const std::stop_token &stop) {
  const Reproducer reproducer =
      TRY(makeReproducer(log->trace(), TRY(runsOf(*log, programFolder, stop)), stage));
  TRY(output.add(file, reproducer.text));
  return sentencesOf(reproducer.command.warnings);
}

Result<std::string> writePrunedPipelines(const SharedHistory &log, const fs::path &programFolder,
                                         OutputFiles &output, const fs::path &file,
                                         const std::stop_token &stop) {
  const std::vector<PrunedPipeline> pipelines =
      TRY(prunePipelines(log->trace(), TRY(runsOf(*log, programFolder, stop))));
  TRY(output.add(file, scriptOf(pipelines)));
  return sentencesOf(pipelines.front().command.warnings);
}

Notice noticeOf(const Installation &installation) {
  QStringList lines;
  for (const DeviceReport &device : installation.devices)
    lines << displayText(
        device.name + ": " +
        (device.available ? device.description : "not available: " + device.reason));
  if (installation.toolchain)
    lines << displayText("LLVM and MLIR " + installation.toolchain->llvmVersion);
  lines << (installation.ptxasVersion.empty() ? "ptxas: not found"
                                              : displayText("ptxas " + installation.ptxasVersion));
  for (const std::string &problem : installation.problems)
    lines << displayText(problem);
  return {installation.problems.empty() ? Tone::Info : Tone::Error, "Devices and tools",
          lines.join('\n')};
}

} // namespace

ExportActions::ExportActions(const Navigator &navigator, const TraceOpener &opener,
                             fs::path programFolder, QWidget *window)
    : QObject(window), navigator_(navigator), opener_(opener),
      programFolder_(std::move(programFolder)), window_(window) {}

void ExportActions::addExports(QMenu &menu) {
  menu.addAction("&Report as HTML…", this, [this] {
    save("the report", "report.html", std::bind_front(writeReport, navigator_.history()));
  });
  menu.addAction("This &Stage's Whole Module…", this, [this] {
    save("the stage", stageFileName(),
         std::bind_front(writeStage, navigator_.trace(), navigator_.stage().index));
  });
  menu.addAction("Re&producer of This Stage…", this, [this] {
    save("the reproducer", "reproducer-" + stageFileName(),
         std::bind_front(writeReproducer, navigator_.history(), programFolder_,
                         navigator_.stage().index));
  });
  for (const bool onlyChanged : {false, true})
    menu.addAction(onlyChanged ? "Every &Change, a File Each…" : "&Every Stage, a File Each…", this,
                   [this, onlyChanged] {
                     save("the stages", {},
                          std::bind_front(writeStages, navigator_.trace(),
                                          StageFileOptions{onlyChanged, extent_}));
                   });
  menu.addAction("Pipeline Without Its &No-ops…", this, [this] {
    save("the pruned pipeline", "pipeline.txt",
         std::bind_front(writePrunedPipelines, navigator_.history(), programFolder_));
  });
  menu.addAction("The &Log as Plain Text…", this, [this] {
    save("the log", "plain.log", std::bind_front(writePlainLog, navigator_.trace()));
  });
  menu.addAction("The &Trace, for SQL Queries…", this, [this] {
    save("the trace", "trace.irdb", std::bind_front(writeTrace, opener_.files(), programFolder_));
  });
}

void ExportActions::saveBundle(const Result<ReplayRequest> &request) {
  const int stage = navigator_.stage().index;
  save("the bundle", QString("stage-%1.job").arg(stage),
       std::bind_front(writeBundle, navigator_.trace(), stage, request));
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
  worker_.submit<std::string>(
      [write = std::move(write), inputs,
       place = fs::path(path.toStdString())](const std::stop_token &stop) -> Result<std::string> {
        OutputFiles output(inputs);
        TRY(output.check(place));
        std::string remark = TRY(write(output, place, stop));
        TRY(output.commit());
        return remark;
      },
      [this, what, path](const Result<std::string> &remark) {
        Q_EMIT noticeGiven(remark ? Notice{Tone::Success, "Saved " + what + " to " + path,
                                           displayText(*remark, 800)}
                                  : Notice{Tone::Error, "Cannot save " + what,
                                           displayText(remark.error().message, 800)});
      });
}

void ExportActions::saveText(const QString &what, const QString &suggestedName, std::string text) {
  save(what, suggestedName,
       [text = std::move(text)](OutputFiles &output, const fs::path &file,
                                const std::stop_token &) -> Result<std::string> {
         TRY(output.add(file, text));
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
       [replay = std::move(replay)](OutputFiles &output, const fs::path &folder,
                                    const std::stop_token &) -> Result<std::string> {
         TRY(addArrays(output, *replay, folder));
         return {};
       });
}

void ExportActions::describeInstallation() {
  if (refusesForBeingBusy())
    return;
  worker_.submit<Notice>(
      [folder = programFolder_](const std::stop_token &stop) {
        return noticeOf(examineInstallation(folder, stop));
      },
      [this](const Result<Notice> &notice) { Q_EMIT noticeGiven(notice.value_or(Notice())); });
}

} // namespace irscope::ui
