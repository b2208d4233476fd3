#include "tests/replay/compile/iree/Dispatches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irscope::test {
namespace {

/// A program from `!hal.buffer_view` %view to %result, beside `definitions`.
std::string program(const std::string &definitions, const std::string &code) {
  return fmt::format(R"(!bytes = !stream.resource<external>
module {{
{}
util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view attributes {{iree.abi.stub}} {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c8 = arith.constant 8 : index
%c16 = arith.constant 16 : index
%c24 = arith.constant 24 : index
{}
util.return %result : !hal.buffer_view
}}
}}
)",
                     definitions, code);
}

TEST(IreeProgram, TakesAndGivesTheTensorsOfItsBufferViews) {
  const std::string stage = program("util.global private @tail = dense<[7, 9]> : tensor<2xi32>", R"(
%size = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
%in = hal.tensor.import %view "input0" : !hal.buffer_view -> tensor<?xi32>{%size}
%tail = util.global.load immutable @tail : tensor<2xi32>
%updated = flow.tensor.update %tail, %in[%c1] : tensor<2xi32> -> %in as tensor<?xi32>{%size}
%column = flow.tensor.reshape %updated : tensor<?xi32>{%size} -> tensor<?x1xi32>{%size}
%result = hal.tensor.export %column "output0" : tensor<?x1xi32>{%size} -> !hal.buffer_view)");
  const DispatchRun run = runDispatch(stage, {.given = {{0, {4}}}});
  const std::vector<double> in = run.before(0);
  EXPECT_EQ(run.result(0), (std::vector<double>{in[0], 7, 9, in[3]}));
  EXPECT_EQ(run.outcome.results[0].shape, (std::vector<int64_t>{4, 1}));
}

/// Its dispatch doubles two integers in place.
constexpr const char *doubling = R"(stream.executable private @executable {
stream.executable.export public @double
builtin.module {
func.func @double(%binding: !stream.binding, %offset: index) {
%span = stream.binding.subspan %binding[%offset] : !stream.binding -> !flow.dispatch.tensor<readwrite:tensor<2xi32>>
%x = flow.dispatch.tensor.load %span, offsets = [0], sizes = [2], strides = [1] : !flow.dispatch.tensor<readwrite:tensor<2xi32>> -> tensor<2xi32>
%y = arith.addi %x, %x : tensor<2xi32>
flow.dispatch.tensor.store %y, %span, offsets = [0], sizes = [2], strides = [1] : tensor<2xi32> -> !flow.dispatch.tensor<readwrite:tensor<2xi32>>
return
}
}
})";

/// `code` makes the six integers of %out from those of %in.
std::string onResources(const std::string &code) {
  return program(
      doubling,
      "%in = stream.tensor.import on(#hal.device.affinity<@d>) %view : !hal.buffer_view -> "
      "tensor<6xi32> in !bytes{%c24}\n" +
          code +
          "\n%result = stream.tensor.export %out : tensor<6xi32> in !bytes{%c24} -> "
          "!hal.buffer_view");
}

TEST(IreeProgram, ATiedResultLeavesItsOperandAsItWas) {
  const DispatchRun run = runDispatch(onResources(R"(
%ran, %when = stream.async.execute with(%in as %own: !bytes{%c24}) -> !bytes{%c24} {
  %doubled = stream.async.dispatch @executable::@double(%own[%c0 to %c16 for %c16], %c8) : (!bytes{%c24}, index) -> %own{%c24}
  %old = stream.async.slice %own[%c8 to %c16] : !bytes{%c24} -> !bytes{%c8}
  %both = stream.async.update %old, %doubled[%c16 to %c24] : !bytes{%c8} -> %doubled as !bytes{%c24}
  stream.yield %both : !bytes{%c24}
} => !stream.timepoint
%out = stream.timepoint.await %when => %ran : !bytes{%c24})"));
  const std::vector<double> in = run.before(0);
  EXPECT_EQ(run.result(0), (std::vector{in[0], in[1], 2 * in[2], 2 * in[3], in[2], in[3]}));
}

std::string commands(std::string_view offset) {
  return onResources(fmt::format(R"(
%five = arith.constant 5 : i32
%out, %ready = stream.resource.alloca uninitialized : !stream.resource<external>{{%c24}} => !stream.timepoint
%done = stream.cmd.execute await(%ready) => with(%in as %from: !bytes{{%c24}}, %out as %to: !bytes{{%c24}}) {{
  stream.cmd.concurrent {{
    stream.cmd.fill %five, %to[%c0 for %c8] : i32 -> !bytes{{%c24}}
    stream.cmd.copy %from[%c0], %to[%c8], %c16 : !bytes{{%c24}} -> !bytes{{%c24}}
  }}
  stream.cmd.dispatch @executable::@double({} : index) {{
    rw %to[%c8 for %c16] : !bytes{{%c24}}
  }}
}} => !stream.timepoint)",
                                 offset));
}

