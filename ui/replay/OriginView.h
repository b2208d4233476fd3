#pragma once

#include "actions/replay/OriginAction.h"
#include "core/trace/Trace.h"
#include "ui/common/Worker.h"

#include <QWidget>

namespace irscope::ui {

class Banner;
class OperationList;

/// Which thread stored an element of an output, and the operations behind it. It is hidden until it
/// is asked.
class OriginView : public QWidget {
public:
  OriginView();

  /// The run whose outputs are shown. Without a trace, its elements cannot be followed.
  void setRun(std::shared_ptr<const Trace> trace, ReplayRequest request, bool ranOnGpu = false);
  /// As in OriginRequest.
  void follow(const std::string &element);
  bool busy() const { return worker_.busy(); }
  OperationList &operations() { return *operations_; }

private:
  void showAnswer(const Result<Answer<OriginReport>> &answer);

  std::shared_ptr<const Trace> trace_;
  ReplayRequest request_;
  Banner *banner_;
  OperationList *operations_;
  Worker worker_;
};

} // namespace irscope::ui
