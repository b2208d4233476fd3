#include "tests/ui/driving/WindowTest.h"
#include "ui/replay/OperationList.h"

#include <QLabel>
#include <QTableView>

namespace irscope::ui {
namespace {

using testing::HasSubstr;

class Operations : public WindowTest {
protected:
  void SetUp() override {
    WindowTest::SetUp();
    openSample("tiling-bug.log");
  }
};

TEST_F(Operations, ABisectionListsTheGuardAndMarksWhatIsChosen) {
  press(Qt::Key_F6);
  EXPECT_THAT(find<QLabel>("bisectOperationHeading").text().toStdString(),
              HasSubstr("store to arg0[6] was skipped"));
  const int guard = rowCount("bisectOperations") - 1;
  EXPECT_EQ(cell("bisectOperations", guard, OperationList::Line), "15");
  clickRow("bisectOperations", guard);
  EXPECT_THAT(noteOnScreen(), HasSubstr("gives false with %3 = 12, %c10 = 10"));
}

TEST_F(Operations, AClickOnAnElementListsWhatMadeIt) {
  goTo(2);
  press(Qt::Key_F5);
  auto &table = find<QTableView>("values");
  const int columns = table.model()->columnCount();
  const QModelIndex fourth = table.model()->index(4 / columns, 4 % columns);
  table.scrollTo(fourth);
  click(*table.viewport(), table.visualRect(fourth).center());
  EXPECT_THAT(banner("originBanner"), HasSubstr("arg0[4] is 1, from line 18"));
  EXPECT_THAT(cell("originChain", 1, OperationList::Operation), HasSubstr("%1 = arith.addi"));
  clickRow("originChain", 1);
  EXPECT_THAT(noteOnScreen(), HasSubstr("gives 4 with %arg2 = 4, %arg1 = 0"));
  EXPECT_TRUE(find("originChain").isVisible());
}

} // namespace
} // namespace irscope::ui
