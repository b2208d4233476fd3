#include "replay/run/emulator/DevicePrintf.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstring>

namespace irscope {
namespace {

constexpr int fieldLimit = 4096;

class Formatter {
public:
  Formatter(ThreadMemory &memory, std::string_view format, uint64_t values)
      : memory_(memory), rest_(format), nextValue_(values) {}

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
    nextValue_ = emulator::alignUp(nextValue_, size);
    const std::span<std::byte> bytes = TRY(memory_.bytesFrom(nextValue_, Access::Read));
    if (bytes.size() < size)
      return fail(ErrorKind::Fault, "printf's format needs more values than it was given");
    memory_.noteOutput(nextValue_, size);
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), size);
    nextValue_ += size;
    ++output_.values;
    return value;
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
    return std::clamp(field, -fieldLimit, fieldLimit);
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
    flags_ = takeAnyOf("-+ #0");
    width_ = TRY(takeField());
    precision_ = -1;
    if (rest_.starts_with('.')) {
      take(1);
      precision_ = TRY(takeField());
    }
    const std::string_view length = takeAnyOf("hlzjt");
    const std::string_view letter = take(1);
    const auto isOneOf = [&](std::string_view letters) {
      return letter.find_first_of(letters) == 0;
    };

    if (isOneOf("diouxX") && length.find_first_of("lzjt") != std::string_view::npos)
      append(fmt::format("ll{}", letter), TRY(takeValue(8)));
    else if (isOneOf("diouxX"))
      append(fmt::format("{}{}", length.substr(0, 2), letter), static_cast<int>(TRY(takeValue(4))));
    else if (letter == "c")
      append(letter, static_cast<int>(TRY(takeValue(4))));
    else if (isOneOf("aAeEfFgG"))
      append(letter, std::bit_cast<double>(TRY(takeValue(8))));
    else if (letter == "p")
      append("s", fmt::format("{:#x}", TRY(takeValue(8))).c_str());
    else if (letter == "s")
      TRY(appendString(TRY(takeValue(8))));
    else
      output_.text += letter == "%" ? letter : whole.substr(0, whole.size() - rest_.size());
    return {};
  }

  Result<void> appendString(uint64_t address) {
    const std::string text = address == 0 ? "(null)" : TRY(readThreadString(memory_, address));
    append("s", text.c_str());
    return {};
  }

  ThreadMemory &memory_;
  std::string_view rest_;
  uint64_t nextValue_;
  PrintfOutput output_;
  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

} // namespace

Result<std::string> readThreadString(ThreadMemory &memory, uint64_t address) {
  const std::span<std::byte> bytes = TRY(memory.bytesFrom(address, Access::Read));
  const auto end = std::ranges::find(bytes, std::byte{0});
  if (end == bytes.end())
    return fail(ErrorKind::Fault, "the string at {:#x} runs past the end of its memory", address);
  return std::string(reinterpret_cast<const char *>(bytes.data()), end - bytes.begin());
}

Result<PrintfOutput> formatDevicePrintf(ThreadMemory &memory, uint64_t format, uint64_t values) {
  const std::string text = TRY(readThreadString(memory, format));
  return Formatter(memory, text, values).run();
}

} // namespace irscope
