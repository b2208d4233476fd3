#include "ui/replay/LaunchModel.h"

#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

QString spell(const Dim3 &size) {
  return QString("%1 × %2 × %3").arg(size[0]).arg(size[1]).arg(size[2]);
}

} // namespace

void LaunchModel::setReplay(std::shared_ptr<const Replay> replay) {
  beginResetModel();
  replay_ = std::move(replay);
  endResetModel();
}

int LaunchModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : replay_->launches.size();
}

int LaunchModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant LaunchModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid() || role != Qt::DisplayRole)
    return {};
  const Launch &launch = replay_->launches[index.row()];
  const auto used = std::ranges::find_if(replay_->resources, [&](const KernelResources &kernel) {
    return kernel.module == launch.module && kernel.kernel == launch.kernel;
  });
  if (index.column() >= Registers && used == replay_->resources.end())
    return "–";
  switch (index.column()) {
  case Kernel:
    return displayText(launch.kernel);
  case Grid:
    return spell(launch.grid);
  case Block:
    return spell(launch.block);
  case Time:
    return QString::number(launch.milliseconds, 'f', 3) + " ms";
  case Registers:
    return QString::number(used->registers);
  case SharedBytes:
    return QString("%1 B").arg(used->sharedBytes + launch.dynamicSharedBytes);
  default:
    return QString("%1 B").arg(used->spillBytes);
  }
}

QVariant LaunchModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
    return QAbstractTableModel::headerData(section, orientation, role);
  const char *time = replay_->device == "cuda" ? "GPU time" : "Emulation time";
  return QStringList{"Kernel", "Grid", "Block", time, "Registers", "Shared", "Spills"}.value(
      section);
}

} // namespace irscope::ui
