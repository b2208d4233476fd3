// The expected values are those of the same calls in glibc 2.36 and in MLIR 22's runner libraries.

#include "replay/bundle/Compare.h"
#include "replay/bundle/ObservedFunction.h"
#include "replay/bundle/PrintedText.h"
#include "tests/replay/run/support/Outcomes.h"

#include <bit>
#include <cmath>

namespace irscope::test {
namespace {

class Library : public testing::Test {
protected:
  Value text(std::string_view letters) { return host.string(letters); }
  void show(const Value &number) { host.call("printf", {text("%d "), host.words({number})}); }
  void showOffset(const Value &address, const Value &base) {
    show(host.compute("sub.s64", address, base));
  }
  /// A descriptor of rank 1, of memory on the stack.
  Value memref(const std::vector<Value> &words, int64_t size) {
    const Value data = host.words(words);
    return host.words({data, data, 0, size, 1});
  }
  std::string printed() const { return runWell(host.job()).printed; }

  HostCode host;
};

TEST_F(Library, ARecordedCallMasksAnAddressOnTheStack) {
  const Value node = host.call("malloc", {8});
  host.store(node, 0, host.words({1}));
  host.call("observe", {node});
  Job job = host.job();
  job.bundle.constants.push_back(
      describeObserved("observe", {"observe", {{ParameterKind::Pointer}}}));
  EXPECT_EQ(runWell(std::move(job)).printed, "call @observe(<0x?>)\n");
}

TEST_F(Library, FormatsIntoBuffers) {
  const Value buffer = host.call("malloc", {8});
  show(host.call("snprintf", {buffer, 4, text("n=%ld"), host.words({12345})}));
  host.call("puts", {buffer});
  show(host.call("snprintf", {0, 0, text("%5000ld"), host.words({1})}));
  show(host.call("sprintf", {buffer, text("%.2s|%3.1f"),
                             host.words({text("abc"), std::bit_cast<int64_t>(0.25)})}));
  host.call("puts", {buffer});
  EXPECT_EQ(printed(), "7 n=1\n5000 6 ab|0.2\n");

  host.call("sprintf", {buffer, text("12345678"), 0});
  EXPECT_THAT(failureOf(host.job()), HasSubstr("out of bounds"));
}

TEST_F(Library, WritesToStreamsInTheOrderOfTheCalls) {
  const Value stream = host.words({0});
  host.call("fprintf", {stream, text("%ld %p,"), host.words({7, stream})});
  host.call("fputs", {text("a"), stream});
  host.call("fputc", {'b', stream});
  host.call("putchar", {'c'});
  show(host.call("fwrite", {text("defgh"), 2, 2, stream}));
  host.call("fflush", {0});
  EXPECT_EQ(printed(), "7 0x?,abcdefg2 ");

  host.call("fputs", {text("a"), 0});
  EXPECT_THAT(failureOf(host.job(), ErrorKind::Unsupported), HasSubstr("a file"));
}

TEST_F(Library, RefusesAConversionThatItLacks) {
  host.call("printf", {text("%n"), host.words({0})});
  EXPECT_THAT(failureOf(host.job(), ErrorKind::Unsupported), HasSubstr("`%n`"));
}

TEST_F(Library, CopiesAndSearchesStrings) {
  const Value buffer = host.call("malloc", {12});
  showOffset(host.call("stpcpy", {buffer, text("one,")}), buffer);
  host.call("strncat", {buffer, text("two,three"), 5});
  showOffset(host.call("strrchr", {buffer, ','}), buffer);
  showOffset(host.call("strchr", {buffer, 0}), buffer);
  showOffset(host.call("strstr", {buffer, text("wo")}), buffer);
  showOffset(host.call("memchr", {buffer, 't', 1000}), buffer);
  show(host.call("strpbrk", {buffer, text("xyz")}));
  show(host.call("strspn", {buffer, text("eno")}));
  show(host.call("strncasecmp", {buffer, text("ONE!"), 3}));
  host.call("puts", {host.call("strtok", {host.call("strdup", {buffer}), text(",")})});
  host.call("puts", {host.call("strtok", {0, text(",")})});
  EXPECT_EQ(printed(), "4 7 9 5 4 0 3 0 one\ntwo\n");

  host.call("strcat", {buffer, text("abc")});
  EXPECT_THAT(failureOf(host.job()), HasSubstr("out of bounds"));
}

TEST_F(Library, ClassifiesCharactersAndReadsNumbers) {
  show(host.call("toupper", {'q'}));
  show(host.load(host.load(host.call("__ctype_tolower_loc"), 0), 4 * 'Q', "s32"));
  const Value number = text(" -0x1fz");
  const Value end = host.words({0});
  show(host.call("strtol", {number, end, 0}));
  showOffset(host.load(end, 0), number);
  host.call("strtoul", {text("99999999999999999999"), 0, 10});
  show(host.load(host.call("__errno_location"), 0, "s32"));
  show(host.call("abs", {host.call("atoi", {text("-12")})}));
  EXPECT_EQ(printed(), "81 113 -31 6 34 12 ");
}

TEST_F(Library, DrawsTheNumbersOfGlibcAndOfMlir) {
  show(host.call("rand"));
  host.call("srand", {42});
  show(host.call("rand"));
  // The first number of mt19937 with its default seed, as the C++ standard's parameters give it.
  host.call("printU64", {host.call("rtrand", {host.call("rtsrand", {5489}), 0xffffffff})});
  EXPECT_EQ(printed(), "1804289383 71876166 3499211612");
}

TEST_F(Library, SortsAndSearchesWithTheProgramsOwnComparison) {
  const Value array = host.argumentSlot(0);
  const Value byTens = host.compute("add.u64", Value("byTens"), 0);
  host.call("qsort", {array, 6, 4, byTens});
  showOffset(host.call("bsearch", {host.words({55}), array, 6, 4, byTens}), array);
  show(host.call("bsearch", {host.words({45}), array, 6, 4, byTens}));
  Job job = host.job({ints({31, 50, 12, 30, 7, 11})});
  job.bundle.hostPtx += R"(.func (.param .b32 order) byTens(.param .b64 a, .param .b64 b) {
    .reg .b64 %p; .reg .b32 %a, %b;
    ld.param.b64 %p, [a]; ld.u32 %a, [%p]; div.u32 %a, %a, 10;
    ld.param.b64 %p, [b]; ld.u32 %b, [%p]; div.u32 %b, %b, 10;
    sub.s32 %a, %a, %b; st.param.b32 [order], %a; })";
  const Outcome outcome = runWell(job);
  EXPECT_THAT(valuesOf(*outcome.arguments[0]), ElementsAre(7, 12, 11, 31, 30, 50));
  EXPECT_EQ(outcome.printed, "20 0 ");
}

