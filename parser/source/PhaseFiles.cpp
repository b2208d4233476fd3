#include "parser/source/PhaseFiles.h"

#include "parser/source/DumpFolder.h"

#include <algorithm>
#include <array>
#include <map>

namespace irscope {
namespace {

namespace fs = std::filesystem;

/// In order. Binaries, their disassembly and metadata are no IR.
constexpr std::array<std::pair<std::string_view, Language>, 6> phases{{
    {"source", Language::Mlir},
    {"ttir", Language::Mlir},
    {"glir", Language::Mlir},
    {"ttgir", Language::Mlir},
    {"llir", Language::Llvm},
    {"ptx", Language::Ptx},
}};

} // namespace

Result<std::vector<PhaseFile>> listPhaseFiles(const fs::path &folder) {
  std::error_code absent;
  if (!fs::is_directory(folder, absent))
    return std::vector<PhaseFile>();
  // Each compile has a folder named by a hash, so the kernel's name gives the better order.
  std::map<std::pair<fs::path, fs::path>, std::map<size_t, fs::path>> compiles;
  for (const DumpFile &file : TRY(listDumpFolder(folder)))
    for (size_t phase = 0; phase < phases.size(); ++phase)
      if (file.path.extension() == fmt::format(".{}", phases[phase].first))
        compiles[{file.path.stem(), file.path.parent_path()}][phase] = file.path;

  std::vector<PhaseFile> files;
  for (const auto &[kernel, saved] : compiles)
    if (std::ranges::any_of(saved, [](const auto &each) { return isTritonIr(each.second); }))
      for (const auto &[phase, path] : saved)
        files.push_back(
            {path, phases[phase].first, phases[phase].second, phase == saved.begin()->first});
  return files;
}

bool isTritonIr(const fs::path &file) {
  return file.extension() == ".ttir" || file.extension() == ".ttgir";
}

} // namespace irscope
