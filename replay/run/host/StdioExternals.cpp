// C's formatted and plain output. No file can be opened, so every stream is stdout or stderr, and
// both go to the printed text in the order of the calls.

#include "replay/run/emulator/Printf.h"
#include "replay/run/host/Externals.h"

namespace irscope {
namespace {

/// One pointer to the values follows the format.
Result<std::string> formatted(const Call &call, size_t formatIndex,
                              PrintfDialect dialect = PrintfDialect::C) {
  const uint64_t values = call.arguments.size() > formatIndex + 1 ? call[formatIndex + 1] : 0;
  return TRY(formatPrintf(call.thread, call[formatIndex], values, dialect)).text;
}

Result<void> checkStream(uint64_t stream) {
  if (stream == 0)
    return fail(ErrorKind::Unsupported, "the host code writes to a file, and a replay opens none");
  return {};
}

/// Gives the length.
uint64_t print(const Call &call, std::string_view text) {
  call.runtime.printWithAddressesMasked(text);
  return text.size();
}

External toOutput(size_t formatIndex, PrintfDialect dialect = PrintfDialect::C) {
  return {formatIndex + 1, [=](const Call &call) -> Result<uint64_t> {
            return print(call, TRY(formatted(call, formatIndex, dialect)));
          }};
}

External toBuffer(size_t formatIndex) {
  return {formatIndex + 1, [=](const Call &call) -> Result<uint64_t> {
            const std::string text = TRY(formatted(call, formatIndex));
            TRY(call.storeString(call[0], text));
            return text.size();
          }};
}

External toLimitedBuffer(size_t formatIndex) {
  return {formatIndex + 1, [=](const Call &call) -> Result<uint64_t> {
            const std::string text = TRY(formatted(call, formatIndex));
            if (call[1] != 0)
              TRY(call.storeString(call[0], text.substr(0, call[1] - 1)));
            return text.size();
          }};
}

/// The same function with a stream among its arguments.
External onStream(size_t streamIndex, External plain) {
  return {std::max(plain.arity, streamIndex + 1),
          [streamIndex, run = std::move(plain.run)](const Call &call) -> Result<uint64_t> {
            TRY(checkStream(call[streamIndex]));
            return run(call);
          }};
}

Result<uint64_t> putCharacter(const Call &call) {
  print(call, std::string(1, static_cast<char>(call[0])));
  return call[0] & 0xff;
}

// C asks only for a result that is not negative. These two give glibc's.
Result<uint64_t> putLine(const Call &call) {
  return print(call, TRY(call.cString(call[0])) + '\n');
}

Result<uint64_t> putString(const Call &call) {
  print(call, TRY(call.cString(call[0])));
  return 1;
}

Result<uint64_t> putItems(const Call &call) {
  uint64_t count = 0;
  if (__builtin_mul_overflow(call[1], call[2], &count))
    return fail(ErrorKind::Fault, "the host code writes {} times {} bytes", call[2], call[1]);
  const std::span<std::byte> bytes = TRY(call.bytes(call[0], count, Access::Read));
  print(call, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  return count == 0 ? 0 : call[2];
}

} // namespace

void addStdioExternals(ExternalTable &table) {
  // Bundles of format 1 call CUDA's function for `printf`.
  table["vprintf"] = toOutput(0, PrintfDialect::Cuda);
  table["printf"] = toOutput(0);
  table["fprintf"] = onStream(0, toOutput(1));
  table["sprintf"] = toBuffer(1);
  table["snprintf"] = toLimitedBuffer(2);
  table["__printf_chk"] = toOutput(1);
  table["__fprintf_chk"] = onStream(0, toOutput(2));
  table["__sprintf_chk"] = toBuffer(3);
  table["__snprintf_chk"] = toLimitedBuffer(4);

  table["puts"] = {1, putLine};
  for (const std::string ending : {"", "_unlocked"}) {
    table["putchar" + ending] = {1, putCharacter};
    table["putc" + ending] = table["fputc" + ending] = onStream(1, {1, putCharacter});
    table["fputs" + ending] = onStream(1, {1, putString});
    table["fwrite" + ending] = onStream(3, {3, putItems});
    table["fflush" + ending] = table["ferror" + ending] = {0, doNothing};
  }
  table["_IO_putc"] = table["putc"];
  table["setbuf"] = table["setvbuf"] = table["setlinebuf"] = {0, doNothing};
}

} // namespace irscope
