#include "actions/replay/OriginAction.h"

#include "actions/replay/OperationWords.h"
#include "core/support/Text.h"
#include "replay/bundle/Numbers.h"

#include <ranges>

namespace irscope {
namespace {

struct Element {
  std::string output;
  std::vector<uint64_t> indices;
};

Result<Element> parseElement(std::string_view text) {
  text = trim(text);
  const size_t open = text.ends_with(']') ? text.rfind('[') : std::string_view::npos;
  Element element{std::string(text.substr(0, open))};
  if (open == std::string_view::npos)
    return element;
  for (const auto part : std::views::split(text.substr(open + 1, text.size() - open - 2), ',')) {
    const auto index = parseNumber<uint64_t>(trim(std::string_view(part.begin(), part.end())));
    if (!index)
      return fail(ErrorKind::BadInput, "{}: expected an output and indices from 0, as in arg0[2,3]",
                  text);
    element.indices.push_back(*index);
  }
  return element;
}

} // namespace

Result<Answer<OriginReport>> findOrigin(const Trace &trace, OriginRequest request,
                                        const std::stop_token &stop) {
  const auto [output, indices] = TRY(parseElement(request.element));
  request.replay.compile.stop = stop;
  Chain chain = TRY(followElement(trace, request.replay, output, indices));
  if (request.replay.device == "cuda" || !request.replay.runner.empty())
    chain.caveats.push_back(
        {CaveatKind::Note,
         "only the emulator can follow an element, so the stage ran there, and not on the GPU"});
  Caveats caveats = chain.caveats;
  return answerOf(OriginReport{request.replay.compile.stage, std::move(chain)}, std::move(caveats));
}

std::string summaryOf(const Chain &chain) {
  if (!chain.isStored)
    return fmt::format("{} is still {}: nothing stored it", chain.element, chain.value);
  if (chain.links.empty() || chain.links.front().role != Chain::Link::Role::Value)
    return fmt::format("{} is {}, from a constant or an input that no operation changed",
                       chain.element, chain.value);
  return fmt::format("{} is {}, from {}", chain.element, chain.value,
                     describeLine(chain.links.front().execution)) +
         ' ' + describeWhen(chain.links.front().execution);
}

std::string_view nameOf(Chain::Link::Role role) {
  constexpr std::array names{"value", "address", "condition"};
  return names[static_cast<size_t>(role)];
}

} // namespace irscope
