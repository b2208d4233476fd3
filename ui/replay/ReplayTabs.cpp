#include "ui/replay/ReplayTabs.h"

#include "actions/replay/ReplayWords.h"
#include "ui/code/CodeView.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/replay/OutputView.h"

namespace irscope::ui {
namespace {

QString titled(const char *name, size_t count) {
  return count == 0 ? name : QString("%1 (%2)").arg(name).arg(count);
}

QString spell(const Dim3 &size) {
  return QString("%1×%2×%3").arg(size[0]).arg(size[1]).arg(size[2]);
}

Cell launchCell(const Replay &replay, const Launch &launch, int column) {
  const KernelResources *used = resourcesOf(replay, launch);
  if (column >= ReplayTabs::Registers && used == nullptr)
    return {"–", Tone::Neutral};
  switch (column) {
  case ReplayTabs::Kernel:
    return displayText(launch.kernel);
  case ReplayTabs::Grid:
    return spell(launch.grid);
  case ReplayTabs::Block:
    return spell(launch.block);
  case ReplayTabs::Time:
    return QString::number(launch.milliseconds, 'f', 3) + " ms";
  case ReplayTabs::Registers:
    return QString::number(used->registers);
  case ReplayTabs::SharedBytes:
    return QString("%1 B").arg(used->sharedBytes + launch.dynamicSharedBytes);
  default:
    return QString("%1 B").arg(used->spillBytes);
  }
}

Cell faultCell(const Fault &fault, int row, int column) {
  const StageOperation &operation = row == 0 ? *fault.operation : *fault.other;
  switch (column) {
  case 0:
    return {operation.line != 0 ? QString::number(operation.line) : "–", Tone::Neutral};
  case 1:
    return displayText(operation.text);
  case 2:
    return operation.source ? displayText(operation.source->brief() + "  " + operation.sourceText)
                            : QString();
  default:
    return displayText(row == 0 ? fault.argument : "");
  }
}

} // namespace

ReplayTabs::ReplayTabs()
    : outputs_(new OutputView), messages_(new CodeView("replayWarnings")),
      printed_(new CodeView("printed")) {
  constexpr auto number = Column::Kind::Number;
  launches_ = new Listing("launches", {{"Kernel"},
                                       {"Grid", number, 12},
                                       {"Block", number, 9},
                                       {"Time", number, 12},
                                       {"Registers", number, 8},
                                       {"Shared", number, 8},
                                       {"Spills", number, 6}});
  faults_ = new Listing("faults", {{"Line", number, 5},
                                   {"Operation", Column::Kind::Code},
                                   {"Source", Column::Kind::Code},
                                   {"Argument", Column::Kind::Code, 14}});
  setObjectName("replayTabs");
  setDocumentMode(true);
  addTab(outputs_, {});
  addTab(launches_, {});
  addTab(messages_, {});
  addTab(printed_, "Printed");
  addTab(faults_, "Fault");
  connect(this, &QTabWidget::currentChanged, this, [this](int tab) { chosenTab_ = tab; });
  setReport({});
}

bool ReplayTabs::busy() const {
  return outputs_->busy();
}

void ReplayTabs::setReport(const ReplayReport &report) {
  const Replay &replay = *report.replay;
  outputs_->setReport(report);
  launches_->setTitle(Time, isGpu(replay.device) ? "GPU time" : "Emulation time");
  launches_->setRows(replay.launches.size(), [kept = report.replay](int row, int column) {
    return launchCell(*kept, kept->launches[row], column);
  });
  messages_->setDocument(report.messages);
  printed_->setDocument(report.printed);
  const bool hasFault = replay.fault && replay.fault->operation;
  faults_->setRows(
      !hasFault             ? 0
      : replay.fault->other ? 2
                            : 1,
      [kept = report.replay](int row, int column) { return faultCell(*kept->fault, row, column); });

  setTabText(Outputs, titled("Outputs", replay.outputs.size()));
  setTabText(Launches, titled("Launches", replay.launches.size()));
  setTabText(Warnings, titled("Warnings", report.messageCount));
  const std::array filled{!replay.outputs.empty(), !replay.launches.empty(),
                          report.messageCount > 0, !replay.printed.empty(), hasFault};
  const int chosen = chosenTab_;
  for (int tab = 0; tab < count(); ++tab)
    setTabVisible(tab, filled[tab]);
  const int firstFilled = std::ranges::find(filled, true) - filled.begin();
  setCurrentIndex(hasFault         ? Faults
                  : filled[chosen] ? chosen
                  : replay.error   ? Warnings
                                   : firstFilled);
  chosenTab_ = chosen;
  setVisible(firstFilled < count());
}

} // namespace irscope::ui
