#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

/// Where a dispatch stands in a stage. It points into the stage's outline.
struct Dispatch {
  std::string name;
  /// A `func.func`, an `llvm.func`, or the `hal.executable.binary` that it has become part of.
  const Operation *code = nullptr;
  /// That operation and its neighbours: callees and constants.
  std::span<const Operation> module;
  /// Null for a function dumped without its executable.
  const Operation *variant = nullptr;
  /// The operations that state its grid and its block, the most recent first: one borrowed from
  /// another dump, its `iree_codegen.dispatch_config` and its export.
  std::vector<const Operation *> exports;

  std::string executable;
  /// It stands in a `flow` or `stream` executable, and so has arguments in place of bindings.
  bool isEarly = false;

  bool isCompiled() const { return code->name != "func.func"; }
};

/// What a dispatch is compiled for. It runs as PTX all the same.
enum class Target : uint8_t { Cuda, Cpu, Hip };

/// What a dispatch declares outside its code.
struct Declarations {
  Target target = Target::Cuda;
  /// From the pipeline layout; zero where none is shown.
  int64_t bindingCount = 0;
  int64_t constantCount = 0;
  std::optional<Dim3> workgroupSize;
  std::optional<int64_t> subgroupSize;
  std::optional<int64_t> sharedBytes;
};

/// The most bindings, and the most push constants, that a dispatch may have.
inline constexpr int64_t maxInterfaceSize = 1024;

/// The first operation among `operations`, or within them, whose name starts with `prefix`.
const Operation *findNamed(std::span<const Operation> operations, std::string_view prefix);

bool isPrivateSymbol(const StageTokens &stage, const Operation &symbol);

/// The name of the function that has this ordinal in a HAL executable.
Result<std::string> findExport(const StageTokens &stage, std::string_view executable,
                               int64_t ordinal);

/// The functions that an executable exports or that use `hal.interface`, in order.
std::vector<Dispatch> findDispatches(const StageTokens &stage);

/// The dispatch of that name. An executable holds it once for each target, and CUDA's comes first.
std::optional<Dispatch> findDispatch(const StageTokens &stage, std::string_view name);

/// Fails for a dispatch of any other target.
Result<Declarations> readDeclarations(const StageTokens &stage, const Dispatch &dispatch);

} // namespace irscope::iree
