#include "replay/compile/iree/Dispatch.h"

#include "core/ir/mlir/MlirLexer.h"

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr int64_t maxThreadsPerBlock = 1024;

bool isExport(const Operation &op) {
  return op.name == "hal.executable.export" || op.name == "hal.executable.entry_point" ||
         op.name == "iree_codegen.dispatch_config";
}

std::string firstSymbolIn(Tokens tokens) {
  const auto symbol = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
  return symbol == tokens.end() ? "" : unquote(symbol->text);
}

/// In generic form, `iree_codegen.dispatch_config` has no name of its own.
std::string functionOf(const StageTokens &stage, const Operation &exported) {
  return exported.symbol.empty() ? firstSymbolIn(stage.outline().tokensOf(exported.tokens))
                                 : exported.symbol;
}

class Finder {
public:
  explicit Finder(const StageTokens &stage)
      : stage_(stage), topLevel_(stage.outline().operations) {}

  std::vector<Dispatch> find() {
    collect(topLevel_, nullptr);
    return std::move(dispatches_);
  }

private:
  void collect(std::span<const Operation> operations, const Operation *variant) {
    for (const Operation &op : operations) {
      if (op.name == "func.func" || op.name == "llvm.func") {
        addFunction({op.symbol, &op, operations, variant});
      } else if (op.name == "flow.executable" || op.name == "stream.executable") {
        addEarly(op);
      } else if (op.name == "hal.executable" && findNamed({&op, 1}, "hal.executable.binary")) {
        addBinaries(op);
      } else {
        if (op.name == "hal.executable")
          executable_ = op.symbol;
        for (const Region &region : op.regions)
          collect(region.operations, op.name == "hal.executable.variant" ? &op : variant);
      }
    }
  }

  void addExports(std::span<const Operation> operations, Dispatch &dispatch) const {
    for (const Operation &op : operations) {
      if (isExport(op) && functionOf(stage_, op) == dispatch.name)
        dispatch.exports.push_back(&op);
    }
  }

  void addEarly(const Operation &executable) {
    const Operation *module = findNamed({&executable, 1}, "builtin.module");
    if (!module || module->regions.empty())
      return;
    const std::span<const Operation> functions = module->regions.front().operations;
    for (const Operation &function : functions)
      if (function.name == "func.func" && !function.regions.empty() &&
          !isPrivateSymbol(stage_, function))
        dispatches_.push_back(
            {.name = function.symbol, .code = &function, .module = functions, .isEarly = true});
  }

  void addFunction(Dispatch dispatch) {
    dispatch.executable = executable_;
    addExports(topLevel_, dispatch);
    addExports(dispatch.module, dispatch);
    if (dispatch.variant)
      addExports(dispatch.variant->regions.front().operations, dispatch);
    if (!dispatch.code->regions.empty() &&
        (!dispatch.exports.empty() || findNamed({dispatch.code, 1}, "hal.interface.")))
      dispatches_.push_back(std::move(dispatch));
  }

  /// Serialization drops the exports. They follow the module, in an executable of the same name.
  void addBinaries(const Operation &executable) {
    for (const Operation &earlier : topLevel_) {
      if (&earlier == &executable || earlier.name != executable.name ||
          earlier.symbol != executable.symbol || earlier.regions.empty())
        continue;
      for (const Operation &exported : earlier.regions.front().operations) {
        for (const Operation &binary : executable.regions.front().operations) {
          if (!isExport(exported) || binary.name != "hal.executable.binary")
            continue;
          addExports(topLevel_, dispatches_.emplace_back(Dispatch{exported.symbol, &binary}));
          dispatches_.back().exports.push_back(&exported);
          dispatches_.back().executable = executable.symbol;
        }
      }
    }
  }

  const StageTokens &stage_;
  std::span<const Operation> topLevel_;
  std::string executable_;
  std::vector<Dispatch> dispatches_;
};

/// The `cuda` of `#hal.executable.target<"cuda", ...>`, which `target(<"cuda", ...>)` abbreviates.
std::string backendIn(Tokens tokens) {
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token &before = tokens[i - 1];
    if (before.is("format") && tokens[i + 1].kind == TokenKind::String) {
      return unquote(tokens[i + 1].text);
    }
    if (tokens[i].is("<") && tokens[i + 1].kind == TokenKind::String &&
        (before.is("#hal.executable.target") || before.is("(") || before.is("=")))
      return unquote(tokens[i + 1].text);
  }
  return {};
}

/// `name` is that of a back end, or the format of its binaries.
std::optional<Target> targetNamed(std::string_view name) {
  if (name.empty() || name.starts_with("cuda"))
    return Target::Cuda;
  if (isAmongNames(name, "llvm-cpu vmvx* embedded-* system-* static"))
    return Target::Cpu;
  if (isAmongNames(name, "rocm* gfx* amdgcn*"))
    return Target::Hip;
  return std::nullopt;
}

