#include "ui/flow/FlowPicture.h"

#include "actions/stages/FlowAction.h"
#include "core/query/flow/GraphLayout.h"
#include "ui/common/PlainText.h"

#include <QLocale>

namespace irscope::ui {
namespace {

constexpr qsizetype mostColumns = 34;

QString clipped(std::string_view text, qsizetype columns = mostColumns) {
  const QString shown = displayText(text).replace('\n', ' ');
  return shown.size() <= columns ? shown : shown.left(columns - 1) + u'…';
}

QString timesOf(const std::optional<uint64_t> &count) {
  return count ? u'×' + QLocale(QLocale::English).toString(qulonglong{*count}) : QString();
}

FlowPicture::Box boxOf(const StageFlow::Block &block, QSizeF cell) {
  const QString sign = block.change == FlowChange::Added     ? "+ "
                       : block.change == FlowChange::Removed ? "− "
                                                             : "";
  FlowPicture::Box box{
      .title = sign + clipped(block.name, 24),
      .count = timesOf(block.count),
      .place = clipped(describeLines(block) + (block.source.empty() ? "" : " · ") + block.source)};
  const std::vector<std::string> &operations = block.operations;
  constexpr size_t mostRows = 4;
  for (size_t i = 0; i < std::min(operations.size(), mostRows); ++i)
    box.code << clipped(
        operations[i + 2 < mostRows || operations.size() <= mostRows ? i : operations.size() - 1]);
  if (operations.size() > mostRows)
    box.code[mostRows - 2] = QString("⋯ %1 more").arg(operations.size() - mostRows + 1);
  qsizetype columns = std::max(box.title.size() + 2 + box.count.size(), box.place.size());
  for (const QString &line : box.code)
    columns = std::max(columns, line.size());
  box.rect.setSize(QSizeF(columns * cell.width(), (2 + box.code.size()) * cell.height())
                       .grownBy(QMarginsF() + FlowPicture::margin));
  return box;
}

QPointF pointOf(GraphPoint point) {
  return {point.x, point.y};
}

} // namespace

Result<FlowPicture> drawFlow(StageFlow flow, QSizeF cell, const std::stop_token &stop) {
  FlowPicture picture{std::move(flow)};
  GraphLayout graph;
  for (const StageFlow::Block &block : picture.flow.blocks) {
    const QSizeF size = picture.boxes.emplace_back(boxOf(block, cell)).rect.size();
    graph.nodes.push_back({{size.width(), size.height()}});
    picture.hottest = std::max(picture.hottest, block.count.value_or(0));
  }
  for (const StageFlow::Edge &edge : picture.flow.edges) {
    const QString label = (clipped(edge.label, 16) + ' ' + timesOf(edge.count)).trimmed();
    const QSizeF size =
        label.isEmpty() ? QSizeF(0, 0) : QSizeF((label.size() + 1) * cell.width(), cell.height());
    picture.arrows.push_back({.labelRect = {{}, size}, .label = label});
    graph.edges.push_back({edge.from, edge.to, {size.width(), size.height()}});
  }

  graph = TRY(layOutGraph(std::move(graph), stop));
  picture.size = {graph.size.x, graph.size.y};
  for (size_t i = 0; i < graph.nodes.size(); ++i)
    picture.boxes[i].rect.moveCenter(pointOf(graph.nodes[i].centre));
  for (size_t i = 0; i < graph.edges.size(); ++i) {
    const std::vector<GraphPoint> &curve = graph.edges[i].curve;
    FlowPicture::Arrow &arrow = picture.arrows[i];
    arrow.labelRect.moveCenter(pointOf(graph.edges[i].labelCentre));
    if (!curve.empty())
      arrow.path.moveTo(pointOf(curve[0]));
    for (size_t at = 3; at < curve.size(); at += 3)
      arrow.path.cubicTo(pointOf(curve[at - 2]), pointOf(curve[at - 1]), pointOf(curve[at]));
  }
  return picture;
}

} // namespace irscope::ui
