#include "replay/compile/lowering/Expansions.h"

#include "replay/compile/Spelling.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

using mlir::Operation;

/// `%n1` is the size of dimension 1 and `%i1` its index. `%once` keeps the outer loop from being
/// empty at rank 1.
constexpr std::string_view softmaxText = R"(
  func.func @softmax(%in: {in}, %out: {out}) {{
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    {sizes}
    scf.parallel (%once{rows}) = (%zero{zeros}) to (%one{ends}) step (%one{ones}) {{
      %lowest = arith.constant {lowest}
      %nothing = arith.constant 0.0 : {type}
      %max = scf.for %i{axis} = %zero to %n{axis} step %one iter_args(%most = %lowest) -> {type} {{
        %x = memref.load %in[{at}] : {in}
        %next = arith.maxnumf %x, %most : {type}
        scf.yield %next : {type}
      }}
      %sum = scf.for %i{axis} = %zero to %n{axis} step %one iter_args(%part = %nothing) -> {type} {{
        %x = memref.load %in[{at}] : {in}
        %shifted = arith.subf %x, %max : {type}
        %power = math.exp %shifted : {type}
        memref.store %power, %out[{at}] : {out}
        %next = arith.addf %power, %part : {type}
        scf.yield %next : {type}
      }}
      scf.for %i{axis} = %zero to %n{axis} step %one {{
        %power = memref.load %out[{at}] : {out}
        %share = arith.divf %power, %sum : {type}
        memref.store %share, %out[{at}] : {out}
      }}
    }}
    return
  }})";

std::string softmaxLoops(Operation *softmax, mlir::MemRefType input, mlir::FloatType type) {
  const int64_t axis = softmax->getAttrOfType<mlir::IntegerAttr>("dimension").getInt();
  std::string sizes, at, rows, zeros, ends, ones;
  for (int64_t dimension = 0; dimension < input.getRank(); ++dimension) {
    sizes +=
        fmt::format("%d{0} = arith.constant {0} : index\n%n{0} = memref.dim %in, %d{0} : {1}\n",
                    dimension, spelling(input));
    at += fmt::format("{}%i{}", dimension == 0 ? "" : ", ", dimension);
    if (dimension != axis) {
      rows += fmt::format(", %i{}", dimension);
      zeros += ", %zero";
      ends += fmt::format(", %n{}", dimension);
      ones += ", %one";
    }
  }
  const auto lowest = llvm::APFloat::getInf(type.getFloatSemantics(), /*Negative=*/true);
  return fmt::format(softmaxText, fmt::arg("in", spelling(input)),
                     fmt::arg("out", spelling(softmax->getOperand(1).getType())),
                     fmt::arg("type", spelling(type)), fmt::arg("axis", axis),
                     fmt::arg("lowest", spelling(mlir::FloatAttr::get(type, lowest))),
                     fmt::arg("sizes", sizes), fmt::arg("at", at), fmt::arg("rows", rows),
                     fmt::arg("zeros", zeros), fmt::arg("ends", ends), fmt::arg("ones", ones));
}

/// Each row of `%a` and `%b` is a pair of bf16, which NVVM takes as an i32.
constexpr std::string_view mmaText = R"(
  func.func @mma(%a: {a}, %b: {b}, %c: vector<2x2xf32>{metadata}) -> vector<2x2xf32> {{
    {registers}
    %cs:4 = vector.to_elements %c : vector<2x2xf32>
    %d = {op} A[{as}] B[{bs}] C[%cs#0, %cs#1, %cs#2, %cs#3] {rest}
        multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>,
        shape = #nvvm.shape<m = 16, n = 8, k = {k}>}} : (i32, i32, f32) -> {four}
    %d0 = llvm.extractvalue %d[0] : {four}
    %d1 = llvm.extractvalue %d[1] : {four}
    %d2 = llvm.extractvalue %d[2] : {four}
    %d3 = llvm.extractvalue %d[3] : {four}
    %result = vector.from_elements %d0, %d1, %d2, %d3 : vector<2x2xf32>
    return %result : vector<2x2xf32>
  }})";