/// For a function that stands without its executable.
bool showsCpu(Tokens function) {
  return std::ranges::any_of(function, [](const Token &token) {
    return token.text.starts_with("#iree_cpu.") || token.text.starts_with("\"iree_hal_executable_");
  });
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

const Operation *findNamed(std::span<const Operation> operations, std::string_view prefix) {
  for (const Operation &op : operations) {
    if (op.name.starts_with(prefix))
      return &op;
    for (const Region &region : op.regions) {
      if (const Operation *found = findNamed(region.operations, prefix))
        return found;
    }
  }
  return nullptr;
}

bool isPrivateSymbol(const StageTokens &stage, const Operation &symbol) {
  const size_t end = symbol.regions.empty() ? symbol.tokens.end : symbol.regions[0].tokens.begin;
  const Tokens header = stage.outline().tokensOf({symbol.nameToken + 1, end});
  const auto visibility = {"sym_visibility", "=", "\"private\""};
  return !header.empty() && (header[0].is("private") ||
                             !std::ranges::search(header, visibility, {}, &Token::text).empty());
}

Result<std::string> findExport(const StageTokens &stage, std::string_view executable,
                               int64_t ordinal) {
  for (const Dispatch &dispatch : findDispatches(stage))
    for (const Operation *exported : dispatch.exports)
      if (dispatch.executable == executable &&
          numberAfter(TRY(stage.headerOf(*exported)), "ordinal") == ordinal)
        return dispatch.name;
  return fail(ErrorKind::Unsupported, "the stage shows no function {} of @{}", ordinal, executable);
}

std::vector<Dispatch> findDispatches(const StageTokens &stage) {
  return Finder(stage).find();
}

std::optional<Dispatch> findDispatch(const StageTokens &stage, std::string_view name) {
  const auto rankOf = [&](const Dispatch &dispatch) {
    const Result<Declarations> declarations = readDeclarations(stage, dispatch);
    return declarations ? static_cast<int>(declarations->target) : INT_MAX;
  };
  std::optional<Dispatch> found;
  for (Dispatch &dispatch : findDispatches(stage)) {
    if (dispatch.name == name && (!found || rankOf(dispatch) < rankOf(*found)))
      found = std::move(dispatch);
  }
  return found;
}

Result<Declarations> readDeclarations(const StageTokens &stage, const Dispatch &dispatch) {
  const Operation &function = *dispatch.code;
  const std::string backend =
      backendIn(TRY(stage.headerOf(dispatch.variant ? *dispatch.variant : function)));
  const std::optional<Target> target = targetNamed(backend);
  if (!target)
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}` for the target \"{}\": only dispatches for cuda, llvm-cpu and "
                "hip can be replayed",
                dispatch.variant ? dispatch.variant->name : function.name, backend);

  Declarations declarations{.target = *target};
  if (backend.empty() && showsCpu(stage.outline().tokensOf(function.tokens)))
    declarations.target = Target::Cpu;
  for (const std::string_view dialect : {"amdgpu.", "rocdl."}) {
    const Operation *amds = findNamed({&function, 1}, dialect);
    if (amds && backend.empty())
      declarations.target = Target::Hip;
    else if (amds && declarations.target != Target::Hip)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `{}`: it is for an AMD GPU, and the target is \"{}\"", amds->name,
                  backend);
  }
  if (declarations.target == Target::Cpu)
    declarations.workgroupSize = {1, 1, 1};
  // IREE moves the sizes from the function to its export.
  std::vector<const Operation *> declaring{&function};
  declaring.insert(declaring.end(), dispatch.exports.begin(), dispatch.exports.end());
  for (const Operation *op : declaring) {
    const std::vector<Token> header = TRY(stage.headerOf(*op));
    if (!declarations.workgroupSize)
      declarations.workgroupSize = TRY(workgroupSizeIn(header));
    if (!declarations.subgroupSize)
      declarations.subgroupSize = numberAfter(header, "subgroup_size");
    if (!declarations.sharedBytes)
      declarations.sharedBytes = numberAfter(header, "workgroup_local_memory");
    if (op != &function)
      readLayout(header, declarations);
  }
  for (const std::string_view prefix : {"hal.interface.binding", "hal.interface.constant"}) {
    if (const Operation *op = findNamed({&function, 1}, prefix))
      readLayout(TRY(stage.headerOf(*op)), declarations);
  }
  if (std::max(declarations.bindingCount, declarations.constantCount) > maxInterfaceSize)
    return fail(ErrorKind::Unsupported,
                "the pipeline layout has more than {} bindings or push constants",
                maxInterfaceSize);
  return declarations;
}

} // namespace irscope::iree
