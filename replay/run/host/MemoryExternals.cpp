// The heap and memory functions of C and C++, and MLIR's memrefCopy.

#include "replay/run/host/Externals.h"

#include <algorithm>

namespace irscope {
namespace {

Result<uint64_t> allocateOnHeap(const Call &call, uint64_t bytes, uint64_t alignment = 1) {
  return call.runtime.memory().allocate(Origin::Heap, "a heap allocation", bytes, alignment);
}

Result<uint64_t> fill(const Call &call, uint64_t address, uint8_t value, uint64_t bytes) {
  std::ranges::fill(TRY(call.bytes(address, bytes, Access::Write)), std::byte{value});
  return address;
}

Result<uint64_t> allocate(const Call &call) {
  return allocateOnHeap(call, call[0]);
}

Result<uint64_t> allocateAligned(const Call &call) {
  return allocateOnHeap(call, call[1], call[0]);
}

Result<uint64_t> allocateThrough(const Call &call) {
  TRY(call.store(call[0], TRY(allocateOnHeap(call, call[2], call[1]))));
  return 0;
}

Result<uint64_t> allocateZeroed(const Call &call) {
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(call[0], call[1], &bytes))
    return fail(ErrorKind::Fault, "the host code asks for {} times {} bytes", call[0], call[1]);
  return fill(call, TRY(allocateOnHeap(call, bytes)), 0, bytes);
}

Result<uint64_t> release(const Call &call) {
  if (call[0] != 0)
    TRY(call.runtime.memory().release(call[0], Actor::Host));
  return 0;
}

Result<uint64_t> reallocate(const Call &call) {
  const uint64_t oldBytes =
      call[0] == 0 ? 0 : TRY(call.runtime.memory().sizeToFree(call[0], Actor::Host));
  const uint64_t address = TRY(allocateOnHeap(call, call[1]));
  TRY(call.copy(address, call[0], std::min(oldBytes, call[1]), Actor::Host));
  TRY(release(call));
  return address;
}

Result<uint64_t> copyBytes(const Call &call) {
  TRY(call.copy(call[0], call[1], call[2], Actor::Host));
  return call[0];
}

Result<uint64_t> setBytes(const Call &call) {
  return fill(call, call[0], call[1], call[2]);
}

Result<uint64_t> copyBytesToEnd(const Call &call) {
  return TRY(copyBytes(call)) + call[2];
}

Result<uint64_t> clearBytes(const Call &call) {
  return fill(call, call[0], 0, call[1]);
}

Result<uint64_t> copyMemref(const Call &call) {
  const StridedView from = TRY(call.unrankedMemref(call[1], call[0])).view;
  const StridedView to = TRY(call.unrankedMemref(call[2], call[0])).view;
  if (from.sizes() != to.sizes())
    return fail(ErrorKind::Fault, "the source and the target differ in shape");
  const std::vector<std::byte> elements = TRY(call.gather(from));
  to.scatter(elements, TRY(call.bytesAlone(to.lowestAddress(), to.spannedBytes(), Access::Write)));
  for (uint64_t i = 0; call.thread.monitor().recorder != nullptr && i < to.elementCount(); ++i) {
    call.thread.recordAccess(from.addressOf(i), call[0], Access::Read);
    call.thread.recordAccess(to.addressOf(i), call[0], Access::Write);
  }
  const emulator::ShadowCells target = call.thread.shadowOf(to.lowestAddress(), to.spannedBytes());
  if (!target.empty()) {
    std::vector<emulator::ShadowCell> cells(elements.size());
    emulator::copyCells(call.gatherShadow(from), cells);
    to.widened(sizeof(emulator::ShadowCell))
        .scatter(std::as_bytes(std::span(cells)), std::as_writable_bytes(target));
  }
  return 0;
}

} // namespace

void addMemoryExternals(ExternalTable &table) {
  for (const char *name : {"malloc", "_mlir_memref_to_llvm_alloc", "mlirAlloc", "_Znwm", "_Znam"})
    table[name] = {1, allocate};
  for (const char *name :
       {"aligned_alloc", "memalign", "_mlir_memref_to_llvm_aligned_alloc", "mlirAlignedAlloc"})
    table[name] = {2, allocateAligned};
  for (const char *name : {"free", "_mlir_memref_to_llvm_free", "mlirFree", "mlirAlignedFree",
                           "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"})
    table[name] = {1, release};
  table["calloc"] = {2, allocateZeroed};
  table["realloc"] = {2, reallocate};
  table["posix_memalign"] = {3, allocateThrough};
  // Every access is checked here, so the forms of _FORTIFY_SOURCE need not read their limit.
  for (const char *name : {"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"})
    table[name] = {3, copyBytes};
  table["mempcpy"] = table["__mempcpy_chk"] = {3, copyBytesToEnd};
  table["memset"] = table["__memset_chk"] = {3, setBytes};
  table["bzero"] = {2, clearBytes};
  table["memrefCopy"] = {3, copyMemref};
}

} // namespace irscope
