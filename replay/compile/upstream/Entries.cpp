#include "replay/compile/upstream/Entries.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace irscope {
namespace {

using Function = mlir::FunctionOpInterface;
using mlir::dyn_cast;
using mlir::isa;

template <typename Printable> std::string spelling(Printable printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

/// Whether row-major data at offset 0 has this layout, whatever its dynamic sizes.
bool admitsDenseData(mlir::MemRefType type) {
  if (type.getLayout().isIdentity())
    return true;
  llvm::SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (mlir::failed(type.getStridesAndOffset(strides, offset)) ||
      (offset != 0 && mlir::ShapedType::isStatic(offset)))
    return false;
  std::optional<int64_t> denseStride = 1;
  for (const auto [size, stride] : llvm::reverse(llvm::zip(type.getShape(), strides))) {
    if (mlir::ShapedType::isStatic(stride) && size != 1 && stride != denseStride)
      return false;
    denseStride = denseStride && mlir::ShapedType::isStatic(size)
                      ? std::optional(*denseStride * size)
                      : std::nullopt;
  }
  return true;
}

std::optional<Parameter> describe(mlir::Type type) {
  if (isa<mlir::LLVM::LLVMPointerType>(type))
    return Parameter{.kind = ParameterKind::Pointer};
  Parameter parameter;
  if (const auto tensor = dyn_cast<mlir::RankedTensorType>(type); tensor && !tensor.getEncoding())
    parameter.kind = ParameterKind::Tensor;
  else if (isa<mlir::MemRefType>(type))
    parameter.kind = ParameterKind::Buffer;
  if (isArray(parameter)) {
    const auto shaped = mlir::cast<mlir::ShapedType>(type);
    for (const int64_t size : shaped.getShape())
      parameter.shape.push_back(mlir::ShapedType::isDynamic(size) ? dynamicSize : size);
    type = shaped.getElementType();
  }
  parameter.type = parseElementType(spelling(type));
  return parameter.type ? std::optional(parameter) : std::nullopt;
}

bool describeResult(mlir::Type type, std::vector<Parameter> &results) {
  const auto describeMember = [&](mlir::Type member) { return describeResult(member, results); };
  if (const auto structure = dyn_cast<mlir::LLVM::LLVMStructType>(type))
    return llvm::all_of(structure.getBody(), describeMember);
  if (const auto array = dyn_cast<mlir::LLVM::LLVMArrayType>(type))
    return llvm::all_of(llvm::seq(array.getNumElements()),
                        [&](uint64_t) { return describeMember(array.getElementType()); });
  const std::optional<Parameter> result = describe(type);
  if (result)
    results.push_back(*result);
  return result.has_value();
}

/// `llvm.emit_c_interface` adds a caller to a function that is an entry all the same.
bool isCInterface(Function function) {
  return function.getName().starts_with("_mlir_ciface_");
}

std::vector<Function> hostFunctions(mlir::ModuleOp stage) {
  std::vector<Function> functions;
  stage.walk([&](Function function) {
    const llvm::StringRef kind = function->getName().getStringRef();
    if ((kind == "func.func" || kind == "llvm.func") && !function.isExternal() &&
        isa<mlir::ModuleOp>(function->getParentOp()))
      functions.push_back(function);
  });
  return functions;
}

/// Goes by name alone, so that a callee which outlining has copied into a kernel module counts.
llvm::StringSet<> referencedNames(mlir::ModuleOp stage) {
  llvm::StringSet<> names;
  stage.walk([&](mlir::Operation *op) {
    auto user = op->getParentOfType<Function>();
    if (user && isCInterface(user))
      return;
    op->getAttrDictionary().walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolRefAttr reference) {
      if (!user || reference.getRootReference() != user.getName())
        names.insert(reference.getRootReference());
      return mlir::WalkResult::skip();
    });
  });
  return names;
}

bool isPublic(Function function) {
  const mlir::Attribute linkage = function->getAttr("linkage");
  return mlir::SymbolTable::getSymbolVisibility(function) ==
             mlir::SymbolTable::Visibility::Public &&
         (!linkage || spelling(linkage) == "#llvm.linkage<external>");
}

} // namespace

Result<std::vector<Signature>> findEntries(mlir::ModuleOp stage) {
  const llvm::StringSet<> referenced = referencedNames(stage);
  std::vector<Function> roots = hostFunctions(stage);
  std::erase_if(roots, [&](Function function) {
    return referenced.contains(function.getName()) || isCInterface(function);
  });
  if (roots.empty())
    return fail(ErrorKind::Unsupported, "the stage has no host function to start from: a replay "
                                        "needs a `func.func` or `llvm.func` that nothing calls");
  if (llvm::any_of(roots, isPublic))
    std::erase_if(roots, std::not_fn(isPublic));

  std::vector<Signature> signatures;
  for (Function function : roots)
    if (const Result<EntryType> type = typeOfEntry(function))
      signatures.push_back({function.getName().str(), type->arguments,
                            type->returnsPointers() ? std::vector<Parameter>() : type->results});
  if (signatures.empty())
    return tl::unexpected(typeOfEntry(roots.front()).error());
  return signatures;
}

Result<mlir::Operation *> findEntry(mlir::ModuleOp stage, std::string_view name) {
  for (Function function : hostFunctions(stage))
    if (function.getName() == llvm::StringRef(name))
      return function.getOperation();
  return fail(ErrorKind::Unsupported, "the stage does not define the host function @{}", name);
}

Result<EntryType> typeOfEntry(mlir::Operation *op) {
  auto function = mlir::cast<Function>(op);
  const auto refuse = [&](std::string_view role, size_t index, mlir::Type type,
                          std::string_view reason) {
    return fail(ErrorKind::Unsupported, "{} {} of @{} has the type `{}`, but {}", role, index,
                function.getName().str(), spelling(type), reason);
  };
  constexpr std::string_view knownTypes =
      "an entry takes and gives only scalars, ranked tensors and ranked memrefs of i1, i8 to i64, "
      "index, f16, bf16, f32 or f64";

  EntryType entry{.lowered = op->getName().getDialectNamespace() == "llvm"};
  for (const auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    const std::optional<Parameter> argument = describe(type);
    if (!argument)
      return refuse("argument", index, type, knownTypes);
    if (const auto memref = dyn_cast<mlir::MemRefType>(type); memref && !admitsDenseData(memref))
      return refuse("argument", index, type, "a replay passes dense row-major data");
    entry.arguments.push_back(*argument);
  }
  for (const auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (!describeResult(type, entry.results))
      return refuse("result", index, type, knownTypes);
  return entry;
}

} // namespace irscope
