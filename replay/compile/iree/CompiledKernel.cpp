#include "replay/compile/iree/CompiledKernel.h"

#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/Parsing.h"
#include "replay/compile/iree/cpu/CallingConvention.h"
#include "replay/compile/iree/cpu/CpuInstructions.h"
#include "replay/compile/iree/hip/AmdKernels.h"
#include "replay/compile/lowering/NvidiaDialects.h"
#include "replay/compile/syntax/Rewrite.h"
#include "replay/compile/syntax/Types.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"
#include "replay/run/ptx/PtxInterface.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr llvm::StringLiteral binaryName = "kernels";
constexpr size_t pointerBytes = 8;
/// The most by which IREE aligns a part of the workgroup's memory.
constexpr uint64_t sharedAlignmentBytes = 128;

/// The `llvm.func` and what it uses.
Result<Module> parseFunction(MlirSession &session, const StageTokens &stage,
                             const Dispatch &dispatch, Caveats &caveats) {
  Rewriter rewriter(stage, ireeSyntax());
  std::string text;
  if (dispatch.code->generic) {
    text = TRY(rewriter.operation(*dispatch.code));
  } else {
    // The rest of its header is in the syntax of another MLIR, and says nothing that a replay
    // needs.
    const std::vector<Token> header = TRY(stage.headerOf(*dispatch.code));
    const Tokens list =
        Tokens(header).subspan(std::min(findOutsideBrackets(header, "(") + 1, header.size()));
    const size_t length = findOutsideBrackets(list, ")");
    const Tokens rest = list.subspan(std::min(length + 1, list.size()));
    text =
        fmt::format("llvm.func {}({}) {} {{\n{}}}\n", symbolIn(header), spell(list.first(length)),
                    spell(rest.first(findOutsideBrackets(rest, "attributes"))),
                    TRY(rewriter.contents(dispatch.code->regions.front())));
  }
  text += TRY(rewriter.referenced(addressesOf(dispatch.module)));
  addCaveats(caveats, rewriter.caveats());
  return parseRewritten(session, rewriter.module(text), caveats);
}

/// The function becomes a kernel only when IREE serializes it.
Result<std::string> compileFunction(const StageTokens &stage, const Dispatch &dispatch,
                                    Declarations &declarations, const Signature &signature,
                                    CodeOptions code, Remarks &remarks) {
  MlirSession session;
  Module module = TRY(parseFunction(session, stage, dispatch, remarks.caveats));
  auto function = module->lookupSymbol<LLVM::LLVMFuncOp>(dispatch.name);
  if (declarations.target == Target::Cpu) {
    const size_t bindings = countBindings(signature);
    TRY(replaceCpuInstructions(*module));
    function = TRY(addCpuCaller(function, {bindings, signature.arguments.size() - bindings,
                                           declarations.sharedBytes.value_or(0)}));
  }
  if (declarations.target == Target::Hip)
    declarations.sharedBytes = TRY(portAmdFunction(function, declarations));
  function->setDiscardableAttrs({{"nvvm.kernel", mlir::UnitAttr::get(&session.context())}});
  CompileOptions options{
      .signature = {.entry = function.getName().str()},
      .architecture = std::string(code.architecture),
      .launch = {.grid = Dim3{1, 1, 1}, .block = Dim3{1, 1, 1}, .sharedBytes = 0},
      .instrumentation = code.instrumentation};
  for (const mlir::Type type : function.getArgumentTypes())
    options.signature.arguments.push_back(isa<LLVM::LLVMPointerType>(type)
                                              ? Parameter{ParameterKind::Pointer}
                                              : Parameter{.type = ElementType::I32});
  const Bundle bundle = TRY(upstreamFrontEnd.compile(MlirSession::print(*module), options));
  addCaveats(remarks.caveats, bundle.caveats);
  return bundle.modules.at(0).ptx;
}

/// IREE and irscope each replace the characters that PTX forbids in their own way.
bool isSameName(std::string_view a, std::string_view b) {
  const auto letters = [](std::string_view name) {
    return llvm::make_filter_range(name, llvm::isAlnum);
  };
  return llvm::equal(letters(a), letters(b));
}

/// Until the export shows the size, the globals that IREE has laid out there bound it.
Result<int64_t> boundSharedBytes(const StageTokens &stage, const Dispatch &dispatch) {
  uint64_t bytes = 0;
  for (const Operation &global : dispatch.module) {
    if (!global.symbol.starts_with("__shared_memory__"))
      continue;
    const std::vector<Token> header = TRY(stage.headerOf(global));
    // The numbers in `!llvm.array<64 x vector<4xf16>>` multiply to its bits.
    const Tokens array(std::ranges::find(header, "!llvm.array", &Token::text), header.end());
    const std::string type = spell(parametersOf(array));
    uint64_t bits = 1;
    llvm::StringRef rest = type;
    for (uint64_t factor = 0; !(rest = rest.drop_until(llvm::isDigit)).consumeInteger(10, factor);)
      bits = llvm::SaturatingMultiply(bits, factor);
    bytes += llvm::alignTo(std::min<uint64_t>(bits, INT32_MAX) / 8, sharedAlignmentBytes);
  }
  return static_cast<int64_t>(std::min<uint64_t>(bytes, INT32_MAX));
}

