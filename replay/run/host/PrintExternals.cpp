// What vector.print lowers to, and the printers of MLIR's runner library.

#include "replay/run/emulator/Printf.h"
#include "replay/run/host/Externals.h"
#include "replay/run/host/MemrefElement.h"

namespace irscope {
namespace {

constexpr int highestRankedPrinter = 4;

std::string formatNumber(const Array &values, size_t position) {
  const uint64_t bits = values.bitsAt(position);
  switch (values.type) {
  case ElementType::I8:
    // MLIR's printer hands an int8_t to a stream, which takes it for a character.
    return {static_cast<char>(bits)};
  case ElementType::I64:
    return std::to_string(static_cast<int64_t>(bits));
  case ElementType::U64:
    return std::to_string(bits);
  default:
    return isFloat(values.type) ? fmt::format("{:g}", values.at(position))
                                : std::to_string(static_cast<int64_t>(values.at(position)));
  }
}

std::string formatList(const std::vector<int64_t> &values) {
  std::string text;
  for (const int64_t value : values)
    text += (text.empty() ? "" : ", ") + std::to_string(value);
  return text;
}

/// Prints dense elements in nested brackets, a row to a line.
struct RowPrinter {
  Runtime &runtime;
  const std::vector<int64_t> &sizes;
  Array values;
  size_t parts;
  size_t position = 0;

  void print(size_t axis) {
    if (axis == sizes.size()) {
      const std::string first = formatNumber(values, position);
      runtime.print(parts == 1 ? first
                               : fmt::format("({},{})", first, formatNumber(values, position + 1)));
      position += parts;
      return;
    }
    const std::string separator =
        (axis + 1 < sizes.size() ? ", \n" : ", ") + std::string(axis + 1, ' ');
    runtime.print("[");
    for (int64_t index = 0; index < sizes[axis]; ++index) {
      if (index > 0)
        runtime.print(separator);
      print(axis + 1);
    }
    runtime.print("]");
  }
};

void printHeading(const Call &call, std::string_view title, const Memref &memref) {
  const StridedView &view = memref.view;
  call.runtime.print(fmt::format("{} base@ = {} rank = {} offset = {} sizes = [{}] strides = [{}]",
                                 title, maskedAddress, view.sizes().size(), memref.offset,
                                 formatList(view.sizes()), formatList(view.strides())));
}

Result<uint64_t> printMemref(const Call &call, std::string_view title, const Memref &memref,
                             const MemrefElement &element) {
  Array values = TRY(call.elements(memref.view, element.type));
  // A memref with no elements still prints the brackets of its outer dimensions.
  double items = 1;
  for (const int64_t size : memref.view.sizes()) {
    if (size == 0)
      break;
    items = std::min(items * static_cast<double>(size), 0x1p60);
  }
  TRY(call.spend(emulator::stepsFor::printing(static_cast<uint64_t>(items))));
  printHeading(call, title, memref);
  const bool scalar = memref.view.sizes().empty();
  call.runtime.print(scalar ? " data = \n[" : " data = \n");
  RowPrinter{call.runtime, memref.view.sizes(), std::move(values), element.parts}.print(0);
  call.runtime.print(scalar ? "]\n" : "\n");
  return 0;
}

void addMemrefPrinters(ExternalTable &table, const MemrefElement &element) {
  static constexpr std::string_view unranked = "Unranked Memref";
  table[fmt::format("printMemref{}", element.suffix)] = {
      2, [element](const Call &call) -> Result<uint64_t> {
        const Memref memref = TRY(call.rankedMemref(call[0], call[1], element.bytes()));
        return printMemref(call, unranked, memref, element);
      }};
  table[fmt::format("_mlir_ciface_printMemref{}", element.suffix)] = {
      1, [element](const Call &call) -> Result<uint64_t> {
        const Memref memref = TRY(call.unrankedMemref(call[0], element.bytes()));
        return printMemref(call, unranked, memref, element);
      }};
  table[fmt::format("_mlir_ciface_printMemrefShape{}", element.suffix)] = {
      1, [element](const Call &call) -> Result<uint64_t> {
        printHeading(call, unranked, TRY(call.unrankedMemref(call[0], element.bytes())));
        call.runtime.print("\n");
        return 0;
      }};
  for (int rank = 0; rank <= highestRankedPrinter; ++rank)
    table[fmt::format("_mlir_ciface_printMemref{}d{}", rank, element.suffix)] = {
        1, [element, rank](const Call &call) -> Result<uint64_t> {
          const Memref memref = TRY(call.rankedMemref(rank, call[0], element.bytes()));
          return printMemref(call, "Memref", memref, element);
        }};
}

External scalarPrinter(ElementType type) {
  return {1, [type](const Call &call) -> Result<uint64_t> {
            Array value{type, {}, std::vector<std::byte>(sizeInBytes(type))};
            value.setBits(0, call[0]);
            call.runtime.print(formatNumber(value, 0));
            return 0;
          }};
}

External punctuationPrinter(std::string_view text) {
  return {0, [text](const Call &call) -> Result<uint64_t> {
            call.runtime.print(text);
            return 0;
          }};
}

Result<uint64_t> printString(const Call &call) {
  call.runtime.print(TRY(call.cString(call[0])));
  return 0;
}

} // namespace

void addPrintExternals(ExternalTable &table) {
  for (const MemrefElement &element : memrefElements)
    addMemrefPrinters(table, element);
  table["printI64"] = scalarPrinter(ElementType::I64);
  table["printU64"] = scalarPrinter(ElementType::U64);
  table["printF16"] = scalarPrinter(ElementType::F16);
  table["printBF16"] = scalarPrinter(ElementType::BF16);
  table["printF32"] = scalarPrinter(ElementType::F32);
  table["printF64"] = scalarPrinter(ElementType::F64);
  table["printOpen"] = punctuationPrinter("( ");
  table["printClose"] = punctuationPrinter(" )");
  table["printComma"] = punctuationPrinter(", ");
  table["printNewline"] = punctuationPrinter("\n");
  table["printString"] = {1, printString};
  // A rate depends on the clock.
  table["printFlops"] = {0, doNothing};
}

} // namespace irscope
