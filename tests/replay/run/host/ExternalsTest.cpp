#include "replay/run/host/Runtime.h"
#include "tests/replay/run/support/Outcomes.h"

#include <bit>

namespace irscope::test {
namespace {

Value bitsOf(float value) {
  return std::bit_cast<uint32_t>(value);
}
Value bitsOf(double value) {
  return std::bit_cast<int64_t>(value);
}

TEST(Externals, TheHeapFunctionsKeepContents) {
  HostCode host;
  const Value first = host.call("calloc", {3, 4});
  host.call("memset", {first, 1, 1});
  const Value grown = host.call("realloc", {first, 16});
  host.call("memmove", {host.add(grown, 4), grown, 8});
  host.call("memcpy", {host.argumentSlot(0), grown, 16});
  host.call("_mlir_memref_to_llvm_free", {grown});
  host.call("free", {0});
  EXPECT_THAT(valuesOf(*runWell(host.job({ints({9, 9, 9, 9})})).arguments[0]),
              ElementsAre(1, 1, 0, -1));
}

TEST(Externals, AlignedMemoryIsAlignedAndReachesKernels) {
  HostCode host;
  const Value block = host.call("aligned_alloc", {1 << 20, 4});
  host.store(block, 0, 5, "u32");
  host.launch({}, {block, host.argumentSlot(0)});
  host.call("printU64", {block});
  host.call("free", {block});
  const Outcome outcome = runWell(host.job({ints({1})}, kernelPtx("accumulate")));
  EXPECT_EQ(std::stoull(outcome.printed) % (1 << 20), 0);
  EXPECT_EQ(outcome.arguments[0]->at(0), 6);
}

TEST(Externals, MemrefCopyFollowsBothLayouts) {
  HostCode host;
  const Value from = host.words({0, host.argumentSlot(0), 1, 2, 2, 3, 1});
  const Value to = host.words({0, host.argumentSlot(2), 0, 2, 2, 1, 2});
  host.call("memrefCopy", {4, host.words({2, from}), host.words({2, to})});
  const Array source = ints({0, 1, 2, 3, 4, 5});
  EXPECT_THAT(valuesOf(*runWell(host.job({source, ints({9, 9, 9, 9, 9})})).arguments[1]),
              ElementsAre(1, 4, 2, 5, 9));
  EXPECT_THAT(failureOf(host.job({source, ints({9, 9, 9})})), HasSubstr("of argument 1"));
}

TEST(Externals, LibmComesInBothPrecisions) {
  HostCode host;
  const auto show = [&](const char *printer, const Value &value) {
    host.call(printer, {value});
    host.call("printComma");
  };
  show("printF32", host.call("expf", {bitsOf(1.0F)}));
  show("printF64", host.call("atan2", {bitsOf(1.0), bitsOf(-1.0)}));
  show("printF32", host.call("fmaf", {bitsOf(2.0F), bitsOf(3.0F), bitsOf(0.5F)}));
  show("printF32", host.call("ldexpf", {bitsOf(3.0F), 0xFFFFFFFF}));
  show("printF64", host.call("roundeven", {bitsOf(2.5)}));
  show("printI64", host.call("llround", {bitsOf(-2.5)}));
  const Value exponent = host.words({0});
  show("printF64", host.call("frexp", {bitsOf(24.0), exponent}));
  show("printI64", host.load(exponent, 0));
  EXPECT_EQ(runWell(host.job()).printed, "2.71828, 2.35619, 6.5, 1.5, 2, -3, 0.75, 5, ");
}

TEST(Externals, VectorPrintHasMlirsSpelling) {
  HostCode host;
  host.call("printOpen");
  host.call("printF16", {0x3E00});
  host.call("printComma");
  host.call("printBF16", {0xFF80});
  host.call("printComma");
  host.call("printU64", {-1});
  host.call("printClose");
  host.call("printNewline");
  host.call("printString", {host.string("end")});
  EXPECT_EQ(runWell(host.job()).printed, "( 1.5, -inf, 18446744073709551615 )\nend");
}

// The expected text is what mlir-runner 22 prints for the same memrefs, with addresses masked.
TEST(Externals, MemrefsPrintAsInMlir) {
  HostCode host;
  const Value floats = host.argumentSlot(0);
  host.call("printMemrefF32", {3, host.words({0, floats, 0, 2, 2, 2, 4, 2, 1})});
  host.call("_mlir_ciface_printMemrefI32",
            {host.words({0, host.words({0, host.argumentSlot(2), 0})})});
  host.call("_mlir_ciface_printMemref1dF32", {host.words({0, floats, 0, 2, 1})});
  const Array values = arrayOf<float>(ElementType::F32, {1, 2.5, 3, 1e10, 5, 6, 7, 0.1});
  EXPECT_EQ(runWell(host.job({values, ints({-7})})).printed,
            "Unranked Memref base@ = 0x? rank = 3 offset = 0 sizes = [2, 2, 2] "
            "strides = [4, 2, 1] data = \n"
            "[[[1,    2.5], \n"
            "  [3,    1e+10]], \n"
            " [[5,    6], \n"
            "  [7,    0.1]]]\n"
            "Unranked Memref base@ = 0x? rank = 0 offset = 0 sizes = [] strides = [] data = \n"
            "[-7]\n"
            "Memref base@ = 0x? rank = 1 offset = 0 sizes = [2] strides = [1] data = \n"
            "[1,  2.5]\n");
}

TEST(Externals, AddressesThatKernelsPrintAreMasked) {
  // Makes the kernel print its first parameter with "%p 0x1\n".
  std::string ptx = kernelPtx("printf");
  const auto replace = [&](std::string_view from, std::string_view to) {
    ptx.replace(ptx.find(from), from.size(), to);
  };
  replace("37, 100, 58, 32, 37, 100", "37, 112, 32, 48, 120, 49");
  replace("st.local.u32 [list+4], %x", "st.local.u64 [list], %in");
  HostCode host;
  host.launch({}, {host.argumentSlot(0), 0});
  EXPECT_EQ(runWell(host.job({ints({0})}, ptx)).printed, "0x? 0x1\n");
}

TEST(Externals, PrintedTextIsBounded) {
  HostCode host;
  host.beginLoop();
  host.call("puts", {host.string(std::string(1000, 'x'))});
  host.endLoop(2000);
  const Outcome outcome = runWell(host.job());
  EXPECT_THAT(outcome.printed.substr(maximumPrintedBytes),
              testing::StartsWith("\n[953424 more bytes are not kept"));
}

TEST(Externals, TheClockStandsStillAndSaysSo) {
  HostCode host;
  host.call("printF64", {host.call("rtclock")});
  const Outcome outcome = runWell(host.job());
  EXPECT_EQ(outcome.printed, "0");
  EXPECT_THAT(messagesOf(outcome.caveats), ElementsAre(HasSubstr("clock")));
}

TEST(Externals, AFailedAssertionQuotesItsMessage) {
  HostCode host;
  host.call("puts", {host.string("fine")});
  host.call("puts", {host.string("sizes differ")});
  host.call("abort");
  EXPECT_THAT(failureOf(host.job()), HasSubstr("aborted after printing \"sizes differ\""));
}

TEST(Externals, ServeTheCLibrary) {
  HostCode host;
  const Value text = host.string("abc");
  const Value order = host.call("memcmp", {text, host.string("abd"), 3});
  const Value values = host.words({host.call("strlen", {text}), order, text});
  host.call("vprintf", {host.string("%ld %ld %5s"), values});
  host.call("putchar", {'!'});
  host.call("_ZdlPvm", {host.call("_Znwm", {8}), 8});
  host.call("exit", {0});
  host.call("mgpuSpMV");
  EXPECT_EQ(runWell(host.job()).printed, "3 -1   abc!");

  HostCode asserting;
  asserting.call("__assert_fail", {asserting.string("n > 0"), asserting.string("a.c"), 7, 0});
  EXPECT_THAT(failureOf(asserting.job()), HasSubstr("`n > 0` failed at a.c:7"));
}

TEST(Externals, TheStatusOfAnExitIsTheResultOfMain) {
  HostCode host;
  host.call("exit", {3});
  Job job = host.job();
  EXPECT_THAT(failureOf(job), HasSubstr("exited with status 3"));
  job.bundle.signature = {.entry = "main", .results = {{ParameterKind::Scalar, ElementType::I32}}};
  EXPECT_THAT(valuesOf(runWell(job).results.at(0)), ElementsAre(3));
}

TEST(Externals, OtherFunctionsAreRefusedByName) {
  HostCode unknown;
  unknown.call("mgpuSpMV");
  EXPECT_THAT(failureOf(unknown.job(), ErrorKind::Unsupported), HasSubstr("mgpuSpMV"));

  HostCode misdeclared;
  misdeclared.call("memcpy", {0});
  EXPECT_THAT(failureOf(misdeclared.job(), ErrorKind::Unsupported), HasSubstr("it takes 3"));
}

TEST(Externals, LaunchesAreCheckedAgainstThePtx) {
  const auto launching = [](const LaunchShape &shape, const std::vector<Value> &parameters,
                            const std::string &ptx) {
    HostCode host;
    host.launch(shape, parameters);
    return host.job({}, ptx);
  };
  const std::string ptx = kernelPtx("accumulate");
  EXPECT_THAT(failureOf(launching({}, {0, 0, 0}, ptx)),
              HasSubstr("takes 2 parameters, but the host code passes 3"));
  EXPECT_THAT(failureOf(launching({-1}, {0, 0}, ptx)), HasSubstr("grid has size -1 in x"));
  EXPECT_THAT(failureOf(launching({}, {}, ptx.substr(0, ptx.find(".visible")))),
              HasSubstr("has no kernel kernel"));
  EXPECT_THAT(failureOf(launching({}, {}, ""), ErrorKind::Unsupported), HasSubstr("bundle lacks"));
}

} // namespace
} // namespace irscope::test
