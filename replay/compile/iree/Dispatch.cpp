#include "replay/compile/iree/Dispatch.h"

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr int64_t maxThreadsPerBlock = 1024;

template <typename Predicate>
const Operation *findFirst(std::span<const Operation> operations, const Predicate &matches) {
  for (const Operation &op : operations) {
    if (matches(op))
      return &op;
    for (const Region &region : op.regions) {
      if (const Operation *found = findFirst(region.operations, matches))
        return found;
    }
  }
  return nullptr;
}

const Operation *findInterfaceUse(const Operation &function, std::string_view prefix) {
  return findFirst({&function, 1},
                   [&](const Operation &op) { return op.name.starts_with(prefix); });
}

const Operation *findExport(const Operation *variant, const Operation &function) {
  if (!variant)
    return nullptr;
  return findFirst({variant, 1}, [&](const Operation &op) {
    return (op.name == "hal.executable.export" || op.name == "hal.executable.entry_point") &&
           op.symbol == function.symbol;
  });
}

void collect(std::span<const Operation> operations, const Operation *variant,
             std::vector<Dispatch> &dispatches) {
  for (const Operation &op : operations) {
    if (op.name != "func.func" && op.name != "llvm.func") {
      for (const Region &region : op.regions)
        collect(region.operations, op.name == "hal.executable.variant" ? &op : variant, dispatches);
      continue;
    }
    const Operation *exportOp = findExport(variant, op);
    if (!op.regions.empty() && (exportOp || findInterfaceUse(op, "hal.interface.")))
      dispatches.push_back({&op, operations, variant, exportOp});
  }
}

/// Whether `op` is IREE's and does work, rather than holding or naming other operations.
bool isIreeWork(const Operation &op) {
  return isIreeDialect(dialectOf(op.name)) && op.symbol.empty();
}

/// The `cuda` of `#hal.executable.target<"cuda", ...>`, which `target(<"cuda", ...>)` abbreviates.
std::string backendIn(Tokens tokens) {
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token &before = tokens[i - 1];
    if (tokens[i].is("<") && tokens[i + 1].kind == TokenKind::String &&
        (before.is("#hal.executable.target") || before.is("(") || before.is("=")))
      return unquote(tokens[i + 1].text);
  }
  return {};
}

/// Reads `workgroup_size = [64, 2]`, whose numbers may have types.
Result<std::optional<Dim3>> workgroupSizeIn(Tokens tokens) {
  auto token = std::ranges::find(tokens, "workgroup_size", &Token::text);
  std::vector<int64_t> sizes;
  for (; token != tokens.end() && !token->is("]"); ++token) {
    if (const auto size = numberOf(*token))
      sizes.push_back(*size);
  }
  if (sizes.empty())
    return std::nullopt;
  Dim3 block{1, 1, 1};
  int64_t threads = 1;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (axis == block.size() || sizes[axis] < 1 || sizes[axis] > maxThreadsPerBlock / threads)
      return fail(
          ErrorKind::Unsupported,
          "workgroup_size is no CUDA block, which has up to three sizes and 1 to {} threads",
          maxThreadsPerBlock);
    threads *= sizes[axis];
    block[axis] = static_cast<uint32_t>(sizes[axis]);
  }
  return block;
}

void readLayout(Tokens header, Declarations &declarations) {
  // The result type, after the colon, may name a kind of buffer too.
  const Tokens tokens = header.first(findOutsideBrackets(header, ":"));
  const int64_t bindings = std::ranges::count_if(tokens, [](const Token &token) {
    return token.is("storage_buffer") || token.is("uniform_buffer");
  });
  declarations.bindingCount = std::max(declarations.bindingCount, bindings);
  declarations.constantCount =
      std::max({declarations.constantCount, numberAfter(tokens, "constants").value_or(0),
                numberAfter(tokens, "push_constants").value_or(0)});
}

} // namespace

Result<std::vector<Dispatch>> findDispatches(const StageTokens &stage) {
  const std::vector<Operation> &operations = stage.outline().operations;
  std::vector<Dispatch> dispatches;
  collect(operations, nullptr, dispatches);
  if (!dispatches.empty())
    return dispatches;
  const Operation *obstacle = findFirst(operations, isIreeWork);
  if (!obstacle)
    obstacle = findFirst(operations,
                         [](const Operation &op) { return isIreeDialect(dialectOf(op.name)); });
  return fail(ErrorKind::Unsupported,
              "cannot replay {}: of IREE's stages, only those with a dispatch on memrefs can be "
              "replayed; try one between bufferization and the conversion to LLVM",
              obstacle ? fmt::format("`{}`", obstacle->name) : "IREE's attributes and types");
}

Result<Declarations> readDeclarations(const StageTokens &stage, const Dispatch &dispatch) {
  const Operation &function = *dispatch.function;
  const std::string backend =
      backendIn(TRY(stage.headerOf(dispatch.variant ? *dispatch.variant : function)));
  if (!backend.empty() && backend != "cuda")
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}` for the target \"{}\": only dispatches for CUDA can be "
                "replayed; compile with --iree-hal-target-backends=cuda",
                dispatch.variant ? dispatch.variant->name : function.name, backend);
  if (function.name != "func.func")
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}` as a dispatch; try a stage before the conversion to LLVM",
                function.name);

  Declarations declarations;
  // IREE moves the sizes from the function to its export.
  for (const Operation *op : {&function, dispatch.exportOp}) {
    if (!op)
      continue;
    const std::vector<Token> header = TRY(stage.headerOf(*op));
    if (!declarations.workgroupSize)
      declarations.workgroupSize = TRY(workgroupSizeIn(header));
    if (!declarations.subgroupSize)
      declarations.subgroupSize = numberAfter(header, "subgroup_size");
  }
  for (const Operation *op :
       {dispatch.exportOp, findInterfaceUse(function, "hal.interface.binding"),
        findInterfaceUse(function, "hal.interface.constant")}) {
    if (op)
      readLayout(TRY(stage.headerOf(*op)), declarations);
  }
  if (std::max(declarations.bindingCount, declarations.constantCount) > maxInterfaceSize)
    return fail(ErrorKind::Unsupported,
                "the pipeline layout has more than {} bindings or push constants",
                maxInterfaceSize);
  return declarations;
}

} // namespace irscope::iree
