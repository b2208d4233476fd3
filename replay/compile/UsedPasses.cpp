#include "replay/compile/UsedPasses.h"

#include <algorithm>
#include <set>
#include <utility>

namespace irscope {
namespace {

using Names = std::set<std::string, std::less<>>;

/// Passes run in several sessions and child processes for one bundle, and none may be missed.
thread_local Names *used = nullptr;

/// Where one of `passes` lowers `operations`, it does so with the code of `kin`.
struct Kinship {
  std::vector<std::string_view> passes;
  std::string_view operations;
  std::vector<std::string_view> kin;
};

const std::vector<Kinship> &kinships() {
  static const std::vector<std::string_view> toLlvm{"convert-to-llvm", "gpu-to-llvm",
                                                    "convert-gpu-to-nvvm"};
  static const std::vector<std::string_view> toLoops{"convert-linalg-to-loops",
                                                     "convert-linalg-to-parallel-loops",
                                                     "convert-linalg-to-affine-loops"};
  static const std::vector<Kinship> all{
      {toLlvm, "", {"convert-to-llvm"}},
      {toLlvm, "arith.", {"convert-arith-to-llvm"}},
      {toLlvm, "arith.ceildiv", {"arith-expand"}},
      {toLlvm, "arith.floordiv", {"arith-expand"}},
      {toLlvm, "cf.", {"convert-cf-to-llvm"}},
      {toLlvm, "complex.", {"convert-complex-to-llvm"}},
      {toLlvm, "func.", {"convert-func-to-llvm"}},
      {toLlvm, "gpu.all_reduce", {"test-gpu-rewrite"}},
      {toLlvm, "index.", {"convert-index-to-llvm"}},
      {toLlvm, "math.", {"convert-math-to-llvm"}},
      {toLlvm, "memref.", {"finalize-memref-to-llvm", "convert-memref-to-llvm"}},
      {toLlvm, "nvvm.", {"convert-nvvm-to-llvm"}},
      {toLlvm, "ub.", {"convert-ub-to-llvm"}},
      {toLlvm, "vector.", {"convert-vector-to-llvm"}},
      {toLoops, "linalg.", toLoops},
      {{"convert-scf-to-cf"}, "scf.forall", {"scf-forall-to-parallel"}},
      {{"convert-vector-to-llvm"}, "vector.gather", {"test-vector-gather-lowering"}},
      {{"transform-interpreter"}, "vector.mask", {"lower-vector-mask"}},
      {{"transform-interpreter"}, "vector.multi_reduction", {"lower-vector-multi-reduction"}},
      {{"transform-interpreter"}, "vector.scan", {"test-vector-scan-lowering"}},
      {{"affine-expand-index-ops"}, "affine.", {"lower-affine"}}};
  return all;
}

} // namespace

Result<Bundle> recordUsedPasses(const std::function<Result<Bundle>()> &compile) {
  Names own;
  Names *const outer = std::exchange(used, &own);
  Result<Bundle> bundle = compile();
  used = outer;
  if (!bundle)
    return bundle;
  own.insert(bundle->loweringPasses.begin(), bundle->loweringPasses.end());
  bundle->loweringPasses.assign(own.begin(), own.end());
  if (outer)
    outer->merge(own);
  return bundle;
}

void noteUsedPass(std::string_view name) {
  if (used && !name.empty())
    used->emplace(name);
}

void noteUsedMlirPass(std::string_view name, const std::function<bool(std::string_view)> &lowered) {
  noteUsedPass(name);
  for (const Kinship &kinship : kinships())
    if (std::ranges::count(kinship.passes, name) > 0 && lowered(kinship.operations))
      std::ranges::for_each(kinship.kin, noteUsedPass);
}

} // namespace irscope
