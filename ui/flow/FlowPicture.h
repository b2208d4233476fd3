#pragma once

#include "core/query/flow/StageFlow.h"

#include <QPainterPath>

#include <stop_token>

namespace irscope::ui {

/// A graph that is ready to paint, in pixels at full size. It has the flow's blocks and edges, in
/// their order.
struct FlowPicture {
  /// Around the text of a box.
  static constexpr qreal margin = 7;

  struct Box {
    QRectF rect;
    QString title;
    /// To the right of the title: how often it ran.
    QString count;
    /// Its lines and its source.
    QString place;
    /// The first and last operations.
    QStringList code;
  };
  struct Arrow {
    QPainterPath path;
    QRectF labelRect;
    QString label;
  };

  StageFlow flow;
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  QSizeF size;
  /// The greatest count of a block.
  uint64_t hottest = 0;
};

/// `cell` is the size of a character. Fails as layOutGraph() does. Not for the UI thread.
Result<FlowPicture> drawFlow(StageFlow flow, QSizeF cell, const std::stop_token &stop);

} // namespace irscope::ui
