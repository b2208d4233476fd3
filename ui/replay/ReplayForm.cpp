#include "ui/replay/ReplayForm.h"

#include "actions/replay/LaunchesAction.h"
#include "actions/replay/ReplayFiles.h"
#include "core/support/ShellWords.h"
#include "ui/common/PlainText.h"
#include "ui/common/Settings.h"
#include "ui/common/Theme.h"
#include "ui/common/Widgets.h"
#include "ui/replay/CommandField.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace irscope::ui {
namespace {

/// The entry, the launch and the device stand above the arguments.
constexpr int firstArgumentRow = 3;

constexpr const char *sizesPrompt = "X,Y,Z for a bare kernel";
constexpr const char *targetPrompt = "the lowest, or as in sm_80";
constexpr const char *valueHelp = "37: a scalar\n"
                                  "64x32xf16: a seeded random array\n"
                                  "64xi32=0..9: one within a range\n"
                                  "64xf32=0: a filled one\n"
                                  "3xi32=1,2,3: these elements\n"
                                  "size(0,1), stride(0,1): of argument 0, in axis 1\n"
                                  "@a.npy: a NumPy file";

QString typeOf(const Parameter &parameter) {
  return parameter.type ? displayText(formatShape(parameter.shape, *parameter.type)) : "pointer";
}

/// Empty where the signature does not settle the value.
QString inferredValue(const Parameter &parameter) {
  if (!parameter.suggestedValue.empty())
    return displayText(parameter.suggestedValue);
  const bool sized =
      !parameter.shape.empty() && std::ranges::count(parameter.shape, dynamicSize) == 0;
  return sized ? typeOf(parameter) : QString();
}

QString promptFor(const Parameter &parameter) {
  if (parameter.kind == ParameterKind::Pointer)
    return "an array, as in " +
           displayText(formatShape(
               std::vector<int64_t>(std::max<size_t>(parameter.shape.size(), 1), 64),
               parameter.type.value_or(parameter.accessedType.value_or(ElementType::F32))));
  return typeOf(parameter) + (parameter.shape.empty() ? " value" : ": give sizes");
}

} // namespace

ReplayForm::ReplayForm(std::filesystem::path programFolder)
    : programFolder_(std::move(programFolder)), layout_(new QFormLayout(this)),
      entry_(comboOf("entry", 10)), launch_(comboOf("launch", 10)), device_(comboOf("device", 10)) {
  device_->addItem("A GPU if there is one", "auto");
  device_->addItem("The GPU (cuda)", "cuda");
  device_->addItem("The PTX emulator (cpu)", "cpu");
  layout_->setContentsMargins(10, 2, 8, 8);
  layout_->setVerticalSpacing(4);
  layout_->addRow(mutedLabel("Entry"), entry_);
  layout_->addRow(mutedLabel("Launch"), launch_);
  layout_->setRowVisible(launch_, false);
  layout_->addRow(mutedLabel("Device"), device_);
  runner_ = new CommandField("runner", "ssh gpubox irscope-run");
  layout_->addRow(mutedLabel("Runner"), runner_);
  runner_->setToolTip("A command that starts irscope-run on another machine; empty for this one");
  seed_ = addOption("seed", "Seed", "0");
  timeLimit_ = addOption("timeLimit", "Seconds", QString::number(CompileRequest().timeoutSeconds));
  timeLimit_->setToolTip("The time limit for one run");
  grid_ = addOption("grid", "Grid", sizesPrompt);
  block_ = addOption("block", "Block", sizesPrompt);
  sharedBytes_ = addOption("sharedBytes", "Shared", "bytes, for a bare kernel");
  architecture_ = addOption("architecture", "Target", targetPrompt);
  parameters_ = addOption("parameters", "Parameters", "model=weights.irpa");
  parameters_->setToolTip("The .irpa or .safetensors files that hold the program's parameters, "
                          "each as [SCOPE=]FILE");
  frontEnd_ = new CommandField("frontEnd", "a command that lowers a stage");
  layout_->addRow(mutedLabel("Front end"), frontEnd_);
  checksUndefined_ = new QCheckBox("Check for undefined behaviour");
  checksUndefined_->setObjectName("checkUndefined");
  layout_->addRow(checksUndefined_);

  device_->setCurrentIndex(std::max(0, device_->findData(savedSetting("device"))));
  connect(entry_, &QComboBox::activated, this, [this] {
    showArguments();
    Q_EMIT entryChosen();
  });
  connect(launch_, &QComboBox::currentIndexChanged, this, &ReplayForm::showPrompts);
}

