#pragma once

class QStyle;

namespace irscope::ui {

/// Fusion, which follows any palette, without the bevels and grips that compete with the code.
QStyle *makeFlatStyle();

} // namespace irscope::ui
