#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Makes every function take and give masks, and other integers of a width that PTX lacks, as the
/// words that they fill in memory. The back end declares such a parameter packed, and then accesses
/// it unpacked.
void passOddWidthsAsWords(llvm::Module &module);

} // namespace irscope