QLineEdit *ReplayForm::addOption(const char *name, const QString &label,
                                 const QString &placeholder) {
  QLineEdit *field = fieldOf(name, placeholder);
  layout_->addRow(mutedLabel(label), field);
  return field;
}

void ReplayForm::remember() const {
  saveSetting("device", device_->currentData());
  runner_->remember();
  frontEnd_->remember();
}

void ReplayForm::withdrawCommands() {
  runner_->withdraw();
  frontEnd_->withdraw();
}

std::vector<std::filesystem::path> ReplayForm::argumentFiles() const {
  std::vector<std::filesystem::path> files;
  files.reserve(arguments_.size());
  for (const QLineEdit *field : arguments_)
    files.push_back(fileOfArgument(typedIn(field)));
  if (const Result<ReplayRequest> asked = request())
    return withArgumentFiles(std::move(files), *asked);
  return files;
}

void ReplayForm::setEntries(std::vector<Signature> entries, const std::string &preferred) {
  const std::string chosen = signature_.entry;
  entries_ = std::move(entries);
  entry_->clear();
  for (const Signature &signature : entries_)
    entry_->addItem('@' + displayText(signature.entry));
  if (!chooseEntry(chosen) && !chooseEntry(preferred))
    showArguments();
}

void ReplayForm::setLaunches(std::vector<RecordedLaunch> launches) {
  launch_->clear();
  launches_ = std::move(launches);
  compilation_ = 0;
  layout_->setRowVisible(launch_, false);
}

void ReplayForm::setCompilation(int compilation) {
  if (std::exchange(compilation_, compilation) == compilation)
    return;
  launch_->clear();
  for (const RecordedLaunch &launch : launches_)
    if (launch.compilation == compilation)
      launch_->addItem(displayText(summarizeLaunch(launch), 120), launch.number);
  layout_->setRowVisible(launch_, launch_->count() > 0);
}

/// An empty field stands for the launch's value, which it shows.
void ReplayForm::showPrompts() {
  const int number = launch_->currentData().toInt();
  const RecordedLaunch *launch = number > 0 ? &launches_[number - 1] : nullptr;
  const std::vector<std::string> values =
      launch != nullptr ? describeParameters(*launch) : std::vector<std::string>();
  for (size_t index = 0; index < arguments_.size(); ++index)
    arguments_[index]->setPlaceholderText(index < values.size()
                                              ? displayText(values[index])
                                              : promptFor(signature_.arguments[index]));
  const auto prompt = [&](Dim3 RecordedLaunch::*sizes) {
    return launch != nullptr ? displayText(formatDim3(launch->*sizes)) : QString(sizesPrompt);
  };
  grid_->setPlaceholderText(prompt(&RecordedLaunch::grid));
  block_->setPlaceholderText(prompt(&RecordedLaunch::block));
  architecture_->setPlaceholderText(launch != nullptr ? QString("sm_%1").arg(launch->architecture)
                                                      : QString(targetPrompt));
  launch_->setToolTip(plainToolTip(launch_->currentText()));
}

bool ReplayForm::chooseEntry(const std::string &entry) {
  const auto found = std::ranges::find(entries_, entry, &Signature::entry);
  if (found == entries_.end())
    return false;
  entry_->setCurrentIndex(found - entries_.begin());
  showArguments();
  return true;
}

