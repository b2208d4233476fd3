#pragma once

#include "ui/code/Document.h"

namespace irscope::ui {

/// An operation that a view keeps in sight when it is given another stage's document.
struct Anchor {
  /// How much the user cares about it.
  enum class Hold {
    Loose,    ///< It merely happens to be on screen.
    Scrolled, ///< The user scrolled there.
    Picked,   ///< The user clicked it.
  };

  SharedDocument document;
  size_t row = 0;
  /// How many screen lines lie above it.
  int linesAbove = 0;
  Hold hold = Hold::Loose;
  /// The side to pick.
  Side side = Side::After;
};

/// The same operation in the document of a later stage or an earlier one. None where it is not
/// there, or where a change matters more than a loose anchor. Not for the UI thread.
std::optional<Anchor> follow(const Anchor &anchor, const SharedDocument &document, bool later);

} // namespace irscope::ui
