#pragma once

#include "replay/run/emulator/instructions/asynchronous/AsynchronousPort.h"

namespace irscope::emulator {

/// The first operands of a bulk copy into shared memory.
enum BulkOperand : uint8_t { SharedAddress, BarrierAddress, BlockMask, FirstOwnOperand };

/// In Modes::variant.
enum BulkOption : uint8_t { Multicast = 1, PairedBarrier = 2, FourRows = 4 };

/// Sets the options, and gives those operands. The mask follows the mbarrier.
std::vector<Slot> decodeDestinations(StatementDecoder &decoder, size_t barrierOperand);

/// Calls `copy(port, address)` for each block that a copy goes to, and reports the bytes that it
/// gives to that block's mbarrier.
void copyToBlocks(Warp &warp, const Instruction &instruction, unsigned lane,
                  const std::function<uint32_t(AsynchronousPort &, uint32_t)> &copy);

/// For a copy to global memory, which joins the warp's next bulk group.
AsynchronousPort portOfBulkGroup(Warp &warp, const Instruction &instruction, unsigned lane);

} // namespace irscope::emulator
