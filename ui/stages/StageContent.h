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
  std::optional<LineLink> link;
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
  /// What was asked for. Against a baseline, the document's side before is not of this stage.
  int stage = 0;
  Extent extent = Extent::Unit;
  bool hasBaseline = false;

  /// The side of the document that shows this side of the stage, if one does.
  std::optional<Side> showing(Side ofStage) const;
};

// These are slow, so not for the UI thread.

/// Without an anchor or a note.
Result<StageContent> loadStage(const StageRequest &request);
/// Adds what the request wants brought into sight.
StageContent withPlaces(StageContent content, const StageRequest &request);

// A document numbers its lines as the diff does. `show` prints the dump, which may hold more.

/// The line of `show` at a place in the document; none where it has no such line.
Result<std::optional<ShownLine>> shownLineAt(const Trace &trace, const StageContent &content,
                                             const Place &place);
/// The document's numbers for these lines of `show`, with 0 for each that it lacks.
Result<std::vector<int>> documentLinesOf(const Trace &trace, const StageContent &content, Side side,
                                         const std::vector<int> &lines);

} // namespace irscope::ui