std::string nvvmMma(Operation *mma) {
  const auto a = mlir::cast<mlir::VectorType>(mma->getOperand(0).getType());
  const auto b = mlir::cast<mlir::VectorType>(mma->getOperand(1).getType());
  const bool sparse = mma->getNumOperands() == 4;
  std::string registers;
  if (sparse) {
    const auto selector = mma->getAttrOfType<mlir::IntegerAttr>("sparsitySelector");
    registers = fmt::format("%word = llvm.bitcast %metadata : vector<2xi16> to i32\n"
                            "%selector = llvm.mlir.constant({} : i32) : i32\n",
                            selector ? selector.getInt() : 0);
  }
  const auto takeApart = [&](char name, mlir::VectorType type) {
    std::string list;
    for (int64_t row = 0; row < type.getDimSize(0); ++row) {
      registers += fmt::format("%pair{0}{1} = vector.extract %{0}[{1}] : vector<2xbf16> from {2}\n"
                               "%{0}{1} = llvm.bitcast %pair{0}{1} : vector<2xbf16> to i32\n",
                               name, row, spelling(type));
      list += fmt::format("{}%{}{}", row == 0 ? "" : ", ", name, row);
    }
    return list;
  };
  const std::string as = takeApart('a', a);
  const std::string bs = takeApart('b', b);
  return fmt::format(mmaText, fmt::arg("a", spelling(a)), fmt::arg("b", spelling(b)),
                     fmt::arg("registers", registers), fmt::arg("as", as), fmt::arg("bs", bs),
                     fmt::arg("metadata", sparse ? ", %metadata: vector<2xi16>" : ""),
                     fmt::arg("op", sparse ? "nvvm.mma.sp.sync" : "nvvm.mma.sync"),
                     fmt::arg("rest", sparse ? "sparseMetadata[%word] selector[%selector] {"
                                             : "{layoutA = #nvvm.mma_layout<row>, "
                                               "layoutB = #nvvm.mma_layout<col>,"),
                     fmt::arg("k", 8 * b.getDimSize(0)),
                     fmt::arg("four", "!llvm.struct<(f32, f32, f32, f32)>"));
}

std::string transferFor(Operation *access, mlir::VectorType vector) {
  const bool stores = access->getNumResults() == 0;
  std::string parameters;
  std::string indices;
  for (const auto [number, type] : llvm::enumerate(access->getOperandTypes())) {
    parameters += fmt::format("{}%p{}: {}", number == 0 ? "" : ", ", number, spelling(type));
    if (type.isIndex())
      indices += fmt::format("{}%p{}", indices.empty() ? "" : ", ", number);
  }
  const std::string inBounds =
      llvm::join(std::vector<llvm::StringRef>(vector.getRank(), "true"), ", ");
  const std::string memref = spelling(access->getOperand(stores ? 1 : 0).getType());
  if (stores)
    return fmt::format(R"(func.func @store({}) {{
        vector.transfer_write %p0, %p1[{}] {{in_bounds = [{}]}} : {}, {}
        return
      }})",
                       parameters, indices, inBounds, spelling(vector), memref);
  return fmt::format(R"(func.func @load({0}) -> {3} {{
      %padding = ub.poison : {5}
      %value = vector.transfer_read %p0[{1}], %padding {{in_bounds = [{2}]}} : {4}, {3}
      return %value : {3}
    }})",
                     parameters, indices, inBounds, spelling(vector), memref,
                     spelling(vector.getElementType()));
}

constexpr std::string_view warpQueryText = R"(
  func.func @query() -> index {{
    %subgroup_size = arith.constant 32 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %width = gpu.block_dim x
    %height = gpu.block_dim y
    %depth = gpu.block_dim z
    %subgroup_id = affine.apply affine_map<(x, y, z)[w, h] -> (((z * h + y) * w + x) floordiv 32)>
        (%x, %y, %z)[%width, %height]
    %num_subgroups = affine.apply affine_map<()[w, h, d] -> ((w * h * d) ceildiv 32)>
        ()[%width, %height, %depth]
    return %{} : index
  }})";

