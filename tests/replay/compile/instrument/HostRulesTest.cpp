#include "tests/replay/compile/instrument/InstrumentedJob.h"

namespace irscope::test {
namespace {

constexpr const char *poison = "poison ffffffff";
constexpr const char *undef = "undef ffffffff";

/// The body gives `%r`, with `;` between its lines. It has these at hand: `%max` and `%one`, which
/// are arguments, `%poison`, `%undef`, and `%half`, which is 1 with its upper half undefined.
struct Rule {
  const char *name;
  const char *body;
  const char *source;
  /// Null where it is the same.
  const char *target = nullptr;
  const char *module = "";

  friend std::ostream &operator<<(std::ostream &out, const Rule &rule) { return out << rule.name; }
};

const Rule rules[] = {
    {"Wraps", "%r = add i32 %max, 1", "-2147483648"},
    {"AddNsw", "%r = add nsw i32 %max, 1", poison},
    {"AddNuwKept", "%r = add nuw i32 %max, 1", "-2147483648"},
    {"SubNuw", "%r = sub nuw i32 %one, 2", poison},
    {"MulNsw", "%r = mul nsw i32 %max, 2", poison},
    {"MulNswWide",
     "%a = zext i32 %max to i128; %b = shl i128 %a, 70; %c = mul nsw i128 %b, %a;"
     "%r = trunc i128 %c to i32",
     poison},
    {"ShlNsw", "%r = shl nsw i32 %one, 31", poison},
    {"ShlNuwKept", "%r = shl nuw i32 %one, 31", "-2147483648"},
    {"ShlNuw", "%r = shl nuw i32 %max, 2", poison},
    {"ShiftTooWide", "%n = add i32 %one, 31; %r = lshr i32 1, %n", poison},
    {"ShiftExact", "%r = ashr exact i32 %max, 1", poison},
    {"DivExact", "%r = sdiv exact i32 %max, 2", poison},
    {"Disjoint", "%r = or disjoint i32 %max, %one", poison},
    {"Nneg", "%a = trunc i32 %max to i8; %r = zext nneg i8 %a to i32", poison},
    {"TruncNuw", "%a = trunc nuw i32 %max to i8; %r = zext i8 %a to i32", poison},
    {"TruncNswKept", "%a = trunc nsw i32 %one to i8; %r = zext i8 %a to i32", "1"},
    {"SameSign", "%c = icmp samesign ult i32 %one, -1; %r = zext i1 %c to i32", poison},
    {"Nnan",
     "%x = sitofp i32 %one to float; %z = fsub float %x, %x; %y = fdiv nnan float %z, %z;"
     "%r = bitcast float %y to i32",
     poison},
    {"Ninf",
     "%x = sitofp i32 %one to float; %y = fdiv float %x, 0.0; %z = fdiv ninf float %x, %y;"
     "%r = bitcast float %z to i32",
     poison},
    {"FpToSi", "%x = sitofp i32 %max to float; %r = fptosi float %x to i32", poison},
    {"FpToSiLeast",
     "%x = sitofp i32 %max to float; %y = fneg float %x; %r = fptosi float %y to i32",
     "-2147483648"},
    {"FpToUiFraction",
     "%x = sitofp i32 %one to float; %y = fmul float %x, -0.5;"
     "%r = fptoui float %y to i32",
     "0"},
    {"Abs", "%a = add i32 %max, 1; %r = call i32 @llvm.abs(i32 %a, i1 true)", poison},
    {"Ctlz", "%a = sub i32 %one, 1; %r = call i32 @llvm.ctlz(i32 %a, i1 true)", poison},
    {"CttzKept", "%a = sub i32 %one, 1; %r = call i32 @llvm.cttz(i32 %a, i1 false)", "32"},
    {"GepNuw",
     "%n = sub i32 0, %one; %q = getelementptr nuw i32, ptr %cell, i32 %n;"
     "%r = ptrtoint ptr %q to i32",
     poison},
    {"GepNusw",
     "%n = zext i32 %one to i64; %m = shl i64 %n, 62;"
     "%q = getelementptr nusw i32, ptr %cell, i64 %m; %r = load i32, ptr %q",
     "!`%r = load i32, ptr %q, align 4` in @f depends on poison from `%q = getelementptr"},

    {"PoisonBeatsMask", "%r = and i32 %poison, 0", poison},
    {"SelectDrops", "%c = icmp eq i32 %one, 1; %r = select i1 %c, i32 7, i32 %poison", "7"},
    {"SelectOnPoison", "%c = icmp eq i32 %poison, 1; %r = select i1 %c, i32 7, i32 7", poison},
    {"Freeze", "%r = freeze i32 %poison", poison, "-2147483648"},
    {"FrozenIsMasked", "%a = freeze i32 %poison; %r = and i32 %a, 0", "0"},
    {"Loop",
     "br label %l; l:; %a = phi i32 [0, %0], [%r, %l]; %i = phi i32 [0, %0], [%n, %l];"
     "%r = add nsw i32 %a, %max; %n = add i32 %i, 1; %c = icmp eq i32 %n, 3;"
     "br i1 %c, label %e, label %l; e:",
     poison},
    {"OtherElement",
     "%v = insertelement <2 x i32> poison, i32 5, i32 %one;"
     "%w = add <2 x i32> %v, %v; %r = extractelement <2 x i32> %w, i32 1",
     "10"},
    {"ElementBeyond", "%r = extractelement <2 x i32> <i32 1, i32 2>, i32 %max", poison},
    {"InsertBeyond",
     "%v = insertelement <2 x i32> zeroinitializer, i32 5, i32 %max;"
     "%r = extractelement <2 x i32> %v, i32 0",
     poison},
    {"ShuffleLane",
     "%v = bitcast i32 %one to <2 x i16>;"
     "%w = shufflevector <2 x i16> %v, <2 x i16> %v, <2 x i32> <i32 0, i32 poison>;"
     "%a = extractelement <2 x i16> %w, i32 1; %r = zext i16 %a to i32",
     poison},
    {"Member",
     "%s = insertvalue {i8, [2 x i32]} poison, i32 %one, 1, 1;"
     "%r = extractvalue {i8, [2 x i32]} %s, 1, 1",
     "1"},
    {"Reduction",
     "%v = insertelement <2 x i32> poison, i32 %one, i32 0;"
     "%r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)",
     poison},

    {"Unwritten", "%r = add i32 %undef, 0", undef},
    {"AndMask", "%r = and i32 %undef, 240", "undef f0000000"},
    {"OrMask", "%r = or i32 %half, -65536", "-65535"},
    {"ShiftMask", "%r = shl i32 %half, 8", "undef 000000ff"},
    {"Product", "%r = mul i32 %undef, %one", undef, "-1"},
    {"Swap", "%r = call i32 @llvm.bswap(i32 %half)", "undef ffff0000"},
    {"Rotate", "%r = call i32 @llvm.fshl(i32 %half, i32 %half, i32 8)", "undef ff0000ff"},
    {"BitField",
     "%a = and i32 %undef, -8; %b = or disjoint i32 %a, %one; store i32 %b, ptr %cell;"
     "%c = load i8, ptr %cell; %d = and i8 %c, 7; %r = zext i8 %d to i32",
     "1"},
    {"FieldCompared",
     "%a = lshr i32 %undef, 4; %c = icmp ult i32 %a, 268435456;"
     "%r = zext i1 %c to i32",
     "1"},
    {"WideInteger",
     "%a = zext i32 %undef to i96; %b = zext i32 %one to i96; %c = shl nuw i96 %b, 64;"
     "%d = or disjoint i96 %a, %c; %m = alloca i96; store i96 %d, ptr %m;"
     "%e = load i96, ptr %m; %f = lshr i96 %e, 64; %r = trunc nuw i96 %f to i32",
     "1"},
    {"PartlyPoison",
     "%a = trunc i32 %poison to i16; %q = getelementptr i8, ptr %cell, i64 2;"
     "store i16 %a, ptr %q; %b = load i32, ptr %cell; %r = and i32 %b, 1",
     poison, "1"},
    {"Memcpy",
     "%m = alloca i32; call void @llvm.memcpy(ptr %m, ptr %cell, i64 4, i1 0);"
     "%r = load i32, ptr %m",
     "undef 0000ffff"},
    {"Memset", "call void @llvm.memset(ptr %cell, i8 0, i64 3, i1 0); %r = load i32, ptr %cell",
     "undef 000000ff"},
    {"Malloc", "%m = call ptr @malloc(i64 4); %r = load i32, ptr %m", undef, nullptr,
     "declare ptr @malloc(i64)"},
    {"Calloc", "%m = call ptr @calloc(i64 1, i64 4); %r = load i32, ptr %m", "0", nullptr,
     "declare ptr @calloc(i64, i64)"},
    {"InitialValue", "%r = load i32, ptr @g", "undef 00ff0000", nullptr,
     "@g = constant {i8, i8, i16} {i8 1, i8 undef, i16 0}, align 4"},
    {"MaskedLoad",
     "%v = call <2 x i16> @llvm.masked.load(ptr align 2 %cell, <2 x i1> <i1 1, i1 0>,"
     "<2 x i16> zeroinitializer); %r = bitcast <2 x i16> %v to i32",
     "1"},
    {"Atomic",
     "store i32 0, ptr %cell; atomicrmw add ptr %cell, i32 %poison monotonic;"
     "atomicrmw add ptr %cell, i32 1 monotonic; %r = load i32, ptr %cell",
     poison},
    {"NewLifetime",
     "%m = alloca i32; call void @llvm.lifetime.start(ptr %m); store i32 1, ptr %m;"
     "call void @llvm.lifetime.end(ptr %m); call void @llvm.lifetime.start(ptr %m);"
     "%r = load i32, ptr %m",
     undef},
    {"StoreAfterLifetime",
     "%m = alloca i32; call void @llvm.lifetime.start(ptr %m);"
     "call void @llvm.lifetime.end(ptr %m); store i32 1, ptr %m; %r = add i32 0, 0",
     "!dead since `call void @llvm.lifetime.end"},
    {"BeyondStackObject", "%q = getelementptr i32, ptr %cell, i32 %one; %r = load i32, ptr %q",
     "!is out of bounds of its stack object"},

    {"NanAsInteger",
     "%x = sitofp i32 %one to float; %z = fsub float %x, %x; %y = fdiv float %z, %z;"
     "%r = bitcast float %y to i32",
     "undef ffff3f80", "2147483647"},
    {"NanThroughMemory",
     "%x = sitofp i32 %one to float; %z = fsub float %x, %x; %y = fdiv float %z, %z;"
     "store float %y, ptr %cell; %r = load i32, ptr %cell",
     "undef ffff3f80", "2147483647"},
    {"NanAsFloat",
     "%x = sitofp i32 %one to float; %z = fsub float %x, %x; %y = fdiv float %z, %z;"
     "store float %y, ptr %cell; %l = load float, ptr %cell; %c = fcmp uno float %l, %l;"
     "%r = zext i1 %c to i32",
     "1"},
    {"NanSign",
     "%x = sitofp i32 %one to float; %z = fsub float %x, %x; %y = fdiv float %z, %z;"
     "%s = call float @llvm.copysign(float 1.0, float %y); %r = fptosi float %s to i32",
     undef, "1"},
    {"NanCopied",
     "%x = bitcast i32 %max to float; store float %x, ptr %cell; %r = load i32, ptr %cell",
     "2147483647"},

    {"Call", "%r = call i32 @g(i32 %poison, i32 %half)", "undef 0000ffff", nullptr,
     "define internal i32 @g(i32 %a, i32 %b) { ret i32 %b }"},
    {"CallLeavesNothing", "call i32 @g(i32 %poison); %r = call i32 @g(i32 %one)", "1", nullptr,
     "define internal i32 @g(i32 %a) { ret i32 %a }"},
    {"IndirectRecursion", "%r = call i32 @g(ptr @g, i32 %poison, i32 2)", poison, nullptr,
     "define internal i32 @g(ptr %g, i32 %a, i32 %n) { %c = icmp eq i32 %n, 0; br i1 %c, label %e, "
     "label %l;"
     "l:; %m = sub i32 %n, 1; %b = call i32 %g(ptr %g, i32 %a, i32 %m); ret i32 %b; e:; ret i32 %a "
     "}"},
    {"ByValue", "%r = call i32 @g(ptr byval(i32) %cell)", "undef 0000ffff", nullptr,
     "define internal i32 @g(ptr byval(i32) %p) { %a = load i32, ptr %p; ret i32 %a }"},
    {"Range", "%r = call i32 @g(i32 %one)", poison, nullptr,
     "define internal range(i32 2, 0) i32 @g(i32 %a) { ret i32 %a }"},
    {"RangeMetadata", "store i32 5, ptr %cell; %r = load i32, ptr %cell, !range !0", poison,
     nullptr, "!0 = !{i32 0, i32 2, i32 8, i32 10}"},
    {"NonNull", "%r = call i32 @g(ptr null)", poison, nullptr,
     "define internal i32 @g(ptr nonnull %p) { %a = ptrtoint ptr %p to i32; ret i32 %a }"},
    {"NoFpClass", "%r = call i32 @g(float nofpclass(zero) 0.0)", poison, nullptr,
     "define internal i32 @g(float %x) { %a = bitcast float %x to i32; ret i32 %a }"},
    {"LibmPassesOn",
     "%x = sitofp i32 %poison to float; call float @sinf(float %x); %r = add i32 0, 0", "0",
     nullptr, "declare float @sinf(float)"},

    {"Branch", "%c = icmp eq i32 %poison, 0; br i1 %c, label %e, label %e; e:; %r = add i32 0, 0",
     "!`br i1 %c` in @f depends on poison from `%poison = add nsw i32 %max, 1` in @f"},
    {"Switch", "switch i32 %undef, label %e [i32 0, label %e]; e:; %r = add i32 0, 0",
     "!`switch i32 %undef` in @f depends on memory that nothing has written"},
    {"DivideByZero", "%z = sub i32 %one, 1; %r = urem i32 1, %z", "!in @f divides by zero"},
    {"DivisionOverflows", "%a = add i32 %max, 1; %b = sub i32 0, %one; %r = sdiv i32 %a, %b",
     "!overflows"},
    {"Assume", "%c = icmp eq i32 %one, 0; call void @llvm.assume(i1 %c); %r = add i32 0, 0",
     "!assumes what is false"},
    {"Unreachable", "unreachable; e:; %r = add i32 0, 0", "!`unreachable` in @f is reached"},
    {"NoUndef", "%r = call i32 @g(i32 %half)", "!`%r = call i32 @g(i32 %half)` in @f depends on",
     nullptr, "define internal i32 @g(i32 noundef %a) { ret i32 0 }"},
    {"NoUndefLoad", "%r = load i32, ptr %cell, !noundef !{}", "!`%r = load"},
    {"Printf", "%r = call i32 (ptr, ...) @printf(ptr @s, i32 %poison)",
     "!@printf(ptr @s, i32 %poison)`", nullptr,
     "declare i32 @printf(ptr, ...); @s = constant [3 x i8] c\"%d\\00\""},
    {"String",
     "store i16 257, ptr %cell; %q = getelementptr i8, ptr %cell, i64 3; store i8 0, ptr %q;"
     "%r = call i32 @puts(ptr %cell)",
     "!a string", nullptr, "declare i32 @puts(ptr)"},
};

class HostRules : public testing::TestWithParam<Rule> {};

TEST_P(HostRules, FollowTheLangRef) {
  const Rule &rule = GetParam();
  std::string stage = fmt::format(R"(define i32 @f(i32 %max, i32 %one) {{
    %poison = add nsw i32 %max, 1
    %cell = alloca i32
    %undef = load i32, ptr %cell
    store i16 1, ptr %cell
    %half = load i32, ptr %cell
    {}
    ret i32 %r
  }}
  {})",
                                  rule.body, rule.module);
  std::ranges::replace(stage, ';', '\n');
  const auto summary = [&](Instrumentation instrumentation) {
    return summaryOf(
        outcomeOf(instrumentedJob(stage, instrumentation, {{0, "2147483647"}, {1, "1"}})));
  };
  EXPECT_THAT(summary(Instrumentation::Source), isSummary(rule.source));
  EXPECT_THAT(summary(Instrumentation::Target), isSummary(rule.target ? rule.target : rule.source));
}

INSTANTIATE_TEST_SUITE_P(, HostRules, testing::ValuesIn(rules), testing::PrintToStringParamName());

} // namespace
} // namespace irscope::test
