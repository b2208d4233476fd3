irscope_tests(ui_tests irscope_ui Qt6::Test)
irscope_precompile(ui_tests <QAbstractItemModelTester> <QComboBox> <QDockWidget>
  <QLineEdit> <QMainWindow> <QTableView> <QTest> <thread>)
