irscope_library(irscope_ui irscope_actions Qt6::Widgets)
set_target_properties(irscope_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(irscope_ui PUBLIC QT_NO_KEYWORDS)
# Qt's headers are most of the time that each of these small files takes to compile.
target_precompile_headers(irscope_ui PRIVATE <QBoxLayout> <QComboBox> <QDockWidget> <QHeaderView>
  <QLabel> <QLineEdit> <QMouseEvent> <QPainter> <QTableView> <QTimer> <QToolButton>
  <condition_variable> <filesystem> <set> <span> <thread> <fmt/core.h> <tl/expected.hpp>)
