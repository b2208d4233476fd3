// Loads, stores and atomics beyond the plain ones, beside their definitions in the PTX ISA.

#include "tests/replay/run/support/cases/ScalarTable.h"

#include <fmt/ranges.h>

#include <bit>

namespace irscope::test {
namespace {

using U32 = uint32_t;
using U64 = uint64_t;

constexpr unsigned threads = 64;

/// `count` registers, each of which holds `value(thread, index)`.
template <typename Value>
std::vector<std::string> inputs(StatementTable &table, unsigned bits, unsigned count, Value value) {
  std::vector<std::string> names;
  names.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    names.push_back(table.input(bits, [&](unsigned thread) { return value(thread, index); }));
  return names;
}

/// Points %d0 at 32 bytes of the module's variable `cells` that are the thread's own.
void pointAtCell(StatementTable &table, std::string_view space) {
  table.prepare(fmt::format("cvta.{}.u64 %d0, cells; mad.wide.u32 %d0, %t, 32, %d0;", space));
}

std::string cellsIn(std::string_view space) {
  return fmt::format(".{} .align 128 .b8 cells[{}];", space, 32 * threads);
}

KernelCase hints() {
  StatementTable table("ptx-memory", threads, cellsIn("global") + R"(
.extern .func (.param .b64 address) malloc(.param .b64 size);
.extern .func free(.param .b64 address);)");
  const auto valueOf = [](unsigned thread) { return noise(thread); };
  const std::string value = table.input(32, valueOf);
  pointAtCell(table, "global");
  table.prepare("cvta.to.global.u64 %d1, %d30; cvta.to.global.u64 %d2, %in;"
                "createpolicy.fractional.L2::evict_last.b64 %d3, 1.0; prefetch.global.L2 [%d1];");
  for (const char *load : {"ld.global.nc.L2::128B.b32 %r2, [%d1];",
                           "ld.global.L1::no_allocate.L2::cache_hint.b32 %r2, [%d1], %d3;",
                           "ld.acquire.gpu.global.b32 %r2, [%d1];"}) {
    table.run(load);
    table.expect("%r2", 32, valueOf);
  }
  table.run("ldu.global.b32 %r2, [%d2+8];");
  table.expect("%r2", 32, [&](unsigned) { return valueOf(1); });
  table.run(fmt::format("st.cs.b32 [%d0], {}; fence.acq_rel.gpu; membar.cta; bar.sync 0;"
                        "xor.b64 %d4, %d0, 32; ld.relaxed.gpu.b32 %r2, [%d4];",
                        value));
  table.expect("%r2", 32, [&](unsigned thread) { return valueOf(thread ^ 1); });
  table.run(R"(bar.sync 0; and.b64 %d4, %d0, -128; discard.L2 [%d4], 128; bar.sync 0;
               st.b32 [%d0], %t; ld.b32 %r2, [%d0];)");
  table.expect("%r2", 32, [](unsigned thread) { return thread; });

  table.run(fmt::format(R"(stacksave.u64 %d5; alloca.u64 %d4, 16, 8; st.local.b32 [%d4+12], {};
                           ld.local.b32 %r2, [%d4+12]; stackrestore.u64 %d5;)",
                        value));
  table.expect("%r2", 32, valueOf);
  table.run(fmt::format(R"({{ .param .b64 size, address; st.param.b64 [size], 24;
                           call (address), malloc, (size); ld.param.b64 %d4, [address]; }}
                           st.b32 [%d4+20], {}; ld.b32 %r2, [%d4+20];
                           {{ .param .b64 address; st.param.b64 [address], %d4;
                           call free, (address); }})",
                        value));
  table.expect("%r2", 32, valueOf);
  return table.finish();
}

