#include "tests/ui/driving/WindowTest.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>

namespace irscope::ui {
namespace {

using namespace testing;

std::string multiplying(int factor, const std::string &extra = {}) {
  return fmt::format(R"(func.func @f(%out: memref<3xindex>) {{
  %factor = arith.constant {} : index
  affine.for %i = 0 to 3 {{
{}    %product = arith.muli %i, %factor : index
    affine.store %product, %out[%i] : memref<3xindex>
  }}
  return
}}
)",
                     factor, extra);
}

class ValueTips : public WindowTest {
protected:
  std::string tipOn(std::string_view line, std::string_view name) {
    QWidget &viewport = *code().viewport();
    const QPoint position = positionOf(line, name);
    QHelpEvent rest(QEvent::ToolTip, position, viewport.mapToGlobal(position));
    QApplication::sendEvent(&viewport, &rest);
    settle();
    return QToolTip::text().toStdString();
  }
};

TEST_F(ValueTips, ShowAValueBesideTheOneBeforeThePass) {
  openText(dumpBefore("A", multiplying(1001)) +
           dump("A", multiplying(1007, "    %new = index.sizeof\n")));
  EXPECT_THAT(tipOn("store %product", "%product"), Not(HasSubstr("computed")));
  press(Qt::Key_F5);
  EXPECT_THAT(tipOn("store %product", "%product"),
              AllOf(HasSubstr("computed 3 times"), HasSubstr(">2014<"), HasSubstr(">2002<"),
                    HasSubstr("2 of 3 differ")));
  EXPECT_THAT(tipOn("%out[%i]", "%i"), HasSubstr("the same, bit for bit"));
  EXPECT_THAT(tipOn("%new", "%new"), HasSubstr("no counterpart"));
}

} // namespace
} // namespace irscope::ui