TEST_F(Library, VerifiesAndSortsMemrefs) {
  const auto doubles = [&](double first, double second, int64_t size = 2) {
    const Value descriptor =
        memref({std::bit_cast<int64_t>(first), std::bit_cast<int64_t>(second)}, size);
    return host.words({1, descriptor});
  };
  show(host.call("_mlir_ciface_verifyMemRefF64", {doubles(1 + 1e-13, 2), doubles(1, 2)}));
  show(host.call("_mlir_ciface_verifyMemRefF64", {doubles(1.1, INFINITY), doubles(1, INFINITY)}));
  show(host.call("_mlir_ciface_verifyMemRefF64", {doubles(1, 2), doubles(1, 2, 1)}));
  const Value values = memref({3, -1, 2, 0}, 4);
  host.call("_mlir_ciface_stdSortI64", {3, values});
  show(host.call("verifyMemRefInd", {1, values, memref({-1, 2, 3, 9}, 4)}));
  EXPECT_EQ(printed(), "0 2 -1 1 ");
}

/// About 2 MiB of lines between the two given.
std::string longText(std::string_view first, std::string_view last) {
  PrintedText text;
  text.append(first);
  for (int line = 0; line < 2000; ++line)
    text.append(std::string(1000, 'x') + '\n');
  text.append(last);
  return text.take();
}

TEST(LongPrintedText, IsComparedToItsEnd) {
  const std::string reference = longText("0.333333\n", "1\n2\n");
  const auto against = [&](std::string_view first, std::string_view last) {
    return comparePrinted(reference, longText(first, last)).agreement;
  };
  EXPECT_EQ(against("0.333333\n", "1\n2\n"), Agreement::Identical);
  EXPECT_EQ(against("0.333334\n", "1\n2\n"), Agreement::Close);
  EXPECT_EQ(against("2\n1\n", "0.333333\n"), Agreement::Close);
  EXPECT_EQ(against("0.333333\n", "1\n3\n"), Agreement::Different);
  EXPECT_EQ(against("0.333333\n", "1\n2\n2\n"), Agreement::Different);
  EXPECT_EQ(against("0.444444\n", "1\n2\n"), Agreement::Different);
  EXPECT_EQ(comparePrinted(reference, reference.substr(0, maximumPrintedBytes)).agreement,
            Agreement::Different);
}

} // namespace
} // namespace irscope::test