TEST(IreeProgram, CommandsWorkInPlaceAtTheirOffsets) {
  const DispatchRun run = runDispatch(commands("%c8"));
  const std::vector<double> in = run.before(0);
  EXPECT_EQ(run.result(0), (std::vector<double>{5, 5, in[0], in[1], 2 * in[2], 2 * in[3]}));
}

TEST(IreeProgram, ADispatchTakesSeveralSizesInHalves) {
  std::string sizes;
  for (int axis = 0; axis < 2; ++axis)
    sizes += pushConstant(fmt::format("low{}", axis), 2 * axis) +
             pushConstant(fmt::format("high{}", axis), (2 * axis) + 1) +
             fmt::format(R"(%l{0} = arith.extui %low{0} : i32 to i64
%h{0} = arith.extui %high{0} : i32 to i64
%s{0} = arith.shli %h{0}, %shift : i64
%w{0} = arith.ori %l{0}, %s{0} : i64
%size{0} = arith.index_castui %w{0} : i64 to index
)",
                         axis);
  std::string stage = DispatchText{.body = "%shift = arith.constant 32 : i64\n" + sizes +
                                           subspan("x", 0, "memref<?x?xi32>{%size0, %size1}") +
                                           "%v = arith.constant 7 : i32\n"
                                           "linalg.fill ins(%v : i32) outs(%x : memref<?x?xi32>)",
                                   .bindings = 1,
                                   .constants = 4}
                          .text();
  stage.insert(stage.rfind('}'), R"(util.func public @main() -> !hal.buffer_view {
%c0 = arith.constant 0 : index
%c24 = arith.constant 24 : index
%0 = arith.constant 0 : i32
%2 = arith.constant 2 : i32
%3 = arith.constant 3 : i32
%out, %ready = stream.resource.alloca uninitialized : !stream.resource<external>{%c24} => !stream.timepoint
%done = stream.cmd.execute await(%ready) => with(%out as %to: !stream.resource<external>{%c24}) {
  stream.cmd.dispatch @executable::@variant::@work(%2, %0, %3, %0 : i32, i32, i32, i32) {
    wo %to[%c0 for %c24] : !stream.resource<external>{%c24}
  }
} => !stream.timepoint
%result = stream.tensor.export %out : tensor<2x3xi32> in !stream.resource<external>{%c24} -> !hal.buffer_view
util.return %result : !hal.buffer_view
}
)");
  const Signature main{"main", {}, {{ParameterKind::Tensor, ElementType::I32, {2, 3}}}};
  EXPECT_EQ(runDispatch(stage, {main}).result(0), std::vector<double>(6, 7));
}

TEST(IreeProgram, SaysWhatItDropsOfTheSchedule) {
  const auto names = [](const std::string &subject) {
    return testing::Field(&Caveat::subjects, testing::Contains(subject));
  };
  EXPECT_THAT(
      runDispatch(commands("%c8")).bundle.caveats,
      testing::UnorderedElementsAre(names("stream.timepoint"), names("stream.cmd.concurrent")));
  const auto dispatching = [](const std::string &result) {
    return runDispatch(onResources("%out = stream.async.dispatch @executable::@double" + result))
        .bundle.caveats;
  };
  EXPECT_THAT(dispatching("(%in[%c0 to %c16 for %c16], %c8) : (!bytes{%c24}, index) -> %in{%c24}"),
              testing::ElementsAre(names("iree-stream-elide-async-copies")));
  EXPECT_THAT(dispatching("(%c8) : (index) -> !bytes{%c24}"), testing::IsEmpty());
}

TEST(IreeProgram, AWrongOffsetIsAFault) {
  EXPECT_EQ(runDispatch(commands("%c16")).outcome.error.value().kind, ErrorKind::Fault);
}

TEST(IreeProgram, AGlobalWhoseValueTheLogLacksIsNamed) {
  const std::string stage = program("util.global private @weights : tensor<2xi32>", R"(
%weights = util.global.load @weights : tensor<2xi32>
%result = hal.tensor.export %weights : tensor<2xi32> -> !hal.buffer_view)");
  EXPECT_THAT(refusalOf(stage), testing::HasSubstr("does not hold the value of @weights"));
}

