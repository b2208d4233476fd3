#pragma once

#include "ui/Navigator.h"
#include "ui/code/Anchor.h"
#include "ui/code/Layout.h"
#include "ui/common/Banner.h"

namespace irscope::ui {

/// The operation that a failed stage's error is about, in the text of that stage's unit.
struct Offence {
  int stage = 0;
  Side side = Side::After;
  int line = 0;
  /// That line, trimmed.
  std::string text;
  std::string message;
};

struct StageRequest {
  SharedTrace trace;
  int stage = 0;
  Extent extent = Extent::Unit;
  DiffMode mode = DiffMode::Structural;
  std::optional<Baseline> baseline;
  /// What to bring into sight, the most wanted first.
  std::string soughtLine;
  std::optional<Offence> offence;
  std::optional<Anchor> anchor;
  int anchorStage = 0;
};

/// What there is to see of one stage.
struct StageContent {
  /// Its diff; or else its text; or null where the log shows neither.
  SharedDocument document;
  /// Says why that is no diff, and whether the pass failed.
  Notice notice;
  /// Which of the stage's sides a text is.
  Side side = Side::After;
  std::optional<Anchor> anchor;
  std::optional<Note> note;
};

// Both are slow, so not for the UI thread.

/// Without an anchor or a note.
Result<StageContent> loadStage(const StageRequest &request);
/// Adds what the request wants brought into sight.
StageContent withPlaces(StageContent content, const StageRequest &request);

} // namespace irscope::ui