void ReplayForm::setInput(const ReplayInput &input, bool checksUndefined) {
  if (const int row = launch_->findData(input.recordedLaunch); row >= 0)
    launch_->setCurrentIndex(row);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const auto given =
        std::ranges::find(input.arguments, static_cast<int>(index), &ReplayInput::Argument::number);
    arguments_[index]->setText(given != input.arguments.end()
                                   ? QString::fromStdString(given->value)
                                   : inferredValue(signature_.arguments[index]));
  }
  const auto spell = [](const std::optional<Dim3> &sizes) {
    return sizes ? QString::fromStdString(formatDim3(*sizes)) : QString();
  };
  seed_->setText(input.seed != 0 ? QString::number(input.seed) : QString());
  grid_->setText(spell(input.launch.grid));
  block_->setText(spell(input.launch.block));
  sharedBytes_->setText(input.launch.sharedBytes ? QString::number(*input.launch.sharedBytes)
                                                 : QString());
  checksUndefined_->setChecked(checksUndefined);
}

void ReplayForm::showArguments() {
  const Signature signature = entries_.empty() ? Signature() : entries_[entry_->currentIndex()];
  if (signature == signature_)
    return;
  signature_ = signature;
  for (; !arguments_.empty(); arguments_.pop_back())
    layout_->removeRow(firstArgumentRow);
  for (const Parameter &parameter : signature.arguments) {
    const std::string name = argumentName(arguments_.size());
    QLineEdit *field = fieldOf(name.c_str(), promptFor(parameter));
    field->setText(inferredValue(parameter));
    field->setFont(codeFont());
    field->setToolTip(plainToolTip(
        (displayText(parameter.role) + ' ' + typeOf(parameter)).trimmed() + "\n\n" + valueHelp));
    // Outputs go by the number, so that stays in sight.
    const QString label =
        parameter.name.empty()
            ? QString(name.c_str())
            : QString("%1 (%2)").arg(displayText(parameter.name, 24), name.c_str());
    layout_->insertRow(firstArgumentRow + arguments_.size(), plainLabel(label), field);
    setTabOrder(arguments_.empty() ? static_cast<QWidget *>(device_) : arguments_.back(), field);
    arguments_.push_back(field);
  }
  showPrompts();
}

Result<ReplayRequest> ReplayForm::request() const {
  ReplayRequest request{.compile = {.entry = signature_.entry,
                                    .architecture = typedIn(architecture_),
                                    .programFolder = programFolder_},
                        .device = device_->currentData().toString().toStdString()};
  InputSettings inputs{.grid = typedIn(grid_),
                       .block = typedIn(block_),
                       .sharedBytes = typedIn(sharedBytes_),
                       .launch = launch_->currentData().toString().toStdString()};
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const QString value = arguments_[index]->text().trimmed();
    if (!value.isEmpty() && value != inferredValue(signature_.arguments[index]))
      inputs.arguments.push_back(fmt::format("{}={}", index, value.toStdString()));
  }
  bool valid = true;
  if (!typedIn(seed_).empty())
    request.seed = seed_->text().toULongLong(&valid);
  if (!valid)
    return fail(ErrorKind::BadInput, "seed {}: expected a whole number", typedIn(seed_));
  if (!typedIn(timeLimit_).empty())
    request.compile.timeoutSeconds = timeLimit_->text().toDouble();
  if (!(request.compile.timeoutSeconds > 0))
    return fail(ErrorKind::BadInput, "seconds {}: expected a number above 0", typedIn(timeLimit_));
  if (checksUndefined_->isChecked())
    request.compile.instrumentation = Instrumentation::Target;
  request.compile.parameterFiles = TRY(splitCommand("parameters", typedIn(parameters_)));
  request.compile.frontEnd = TRY(splitCommand("front end", frontEnd_->command()));
  request.runner = TRY(splitCommand("runner", runner_->command()));
  return withInputs(std::move(request), inputs);
}

} // namespace irscope::ui
