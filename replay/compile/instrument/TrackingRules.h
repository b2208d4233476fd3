#pragma once

#include "replay/compile/instrument/Tracker.h"

namespace llvm {
class IntrinsicInst;
}

// Each `track` function adds the code for one instruction, and gives the lanes of its result.
namespace irscope {

// ScalarRules.cpp
/// For an operation on each element apart.
Lanes trackElementwise(Tracker &tracker, llvm::Instruction &instruction);

// FlagRules.cpp
/// Whether one element of the operation is poison by its flags, or by the range of its operands.
/// `inputs` are that element's lanes.
llvm::Value *breaksPromise(Tracker &tracker, llvm::Instruction &instruction, unsigned element,
                           llvm::ArrayRef<Lane> inputs);
/// Makes poison of what `nnan` and `ninf` rule out.
void applyFloatFlags(Tracker &tracker, llvm::Instruction &instruction, Lanes &lanes);

// AttributeRules.cpp
/// Makes poison of what breaks the attributes of `value`, and checks `noundef`.
void applyAttributes(Tracker &tracker, llvm::AttributeSet attributes, llvm::Value *value,
                     Lanes &lanes);
/// The same for the metadata of a load or a call.
void applyMetadata(Tracker &tracker, llvm::Instruction &instruction, Lanes &lanes);
/// Checks that all are defined, after which they are clean.
void requireDefined(Tracker &tracker, Lanes &lanes);

// ShapeRules.cpp
/// For an operation that only moves elements, members or bits.
Lanes trackRearrangement(Tracker &tracker, llvm::Instruction &instruction);

// ShadowAccess.cpp
Lanes loadLanes(Tracker &tracker, llvm::Type *type, llvm::Value *address);
/// It follows the store itself, which has made the bytes defined.
void storeLanes(Tracker &tracker, llvm::Type *type, llvm::Value *address, const Lanes &lanes);
/// Gives each byte this lane, of an i8.
void fillLanes(Tracker &tracker, llvm::Value *address, llvm::Value *bytes, const Lane &lane);
/// A copy of memory stands between these two.
void saveLanes(Tracker &tracker, llvm::Value *address, llvm::Value *bytes);
void restoreLanes(Tracker &tracker, llvm::Value *address);

// MemoryRules.cpp
/// For an alloca, a load, a store or an atomic.
Lanes trackMemory(Tracker &tracker, llvm::Instruction &instruction);
/// None where it is not an intrinsic that copies, fills, or marks a lifetime, or a masked access.
std::optional<Lanes> trackMemoryIntrinsic(Tracker &tracker, llvm::IntrinsicInst &call);
/// Marks what the initial values of the module's variables leave undefined.
void markInitialValues(Tracker &tracker, llvm::Module &module);

// CallRules.cpp
void trackArguments(Tracker &tracker, llvm::Function &function);
Lanes trackCall(Tracker &tracker, llvm::CallInst &call);
void trackReturn(Tracker &tracker, llvm::ReturnInst &exit);

// IntrinsicRules.cpp
Lanes trackIntrinsic(Tracker &tracker, llvm::IntrinsicInst &call);
/// For inline assembly, and for a function of which only the attributes are known.
Lanes trackOpaque(Tracker &tracker, llvm::CallInst &call);

} // namespace irscope