KernelCase wideVectors() {
  StatementTable table("ptx-256-bits", threads, cellsIn("global"), {"sm_100", "8.8"});
  const auto word = [](unsigned thread, unsigned index) -> U32 { return noise(thread, index); };
  const std::vector<std::string> words = inputs(table, 32, 8, word);
  pointAtCell(table, "global");
  table.run(fmt::format("st.v8.b32 [%d0], {{{}}}; ld.v4.b64 {{%d1, %d2, %d3, %d4}}, [%d0];",
                        fmt::join(words, ", ")));
  for (unsigned index = 0; index < 4; ++index)
    table.expect(fmt::format("%d{}", 1 + index), 64, [&](unsigned thread) {
      return U64{word(thread, 2 * index + 1)} << 32 | word(thread, 2 * index);
    });

  table.run(R"(st.v4.b64 [%d0], {%d4, _, %d2, _}; st.v8.b32 [%d0], {_, _, _, _, _, _, _, %t};
               mov.b32 %r5, 77; ld.L2::evict_last.v8.b32 {%r2, %r3, %r4, _, %r6, %r7, %r8, %r9}, [%d0];)");
  for (unsigned index = 0; index < 8; ++index)
    table.expect(fmt::format("%r{}", 2 + index), 32, [&](unsigned t) {
      return std::array{word(t, 6), word(t, 7), word(t, 2), 77U,
                        word(t, 2), word(t, 3), word(t, 6), t}[index];
    });
  table.run("ld.v4.b64 {%d0, _, %d1, _}, [%d0];");
  table.expect("%d1", 64, [&](unsigned t) { return U64{word(t, 3)} << 32 | word(t, 2); });

  table.prepare(fmt::format(".shared .align 8 .b8 rows[{}]; mov.u32 %r2, rows;"
                            "mad.lo.u32 %r2, %t, 32, %r2; and.b32 %r3, %t, 3; shl.b32 %r3, %r3, 3;"
                            "cvt.u64.u32 %d1, %r3;",
                            32 * threads));
  for (unsigned offset = 0; offset < 32; offset += 8)
    table.prepare(fmt::format("st.shared.b64 [%r2+{}], 5;", offset));
  table.run("st.bulk.weak.shared::cta [%r2], %d1, 0;");
  for (unsigned index = 0; index < 4; ++index) {
    table.prepare(fmt::format("ld.shared.b64 %d2, [%r2+{}];", 8 * index));
    table.expect("%d2", 64, [&](unsigned thread) { return index < thread % 4 ? 0 : 5; });
  }
  return table.finish();
}

/// Small multiples of a quarter, whose sums every format holds.
double quarters(unsigned thread, unsigned index) {
  return static_cast<double>(noise(thread, index) % 64) / 4 - 8;
}

/// `type` has `parts` elements of `T`.
template <typename T>
void addVectorAtomic(StatementTable &table, std::string_view operation, unsigned width,
                     std::string_view type, unsigned parts, double (*update)(double, double)) {
  const unsigned bits = 8 * sizeof(T) * parts;
  const auto packed = [&](auto element) {
    return [=](unsigned thread, unsigned index) {
      U32 whole = 0;
      for (unsigned part = 0; part < parts; ++part) {
        const T value = element(thread, index * parts + part);
        std::memcpy(reinterpret_cast<char *>(&whole) + part * sizeof value, &value, sizeof value);
      }
      return whole;
    };
  };
  const auto operand = [](unsigned thread, unsigned index) { return quarters(thread, 8 + index); };
  const std::vector<std::string> before = inputs(table, bits, width, packed(quarters));
  // The old values take the places of the operands, in another order.
  const std::vector<std::string> values = inputs(table, bits, width, packed(operand));
  const std::vector<std::string> old(values.rbegin(), values.rend());
  for (unsigned index = 0; index < width; ++index)
    table.prepare(fmt::format("st.b{} [%d0+{}], {};", bits, index * bits / 8, before[index]));
  table.run(
      fmt::format("red.{0}.v{1}.{2} [%d0], {{{3}}}; atom.{0}.v{1}.{2} {{{4}}}, [%d0], {{{3}}};",
                  operation, width, type, fmt::join(values, ", "), fmt::join(old, ", ")));

  const auto once = [&](unsigned t, unsigned i) { return update(quarters(t, i), operand(t, i)); };
  const auto twice = [&](unsigned t, unsigned i) { return update(once(t, i), operand(t, i)); };
  for (unsigned index = 0; index < width; ++index) {
    table.expect(old[index], bits, [&](unsigned t) { return packed(once)(t, index); });
    table.prepare(fmt::format("ld.b{} {}, [%d0+{}];", bits, old[index], index * bits / 8));
    table.expect(old[index], bits, [&](unsigned t) { return packed(twice)(t, index); });
  }
}

KernelCase vectorAtomics() {
  StatementTable table("ptx-vector-atomic", threads, cellsIn("global"), {"sm_90", "8.1"});
  pointAtCell(table, "global");
  const auto sum = [](double a, double b) { return a + b; };
  addVectorAtomic<float>(table, "add", 2, "f32", 1, sum);
  addVectorAtomic<float>(table, "add", 4, "f32", 1, sum);
  addVectorAtomic<Half>(table, "max.noftz", 8, "f16", 1, greatest);
  addVectorAtomic<Half>(table, "add.noftz", 2, "f16", 1, sum);
  addVectorAtomic<BHalf>(table, "add.noftz", 8, "bf16", 1, sum);
  addVectorAtomic<Half>(table, "add.noftz", 4, "f16x2", 2, sum);
  addVectorAtomic<BHalf>(table, "min.noftz", 2, "bf16x2", 2, least);
  return table.finish();
}

