#include "tests/replay/run/support/StatementTable.h"

namespace irscope::test {
namespace {

size_t append(std::vector<std::byte> &to, std::span<const std::byte> bytes) {
  const size_t offset = to.size();
  to.insert(to.end(), bytes.begin(), bytes.end());
  to.resize((to.size() + 255) / 256 * 256);
  return offset;
}

Array words(std::vector<std::byte> bytes) {
  return {ElementType::U64, {std::ssize(bytes) / 8}, std::move(bytes)};
}

} // namespace

uint64_t noise(uint64_t first, uint64_t second) {
  uint64_t bits = (first * 0x9e3779b97f4a7c15) ^ (second + 0x1234567);
  for (int round = 0; round < 3; ++round)
    bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

StatementTable::StatementTable(std::string name, unsigned threads, std::string declarations,
                               PtxTarget target)
    : name_(std::move(name)), threads_(threads), declarations_(std::move(declarations)),
      target_(target), body_("mad.wide.u32 %d30, %t, 8, %in;\nmad.wide.u32 %d31, %t, 8, %out;\n") {}

std::string StatementTable::newRegister(unsigned bits) {
  std::string name = fmt::format("%v{}", registers_++);
  prepare(fmt::format(".reg .{} {};", bits == 1 ? "pred" : fmt::format("b{}", bits), name));
  return name;
}

std::vector<uint64_t> StatementTable::valuesOf(unsigned bits, const PerThread &values) const {
  std::vector<uint64_t> all(threads_);
  for (unsigned thread = 0; thread < threads_; ++thread)
    all[thread] = values(thread) & ~uint64_t{0} >> (64 - bits);
  return all;
}

std::string StatementTable::input(unsigned bits, const PerThread &values) {
  const auto [entry, isNew] = inputOffsets_.try_emplace(valuesOf(bits, values));
  if (isNew)
    entry->second = placeInput(std::as_bytes(std::span(entry->first)));
  std::string name = newRegister(bits);
  prepare(bits == 1
              ? fmt::format("ld.b32 %r63, [%d30+{}]; setp.ne.b32 {}, %r63, 0;", entry->second, name)
              : fmt::format("ld.b{} {}, [%d30+{}];", bits, name, entry->second));
  return name;
}

void StatementTable::run(const std::string &statements) {
  prepare(lastStatements_ = statements);
}

void StatementTable::expect(const std::string &name, unsigned bits, const PerThread &values) {
  const std::string widening = bits == 1    ? fmt::format("selp.b64 %d29, 1, 0, {};", name)
                               : bits == 64 ? fmt::format("mov.b64 %d29, {};", name)
                                            : fmt::format("cvt.u64.u{} %d29, {};", bits, name);
  prepare(fmt::format("{} st.b64 {}, %d29;", widening, nextSlot()));
  const std::vector<uint64_t> all = valuesOf(bits, values);
  placeOutput(std::as_bytes(std::span(all)));
}

size_t StatementTable::placeInput(std::span<const std::byte> bytes) {
  return append(in_, bytes);
}

size_t StatementTable::placeOutput(std::span<const std::byte> expected) {
  statements_[expected_.size() / 8] = lastStatements_;
  return append(expected_, expected);
}

KernelCase StatementTable::finish() const {
  return {.name = name_,
          .job = kernelJob(kernelAround(body_, declarations_, target_), {1, threads_}, words(in_),
                           words(std::vector<std::byte>(expected_.size()))),
          .out = words(expected_),
          .statements = statements_};
}

} // namespace irscope::test