/// The `gpu.shuffle` or the arithmetic that does what `op` does in a warp of 32.
std::optional<std::string> subgroupCode(Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "gpu.subgroup_id" || name == "gpu.subgroup_size" || name == "gpu.num_subgroups")
    return fmt::format(warpQueryText, name.drop_front(4).str());
  if (name == "gpu.rotate")
    return fmt::format(R"(func.func @rotate(%value: {0}) -> ({0}, i1) {{
        %offset = arith.constant {1}
        %width = arith.constant {2}
        %id = gpu.lane_id
        %lane = arith.index_cast %id : index to i32
        %ahead = arith.addi %lane, %offset : i32
        %source = arith.remui %ahead, %width : i32
        %all = arith.constant 32 : i32
        %moved, %fetched = gpu.shuffle idx %value, %source, %all : {0}
        %valid = arith.cmpi ult, %lane, %width : i32
        return %moved, %valid : {0}, i1
      }})",
                       spelling(op->getResult(0).getType()), spelling(op->getAttr("offset")),
                       spelling(op->getAttr("width")));
  if (name != "gpu.subgroup_broadcast")
    return std::nullopt;
  const std::string type = spelling(op->getResult(0).getType());
  const bool namesLane = op->getNumOperands() == 2;
  if (type != "f32" && type != "i32")
    return std::nullopt;
  return fmt::format(R"(func.func @broadcast(%value: {0}{1}) -> {0} {{
      %active = llvm.call_intrinsic "llvm.nvvm.activemask"() : () -> i32
      {2}
      %last = arith.constant 31 : i32
      %copy = nvvm.shfl.sync idx %active, %value, %lane, %last : {0} -> {0}
      return %copy : {0}
    }})",
                     type, namesLane ? ", %lane: i32" : "",
                     namesLane ? "" : "%lane = math.cttz %active : i32");
}

/// Empty unless `memory` is a dense memref of a static shape.
std::string spaceOfStatic(mlir::Type memory) {
  const auto type = mlir::dyn_cast<mlir::MemRefType>(memory);
  return type && type.hasStaticShape() && type.getLayout().isIdentity() && type.getMemorySpace()
             ? spelling(type.getMemorySpace())
             : "";
}

} // namespace

bool isStaticSharedMemory(mlir::Type memory) {
  const std::string space = spaceOfStatic(memory);
  return space == "#gpu.address_space<workgroup>" || space.starts_with("3 :");
}

bool isStaticPrivateMemory(mlir::Type memory) {
  return spaceOfStatic(memory) == "#gpu.address_space<private>";
}

