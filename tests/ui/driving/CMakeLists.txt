irscope_tests(ui_tests irscope_ui Qt6::Test)
add_dependencies(ui_tests irscope irscope-compile irscope-run)
irscope_precompile(ui_tests <QAbstractItemModelTester> <QComboBox> <QDockWidget>
  <QLineEdit> <QMainWindow> <QTableView> <QTest> <thread>)
