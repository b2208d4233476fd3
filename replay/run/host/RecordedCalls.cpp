#include "replay/run/host/RecordedCalls.h"

#include "replay/bundle/ObservedFunction.h"
#include "replay/bundle/Summary.h"
#include "replay/run/emulator/Printf.h"

#include <algorithm>
#include <cstring>

namespace irscope {
namespace {

/// Prints the arguments of one call, in their order.
class Recorder {
public:
  Recorder(const Call &call, std::string_view symbol) : call_(call), symbol_(symbol) {}

  Result<void> print(const Parameter &parameter) {
    if (parameter.kind == ParameterKind::Pointer)
      return printBytesFrom(TRY(take(1)).front());
    if (!parameter.type)
      return refuse();
    Array values{*parameter.type, {}, std::vector<std::byte>(sizeInBytes(*parameter.type))};
    if (parameter.kind == ParameterKind::Scalar) {
      values.setBits(0, TRY(take(1)).front());
      call_.runtime.print(formatElement(values, 0));
      return {};
    }
    const StridedView view = TRY(takeMemref(parameter));
    values.bytes = TRY(call_.gather(view));
    TRY(refusePoison(call_.gatherShadow(view)));
    call_.runtime.print(formatShape(view.sizes(), values.type) + " [");
    for (size_t position = 0; position < values.elementCount(); ++position)
      call_.runtime.print((position == 0 ? "" : ", ") + formatElement(values, position));
    call_.runtime.print("]");
    return {};
  }

private:
  tl::unexpected<Error> refuse() const {
    return fail(ErrorKind::Unsupported,
                "the host code calls {}, which is only declared, with an argument that a replay "
                "cannot record",
                symbol_);
  }

  /// Unwritten bytes are recorded alike at every stage, but poison has no value that must last.
  Result<void> refusePoison(std::span<const emulator::ShadowCell> cells) const {
    const emulator::ShadowMemory &shadow = call_.thread.monitor().shadow;
    const shadow::Cause cause = emulator::causeOf(cells);
    if (!shadow.isSource() || !shadow.madePoison(cause))
      return {};
    return tl::unexpected(
        shadow.misuse(fmt::format("the memory that @{} is given", symbol_), cause));
  }

  Result<std::span<const uint64_t>> take(size_t count) {
    if (count > call_.arguments.size() - taken_)
      return refuse();
    return call_.arguments.subspan(std::exchange(taken_, taken_ + count), count);
  }

  Result<StridedView> takeMemref(const Parameter &memref) {
    const size_t elementBytes = sizeInBytes(*memref.type);
    const size_t rank = memref.shape.size();
    const bool isRanked = memref.role != unrankedRole;
    if (symbol_.starts_with(cInterfacePrefix)) {
      const uint64_t address = TRY(take(1)).front();
      return TRY(isRanked ? call_.rankedMemref(rank, address, elementBytes)
                          : call_.unrankedMemref(address, elementBytes))
          .view;
    }
    const std::span<const uint64_t> fields = TRY(take(isRanked ? 3 + (2 * rank) : 2));
    if (!isRanked)
      return TRY(call_.rankedMemref(fields[0], fields[1], elementBytes)).view;
    const auto strides = fields.end() - static_cast<ptrdiff_t>(rank);
    return StridedView::make(fields[1] + (fields[2] * elementBytes), elementBytes,
                             {fields.begin() + 3, strides}, {strides, fields.end()});
  }

  Result<void> printBytesFrom(uint64_t address) {
    if (address == 0) {
      call_.runtime.print("null");
      return {};
    }
    // It may be a function, which the callee would call.
    if (!call_.runtime.memory().holds(address))
      return refuse();
    std::span<const std::byte> rest = TRY(call_.thread.bytesFrom(address, Access::Read));
    TRY(refusePoison(call_.thread.shadowOf(address, rest.size())));
    std::string text = "<";
    while (!rest.empty()) {
      const size_t count = std::min<size_t>(rest.size(), 8 - (address % 8));
      uint64_t word = 0;
      std::memcpy(&word, rest.data(), count);
      if (call_.runtime.memory().isAddress(word))
        text += maskedAddress;
      else
        for (const std::byte byte : rest.first(count))
          text += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
      rest = rest.subspan(count);
      address += count;
      text += rest.empty() ? "" : " ";
    }
    call_.runtime.print(text + ">");
    return {};
  }

  const Call &call_;
  std::string_view symbol_;
  size_t taken_ = 0;
};

} // namespace

Result<void> recordCall(const Call &call, std::string_view symbol,
                        const std::vector<Constant> &constants, Caveats &caveats) {
  const auto found = std::ranges::find(constants, observationNameOf(symbol), &Constant::name);
  if (found == constants.end())
    return fail(ErrorKind::Unsupported, "the host code calls {}, which a replay does not serve",
                symbol);
  auto &known = call.runtime.state<std::map<std::string, std::vector<Signature>>>()[found->name];
  if (known.empty())
    known = TRY(decodeSignatures(
        {reinterpret_cast<const char *>(found->bytes.data()), found->bytes.size()}));
  if (known.size() != 1)
    return fail(ErrorKind::BadInput, "the bundle's description of {} is damaged", symbol);

  const Signature &signature = known.front();
  addCaveat(caveats, {CaveatKind::ObservedCall,
                      fmt::format("@{} is only declared, so its calls are printed and do nothing",
                                  signature.entry)});
  call.runtime.print(fmt::format("call @{}(", signature.entry));
  Recorder recorder(call, symbol);
  for (const Parameter &argument : signature.arguments) {
    call.runtime.print(&argument == signature.arguments.data() ? "" : ", ");
    TRY(recorder.print(argument));
  }
  call.runtime.print(")\n");
  return {};
}

} // namespace irscope
