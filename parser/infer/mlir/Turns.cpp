#include "parser/infer/mlir/Turns.h"

namespace irscope {

void Turns::setFilled(const Slot &slot, bool filled) {
  if (filled)
    filled_.insert(slot);
  else
    filled_.erase(slot);
  noteChange(slot);
}

void Turns::assign(size_t turn, const Slot &slot) {
  if (const auto old = slots_.extract(turn)) {
    auto entry = turns_.lower_bound(old.mapped());
    while (entry->second != turn)
      ++entry;
    turns_.erase(entry);
    orphans_.erase(turn);
    noteChange(old.mapped());
  }
  const Slot &kept = slots_[turn] = slot;
  turns_.emplace(kept, turn);
  noteChange(kept);
}

void Turns::noteChange(const Slot &slot) {
  const bool filled = filled_.contains(slot);
  if (filled && !turns_.contains(slot))
    free_.insert(slot);
  else
    free_.erase(slot);
  if (slot.back() != looseMark)
    return;
  for (auto [entry, end] = turns_.equal_range(slot); entry != end; ++entry)
    if (filled)
      orphans_.erase(entry->second);
    else
      orphans_.insert(entry->second);
}

const Turns::Slot &Turns::slotFor(size_t turn, const Slot &fresh) {
  // A loose unit gets a parent when its container is dumped.
  while (!orphans_.empty() && !free_.empty())
    assign(*orphans_.begin(), *free_.begin());
  if (const auto own = slots_.find(turn); own == slots_.end() || !filled_.contains(own->second))
    assign(turn, free_.empty() ? fresh : *free_.begin());
  return slots_.at(turn);
}

} // namespace irscope
