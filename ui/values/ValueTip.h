#pragma once

#include "ui/common/Worker.h"
#include "ui/values/ValueLookup.h"

#include <QPoint>

namespace irscope::ui {

/// Shows a value in a tooltip, for as long as the pointer rests on its name.
class ValueTip : public QObject {
public:
  /// `viewport` is that of the code, and must outlive this.
  explicit ValueTip(QWidget &viewport);

  void show(std::shared_ptr<ValueLookup> lookup, ValueSubject subject, QPoint screenPosition);
  void cancel() { worker_.cancel(); }
  bool busy() const { return worker_.busy(); }

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  QWidget &viewport_;
  /// None once the pointer has moved on. The work goes on, since its answer is kept.
  std::optional<QPoint> restingAt_;
  Worker worker_;
};

} // namespace irscope::ui
