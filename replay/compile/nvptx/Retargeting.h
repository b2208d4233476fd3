#pragma once

#include "core/support/Result.h"

#include <memory>
#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irscope {

/// Parses and verifies LLVM IR, and moves it to NVPTX from the target that it names. Fails with
/// Unsupported where that would change what it computes, as for another maker's GPU. Instructions
/// have their lines in `text`, or else those that its debug information gives in `stageFile`.
Result<std::unique_ptr<llvm::Module>>
parseForNvptx(std::string_view text, llvm::LLVMContext &context, std::string_view stageFile = {});

/// The same with the text's own debug information, which may name the arguments.
Result<std::unique_ptr<llvm::Module>> parseWithDebugInfo(std::string_view text,
                                                         llvm::LLVMContext &context);

} // namespace irscope
