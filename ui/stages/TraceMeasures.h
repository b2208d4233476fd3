#pragma once

#include "ui/common/Worker.h"

#include <QStringList>

#include <array>
#include <optional>

namespace irscope::ui {

class Navigator;

struct LineCounts {
  int added = 0;
  int removed = 0;
};

/// How many operations each of the main dialects has after each stage.
struct DialectMix {
  /// The last of them may stand for all the rest.
  static constexpr size_t mostDialects = 8;

  /// In the order in which they have their day.
  QStringList names;
  /// By stage, then as the names.
  std::vector<std::array<int, mostDialects>> counts;
};

/// Asks, in the background, for the figures that take a pass over the whole trace.
class TraceMeasures : public QObject {
  Q_OBJECT

public:
  TraceMeasures(const Navigator &navigator, QObject *parent);

  /// None until it is known, and for a stage that has no diff.
  std::optional<LineCounts> linesOf(int stage) const;
  const DialectMix &mix() const { return mix_; }
  bool busy() const { return worker_.busy(); }

Q_SIGNALS:
  void changed();

private:
  void measure(const Navigator &navigator);

  std::vector<std::optional<LineCounts>> lines_;
  DialectMix mix_;
  Worker worker_;
};

} // namespace irscope::ui
