#include "parser/split/mlir/KnownUnits.h"

#include "core/support/Indent.h"
#include "core/support/Text.h"

namespace irscope {

void KnownUnits::remember(std::string_view text, const UnitPtr &unit, bool hasRegions,
                          const OperationKinds &kinds) {
  // What has no name could also stand within a function.
  if (!unit->symbol.empty() && text.ends_with('\n'))
    known_[hashText(firstLineOf(text))] = {text.size(), ContentHash::of(text), unit, hasRegions,
                                           kinds};
}

std::optional<AbridgedDump> KnownUnits::abridge(std::string_view text) const {
  AbridgedDump dump;
  AbridgedDump::StandIn *open = nullptr;
  size_t openIndent = 0;
  bool openHasRegions = false;
  size_t copied = 0;
  // Many lines could start like one long unit.
  size_t hashedInVain = 0;
  for (size_t at = 0; at < text.size() && !known_.empty() && hashedInVain <= 2 * text.size();) {
    const std::string_view line = firstLineOf(text.substr(at));
    const auto found = known_.find(hashText(line));
    const Known *known = found == known_.end() ? nullptr : &found->second;
    if (known == nullptr || ContentHash::of(text.substr(at, known->size)) != known->hash) {
      hashedInVain += known == nullptr ? 0 : known->size;
      at += line.size();
      continue;
    }
    // An outline knows a container by the regions and indentation of its children.
    if (open == nullptr || copied != at || indentOf(line) != openIndent ||
        (known->hasRegions && !openHasRegions)) {
      dump.text += text.substr(copied, at - copied);
      open = &dump.standIns[dump.text.size()];
      openIndent = indentOf(line);
      openHasRegions = known->hasRegions;
      dump.text.append(openIndent, ' ')
          .append(openHasRegions ? "known.units @s {\n}\n" : "known.units\n");
      open->end = dump.text.size();
    }
    open->units.push_back(known->unit);
    open->kinds |= known->kinds;
    copied = at += known->size;
  }
  if (dump.standIns.empty())
    return std::nullopt;
  dump.text += text.substr(copied);
  return dump;
}

} // namespace irscope
