#include "ui/common/Settings.h"

#include <QCoreApplication>
#include <QSettings>
#include <QThreadPool>

namespace irscope::ui {
namespace {

/// One thread, so that writes keep their order. The application waits for it as it ends.
QThreadPool &writer() {
  static QThreadPool *const pool = [] {
    auto *made = new QThreadPool(qApp);
    made->setMaxThreadCount(1);
    qAddPostRoutine([] { writer().waitForDone(); });
    return made;
  }();
  return *pool;
}

QHash<QString, QVariant> &values() {
  static QHash<QString, QVariant> known = [] {
    const QSettings settings;
    QHash<QString, QVariant> read;
    for (const QString &key : settings.allKeys())
      read[key] = settings.value(key);
    return read;
  }();
  return known;
}

} // namespace

QVariant savedSetting(const char *key, const QVariant &atFirst) {
  return values().value(key, atFirst);
}

void saveSetting(const char *key, const QVariant &value) {
  if (std::exchange(values()[key], value) != value)
    writer().start([name = QString(key), value] { QSettings().setValue(name, value); });
}

void forgetSettings() {
  values().clear();
  writer().start([] { QSettings().clear(); });
}

} // namespace irscope::ui
