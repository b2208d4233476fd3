#pragma once

#include <QVariant>

// What the window remembers between its starts.

namespace irscope::ui {

QVariant savedSetting(const char *key, const QVariant &atFirst = {});

/// Returns at once: Qt waits for the disk at each write, which an ingest keeps busy.
void saveSetting(const char *key, const QVariant &value);

void forgetSettings();

} // namespace irscope::ui
