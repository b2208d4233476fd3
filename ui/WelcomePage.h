#pragma once

class QAction;
class QWidget;

namespace irscope::ui {

/// What the empty window shows: how to make a log, and a button for `open`.
QWidget *makeWelcomePage(QAction *open);

} // namespace irscope::ui