KernelCase wideRegisters(const char *space) {
  StatementTable table(fmt::format("ptx-b128-{}", space), threads, cellsIn(space) + R"(
.func (.param .align 16 .b8 y[16]) swapped(.param .align 16 .b8 x[16]) {
  .reg .b128 %x; .reg .b64 %low, %high; ld.param.v2.b64 {%low, %high}, [x];
  mov.b128 %x, {%high, %low}; mov.b128 {%low, %high}, %x; st.param.v2.b64 [y], {%low, %high}; ret;
})",
                       {"sm_90", "8.3"});
  // Of the second pair, both halves, one or none equal the first's.
  const auto half = [](unsigned thread, unsigned index) {
    return noise(thread, index / 2 == 1 && (thread >> index % 2 & 1) == 0 ? index - 2 : index);
  };
  const std::vector<std::string> halves = inputs(table, 64, 6, half);
  const auto expectPair = [&](std::string_view name, auto firstIndex) {
    table.prepare(fmt::format("mov.b128 {{%d1, %d2}}, {};", name));
    table.expect("%d1", 64, [&](unsigned t) { return half(t, firstIndex(t)); });
    table.expect("%d2", 64, [&](unsigned t) { return half(t, firstIndex(t) + 1); });
  };
  pointAtCell(table, space);
  table.prepare(".reg .b128 %q<5>;");
  for (size_t pair = 0; pair < 3; ++pair)
    table.prepare(
        fmt::format("mov.b128 %q{}, {{{}, {}}};", pair, halves[2 * pair], halves[2 * pair + 1]));

  table.run("mov.b128 {%r2, %r3, %r4, %r5}, %q0; mov.b128 %q3, {%r3, %r4, %r5, %r2};"
            "mov.b128 %q4, %q3; mov.b128 {_, %d1}, %q4;");
  table.expect("%d1", 64, [&](unsigned t) { return half(t, 0) << 32 | half(t, 1) >> 32; });
  table.run("{ .param .align 16 .b8 x[16], y[16]; st.param.b128 [x], %q0;"
            "call (y), swapped, (x); ld.param.v2.b64 {%d1, %d2}, [y]; }"
            "mov.b128 %q3, {%d1, %d2}; st.b128 [%d0], %q3; ld.b64 %d1, [%d0];");
  table.expect("%d1", 64, [&](unsigned t) { return half(t, 1); });
  table.run("st.relaxed.gpu.b128 [%d0], %q0; atom.cas.b128 %q3, [%d0], %q1, %q2;");
  expectPair("%q3", [](unsigned) { return 0; });
  table.run("atom.exch.b128 %q3, [%d0], %q1; ld.relaxed.gpu.b128 %q4, [%d0];");
  expectPair("%q3", [](unsigned thread) { return thread % 4 == 0 ? 4 : 0; });
  expectPair("%q4", [](unsigned) { return 2; });
  return table.finish();
}

/// A byte of a matrix: the lane that names its line, and its place in that.
struct Place {
  unsigned line, column;
};

/// Where byte `index` of a lane's registers lies.
using Layout = Place (*)(unsigned lane, unsigned index);

uint8_t byteOfLine(unsigned line, unsigned column) {
  return noise(line, column);
}

std::string firstRegisters(unsigned count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    names.push_back(fmt::format("%r{}", 10 + index));
  return fmt::format("{{{}}}", fmt::join(names, ", "));
}

/// Lines lie in falling order with gaps, and %r2 points at the lane's.
constexpr const char *linesDeclared = ".shared .align 16 .b8 lines[1024];";
constexpr const char *pointAtLine = "mov.u32 %r2, lines+992; mad.lo.s32 %r2, %t, -32, %r2;";

std::vector<std::string> ownLine(StatementTable &table) {
  return inputs(table, 32, 4, [](unsigned lane, unsigned word) {
    U32 bits = 0;
    for (unsigned byte = 0; byte < 4; ++byte)
      bits |= U32{byteOfLine(lane, 4 * word + byte)} << 8 * byte;
    return bits;
  });
}