bool holds(Operation *root, llvm::function_ref<bool(Operation *)> matches) {
  return root
      ->walk([&](Operation *op) {
        return matches(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

std::vector<Operation *> allNamed(Operation *root, llvm::StringRef name) {
  std::vector<Operation *> found;
  root->walk([&](Operation *op) {
    if (op->getName().getStringRef() == name)
      found.push_back(op);
  });
  return found;
}

Result<void> replaceByBody(MlirSession &session, Operation *op, const std::string &function) {
  const auto parsed = TRY(session.parse(function));
  mlir::Block &body = parsed.get().getBody()->front().getRegion(0).front();
  for (auto [argument, operand] : llvm::zip(body.getArguments(), op->getOperands()))
    argument.replaceAllUsesWith(operand);
  for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
    inner.moveBefore(op);
  mlir::Block &symbols = mlir::SymbolTable::getNearestSymbolTable(op)->getRegion(0).front();
  for (Operation &symbol : llvm::make_early_inc_range(llvm::drop_begin(*parsed.get().getBody())))
    symbol.moveBefore(&symbols, symbols.begin());
  op->replaceAllUsesWith(body.getTerminator()->getOperands());
  op->erase();
  return {};
}

Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module) {
  for (Operation *softmax : allNamed(module, "linalg.softmax"))
    if (const auto input = mlir::dyn_cast<mlir::MemRefType>(softmax->getOperand(0).getType()))
      if (const auto type = mlir::dyn_cast<mlir::FloatType>(input.getElementType()))
        TRY(replaceByBody(session, softmax, softmaxLoops(softmax, input, type)));
  return {};
}

Result<void> expandBf16Mma(MlirSession &session, mlir::ModuleOp module) {
  for (const char *name : {"nvgpu.mma.sync", "nvgpu.mma.sp.sync"})
    for (Operation *mma : allNamed(module, name))
      if (mlir::getElementTypeOrSelf(mma->getOperand(0)).isBF16() &&
          spelling(mma->getResult(0).getType()) == "vector<2x2xf32>")
        TRY(replaceByBody(session, mma, nvvmMma(mma)));
  return {};
}

Result<void> expandClamps(MlirSession &session, mlir::ModuleOp module) {
  for (Operation *clamp : allNamed(module, "math.clampf"))
    TRY(replaceByBody(session, clamp,
                      fmt::format(R"(
      func.func @clamp(%value: {0}, %least: {0}, %most: {0}) -> {0} {{
        %capped = arith.minimumf %value, %most : {0}
        %clamped = arith.maximumf %capped, %least : {0}
        return %clamped : {0}
      }})",
                                  spelling(clamp->getResult(0).getType()))));
  return {};
}

void expandEmptyReductions(mlir::ModuleOp module) {
  for (Operation *op : allNamed(module, "vector.multi_reduction")) {
    auto reduction = mlir::cast<mlir::vector::MultiDimReductionOp>(op);
    if (!reduction.getReductionDims().empty() ||
        reduction.getType() != reduction.getSource().getType())
      continue;
    auto mask = mlir::dyn_cast<mlir::vector::MaskOp>(op->getParentOp());
    Operation *whole = mask ? mask : op;
    mlir::OpBuilder builder(whole);
    whole->getResult(0).replaceAllUsesWith(mlir::vector::makeArithReduction(
        builder, op->getLoc(), reduction.getKind(), reduction.getSource(), reduction.getAcc(),
        nullptr, mask ? mask.getMask() : mlir::Value()));
    whole->erase();
  }
}

Result<void> expandWarpOperations(MlirSession &session, mlir::ModuleOp module) {
  std::vector<std::pair<Operation *, std::string>> expansions;
  module.walk([&](Operation *op) {
    if (std::optional<std::string> code = subgroupCode(op))
      expansions.emplace_back(op, std::move(*code));
  });
  for (const auto &[op, code] : expansions)
    TRY(replaceByBody(session, op, code));
  return {};
}

void inlineAllocaScopes(mlir::ModuleOp module) {
  for (Operation *scope : allNamed(module, "memref.alloca_scope")) {
    mlir::Block &body = scope->getRegion(0).front();
    for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
      inner.moveBefore(scope);
    scope->replaceAllUsesWith(body.getTerminator()->getOperands());
    scope->erase();
  }
}

Result<void> expandVectorAccesses(MlirSession &session, mlir::ModuleOp module) {
  for (const bool stores : {false, true})
    for (Operation *access : allNamed(module, stores ? "vector.store" : "vector.load")) {
      const mlir::Value value = stores ? access->getOperand(0) : access->getResult(0);
      const auto vector = mlir::cast<mlir::VectorType>(value.getType());
      const auto memref =
          mlir::cast<mlir::MemRefType>(access->getOperand(stores ? 1 : 0).getType());
      if (vector.getRank() > 1 && memref.getElementType() == vector.getElementType())
        TRY(replaceByBody(session, access, transferFor(access, vector)));
    }
  return {};
}

Result<void> expandSharedAllocations(MlirSession &session, mlir::ModuleOp module) {
  int count = 0;
  for (Operation *gpuModule : allNamed(module, "gpu.module"))
    for (const char *name : {"memref.alloc", "memref.alloca"})
      for (Operation *allocation : allNamed(gpuModule, name)) {
        const auto type = mlir::cast<mlir::MemRefType>(allocation->getResult(0).getType());
        if (!isStaticSharedMemory(type))
          continue;
        for (Operation *user : llvm::make_early_inc_range(allocation->getUsers()))
          if (user->getName().getStringRef() == "memref.dealloc")
            user->erase();
        TRY(replaceByBody(session, allocation,
                          fmt::format(R"(
          func.func @allocate() -> {0} {{
            %memory = memref.get_global @irscope_shared_{1} : {0}
            return %memory : {0}
          }}
          memref.global "private" @irscope_shared_{1} : {0} = uninitialized {{alignment = 128}})",
                                      spelling(type), count++)));
      }
  return {};
}

Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body) {
  const auto script = TRY(session.parse(fmt::format(R"(
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {}
        transform.yield
      }}
    }})",
                                                    body)));
  // The interpreter looks for its script within the IR that it works on.
  module.push_back(*script);
  const Result<void> applied = session.run(module, "transform-interpreter");
  script.get()->remove();
  return applied;
}

} // namespace irscope
