#include "ui/values/ValueLookup.h"

#include "replay/bundle/Compare.h"
#include "ui/common/PlainText.h"

#include <numeric>

namespace irscope::ui {
namespace {

constexpr size_t mostKept = 64;

/// A clause; empty for scalars.
QString firstElementApart(const Array &own, const Array &other) {
  if (own.shape != other.shape)
    return ", first in their shapes";
  const size_t byte = std::ranges::mismatch(own.bytes, other.bytes).in1 - own.bytes.begin();
  return own.shape.empty()
             ? QString()
             : ", first at " + displayText(formatIndices(own.shape, byte / sizeInBytes(own.type)));
}

void compare(ValuePair &pair) {
  const ValueHistory &own = *pair.own.history;
  const ValueHistory &other = *pair.other.history;
  if (!pair.areAligned()) {
    pair.verdict = "it is not computed as often, so the two do not pair up";
    return;
  }
  if (own.site().type != other.site().type) {
    pair.verdict = "it has another type";
    return;
  }
  const size_t count = std::min(own.kept(), other.kept());
  size_t differing = 0;
  for (size_t index = 0; index < count; ++index)
    if (own.at(index).value != other.at(index).value && differing++ == 0)
      pair.firstDifference = index;
  if (!pair.firstDifference) {
    pair.verdict = count < own.count() ? "the same in all that were kept" : "the same, bit for bit";
    return;
  }
  pair.verdict = count == 1 ? QString("different")
                            : QString("taken in order, %1 of %2 differ").arg(differing).arg(count);
  pair.verdict +=
      firstElementApart(own.at(*pair.firstDifference).value, other.at(*pair.firstDifference).value);
}

} // namespace

std::optional<ValueSubject> subjectAt(const StageContent &content, const Place &use,
                                      const Place &definition) {
  if (!content.document)
    return std::nullopt;
  const std::string_view text = content.document->line(use.row, use.side).text;
  size_t end = use.bytes.end;
  if (text.substr(end).starts_with('#'))
    end = std::min(text.find_first_not_of("0123456789", end + 1), text.size());
  const std::string name(text.substr(use.bytes.begin, end - use.bytes.begin));
  return name.starts_with('%') ? std::optional(ValueSubject{content, definition, name})
                               : std::nullopt;
}

Result<SharedValues> ValueLookup::valuesOn(const ShownLine &line, const ProbeFilter &filter,
                                           const std::stop_token &stop) {
  {
    const std::lock_guard lock(mutex_);
    for (const Kept &each : kept_)
      if (each.line == line && each.filter == filter)
        return each.answer;
  }
  ValuesRequest request{{request_, line.line, filter}};
  request.query.replay.compile.stage = line.stage;
  request.query.replay.compile.side = line.side;
  Result<Answer<ValuesReport>> answer = findValues(*trace_, std::move(request), stop);
  if (!answer && statusOf(answer.error().kind) == Status::Failed)
    return tl::unexpected(answer.error());
  Kept found{line, filter, std::move(answer).map([](Answer<ValuesReport> &&values) {
               return std::make_shared<const Answer<ValuesReport>>(std::move(values));
             })};
  if (found.answer)
    for (const ValueHistory &history : (*found.answer)->value.observed.values)
      found.bytes += history.bytes();

  const std::lock_guard lock(mutex_);
  kept_.push_front(found);
  const auto addBytes = [](size_t sum, const Kept &each) { return sum + each.bytes; };
  // The two sides of the newest value stay.
  while (kept_.size() > mostKept ||
         (kept_.size() > 2 &&
          std::accumulate(kept_.begin(), kept_.end(), size_t{0}, addBytes) > probeByteLimit))
    kept_.pop_back();
  return found.answer;
}

Result<ValuePair::Half> ValueLookup::halfOf(const ShownLine &line, const std::string &name,
                                            const ProbeFilter &filter,
                                            const std::stop_token &stop) {
  const SharedValues answer = TRY(valuesOn(line, filter, stop));
  return ValuePair::Half{answer, TRY(valueNamed(answer->value, name))};
}

Result<ValuePair> ValueLookup::find(const ValueSubject &subject, const ProbeFilter &filter,
                                    const std::stop_token &stop) {
  const std::optional<ShownLine> line = TRY(shownLineAt(*trace_, subject.content, subject.place));
  if (!line)
    return fail(ErrorKind::BadInput, "that line is not part of what this stage dumped");
  const bool isAfter = line->side == Side::After;
  ValuePair pair{.own = TRY(halfOf(*line, subject.name, filter, stop)), .isAfter = isAfter};

  const Result<std::optional<NamedValue>> counterpart =
      counterpartOf(*trace_, line->stage, line->side, {line->line, subject.name});
  if (counterpart && !*counterpart) {
    pair.verdict = isAfter ? "no counterpart, since the pass made this value"
                           : "no counterpart, since the pass removed this value";
    return pair;
  }
  const Result<ValuePair::Half> other = counterpart.and_then([&](const auto &value) {
    return halfOf({line->stage, value->line, isAfter ? Side::Before : Side::After}, value->name,
                  filter, stop);
  });
  if (!other) {
    pair.verdict = "unknown, since " + displayText(other.error().message);
    return pair;
  }
  pair.other = *other;
  compare(pair);
  return pair;
}

} // namespace irscope::ui
