#include "actions/replay/ValuesAction.h"

#include "actions/replay/ReplayFiles.h"
#include "actions/text/Words.h"
#include "core/query/diff/Diff.h"
#include "core/support/Text.h"
#include "replay/bundle/Npy.h"
#include "replay/bundle/Numbers.h"
#include "replay/debug/LineValues.h"

namespace irscope {
namespace {

Result<std::optional<Dim3>> parsePlace(std::string_view option, std::string_view text) {
  if (text.empty())
    return std::nullopt;
  Dim3 place{};
  std::string_view rest = text;
  for (uint32_t &coordinate : place) {
    const size_t comma = rest.find(',');
    const std::optional<uint32_t> number = parseNumber<uint32_t>(trim(rest.substr(0, comma)));
    if (!number)
      break;
    coordinate = *number;
    if (comma == std::string_view::npos)
      return place;
    rest.remove_prefix(comma + 1);
  }
  return fail(ErrorKind::BadInput, "{} {}: expected one to three numbers from 0, as in 5 or 3,1,0",
              option, text);
}

/// Also a member of it, or one of its results.
bool isCalled(std::string_view name, std::string_view wanted) {
  takePrefix(name, "%");
  takePrefix(wanted, "%");
  return takePrefix(name, wanted) && (name.empty() || name[0] == '.' || name[0] == '#');
}

std::string advise(const ValueHistory &history) {
  return fmt::format("{} was computed {} times, and the limit on memory leaves room for {}; choose "
                     "fewer with --in-launch, --in-block or --in-thread",
                     history.name(), history.count(), history.kept());
}

} // namespace

Result<ProbeFilter> parseProbeFilter(std::string_view launch, std::string_view block,
                                     std::string_view thread) {
  const ProbeFilter filter{parseNumber<uint64_t>(launch), TRY(parsePlace("--in-block", block)),
                           TRY(parsePlace("--in-thread", thread))};
  if (!launch.empty() && filter.launch.value_or(0) == 0)
    return fail(ErrorKind::BadInput, "--in-launch {}: expected a number from 1", launch);
  return filter;
}

Result<Answer<ValuesReport>> findValues(const Trace &trace, ValuesRequest request,
                                        const std::stop_token &stop) {
  ValueQuery &query = request.query;
  const Destination file{request.output.path,
                         withArgumentFiles(request.output.inputs, query.replay)};
  if (!file.path.empty())
    TRY(checkDestination(file));
  query.replay.compile.stop = stop;
  ValuesReport report{query.replay.compile.stage, query.line, TRY(observeValues(trace, query)),
                      file.path};
  ObservedValues &observed = report.observed;
  if (const std::string &name = request.name; !name.empty()) {
    TRY(valueNamed(report, name));
    std::erase_if(observed.values, [&](const auto &each) { return !isCalled(each.name(), name); });
    std::erase_if(observed.refused, [&](const auto &each) { return !isCalled(each.first, name); });
  }

  Caveats caveats = std::move(observed.caveats);
  for (const auto &[name, reason] : observed.refused)
    caveats.push_back({CaveatKind::Note, fmt::format("{} is left out: {}", name, reason)});
  for (const ValueHistory &history : observed.values)
    if (history.kept() < history.count())
      caveats.push_back({CaveatKind::Note, advise(history)});
  const ValueHistory &first = observed.values.front();
  if (query.filter.thread && first.site().form == ProbeForm::Tile)
    caveats.push_back({CaveatKind::Note, "the threads of a program instance hold this value "
                                         "together, so --in-thread does not apply"});
  if (!file.path.empty()) {
    TRY(saveText(file, TRY(encodeValues(first, observed.addresses))));
    if (!first.isRegular())
      caveats.push_back({CaveatKind::Note, "the shapes differ, so the file has all their elements "
                                           "in one row"});
  }
  const bool hasFaulted = observed.fault.has_value();
  Answer<ValuesReport> answer = answerOf(std::move(report), std::move(caveats));
  answer.value.observed.caveats = answer.caveats;
  answer.status = hasFaulted ? Status::Finding : answer.status;
  return answer;
}

Result<const ValueHistory *> valueNamed(const ValuesReport &report, std::string_view name) {
  std::vector<std::string> names;
  for (const ValueHistory &history : report.observed.values) {
    if (name.empty() || isCalled(history.name(), name))
      return &history;
    names.push_back(history.name());
  }
  for (const auto &[refused, reason] : report.observed.refused)
    if (isCalled(refused, name))
      return fail(ErrorKind::Unsupported, "{}: {}", refused, reason);
  return fail(ErrorKind::BadInput, "line {} has no value {}; it has: {}", report.line, name,
              listOf(names, 20));
}

Result<std::string> encodeValues(const ValueHistory &history, const AddressNames &addresses) {
  if (history.kept() < history.count())
    return fail(ErrorKind::Unsupported, "cannot save them all: {}", advise(history));
  Array all = history.stacked();
  for (size_t position = 0; history.site().isPointer && position < all.elementCount(); ++position)
    all.setBits(position, addresses.find(all.bitsAt(position)).offset);
  return encodeNpy(all);
}

Result<std::optional<NamedValue>> counterpartOf(const Trace &trace, int stage, Side side,
                                                const NamedValue &value) {
  if (TRY(translates(trace, stage)))
    return std::nullopt;
  const IrLanguage &language = irLanguage(TRY(trace.stage(stage)).language);
  const std::string before = TRY(dumpedText(trace, stage, Side::Before));
  const std::string after = TRY(dumpedText(trace, stage, Side::After));
  const bool isAfter = side == Side::After;
  int line = 0;
  for (const DiffRow &row : TRY(diffTexts(before, after, DiffMode::Structural, language.id)).rows)
    if ((isAfter ? row.after : row.before).number == value.line)
      line = (isAfter ? row.before : row.after).number;

  const LineValues own = TRY(readLineValues(language, isAfter ? after : before, value.line));
  const Result<LineValues> other = readLineValues(language, isAfter ? before : after, line);
  if (!other || other->results.size() != own.results.size())
    return std::nullopt;
  if (value.name.empty())
    return NamedValue{line};
  for (const auto list : {&LineValues::results, &LineValues::arguments}) {
    const std::vector<std::string> &names = own.*list;
    const auto found =
        std::ranges::find_if(names, [&](const auto &name) { return isCalled(name, value.name); });
    if (found != names.end() && names.size() == ((*other).*list).size())
      return NamedValue{line, ((*other).*list)[found - names.begin()]};
  }
  return std::nullopt;
}

} // namespace irscope