TEST(IreeProgram, PackedElementsAreRefused) {
  EXPECT_THAT(refusalOf(program("", R"(
%in = stream.tensor.import %view : !hal.buffer_view -> tensor<16xi4> in !bytes{%c8}
%result = stream.tensor.export %in : tensor<8xi8> in !bytes{%c8} -> !hal.buffer_view)")),
              testing::HasSubstr("no arrays of i4"));
}

/// Gives elements 1 and 2 of its argument through `slice`.
std::string sliced(const std::string &slice) {
  return program("", R"(%in = hal.tensor.import %view : !hal.buffer_view -> tensor<4xi32>
%c2 = arith.constant 2 : index
%part = )" + slice + "\n%result = hal.tensor.export %part : tensor<2xi32> -> !hal.buffer_view");
}

TEST(IreeProgram, GenericFormMeansWhatCustomFormDoes) {
  for (
      const char *slice :
      {"flow.tensor.slice %in[%c1 for %c2] : tensor<4xi32> -> tensor<2xi32>",
       R"("flow.tensor.slice"(%in, %c1, %c2) <{operandSegmentSizes = array<i32: 1, 0, 1, 1, 0>}> : (tensor<4xi32>, index, index) -> tensor<2xi32>)"}) {
    const DispatchRun run = runDispatch(sliced(slice));
    EXPECT_EQ(run.result(0), (std::vector<double>{run.before(0)[1], run.before(0)[2]}));
    EXPECT_THAT(run.bundle.caveats, testing::IsEmpty());
  }
}

TEST(IreeProgram, AnUnknownClauseIsRefusedOrIsACaveat) {
  EXPECT_THAT(refusalOf(sliced(
                  "flow.tensor.slice reversed %in[%c1 for %c2] : tensor<4xi32> -> tensor<2xi32>")),
              testing::HasSubstr("`flow.tensor.slice`: irscope does not know this spelling"));
  EXPECT_THAT(
      refusalOf(sliced(
          R"("flow.tensor.slice"(%in, %c1, %c2, %c1) <{operandSegmentSizes = array<i32: 1, 0, 1, 1, 0, 1>}> : (tensor<4xi32>, index, index, index) -> tensor<2xi32>)")),
      testing::HasSubstr("`flow.tensor.slice`: irscope does not know it with these operands"));
  const DispatchRun run = runDispatch(sliced(
      "flow.tensor.slice %in[%c1 for %c2] : tensor<4xi32> -> tensor<2xi32> attributes {reversed}"));
  ASSERT_EQ(run.bundle.caveats.size(), 1U);
  EXPECT_EQ(run.bundle.caveats[0].kind, CaveatKind::Dropped);
  EXPECT_THAT(run.bundle.caveats[0].subjects, testing::ElementsAre("reversed"));
}

/// An initializer records commands on slots; `table` binds %from and %to to them.
std::string onHalBuffers(const std::string &table) {
  return program(R"(util.global private @commands : !hal.command_buffer
util.initializer {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c8 = arith.constant 8 : index
%c16 = arith.constant 16 : index
%any = arith.constant -1 : i64
%five = arith.constant 5 : i32
%device = hal.devices.get %c0 : !hal.device
%ok, %fits = hal.device.query<%device : !hal.device> key("hal.device.id" :: "cuda") : i1, i1 = false
cf.cond_br %fits, ^found, ^done
^found:
%cmd = hal.command_buffer.create device(%device : !hal.device) mode("None") categories("Transfer") affinity(%any) bindings(%c8) : !hal.command_buffer
hal.command_buffer.copy_buffer<%cmd : !hal.command_buffer> source(%c0 : index)[%c0] target(%c1 : index)[%c8] length(%c8) flags("None")
hal.command_buffer.fill_buffer<%cmd : !hal.command_buffer> target(%c1 : index)[%c0, %c8] pattern(%five : i32) flags("None")
util.global.store %cmd, @commands : !hal.command_buffer
cf.br ^done
^done:
util.return
})",
                 R"(%c4 = arith.constant 4 : index
%any = arith.constant -1 : i64
%flags = arith.constant 0 : i32
%none = util.null : !hal.fence
%i32 = hal.element_type<i32> : i32
%rows = hal.encoding_type<dense_row_major> : i32
%device = hal.devices.get %c0 : !hal.device
hal.buffer_view.assert<%view : !hal.buffer_view> message("x") shape([%c4]) type(%i32) encoding(%rows)
%from = hal.buffer_view.buffer<%view : !hal.buffer_view> : !hal.buffer
%to = hal.device.queue.alloca<%device : !hal.device> affinity(%any) wait(%none) signal(%none) pool(%any) type(%flags) usage(%flags) flags("None") : !hal.buffer{%c16}
%cmd = util.global.load @commands : !hal.command_buffer
hal.device.queue.execute.indirect<%device : !hal.device> affinity(%any) wait(%none) signal(%none) commands(%cmd) bindings([)" +
                     table + R"(]) flags("None")
%result = hal.buffer_view.create buffer(%to : !hal.buffer)[%c0, %c16] shape([%c4]) type(%i32) encoding(%rows) : !hal.buffer_view)");
}

TEST(IreeProgram, RecordedCommandsRunOnTheirBindingTable) {
  const DispatchRun run =
      runDispatch(onHalBuffers("(%from : !hal.buffer)[%c4, %c8], (%to : !hal.buffer)[%c0, %c16]"));
  EXPECT_EQ(run.result(0), (std::vector<double>{5, 5, run.before(0)[1], run.before(0)[2]}));
  EXPECT_THAT(refusalOf(onHalBuffers("(%from : !hal.buffer)[%c0, %c8]")),
              testing::HasSubstr("a slot that its binding table lacks"));
}

} // namespace
} // namespace irscope::test
