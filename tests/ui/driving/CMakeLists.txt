irscope_tests(ui_tests irscope_ui Qt6::Test)
target_precompile_headers(ui_tests PRIVATE <QAbstractItemModelTester> <QComboBox> <QDockWidget>
  <QLineEdit> <QMainWindow> <QTableView> <QTest> <filesystem> <thread> <gmock/gmock.h>)
