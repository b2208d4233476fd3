irscope_library(irscope_ui irscope_actions Qt6::Widgets)
set_target_properties(irscope_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(irscope_ui PUBLIC QT_NO_KEYWORDS)
irscope_precompile(irscope_ui <QBoxLayout> <QComboBox> <QDockWidget> <QHeaderView>
  <QLabel> <QLineEdit> <QMouseEvent> <QPainter> <QTableView> <QTimer> <QToolButton>
  <condition_variable> <thread>)
