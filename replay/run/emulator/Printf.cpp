#include "replay/run/emulator/Printf.h"

#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/monitor/Monitor.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace irscope {
namespace {

constexpr int deviceFieldLimit = 4096;
constexpr int hostFieldLimit = 1 << 24;

class Formatter {
public:
  Formatter(ThreadMemory &memory, std::string_view format, uint64_t values, PrintfDialect dialect)
      : memory_(memory), rest_(format), nextValue_(values), isC_(dialect == PrintfDialect::C) {}

  Result<PrintfOutput> run() {
    while (true) {
      output_.text += take(rest_.find('%'));
      if (rest_.empty())
        return std::move(output_);
      TRY(convert());
    }
  }

private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view takeAnyOf(std::string_view characters) {
    return take(rest_.find_first_not_of(characters));
  }

  Result<uint64_t> takeValue(size_t size) {
    nextValue_ = emulator::alignUp(nextValue_, isC_ ? sizeof(uint64_t) : size);
    memory_.monitor().touched.note(nextValue_, size);
    const std::span<std::byte> bytes = TRY(memory_.bytesFrom(nextValue_, Access::Read));
    if (bytes.size() < size)
      return fail(ErrorKind::Fault, "printf's format needs more values than it was given");
    memory_.noteOutput(nextValue_, size);
    TRY(requireDefined(memory_.shadowOf(nextValue_, size)));
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), size);
    nextValue_ += size;
    ++output_.values;
    return value;
  }

  Result<void> requireDefined(emulator::ShadowCells cells) const {
    const shadow::Cause cause = emulator::causeOf(cells);
    // MLIR's gpu.printf stores a narrow integer as it is, and leaves the rest of its word.
    if (cause <= shadow::nanBits || (cause == shadow::unwritten && cells.front() == 0))
      return {};
    return tl::unexpected(memory_.monitor().shadow.misuse("a value that `printf` prints", cause));
  }

  /// A width or a precision.
  Result<int> takeField() {
    int field = 0;
    if (rest_.starts_with('*')) {
      take(1);
      field = static_cast<int>(TRY(takeValue(sizeof(int))));
    } else {
      const std::string_view digits = takeAnyOf("0123456789");
      std::from_chars(digits.data(), digits.data() + digits.size(), field);
    }
    if (!isC_)
      return std::clamp(field, -deviceFieldLimit, deviceFieldLimit);
    if (field < -hostFieldLimit || field > hostFieldLimit)
      return fail(ErrorKind::Unsupported, "a replay prints no field of {} characters", field);
    return field;
  }

  // Only checked pieces of the kernel's format reach the C library.
  template <typename T> void append(std::string_view conversion, T value) {
    const std::string format = fmt::format("%{}*.*{}", flags_, conversion);
    const int length = std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value);
    const size_t start = output_.text.size();
    output_.text.resize(start + std::max(length, 0));
    std::snprintf(&output_.text[start], length + 1, format.c_str(), width_, precision_, value);
  }

  Result<void> convert() {
    const std::string_view whole = rest_;
    take(1);
    flags_ = takeAnyOf(isC_ ? "-+ #0'" : "-+ #0");
    width_ = TRY(takeField());
    precision_ = -1;
    if (rest_.starts_with('.')) {
      take(1);
      precision_ = TRY(takeField());
    }
    TRY(memory_.monitor().steps.spend(
        emulator::stepsFor::printing(std::max(std::abs(width_), precision_))));
    const std::string_view length = takeAnyOf("hlzjt");
    const std::string_view letter = take(1);
    const auto isOneOf = [&](std::string_view letters) {
      return letter.find_first_of(letters) == 0;
    };

    const std::string_view conversion = whole.substr(0, whole.size() - rest_.size());
    if (isC_ && (!isOneOf("diouxXcaAeEfFgGps%") || (isOneOf("cs") && !length.empty())))
      return fail(ErrorKind::Unsupported, "a replay's printf lacks the conversion `{}`",
                  conversion);

    if (isOneOf("diouxX") && length.find_first_of("lzjt") != std::string_view::npos)
      append(fmt::format("ll{}", letter), TRY(takeValue(8)));
    else if (isOneOf("diouxX"))
      append(fmt::format("{}{}", length.substr(0, 2), letter), static_cast<int>(TRY(takeValue(4))));
    else if (letter == "c")
      append(letter, static_cast<int>(TRY(takeValue(4))));
    else if (isOneOf("aAeEfFgG"))
      append(letter, std::bit_cast<double>(TRY(takeValue(8))));
    else if (letter == "p")
      append("s", spellAddress(TRY(takeValue(8))).c_str());
    else if (letter == "s")
      TRY(appendString(TRY(takeValue(8))));
    else
      output_.text += letter == "%" ? letter : conversion;
    return {};
  }

  std::string spellAddress(uint64_t address) const {
    if (!isC_)
      return fmt::format("{:#x}", address);
    return std::string(address == 0 ? "(nil)" : maskedAddress);
  }

  Result<void> appendString(uint64_t address) {
    const uint64_t limit = precision_ < 0 ? std::string::npos : precision_;
    const std::string text =
        address == 0 ? "(null)" : TRY(readThreadString(memory_, address, limit));
    append("s", text.c_str());
    return {};
  }

  ThreadMemory &memory_;
  std::string_view rest_;
  uint64_t nextValue_;
  bool isC_;
  PrintfOutput output_;
  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

} // namespace

Result<std::string> readThreadString(ThreadMemory &memory, uint64_t address, uint64_t limit) {
  if (limit == 0)
    return {};
  const std::span<std::byte> bytes = TRY(memory.bytesFrom(address, Access::Read));
  const std::string_view text(reinterpret_cast<const char *>(bytes.data()),
                              std::min<uint64_t>(bytes.size(), limit));
  const size_t end = text.find('\0');
  const uint64_t readBytes = std::min<uint64_t>(std::min(end, text.size()) + 1, limit);
  memory.monitor().touched.note(address, readBytes);
  TRY(memory.monitor().steps.spend(emulator::stepsFor::copying(readBytes)));
  if (end == std::string_view::npos && text.size() < limit)
    return fail(ErrorKind::Fault, "the string at {:#x} runs out of bounds before its end", address);
  if (const shadow::Cause cause = emulator::causeOf(memory.shadowOf(address, readBytes));
      cause != 0)
    return tl::unexpected(
        memory.monitor().shadow.misuse("a string that a library function reads", cause));
  return std::string(text.substr(0, end));
}

Result<PrintfOutput> formatPrintf(ThreadMemory &memory, uint64_t format, uint64_t values,
                                  PrintfDialect dialect) {
  const std::string text = TRY(readThreadString(memory, format));
  return Formatter(memory, text, values, dialect).run();
}

} // namespace irscope