/// The numbers of the arguments that the kernel takes: a pointer for each binding, or in older
/// versions for each that is in use, and then the first push constants.
Result<std::vector<size_t>> chooseArguments(const KernelInterface &kernel,
                                            const Signature &signature) {
  const size_t pointers = std::ranges::count(kernel.parameterBytes, pointerBytes);
  const size_t bindings = countBindings(signature);
  std::vector<size_t> numbers;
  for (size_t binding = 0; binding < bindings; ++binding) {
    if (pointers == bindings || !isUnused(signature.arguments[binding]))
      numbers.push_back(binding);
  }
  const size_t constants = kernel.parameterBytes.size() - pointers;
  if (numbers.size() != pointers || bindings + constants > signature.arguments.size())
    return fail(ErrorKind::Unsupported,
                "@{} takes {} pointers and {} constants, and the IR does not tell which of its {} "
                "bindings and {} push constants they are",
                signature.entry, pointers, constants, bindings,
                signature.arguments.size() - bindings);
  llvm::append_range(numbers, llvm::seq(bindings, bindings + constants));
  return numbers;
}

void addBinary(func::FuncOp host, const std::string &ptx) {
  Emitter emit(host);
  makePtxBinary(emit, binaryName, ptx);
  host->getParentOp()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), emit.getUnitAttr());
}

} // namespace

Result<std::string> extractPtx(const StageTokens &stage, const Operation &binary) {
  for (const Token &token : TRY(stage.headerOf(binary))) {
    std::string bytes;
    llvm::StringRef digits = token.text;
    if (!digits.consume_front("\"0x") || !llvm::tryGetFromHex(digits.rtrim('"'), bytes))
      continue;
    if (const size_t start = bytes.find(".version "); start != std::string::npos)
      return bytes.substr(start, bytes.find('\0', start) - start);
  }
  return fail(ErrorKind::Unsupported,
              "cannot replay `hal.executable.binary`: the log leaves out its data, or that is not "
              "PTX; try the stage before serialization");
}

Result<void> launchCompiled(const StageTokens &stage, const Dispatch &dispatch,
                            const HostFunction &host, const Interface &interface, CodeOptions code,
                            Remarks &remarks) {
  Declarations declarations = TRY(readDeclarations(stage, dispatch));
  if (!declarations.workgroupSize)
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}`: no export shows its workgroup_size; dump the whole module "
                "with --mlir-print-ir-module-scope",
                dispatch.code->name);
  const std::string ptx =
      TRY(dispatch.code->name == "llvm.func"
              ? compileFunction(stage, dispatch, declarations, interface.signature, code, remarks)
              : extractPtx(stage, *dispatch.code));
  const std::vector<KernelInterface> kernels = TRY(readPtxInterface(ptx)).kernels;
  const auto kernel = std::ranges::find_if(kernels, [&](const KernelInterface &each) {
    return kernels.size() == 1 || isSameName(each.name, dispatch.name);
  });
  if (kernel == kernels.end())
    return fail(ErrorKind::Unsupported, "the executable's PTX lacks @{}", dispatch.name);
  func::FuncOp function = host.function;
  addBinary(function, ptx);

  Emitter emit(function.front().getTerminator());
  const WorkgroupCounts &counts = *host.counts;
  const Dim3 &sizes = *declarations.workgroupSize;
  const gpu::KernelDim3 block{emit.index(sizes[0]), emit.index(sizes[1]), emit.index(sizes[2])};
  // A CPU's workgroup has its local memory on its stack.
  const mlir::Value sharedBytes = emit.i32(std::min<int64_t>(
      declarations.target == Target::Cpu
          ? 0
          : declarations.sharedBytes.value_or(TRY(boundSharedBytes(stage, dispatch))),
      INT32_MAX));
  llvm::SmallVector<mlir::Value> operands;
  for (const size_t number : TRY(chooseArguments(*kernel, interface.signature))) {
    mlir::Value value = function.getArgument(number);
    if (llvm::isa<mlir::MemRefType>(value.getType()))
      value =
          emit.fold<arith::SubIOp>(emit.fold<memref::ExtractAlignedPointerAsIndexOp>(value),
                                   emit.index(firstByteOf(interface.signature.arguments[number])));
    operands.push_back(value);
  }
  const auto symbol = mlir::SymbolRefAttr::get(
      emit.getContext(), binaryName, mlir::FlatSymbolRefAttr::get(emit.getContext(), kernel->name));
  gpu::LaunchFuncOp::create(emit, symbol, {counts[0], counts[1], counts[2]}, block, sharedBytes,
                            operands);
  return {};
}

} // namespace irscope::iree
