#include "parser/split/Damage.h"

#include "core/ir/IrLanguage.h"
#include "parser/split/DumpText.h"
#include "parser/split/Mixing.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {
namespace {

std::string adviceOn(Damage damage, const PassManager &switches) {
  switch (damage) {
  case Damage::Interrupted:
    return fmt::format(": either the log was cut here, or several compilers wrote to it at once; "
                       "run one at a time ({})",
                       switches.oneWriter);
  case Damage::CutLines:
  case Damage::BrokenLine:
    return "; save the compiler's own standard error, with 2> FILE";
  case Damage::Mixed:
    return fmt::format(", and such text cannot be recovered; run one at a time ({})",
                       switches.oneWriter);
  case Damage::Overtaken:
    return "; add --mlir-disable-threading";
  case Damage::TooLarge:
    return fmt::format(", so its text is not kept; add {}", switches.smallerDumps);
  case Damage::None:
  case Damage::CutShort:
    break;
  }
  return {};
}

} // namespace

std::string describe(Damage damage) {
  switch (damage) {
  case Damage::None:
    break;
  case Damage::CutShort:
    return "the dump is cut short";
  case Damage::Interrupted:
    return "a dump is cut short by a header in the middle of a line";
  case Damage::CutLines:
    return "the dump's long lines are cut off at a fixed width";
  case Damage::BrokenLine:
    return "a line of the dump is broken: it was wrapped, or another program wrote into it";
  case Damage::Mixed:
    return "several compilers wrote to the log at once and mixed their output";
  case Damage::Overtaken:
    return "one thread printed between another's header and its IR";
  case Damage::TooLarge:
    return fmt::format("the dump is larger than the limit of {} MiB", defaultMaxDumpBytes >> 20);
  }
  return {};
}

void DamageReport::noteHeader(const HeaderOf<std::string_view> &header) {
  language_ = language_.value_or(header.language);
  producer_.noteHeader(header.argument, header.operation, header.followsSuccess());
}

void DamageReport::note(Damage damage, int64_t line, Language language) {
  notes_.insert_or_assign(line, Note{line, damage, language});
}

void DamageReport::noteForeignLine(int64_t line) {
  foreignLine_ = foreignLine_ == 0 ? line : foreignLine_;
}

void DamageReport::noteMixedOutput(int64_t line) {
  mixedOutputLine_ = line;
}

void DamageReport::noteMixing(int64_t firstLine, int64_t lastLine) {
  mixed_.set(firstLine, lastLine);
}

std::vector<Warning> DamageReport::warnings() const {
  struct Cause {
    Note first;
    size_t dumps = 0;
  };
  std::map<Damage, Cause> causes;
  for (const auto &[line, note] : notes_) {
    if (note.damage != Damage::Mixed && isMixed(note.line))
      continue;
    ++causes.try_emplace(note.damage, note).first->second.dumps;
  }
  std::vector<Warning> warnings;
  warnings.reserve(causes.size());
  for (const auto &[damage, cause] : causes)
    warnings.push_back(
        {cause.first.line,
         describe(damage) + adviceOn(damage, producer_.passManager(cause.first.language)) +
             (cause.dumps > 1 ? fmt::format(" ({} dumps, from this one on)", cause.dumps) : "")});
  // The warning on a broken line, or on mixing, has named that cause already.
  if (foreignLine_ != 0 && !causes.contains(Damage::BrokenLine) && mixed_.empty())
    warnings.push_back({foreignLine_, "another program wrote lines into the dumps, from this one "
                                      "on; they are kept as other output, after each dump"});
  if (hasMixedOutput() && mixed_.empty())
    warnings.push_back(
        {mixedOutputLine_,
         fmt::format("{}; run one at a time ({})", mixedText,
                     producer_.passManager(language_.value_or(Language::Mlir)).oneWriter)});
  std::ranges::sort(warnings, {}, &Warning::line);
  return warnings;
}

} // namespace irscope