void addMatrixLoad(StatementTable &table, const std::string &form, unsigned registers,
                   unsigned bits, Layout layout) {
  table.run(fmt::format("ldmatrix.sync.aligned.{} {}, [%r2];", form, firstRegisters(registers)));
  for (unsigned index = 0; index < registers; ++index)
    table.expect(fmt::format("%r{}", 10 + index), 32, [&](unsigned lane) {
      U32 word = 0;
      for (unsigned byte = 0; byte < 4; ++byte) {
        const Place at = layout(lane, 4 * index + byte);
        for (unsigned bit = 0, from = at.column * bits; bit < bits; ++bit, ++from)
          word |= (byteOfLine(at.line, from / 8) >> from % 8 & 1U) << (8 * byte + bit);
      }
      return word;
    });
}

/// Each lane's registers hold the bytes that byteOfLine gives for it.
void addMatrixStore(StatementTable &table, const std::string &form, unsigned registers,
                    Layout layout) {
  const std::vector<std::string> words = ownLine(table);
  table.run(fmt::format(R"(st.shared.v2.b64 [%r2], {{0, 0}}; bar.warp.sync -1;
                           stmatrix.sync.aligned.{} [%r2], {{{}}}; bar.warp.sync -1;
                           ld.shared.v2.b64 {{%d0, %d1}}, [%r2];)",
                        form, fmt::join(std::span(words).first(registers), ", ")));
  std::array<std::array<U64, 2>, 32> lines{};
  for (unsigned lane = 0; lane < 32; ++lane)
    for (unsigned index = 0; index < 4 * registers; ++index) {
      const Place at = layout(lane, index);
      lines.at(at.line).at(at.column / 8) |= U64{byteOfLine(lane, index)} << at.column % 8 * 8;
    }
  table.expect("%d0", 64, [&](unsigned lane) { return lines[lane][0]; });
  table.expect("%d1", 64, [&](unsigned lane) { return lines[lane][1]; });
}

Place alongLines(unsigned lane, unsigned i) {
  return {i / 4 * 8 + lane / 4, lane % 4 * 4 + i % 4};
}

KernelCase storedMatrices() {
  StatementTable table("ptx-stmatrix", 32, linesDeclared, {"sm_90", "8.0"});
  table.prepare(pointAtLine);
  for (const unsigned count : {1, 2, 4}) {
    addMatrixStore(table, fmt::format("m8n8.x{}.shared.b16", count), count, alongLines);
    addMatrixStore(table, fmt::format("m8n8.x{}.trans.shared.b16", count), count,
                   [](unsigned lane, unsigned i) {
                     return Place{i / 4 * 8 + lane % 4 * 2 + i / 2 % 2, lane / 4 * 2 + i % 2};
                   });
  }
  return table.finish();
}

// The PTX ISA gives these layouts only as figures. They are those of CUTLASS's `Copy_Traits`.
KernelCase matricesOfBytes(const std::string &name, PtxTarget target) {
  StatementTable table(name, 32, linesDeclared, target);
  table.prepare(pointAtLine);
  table.prepare(fmt::format("st.shared.v4.b32 [%r2], {{{}}}; bar.warp.sync -1;",
                            fmt::join(ownLine(table), ", ")));
  const Layout acrossLines = [](unsigned lane, unsigned i) {
    return Place{i / 8 * 16 + lane % 4 * 4 + i % 4, lane / 4 + i / 4 % 2 * 8};
  };
  for (const auto &[type, bits] :
       {std::pair{"b8", 8}, {"b8x16.b6x16_p32", 6}, {"b8x16.b4x16_p64", 4}}) {
    for (const unsigned count : {1, 2, 4}) {
      if (count < 4)
        addMatrixLoad(table, fmt::format("m16n16.x{}.trans.shared.{}", count, type), 2 * count,
                      bits, acrossLines);
      if (bits < 8)
        addMatrixLoad(table, fmt::format("m8n16.x{}.shared.{}", count, type), count, bits,
                      alongLines);
    }
  }
  table.prepare("bar.warp.sync -1;");
  for (const unsigned count : {1, 2, 4})
    addMatrixStore(table, fmt::format("m16n8.x{}.trans.shared.b8", count), count,
                   [](unsigned lane, unsigned i) {
                     return Place{i / 4 * 8 + lane % 4 * 2 + i % 2, lane / 4 + i / 2 % 2 * 8};
                   });
  return table.finish();
}

} // namespace

std::vector<KernelCase> memoryCases() {
  return {hints(),
          wideVectors(),
          vectorAtomics(),
          wideRegisters("global"),
          wideRegisters("shared"),
          storedMatrices(),
          matricesOfBytes("ptx-byte-matrices-sm100", {"sm_100f", "8.8"}),
          matricesOfBytes("ptx-byte-matrices-sm120", {"sm_120f", "8.8"})};
}

} // namespace irscope::test
