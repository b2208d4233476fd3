#include "core/ir/BriefName.h"
#include "ui/code/Highlight.h"
#include "ui/code/Layout.h"
#include "ui/common/PlainText.h"
#include "ui/common/Worker.h"
#include "ui/replay/ArrayModel.h"

#include <QTest>
#include <QTextDocument>
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <semaphore>

namespace irscope::ui {
namespace {

TEST(Worker, OnlyTheNewestRequestIsAnswered) {
  std::binary_semaphore started(0);
  std::binary_semaphore released(0);
  std::vector<int> ran;
  std::vector<int> answered;
  bool firstWasStopped = false;
  Worker worker;
  const auto submit = [&](int number) {
    worker.submit<int>(
        [&, number](const std::stop_token &stop) {
          if (number == 1) {
            started.release();
            released.acquire();
            firstWasStopped = stop.stop_requested();
          }
          ran.push_back(number);
          return number;
        },
        [&](Result<int> result) { answered.push_back(*result); });
  };
  submit(1);
  started.acquire();
  submit(2);
  submit(3);
  released.release();
  ASSERT_TRUE(QTest::qWaitFor([&] { return !worker.busy(); }, 120'000));
  EXPECT_TRUE(firstWasStopped);
  EXPECT_EQ(ran, (std::vector{1, 3}));
  EXPECT_EQ(answered, std::vector{3});
}

/// Words, wide characters and runs without a space, some of them marked.
DiffLine randomLine(std::mt19937 &random) {
  const std::array<std::string, 5> pieces{" ", "word ", "é", "日本語", std::string(300, 'x')};
  DiffLine line{.number = 1};
  for (size_t count = random() % 200; count > 0; --count) {
    const size_t begin = line.text.size();
    line.text += pieces[random() % pieces.size()];
    if (random() % 30 == 0)
      line.marks.push_back({begin, line.text.size()});
  }
  return line;
}

TEST(Layout, WrappedLinesFitKeepCharactersWholeAndShowEveryMark) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const DiffLine line = randomLine(random);
    const auto document = diffDocument({{{RowKind::Modified, {}, line}}}, Language::Mlir);
    const LayoutOptions options{.columns = 24 + random() % 100, .fold = trial % 3 != 0};
    std::vector<bool> shown;
    for (const ScreenLine &screenLine : layOut(*document, options)) {
      const auto &[bytes, hiddenBytes, indent] = screenLine.after;
      ASSERT_EQ(bytes.begin, shown.size());
      ASSERT_LE(indent + bytes.end - bytes.begin, options.columns);
      ASSERT_NE(line.text[bytes.begin] & 0xC0, 0x80);
      ASSERT_NE(line.text[bytes.end] & 0xC0, 0x80);
      ASSERT_TRUE(options.fold || hiddenBytes == 0);
      shown.resize(bytes.end, true);
      shown.resize(bytes.end + hiddenBytes, false);
    }
    ASSERT_EQ(shown.size(), line.text.size());
    for (const ByteRange &mark : line.marks)
      ASSERT_EQ(std::count(shown.begin() + mark.begin, shown.begin() + mark.end, false), 0);
  }
}

TEST(Highlight, APartOfALineKeepsTheColoursOfTheWhole) {
  const std::string_view line = R"(%0 = test.op "a %b c" : f32)";
  const std::vector<Span> spans = highlight(line, {line.find("%b"), line.size()}, Language::Mlir);
  ASSERT_EQ(spans.size(), 3);
  EXPECT_TRUE(spans[0].color == &Colors::string);
  EXPECT_TRUE(spans[1].color == nullptr);
  EXPECT_TRUE(spans[2].color == &Colors::type);
  EXPECT_EQ(spans[2].bytes.begin, line.find("f32"));
}

TEST(BriefName, KeepsTheClassAndTheMethod) {
  EXPECT_EQ(briefName("_ZNSt6vectorISt4pairIiiESaIS1_EE9push_backERKS1_"), "vector::push_back");
  EXPECT_EQ(briefName("_ZN3geo5PointltERKS0_"), "Point::operator<");
  EXPECT_EQ(briefName("_Z5saxpyIfEviT_PKS0_PS0_"), "saxpy");
  EXPECT_EQ(briefName("_ZN12_GLOBAL__N_13runEv"), "run");
  EXPECT_EQ(briefName("_ZTV3Foo"), "vtable for Foo");
  EXPECT_EQ(briefName("main$dispatch_0"), "main$dispatch_0");
}

TEST(PlainText, MarkupAndControlsStayText) {
  const QString text = "<img src='x'> &amp; memref<4xf32>";
  QTextDocument tip;
  tip.setHtml(plainToolTip(text));
  EXPECT_EQ(tip.toPlainText().toStdString(), text.toStdString());
  EXPECT_EQ(displayText("a\x1b[1m\xe2\x80\xaez\xff").toStdString(), "a\uFFFD[1m\uFFFDz\uFFFD");
}

TEST(ArrayModel, ASliceIsShownAndIntegersAreExact) {
  std::vector<int64_t> values(2 * 3 * 4);
  values[(1 * 3 + 2) * 4 + 3] = 9'007'199'254'740'993;
  Array array{ElementType::I64, {2, 3, 4}, std::vector<std::byte>(values.size() * sizeof(int64_t))};
  std::memcpy(array.bytes.data(), values.data(), array.bytes.size());
  ArrayModel model;
  model.setPlane(ArrayPlane::of(std::make_shared<const Array>(array), nullptr, 1));
  EXPECT_EQ(model.rowCount(), 3);
  EXPECT_EQ(model.index(2, 3).data().toString().toStdString(), "9007199254740993");

  model.setPlane(ArrayPlane::of(std::make_shared<const Array>(Array{ElementType::F32, {3, 0}, {}}),
                                nullptr, 0));
  EXPECT_EQ(model.rowCount(), 0);
}

} // namespace
} // namespace irscope::ui
