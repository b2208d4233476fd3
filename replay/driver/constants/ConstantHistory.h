#pragma once

#include "core/query/module/StageText.h"
#include "replay/driver/constants/ConstantStore.h"

#include <set>

namespace irscope {

/// Follows constants through a compilation, so that one whose data a dump leaves out has the same
/// data at every stage: the real data, from the input or another dump, or else made-up data of its
/// own. A question about a stage reads the stages before it, once. Any thread may use it.
class ConstantHistory {
public:
  /// Both must outlive it.
  ConstantHistory(const Trace &trace, ConstantStore &store) : trace_(trace), store_(store) {}

  /// The constants of a module, each with the store's name for its data.
  struct Named {
    std::vector<ModuleConstant> constants;
    std::vector<std::string> names;
    /// The text and the dumps lack the data of some.
    bool hidesData = false;
    /// Of those, one is new, or only its uses tell which it is.
    bool isRearranged = false;
  };

  /// As replayModule(), but without the data of large resources where that saves reading it.
  Result<ReplayModule> slimModule(int stage, Side side, const std::string &entry = {});

  /// `text` is the module on that side of the stage, or an edit of it.
  Result<Named> name(int stage, Side side, std::string_view text, const Outline &outline);

  /// Whether the program holds a constant whose data no dump shows, on either side of the stage.
  Result<bool> hidesData(int stage);

  /// Whether the stage's pass makes or reorders such constants, so that no replay shows whether it
  /// gave each the right data.
  Result<bool> rearranges(int stage);

private:
  struct Compilation {
    /// After each stage that shows a constant and may have changed; the input is at 0.
    std::map<int, Named> modules;
    int lastRead = -1;
  };

  Result<Named> withShownData(int stage, std::string_view text, const Outline &outline,
                              bool withLiterals);
  Result<std::optional<Named>> read(int stage, Side side, bool isInput);
  /// Names the rest after `earlier`, which may be null.
  void follow(const Named *earlier, int stage, Named &module);
  /// The last module up to `last` in the compilation of `stage`; null for none.
  Result<const Named *> moduleUpTo(int stage, int last);

  const Trace &trace_;
  ConstantStore &store_;
  std::mutex mutex_;
  /// By its number, and the start of a nested one.
  std::map<std::pair<int, int>, Compilation> compilations_;
};

} // namespace irscope
