#include "parser/EditedModule.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Files.h"
#include "core/support/Text.h"
#include "parser/Ingest.h"

#include <QTemporaryDir>

#include <algorithm>

namespace irscope {
namespace {

/// A log in which a pass turns the module into one with the edit in it.
std::string logOfEdit(const std::string &module, const std::string &edit, const Stage &stage) {
  if (irLanguage(stage.language).scope != DumpScope::Function)
    return fmt::format("{0}\n{1}\n\n{0}\n{2}\n", "// -----// IR Dump After Edit //----- //", module,
                       edit);
  const bool isModule = std::ranges::any_of(splitLines(edit), [](std::string_view line) {
    return line.starts_with("source_filename") || line.starts_with("target ");
  });
  return fmt::format("; *** IR Dump After Edit on [module] ***\n{}\n"
                     "; *** IR Dump After Edit on {} ***\n{}\n",
                     module, isModule ? "[module]" : stage.symbol, edit);
}

} // namespace

Result<ReplayModule> editedModule(const Trace &trace, int index, Side side,
                                  const std::string &entry, std::string edit,
                                  std::string_view name) {
  if (trim(edit).empty())
    return fail(ErrorKind::BadInput, "{}: the file is empty", name);
  const Stage stage = TRY(trace.stage(index));
  ReplayModule module = TRY(replayModule(trace, index, side, entry));
  if (module.text == TRY(stageText(trace, index, side, Extent::Unit))) {
    module.text = std::move(edit);
    return module;
  }

  // The reader already knows how to put a part of a program in its place.
  const QTemporaryDir scratch;
  if (!scratch.isValid())
    return fail(ErrorKind::Environment, "cannot make a temporary folder: {}",
                scratch.errorString().toStdString());
  const std::filesystem::path folder = scratch.path().toStdString();
  TRY(writeFile(folder / "log", logOfEdit(module.text, edit, stage)));
  TRY(ingest(folder / "log", folder / "trace", {.isTyped = true}));
  const auto edited = TRY(Trace::open(folder / "trace"));
  if (edited->stages().size() != 2)
    return fail(ErrorKind::BadInput, "{}: expected the IR of one stage, without its header", name);
  module.text = TRY(replayModule(*edited, 2, Side::After)).text;
  return module;
}

} // namespace irscope
