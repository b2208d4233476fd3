#include "parser/source/PhaseFiles.h"

#include "core/producers/Producer.h"
#include "parser/source/DumpFolder.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

namespace fs = std::filesystem;

bool isSavedIn(const SavedPhase &phase, const fs::path &file) {
  return file.extension() == fmt::format(".{}", phase.name);
}

} // namespace

Result<std::vector<PhaseFile>> listPhaseFiles(const fs::path &folder) {
  std::error_code absent;
  if (!fs::is_directory(folder, absent))
    return std::vector<PhaseFile>();
  // Each compile has a folder named by a hash, so the kernel's name gives the better order. The
  // phases of one producer lie in memory in their own order.
  std::map<std::tuple<fs::path, fs::path, std::string_view>, std::map<const SavedPhase *, fs::path>>
      compiles;
  for (const DumpFile &file : TRY(listDumpFolder(folder)))
    for (const Producer &producer : producers())
      for (const SavedPhase &phase : producer.savedPhases)
        if (isSavedIn(phase, file.path))
          compiles[{file.path.stem(), file.path.parent_path(), producer.name}][&phase] = file.path;

  std::vector<PhaseFile> files;
  for (const auto &[kernel, saved] : compiles)
    if (std::ranges::any_of(saved, [](const auto &each) { return each.first->isTelltale; }))
      for (const auto &[phase, path] : saved)
        files.push_back({path, phase->name, phase->language, phase == saved.begin()->first});
  return files;
}

bool isPhaseFile(const fs::path &file) {
  return std::ranges::any_of(producers(), [&](const Producer &producer) {
    return std::ranges::any_of(producer.savedPhases, [&](const SavedPhase &phase) {
      return phase.isTelltale && isSavedIn(phase, file);
    });
  });
}

} // namespace irscope
