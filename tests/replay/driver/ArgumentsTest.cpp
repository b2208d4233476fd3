#include "replay/driver/Arguments.h"
#include "tests/replay/driver/Support.h"

#include <cmath>
#include <set>

namespace irscope::test {
namespace {

using enum ElementType;

Parameter scalar(ElementType type) {
  return {ParameterKind::Scalar, type};
}
Parameter buffer(std::vector<int64_t> shape, ElementType type) {
  return {ParameterKind::Buffer, type, std::move(shape)};
}
const Parameter pointer{ParameterKind::Pointer};

Result<Array> give(const Parameter &parameter, const std::string &value) {
  return TRY(makeInputs({"f", {parameter}}, {{0, value}}, 0)).values[0];
}

std::set<double> distinct(const Array &array) {
  const std::vector<double> values = valuesOf(array);
  return {values.begin(), values.end()};
}

TEST(Arguments, APromisedDivisorIsKept) {
  const Parameter size{.type = I32, .multipleOf = 16};
  EXPECT_EQ(must(give(size, "48")).at(0), 48);
  EXPECT_EQ(must(give(size, "-16")).at(0), -16);
  for (const char *value : {"1", "i32=17..31"})
    EXPECT_THAT(mustFail(give(size, value)), failsAs(ErrorKind::BadInput, "; 16 would fit"));
  EXPECT_EQ(must(makeInputs({"f", {size}}, {}, 0)).values[0].at(0), 16);
  EXPECT_THAT(mustFail(makeInputs({"f", {pointer, size}}, {}, 0)),
              failsAs(ErrorKind::BadInput, "--arg 1=16"));
}

TEST(Arguments, IntegersFollowAnArray) {
  const Signature signature{
      "f",
      {{ParameterKind::Pointer, F16, {dynamicSize, dynamicSize}},
       {.type = I64, .suggestedValue = "size(0,0)"},
       {.type = I64, .suggestedValue = "stride(0,0)", .multipleOf = 8, .name = "step"},
       {.type = I32, .suggestedValue = "value(1)"}}};
  const auto integersFor = [&](const std::map<int, std::string> &given) {
    const std::vector<Array> values = must(makeInputs(signature, given, 0)).values;
    return std::vector{values[1].at(0), values[2].at(0), values[3].at(0)};
  };
  EXPECT_THAT(integersFor({{0, "5x24xf16"}}), ElementsAre(5, 24, 5));
  EXPECT_THAT(integersFor({{0, "5x24xf16"}, {1, "size(0,1)"}}), ElementsAre(24, 24, 24));
  EXPECT_THAT(integersFor({{0, "99xf16"}, {1, "3"}, {2, "16"}}), ElementsAre(3, 16, 3));
  const auto refusalOf = [&](const std::map<int, std::string> &given) {
    return mustFail(makeInputs(signature, given, 0));
  };
  EXPECT_THAT(refusalOf({}), failsAs(ErrorKind::BadInput, "--arg 0=64x64xf16"));
  EXPECT_THAT(refusalOf({{0, "99xf16"}}), failsAs(ErrorKind::BadInput, "array of 2 dimensions"));
  EXPECT_THAT(refusalOf({{0, "5x20xf16"}}),
              failsAs(ErrorKind::BadInput, "20, but must be a multiple of 8"));
  for (const char *link : {"value(3)", "value(9)", "value(0)", "size(0,2)"})
    EXPECT_EQ(refusalOf({{0, "5x24xf16"}, {1, link}}).kind, ErrorKind::BadInput) << link;
}

TEST(Arguments, APointerToSmallFloatsTakesTheirBitsToo) {
  const Parameter small{ParameterKind::Pointer, F8E4M3FN};
  EXPECT_EQ(must(give(small, "1xf8E4M3FN=1")).bitsAt(0), 0x38);
  EXPECT_EQ(must(give(small, "1xui8=0x38")).type, U8);
  EXPECT_EQ(mustFail(give(small, "1xi32")).kind, ErrorKind::BadInput);
}

TEST(Arguments, APromisedRangeIsKept) {
  const Parameter count{.type = I32, .multipleOf = 4, .least = 10, .greatest = 20};
  EXPECT_EQ(must(makeInputs({"f", {count}}, {}, 0)).values[0].at(0), 12);
  EXPECT_EQ(must(give(count, "20")).at(0), 20);
  EXPECT_THAT(mustFail(give(count, "24")), failsAs(ErrorKind::BadInput, "from 10 to 20"));
  const Parameter aroundZero{.type = I8, .least = 0xFD, .greatest = 3};
  EXPECT_EQ(must(give(aroundZero, "-3")).at(0), -3);
  EXPECT_THAT(mustFail(give(aroundZero, "-4")), failsAs(ErrorKind::BadInput, "from -3 to 3"));
  const Parameter unused{.type = I32, .suggestedValue = "0", .least = 5, .greatest = 9};
  EXPECT_EQ(must(makeInputs({"f", {unused}}, {}, 0)).values[0].at(0), 5);
}

TEST(Arguments, TakesScalars) {
  EXPECT_EQ(must(give(scalar(I32), "37")).at(0), 37);
  EXPECT_EQ(must(give(scalar(I32), "i32=-4")).at(0), -4);
  EXPECT_EQ(must(give(scalar(I8), "-128")).at(0), -128);
  EXPECT_EQ(must(give(scalar(I8), "0xff")).at(0), -1);
  EXPECT_EQ(must(give(scalar(I1), "true")).at(0), 1);
  EXPECT_EQ(must(give(scalar(I64), "9007199254740993")).bitsAt(0), 9007199254740993U);
  EXPECT_EQ(must(give(scalar(U64), "18446744073709551615")).bitsAt(0), UINT64_MAX);
  EXPECT_EQ(must(give(scalar(F32), "-2.5e1")).at(0), -25);
  EXPECT_EQ(must(give(scalar(F16), "1")).bitsAt(0), 0x3C00);
  EXPECT_EQ(must(give(scalar(F32), "-inf")).at(0), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(must(give(scalar(F64), "nan")).at(0)));
  EXPECT_EQ(must(give(scalar(F64), "@" + npyPath("scalar"))).at(0), -2.5);
}

TEST(Arguments, TakesArrays) {
  const Array random = must(give(buffer({dynamicSize, 32}, F16), "64x32xf16"));
  EXPECT_THAT(random.shape, ElementsAre(64, 32));
  EXPECT_NEAR(*distinct(random).begin(), -0.99, 0.0101);
  EXPECT_NEAR(*distinct(random).rbegin(), 0.99, 0.0101);
  EXPECT_THAT(distinct(must(give(pointer, "200xi32=-1..2"))), ElementsAre(-1, 0, 1, 2));
  EXPECT_THAT(distinct(must(give(pointer, "200xindex"))), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(distinct(must(give(pointer, "200xi1"))), ElementsAre(0, 1));
  EXPECT_THAT(distinct(must(give(pointer, "64xf32=0"))), ElementsAre(0));
  EXPECT_THAT(distinct(must(give(pointer, "64xf64=2.5..3"))),
              Each(AllOf(testing::Ge(2.5), testing::Le(3))));
  EXPECT_EQ(distinct(must(give(pointer, "64xui64=0..18446744073709551615"))).size(), 64);
  EXPECT_THAT(must(give(pointer, "0x3xf32")).shape, ElementsAre(0, 3));
  EXPECT_THAT(valuesOf(must(give(buffer({}, F32), "f32=3"))), ElementsAre(3));
}

TEST(Arguments, TakesFilesOfTheSameWidthAndFloatsForBf16) {
  EXPECT_EQ(must(give(buffer({2, 3, 4}, I32), "@" + npyPath("u4"))).type, I32);
  const Parameter brainFloats = buffer({2, 3, 4}, BF16);
  EXPECT_EQ(must(give(brainFloats, "@" + npyPath("f4"))),
            must(give(brainFloats, "@" + npyPath("bfloat16"))));
}

TEST(Arguments, RefusesWhatDoesNotFit) {
  const Parameter floats = buffer({2, 3, 4}, F32);
  const std::tuple<Parameter, std::string, const char *> cases[] = {
      {scalar(I8), "256", "from -128 to 255"},
      {scalar(I8), "-129", "from -128 to 255"},
      {scalar(U8), "-1", "from 0 to 255"},
      {scalar(I1), "2", "from 0 to 1"},
      {scalar(I32), "1.5", "whole number"},
      {scalar(I32), "37 ", "whole number"},
      {scalar(I32), "4xi32", "wrong shape"},
      {scalar(F16), "70000", "too large for f16"},
      {scalar(F32), "1.5f", "not a value of f32"},
      {floats, "3", "2x3x4xf32=0"},
      {floats, "24xf32", "wrong shape; 2x3x4xf32 would fit"},
      {floats, "2x3x5xf32", "wrong shape"},
      {floats, "2x3x4xi32", "wrong element type"},
      {floats, "@" + npyPath("f8"), "2x3x4xf64 has the wrong element type"},
      {floats, "@" + npyPath("absent"), "No such file"},
      {floats, "@" + sourcePath("tests").string(), "Is a directory"},
      {pointer, "4xf31", "'f31' is not an element type"},
      {pointer, "-4xf32", "'-4' is not a size"},
      {pointer, "?xf32", "'?' is not a size"},
      {pointer, "4xf32=", "not a value"},
      {pointer, "4xi32=1,,2", "'' is not a value"},
      {pointer, "4xi32=1,2..3", "not a value"},
      {pointer, "4xi32=0,4:1", "not the position of an element"},
      {pointer, "4xi32=9..0", "lower end first"},
      {pointer, "4xi8=-128..255", "more values than i8"},
      {pointer, "4xf32=0..inf", "finite"},
      {pointer, "4xf32=0...9", "two dots"},
      {pointer, "268435457xf32", "limit of 1024 MiB"},
      {pointer, "4294967296x4294967296xf32", "limit of 1024 MiB"}};
  for (const auto &[parameter, value, words] : cases)
    EXPECT_THAT(mustFail(give(parameter, value)), failsAs(ErrorKind::BadInput, words)) << value;
  EXPECT_THAT(mustFail(makeInputs({"f", {floats}}, {{1, "0"}}, 0)),
              failsAs(ErrorKind::BadInput, "@f takes 1 argument,"));
}

TEST(Arguments, SplitsOptions) {
  EXPECT_EQ(must(splitArgumentOptions({"2=4xf32=0", "0=1"})),
            (GivenArguments{{0, "1"}, {2, "4xf32=0"}}));
  for (const char *option : {"3", "3=", "=3", "4xf32=0"})
    EXPECT_THAT(mustFail(splitArgumentOptions({option})),
                failsAs(ErrorKind::BadInput, "NUMBER=VALUE"));
  EXPECT_THAT(mustFail(splitArgumentOptions({"0=1", "0=2"})),
              failsAs(ErrorKind::BadInput, "twice"));
}

TEST(Arguments, TakesNames) {
  Signature signature{"f", {scalar(I32), scalar(I32)}};
  signature.arguments[1].name = "rows";
  EXPECT_EQ(must(numberArguments(signature, must(splitArgumentOptions({"rows=5", "arg0=6"})))),
            (std::map<int, std::string>{{0, "6"}, {1, "5"}}));
  EXPECT_THAT(mustFail(numberArguments(signature, {{"rows", "5"}, {1, "6"}})),
              failsAs(ErrorKind::BadInput, "twice"));
  EXPECT_THAT(mustFail(numberArguments(signature, {{"columns", "5"}})),
              failsAs(ErrorKind::BadInput, "it has: 0, rows"));
}

TEST(Arguments, ListsElements) {
  const Array array = must(give(pointer, "6xi16=1,-2,3,4:9"));
  std::vector<double> values(array.elementCount());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = array.at(i);
  EXPECT_THAT(values, ElementsAre(1, -2, 3, 1, 9, 3));
  EXPECT_TRUE(std::isnan(must(give(pointer, "4xf32=2:nan")).at(2)));
}

/// The expected values come from SplitMix64 in Python, following docs/reference/replay.md.
TEST(Arguments, SeededValuesAreFixed) {
  const Inputs inputs = must(makeInputs({"f", {buffer({3}, F32), buffer({8}, I32)}}, {}, 5));
  EXPECT_THAT(valuesOf(inputs.values[0]),
              ElementsAre(-0x1.10f0f4p-3, -0x1.ffc604p-2, 0x1.4a508cp-2));
  EXPECT_THAT(valuesOf(inputs.values[1]), ElementsAre(4, 2, 6, 4, 4, 1, 2, 6));
}

TEST(Arguments, EachArgumentHasItsOwnStream) {
  const Signature signature{"f", {buffer({dynamicSize}, F32), buffer({9}, F32)}};
  const Inputs inputs = must(makeInputs(signature, {{0, "9xf32"}}, 0));
  EXPECT_NE(inputs.values[0], inputs.values[1]);
  EXPECT_EQ(must(makeInputs(signature, {{0, "500xf32=1"}}, 0)).values[1], inputs.values[1]);
  EXPECT_NE(must(makeInputs(signature, {{0, "9xf32"}}, 1)).values[1], inputs.values[1]);
}

TEST(Arguments, SaysWhichOptionsAreMissing) {
  EXPECT_THAT(
      mustFail(makeInputs(
          {"f", {buffer({dynamicSize, 3}, F16), buffer({2}, F32), scalar(I32), pointer}}, {}, 0)),
      failsAs(ErrorKind::BadInput, ": --arg 0=64x3xf16 --arg 2=1 --arg 3=1024xf32"));
}

TEST(Arguments, WarnsOfAMadeUpInteger) {
  const Inputs inputs = must(makeInputs({"f", {scalar(F32), scalar(I64)}}, {}, 0));
  EXPECT_EQ(inputs.values[1].at(0), 1);
  EXPECT_THAT(inputs.warnings, ElementsAre(HasSubstr("--arg 1=N")));
}

TEST(Arguments, FollowsASuggestionButNeverToAFile) {
  Parameter offset = scalar(F64);
  offset.suggestedValue = "4096";
  EXPECT_EQ(must(makeInputs({"f", {offset}}, {}, 0)).values[0].at(0), 4096);
  EXPECT_EQ(must(give(offset, "8")).at(0), 8);
  offset.suggestedValue = "@" + npyPath("scalar");
  EXPECT_THAT(mustFail(makeInputs({"f", {offset}}, {}, 0)),
              failsAs(ErrorKind::BadInput, "give --arg 0="));
}

TEST(Arguments, TheLimitIsOnAllArgumentsTogether) {
  const Parameter large = buffer({600 << 20}, I8);
  EXPECT_THAT(mustFail(makeInputs({"f", {large, large}}, {}, 0)),
              failsAs(ErrorKind::Unsupported, "argument 1"));
}

} // namespace
} // namespace irscope::test
