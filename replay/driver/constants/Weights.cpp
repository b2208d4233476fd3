#include "replay/driver/constants/Weights.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/producers/Producer.h"
#include "core/support/Text.h"
#include "replay/driver/constants/ParameterFiles.h"

namespace irscope {
namespace {

/// Reads `<"scope"::"key"> : tensor<4xf32>`, in which the scope may be left out.
std::optional<SuppliedConstant> readParameter(std::string_view text) {
  const std::vector<Token> tokens = lexMlir(firstLineOf(text.substr(0, 4096)));
  const auto end = std::ranges::find(tokens, ">", &Token::text);
  if (tokens.size() < 2 || tokens[1].kind != TokenKind::String || tokens.end() - end < 3)
    return std::nullopt;
  const bool hasScope = tokens[2].is(":") && tokens[4].kind == TokenKind::String;
  const ConstantType type = readConstantType(text.substr(offsetIn(text, end[2].text)));
  if (type.element.empty())
    return std::nullopt;
  return SuppliedConstant{.name = parameterName(hasScope ? unquote(tokens[1].text) : "",
                                                unquote(tokens[hasScope ? 4 : 1].text)),
                          .madeUpType = spellingOf(type)};
}

bool holdsExport(const Operation &op, const std::string &entry) {
  return (op.symbol == entry &&
          std::ranges::count(producers(), op.name, &Producer::runnableExport) > 0) ||
         std::ranges::any_of(op.regions, [&](const Region &region) {
           return std::ranges::any_of(region.operations, [&](const Operation &inner) {
             return holdsExport(inner, entry);
           });
         });
}

/// A dispatch reaches nothing outside its executable, and so none of its program's weights.
Result<std::string_view> reachOf(std::string_view text, const std::string &entry) {
  const Outline outline = TRY(outlineMlir(text));
  for (const Operation &module : outline.operations)
    for (const Region &body : module.regions)
      for (const Operation &op : body.operations)
        if (module.name.ends_with("module") && holdsExport(op, entry))
          return outline.textOf(op.tokens);
  return text;
}

} // namespace

bool mentionsParameter(std::string_view text) {
  return std::ranges::any_of(producers(), [&](const Producer &producer) {
    return std::ranges::any_of(producer.parameterMarks, [&](std::string_view mark) {
      return text.find(mark) != std::string_view::npos;
    });
  });
}

Result<std::shared_ptr<Weights>> Weights::open(const Trace &trace,
                                               const std::vector<std::string> &parameterFiles) {
  return std::make_shared<Weights>(trace, TRY(readParameterFiles(parameterFiles)));
}

Result<ReplayModule> Weights::withNames(int stage, Side side, ReplayModule module) {
  const std::string &text = module.text;
  if (text.find("dense_resource") == std::string::npos ||
      !irLanguage(TRY(trace_.stage(stage)).language).nestsOperations())
    return module;
  const Outline outline = TRY(outlineMlir(text));
  Resources resources = resourcesOf(outline);
  const ConstantHistory::Named named = TRY(history_.name(stage, side, text, outline));

  TextEdits edits;
  for (size_t number = 0; const ModuleConstant &constant : named.constants) {
    const std::string &name = named.names[number++];
    const auto own = resources.find(constant.resource);
    if (own != resources.end() && own->second.size() <= mostInlineDigits)
      continue;
    edits[constant.offset] = {constant.size, fmt::format("dense_resource<{}>", name)};
    if (own != resources.end())
      edits[offsetIn(text, own->second)] = {own->second.size(), ""};
  }
  module.text = withEdits(text, edits);
  return module;
}

/// Late stages know a parameter only as bytes, so its type comes from the first that states one.
Result<void> Weights::addParametersOfTrace() {
  std::mutex mutex;
  std::map<std::string, std::pair<PieceId, SuppliedConstant>> first;
  for (const Producer &producer : producers())
    if (const std::string_view mark = producer.parameterAttribute; !mark.empty())
      TRY(trace_.pieces().scan({}, [&](PieceId piece, std::string_view text) {
        for (size_t at = 0; (at = text.find(mark)) != std::string_view::npos;) {
          text.remove_prefix(at + mark.size());
          if (const std::optional<SuppliedConstant> parameter = readParameter(text)) {
            const std::lock_guard lock(mutex);
            auto &known = first.try_emplace(parameter->name, piece, *parameter).first->second;
            if (piece < known.first)
              known = {piece, *parameter};
          }
        }
      }));
  for (const SuppliedConstant &given : parameters_)
    first.erase(given.name);
  for (auto &[name, stated] : first)
    parameters_.push_back(std::move(stated.second));
  return {};
}

Result<std::string> Weights::supply(std::string_view text, const std::string &entry) {
  if (text.find(ConstantStore::namePrefix) != std::string_view::npos)
    text = reachOf(text, entry).value_or(text);
  std::vector<SuppliedConstant> needed;
  if (mentionsParameter(text)) {
    std::call_once(parametersRead_, [&] { parametersOutcome_ = addParametersOfTrace(); });
    TRY(parametersOutcome_);
    needed = parameters_;
  }
  std::set<const SuppliedConstant *> seen{nullptr};
  for (size_t at = 0; (at = text.find(ConstantStore::namePrefix, at)) != std::string_view::npos;
       ++at)
    if (const SuppliedConstant *constant = store_.find(text.substr(at, text.find('>', at) - at));
        seen.insert(constant).second)
      needed.push_back(*constant);
  return needed.empty() ? "" : encodeConstants(needed);
}

} // namespace irscope
