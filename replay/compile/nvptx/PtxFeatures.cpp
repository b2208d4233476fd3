#include "replay/compile/nvptx/PtxFeatures.h"

#include "core/support/Text.h"
#include "replay/run/ptx/PtxInterface.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <climits>
#include <numeric>
#include <set>

namespace irscope {
namespace {

using llvm::StringRef;

struct Feature {
  /// Pieces, apart by spaces, that the name of an instruction or intrinsic all has. In the name,
  /// every word has a dot on each side, and `^` stands before the first dot.
  std::string_view pieces;
  /// The first that has it.
  std::string_view architecture = baseArchitecture;
  int version = basePtxVersion;
  int lastArchitecture = INT_MAX;
};

/// What the base architecture or version lacks, from the PTX manual's notes on each instruction.
/// PtxFeaturesTest holds the rows to what ptxas accepts.
constexpr Feature features[] = {
    {".cp.async.", "sm_80"},
    {".mbarrier.", "sm_80"},
    {"^.redux.", "sm_80"},
    {"bf16", "sm_80"},
    {"tf32", "sm_80"},
    {".nan.", "sm_80"},
    {".NaN.", "sm_80"},
    {"^.createpolicy.", "sm_80"},
    {"L2::cache_hint", "sm_80"},
    {"^.mma.sp", "sm_80"},
    {".m16n8k16.", "sm_80"},
    {".m16n8k32.", "sm_80"},
    {".m16n8k64.", "sm_80"},
    {".m16n8k128.", "sm_80"},
    {".m16n8k256.", "sm_80"},
    {".m8n8k4. .f64.", "sm_80"},
    {"^.cvt. .satfinite. .tf32.", "sm_80", 81},
    {"^.cvt. .satfinite. f16", "sm_80", 81},
    {"^.mma.sp::ordered_metadata.", "sm_80", 85},
    {".mmio.", baseArchitecture, 82},
    {"^.lop3.and.", baseArchitecture, 82},
    {"^.lop3.or.", baseArchitecture, 82},
    {".b128.", baseArchitecture, 83},
    {".b128. .sys.", baseArchitecture, 84},
    {".param::", baseArchitecture, 83},

    // Before 8.1, only sm_90 converts to 8-bit floats.
    {"e4m3", "sm_89"},
    {"e5m2", "sm_89"},
    {"^.mma. .e4m3.", "sm_89", 84},
    {"^.mma. .e5m2.", "sm_89", 84},
    {"^.mma. .e4m3. .f16.", "sm_89", 87},
    {"^.mma. .e5m2. .f16.", "sm_89", 87},
    {"^.mma. .e4m3. .m16n8k16.", "sm_89", 87},
    {"^.mma. .e5m2. .m16n8k16.", "sm_89", 87},

    {"cluster", "sm_90"},
    {".cp.async.bulk.", "sm_90"},
    {".cp.reduce.async.", "sm_90"},
    {"^.stmatrix.", "sm_90"},
    {"^.elect.", "sm_90"},
    {"^.cvt.rn. .tf32.", "sm_90"},
    {"^.cvt.rz. .tf32.", "sm_90"},
    {"aggr_smem_size", "sm_90", 81},
    {"^.fence.proxy.async", "sm_90"},
    {"^.griddepcontrol.", "sm_90"},
    {"^.mapa.", "sm_90"},
    {"^.getctarank.", "sm_90"},
    {".tensormap", "sm_90"},
    {"^.mbarrier. expect", "sm_90"},
    {"^.mbarrier. complete tx.", "sm_90"},
    {"^.mbarrier.try", "sm_90"},
    {"^.mbarrier. .relaxed.", "sm_90"},
    {"^.mma. .m16n8k .f64.", "sm_90"},
    {"^.add. .bf16", "sm_90"},
    {"^.sub. .bf16", "sm_90"},
    {"^.mul. .bf16", "sm_90"},
    {"^.setp. .bf16", "sm_90"},
    {"^.ex2. .bf16", "sm_90"},
    {"^.tanh. .bf16", "sm_90"},
    {"^.atom. .bf16", "sm_90"},
    {"^.red. .bf16", "sm_90"},
    {"^.atom. .v", "sm_90", 81},
    {"^.red. .v", "sm_90", 81},
    {"^.atom. .b128.", "sm_90", 83},
    {"^.st.async.", "sm_90", 81},
    {"^.red.async.", "sm_90", 81},
    {"^.multimem.", "sm_90", 81},
    {"^.multimem. .acc::f32.", "sm_90", 82},
    {"^.fma. .oob.", "sm_90", 81},
    {"^.fence.proxy.tensormap", "sm_90", 83},
    {"^.tensormap.", "sm_90", 83},
    {"^.fence.acquire.", "sm_90", 86},
    {"^.fence.release.", "sm_90", 86},
    {".sync_restrict", "sm_90", 86},
    {"^.cp.async.bulk. .shared::cta.global.", "sm_90", 86},
    {"^.setmaxnreg.", "sm_90a"},
    {"^.tensormap.replace.", "sm_90a", 83},
    {"^.wgmma.", "sm_90a", 80, 90},
    {"^.wgmma. .sp.", "sm_90a", 82, 90},
    {"^.wgmma. .s8. .u8.", "sm_90a", 84, 90},

    {".f32x2.", "sm_100"},
    {"^.add. .f32.f16.", "sm_100"},
    {"^.sub. .f32.f16.", "sm_100"},
    {"^.fma. .f32.f16.", "sm_100"},
    {"^.add. .f32.bf16.", "sm_100"},
    {"^.sub. .f32.bf16.", "sm_100"},
    {"^.fma. .f32.bf16.", "sm_100"},
    {"^.cvt.rn. .satfinite. .tf32.", "sm_100"},
    {"^.cvt.rz. .satfinite. .tf32.", "sm_100"},
    {"^.st.bulk.", "sm_100"},
    {"^.clusterlaunchcontrol.", "sm_100"},
    {".cp_mask.", "sm_100"},
    {"^.st.async. .global.", "sm_100", 87},
    {"^.red.async. .global.", "sm_100", 87},
    {"^.ld. .v8. 32.", "sm_100", 88},
    {"^.st. .v8. 32.", "sm_100", 88},
    {"^.ld. .global. .v4. 64.", "sm_100", 88},
    {"^.st. .global. .v4. 64.", "sm_100", 88},
    {"^.tcgen05.", "sm_100a", 86, 110},
    {"^.tcgen05. .block16.", "sm_100a", 88, 110},
    {"^.tcgen05. .block32.", "sm_100a", 88, 110},
    {"^.tcgen05. .kind::mxf4nvf4.", "sm_100a", 87, 110},
    {"^.tcgen05.ld.red.", "sm_103a", 88, 110},
    {"^.redux. .f32.", "sm_100a", 86, 103},
    {"^.redux.sync.fm", "sm_100a", 86, 103},
    {"e2m1", "sm_100a"},
    {"e2m3", "sm_100a"},
    {"e3m2", "sm_100a"},
    {"ue8m0", "sm_100a"},
    {"matrix. .b8", "sm_100a"},
    {"gather4", "sm_100a"},
    {"scatter4", "sm_100a"},
    {".cta_group::", "sm_100a"},
    {".rs.", "sm_100a", 87, 103},
    {"^.mma. kind", "sm_120a"},
    {"^.mma. block scale", "sm_120a"},
    {"^.mma. e2m", "sm_120a"},
    {"^.mma. e3m2", "sm_120a"},
};

bool isInName(char c) {
  return llvm::isAlnum(c) || c == '.' || c == '_' || c == ':' || c == '$' || c == '%';
}

/// Each distinct name that has a dot within it, as Feature::pieces has them.
std::set<std::string> namesIn(std::string_view code) {
  std::set<std::string> names;
  for (const std::string_view line : splitLines(code))
    for (StringRef rest = StringRef(line).split("//").first; !rest.empty();) {
      rest = rest.drop_until(isInName);
      StringRef name = rest.take_while(isInName);
      rest = rest.drop_front(name.size());
      // A file's name may be anything.
      if (name == ".file")
        break;
      name.consume_front("llvm.nvvm.");
      if (name.drop_front(name.empty() ? 0 : 1).contains('.') || name.starts_with("%cluster") ||
          name == "%aggr_smem_size")
        names.insert(fmt::format("^.{}.", name.str()));
    }
  return names;
}

struct Use {
  const Feature *feature = nullptr;
  std::string name;
};

std::vector<Use> usesIn(std::string_view code) {
  std::vector<Use> uses;
  for (const std::string &name : namesIn(code))
    for (const Feature &feature : features)
      if (llvm::all_of(llvm::split(feature.pieces, ' '),
                       [&](StringRef piece) { return StringRef(name).contains(piece); }))
        uses.push_back({&feature, StringRef(name).trim("^.").str()});
  return uses;
}

/// Their third source has no modifier to show it.
bool hasExtremumOfThree(std::string_view ptx) {
  return llvm::any_of(splitLines(ptx), [](std::string_view line) {
    StringRef statement = StringRef(line).split(';').first.ltrim("{ \t");
    if (statement.starts_with("@"))
      statement = statement.drop_until(llvm::isSpace).ltrim();
    return (statement.starts_with("min.") || statement.starts_with("max.")) &&
           statement.count(',') == 3;
  });
}

} // namespace

int architectureNumber(std::string_view architecture) {
  StringRef digits = architecture;
  int number = 0;
  return digits.consume_front("sm_") && !digits.consumeInteger(10, number) ? number : 0;
}

int firstPtxVersionOf(std::string_view architecture) {
  constexpr std::pair<int, int> versions[] = {{88, 90},  {100, 86}, {101, 86}, {103, 88},
                                              {110, 90}, {120, 87}, {121, 88}};
  constexpr int versionWithFamilies = 88;
  const int number = architectureNumber(architecture);
  for (const auto &[each, version] : versions)
    if (each == number)
      return std::max(version, architecture.ends_with('f') ? versionWithFamilies : 0);
  return number <= 90 ? basePtxVersion : 0;
}

Result<std::string> chooseArchitecture(std::string_view code, std::string_view requested) {
  const std::vector<Use> uses = usesIn(code);
  int lowest = hasExtremumOfThree(code) ? 100 : architectureNumber(baseArchitecture);
  bool isSpecific = false;
  for (const Use &use : uses) {
    lowest = std::max(lowest, architectureNumber(use.feature->architecture));
    isSpecific |= use.feature->architecture.ends_with('a');
  }
  const std::string fitting = fmt::format("sm_{}{}", lowest, isSpecific ? "a" : "");
  const std::string chosen = requested.empty() ? fitting : std::string(requested);
  const int number = architectureNumber(chosen);
  for (const Use &use : uses)
    if (number < architectureNumber(use.feature->architecture) ||
        number > use.feature->lastArchitecture)
      return fail(ErrorKind::Unsupported, "a kernel uses `{}`, which {} lacks{}", use.name, chosen,
                  chosen == fitting ? "" : ": try --arch " + fitting);
  return isSpecific && llvm::isDigit(chosen.back()) ? chosen + 'a' : chosen;
}

std::string withLowestVersion(std::string ptx) {
  const Result<PtxInterface> interface = readPtxInterface(ptx);
  int version = interface ? firstPtxVersionOf(interface->target) : 0;
  if (version == 0)
    return ptx;
  const auto need = [&](int first) { version = std::max(version, first); };
  for (const Use &use : usesIn(ptx)) {
    need(use.feature->version);
    if (use.feature->architecture == "sm_89" && interface->architecture == 89)
      need(81);
  }
  constexpr size_t baseParameterBytes = 4096;
  for (const KernelInterface &kernel : interface->kernels)
    if (std::reduce(kernel.parameterBytes.begin(), kernel.parameterBytes.end()) >
        baseParameterBytes)
      need(81);
  if (hasExtremumOfThree(ptx))
    need(88);
  if (StringRef(ptx).contains(".blocksareclusters"))
    need(90);
  const size_t start = ptx.find(".version ");
  return ptx.replace(start, ptx.find('\n', start) - start,
                     fmt::format(".version {}.{}", version / 10, version % 10));
}

} // namespace irscope
