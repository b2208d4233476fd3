#include "replay/compile/iree/syntax/CustomForm.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"
#include "replay/compile/syntax/Types.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace irscope::iree {
namespace {

using Texts = std::vector<std::string>;

bool hasAt(Tokens tokens, size_t at, std::string_view spelling) {
  return at < tokens.size() && tokens[at].is(spelling);
}

bool hasAt(Tokens tokens, size_t at, TokenKind kind) {
  return at < tokens.size() && tokens[at].kind == kind;
}

/// The length of the brackets that `tokens` start with, and of what they hold.
size_t lengthOfGroup(Tokens tokens) {
  const std::string_view close = tokens[0].is("(")   ? ")"
                                 : tokens[0].is("{") ? "}"
                                 : tokens[0].is("[") ? "]"
                                                     : ">";
  return std::min(findOutsideBrackets(tokens.subspan(1), close) + 2, tokens.size());
}

Tokens insideOf(Tokens group) {
  return group.size() < 2 ? Tokens() : group.subspan(1, group.size() - 2);
}

/// Of a leading `%0` or `%0#1`; else 0.
size_t lengthOfValue(Tokens tokens) {
  if (!hasAt(tokens, 0, TokenKind::Value))
    return 0;
  const bool isNumbered = hasAt(tokens, 1, TokenKind::Attribute) && tokens[1].text.size() > 1 &&
                          llvm::isDigit(tokens[1].text[1]);
  return isNumbered ? 2 : 1;
}

/// Of a leading attribute, type or value. `mayHaveType` lets `: type` be part of it.
size_t lengthOfItem(Tokens tokens, bool mayHaveType) {
  if (tokens.empty() || tokens[0].nesting() < 0)
    return 0;
  if (const size_t value = lengthOfValue(tokens))
    return value;
  if (tokens[0].nesting() > 0 || tokens[0].is("<"))
    return lengthOfGroup(tokens);
  size_t length = tokens[0].is("-") && tokens.size() > 1 ? 2 : 1;
  if (tokens[0].kind == TokenKind::Symbol) {
    while (hasAt(tokens, length, ":") && hasAt(tokens, length + 2, TokenKind::Symbol))
      length += 3;
    return length;
  }
  if (hasAt(tokens, 1, "<"))
    length += lengthOfGroup(tokens.subspan(1));
  const bool takesType = tokens[0].kind == TokenKind::Attribute || tokens[0].is("sparse") ||
                         tokens[0].text.starts_with("dense") ||
                         tokens[length - 1].kind == TokenKind::Number;
  if (mayHaveType && takesType && hasAt(tokens, length, ":"))
    length += 1 + lengthOfItem(tokens.subspan(length + 1), false);
  return length;
}

/// Of leading attributes in braces, or in angle brackets as newer MLIR prints them; else 0.
size_t lengthOfDictionary(Tokens tokens) {
  const bool hasKey = hasAt(tokens, 1, TokenKind::Word) || hasAt(tokens, 1, TokenKind::String);
  const bool inBraces = hasAt(tokens, 0, "{") && (hasAt(tokens, 2, ",") || hasAt(tokens, 2, "}"));
  const bool assigns = (hasAt(tokens, 0, "{") || hasAt(tokens, 0, "<")) && hasAt(tokens, 2, "=");
  return hasKey && (inBraces || assigns) ? lengthOfGroup(tokens) : 0;
}

/// Puts `kind` before each `<...>` that stands alone, or in a list.
std::string withKind(Tokens tokens, std::string_view kind) {
  if (hasAt(tokens, 0, "<"))
    return fmt::format("#{}{}", kind, spell(tokens));
  if (!hasAt(tokens, 0, "["))
    return spell(tokens);
  Texts items;
  for (const Tokens item : splitAtCommas(insideOf(tokens)))
    items.push_back(withKind(item, kind));
  return "[" + commaSeparated(items) + "]";
}

/// A part of an operation that has been read.
struct Part {
  enum class Kind : uint8_t { Value, Type, Attribute, ArrayItem, Argument };
  Kind kind;
  /// Of its group or its array.
  std::string name;
  std::string text;
};
using enum Part::Kind;

class FormReader {
public:
  FormReader(const Definition &definition, Tokens header)
      : definition_(definition), groups_(groupsOf(definition)), rest_(header) {}

  bool readAll(Tokens form) {
    if (!read(form))
      return false;
    readClauses(true);
    return rest_.empty();
  }

  std::optional<GenericForm> write() const {
    Texts values, types, counts, results;
    for (const OperandGroup &group : groups_) {
      const Texts own = all(Value, group.name);
      const Texts ownTypes = group.name == "_" ? Texts() : typesOf(group.name);
      if (own.size() != ownTypes.size())
        return std::nullopt;
      llvm::append_range(values, own);
      llvm::append_range(types, ownTypes);
      counts.push_back(std::to_string(own.size()));
    }
    for (const llvm::StringRef word : llvm::split(definition_.results, ' '))
      llvm::append_range(results, typesOf(word));

    Texts attributes = all(Attribute);
    std::map<std::string, Texts> arrays;
    for (const Part &part : parts_)
      if (part.kind == ArrayItem)
        arrays[part.name].push_back(part.text);
    for (const auto &[name, items] : arrays)
      attributes.push_back(fmt::format("{} = [{}]", name, commaSeparated(items)));
    if (!counts.empty())
      attributes.push_back(
          fmt::format("{} = array<i32: {}>", groupSizesAttribute, commaSeparated(counts)));
    return GenericForm{commaSeparated(values), commaSeparated(all(Argument)),
                       fmt::format("{{{}}} : ({}) -> ({})", commaSeparated(attributes),
                                   commaSeparated(types), commaSeparated(results))};
  }

private:
  Texts all(Part::Kind kind, std::string_view name = {}) const {
    Texts texts;
    for (const Part &part : parts_)
      if (part.kind == kind && part.name == name)
        texts.push_back(part.text);
    return texts;
  }

  void add(Part::Kind kind, std::string name, std::string text) {
    parts_.push_back({kind, std::move(name), std::move(text)});
  }

  const OperandGroup *find(std::string_view name) const {
    const auto found = std::ranges::find(groups_, name, &OperandGroup::name);
    return found == groups_.end() || name == "_" ? nullptr : &*found;
  }

  /// Those that the form shows under this name, or else those that the definition states.
  Texts typesOf(std::string_view name) const {
    if (Texts shown = all(Type, name); !shown.empty() || name == "result")
      return shown;
    if (const OperandGroup *group = find(name)) {
      const size_t count = all(Value, name).size();
      const Texts kind = count == 0 ? Texts() : typesOf(group->kind);
      return kind.size() == 1 ? Texts(count, kind[0]) : Texts();
    }
    if (const auto first = std::ranges::find(parts_, Type, &Part::kind);
        name == "element" && first != parts_.end())
      return {Shape::read(first->text).element};
    return {std::string(name == "bytes" ? bytesType : name == "number" ? "index" : name)};
  }

  Tokens take(size_t length) {
    const Tokens taken = rest_.first(length);
    rest_ = rest_.subspan(length);
    return taken;
  }

  bool skip(std::string_view spelling) { return hasAt(rest_, 0, spelling) && !take(1).empty(); }

  /// Goes back where `step` fails.
  template <typename Step> bool attempt(const Step &step) {
    const Tokens rest = rest_;
    const size_t count = parts_.size();
    if (step())
      return true;
    rest_ = rest;
    parts_.resize(count);
    return false;
  }

  template <typename Step> void repeat(const Step &step) {
    for (bool goesOn = attempt(step); goesOn;)
      goesOn = hasAt(rest_, 0, ",") && attempt([&] { return skip(",") && step(); });
  }

  void readClauses(bool inAngleBrackets) {
    for (size_t before = 0; std::exchange(before, rest_.size()) != rest_.size();) {
      if (hasAt(rest_, 0, "attributes") && lengthOfDictionary(rest_.subspan(1)) != 0)
        take(1);
      if (const size_t length = lengthOfDictionary(rest_);
          length != 0 && (inAngleBrackets || rest_[0].is("{")))
        add(Attribute, {}, spellUpstream(insideOf(take(length))));
      if (hasAt(rest_, 1, "(") && skip("on"))
        take(lengthOfGroup(rest_));
    }
  }

  bool read(Tokens form) {
    while (!form.empty()) {
      const Token &element = form[0];
      // An attribute that is printed without its name looks like a dictionary.
      readClauses(element.kind != TokenKind::Attribute);
      form = form.subspan(1);
      if ((element.is("?") || element.is("*")) && hasAt(form, 0, "(")) {
        const Tokens group = form.first(lengthOfGroup(form));
        form = form.subspan(group.size());
        readGroup(insideOf(group), element.is("*"));
      } else if (!readElement(element, form)) {
        return false;
      }
    }
    return true;
  }

  void readGroup(Tokens form, bool repeats) {
    if (!repeats) {
      attempt([&] { return read(form); });
      return;
    }
    isRepeated_ = true;
    repeat([&] { return read(form); });
    isRepeated_ = false;
  }

  /// `form` is what follows `element`.
  bool readElement(const Token &element, Tokens &form) {
    const std::string name(element.text.substr(1));
    const OperandGroup *group = find(name);
    const bool isList = !isRepeated_ && (name == "result" || (group && group->isList));
    switch (element.kind) {
    case TokenKind::Value:
      if (isList)
        repeat([&] { return readValue(name); });
      return isList || readValue(name);
    case TokenKind::Type:
      return isList ? readTypes(name) : readType(name);
    case TokenKind::Block:
      untypedArgument_ = spell(take(lengthOfValue(rest_)));
      return !untypedArgument_.empty();
    case TokenKind::Attribute:
      return readAttribute(name, form);
    default:
      return skip(element.text);
    }
  }

  bool readValue(const std::string &name) {
    const std::string value = spell(take(lengthOfValue(rest_)));
    // A list of parameters names its one scope again for each.
    if (!find(name)->isOptional || all(Value, name).empty())
      add(Value, name, value);
    return !value.empty();
  }

  bool readTypes(const std::string &name) {
    const bool isEnclosed = skip("(");
    repeat([&] { return readType(name); });
    return !isEnclosed || skip(")");
  }

  /// A type and its sizes. It is empty where there is none.
  std::pair<std::string, Texts> takeSizedType() {
    const bool isType = hasAt(rest_, 0, TokenKind::Type) ||
                        (hasAt(rest_, 0, TokenKind::Word) && !rest_[0].is("attributes"));
    std::string type = spellUpstream(take(isType ? lengthOfItem(rest_, false) : 0));
    return {std::move(type), valuesIn(take(lengthOfSizes(rest_)))};
  }

  /// The type of the argument that a leading value names; else empty.
  std::string readTie(const std::string &name) {
    const std::string tied = spell(take(lengthOfValue(rest_)));
    const Texts arguments = all(Value, "arguments");
    const Texts types = all(Type, "arguments");
    const size_t number = std::ranges::find(arguments, tied) - arguments.begin();
    if (name == "result" && find("arguments"))
      add(ArrayItem, "tied_operands", number < types.size() ? std::to_string(number) : "-1");
    return skip("as") || number >= types.size() ? "" : types[number];
  }

  bool readType(const std::string &name) {
    if (!hasAt(rest_, 0, TokenKind::Value))
      attempt([&] {
        const auto [encoding, sizes] = takeSizedType();
        if (find(name + ".dims")) {
          add(Attribute, {}, fmt::format("{}_encoding = {}", name, encoding));
          for (const std::string &size : sizes)
            add(Value, name + ".dims", size);
        }
        return skip("in") || skip("as");
      });
    std::string type = readTie(name);
    Texts sizes;
    if (type.empty())
      std::tie(type, sizes) = takeSizedType();
    else
      sizes = valuesIn(take(lengthOfSizes(rest_)));
    for (const std::string &size : sizes)
      add(Value, name + ".size", size);
    add(Type, name, type);
    if (!untypedArgument_.empty())
      add(Argument, {}, std::exchange(untypedArgument_, {}) + ": " + type);
    return !type.empty();
  }

  /// The numbers of a list that may hold values, and further lists.
  std::string mixedList(Tokens list, const std::string &group) {
    Texts items;
    for (const Tokens item : splitAtCommas(insideOf(list))) {
      if (lengthOfValue(item) != 0)
        add(Value, group, spell(item));
      items.push_back(lengthOfValue(item) != 0 ? std::to_string(INT64_MIN)
                      : hasAt(item, 0, "[")    ? mixedList(item, group)
                                               : spell(item));
    }
    return "[" + commaSeparated(items) + "]";
  }

  /// For an attribute that is spelled in words and numbers, with no brackets.
  bool readBareAttribute(const std::string &name, std::string_view style) {
    size_t length = style == "shape" ? 0 : 1;
    while (style == "shape" &&
           (hasAt(rest_, length, TokenKind::Number) || hasAt(rest_, length, TokenKind::Word)))
      ++length;
    if (!hasAt(rest_, 0, style == "shape" ? TokenKind::Number : TokenKind::Word) ||
        (style == "flag" && !rest_[0].is(name)))
      return false;
    std::string text = spell(take(length));
    if (style == "shape")
      std::ranges::replace(text, 'x', ',');
    add(Attribute, {},
        style == "flag"   ? name
        : style == "word" ? fmt::format("{} = \"{}\"", name, text)
                          : fmt::format("{} = [{}]", name, text));
    return true;
  }

  bool readAttribute(std::string name, Tokens &form) {
    if (const auto [key, style] = llvm::StringRef(name).split('.');
        isAnyOf(style, {"shape", "word", "flag"}))
      return readBareAttribute(key.str(), style);
    const std::string_view kind = hasAt(form, 0, TokenKind::Symbol) ? form[0].text.substr(1) : "";
    form = form.subspan(kind.empty() ? 0 : 1);
    const std::string_view next = form.empty() ? "" : form[0].text;
    const Tokens tokens =
        take(name == "any" || isAnyOf(next, {")", "]", ">"}) ? findOutsideBrackets(rest_, next)
                                                             : lengthOfItem(rest_, next != ":"));
    if (name == "any" || name == "_")
      return name == "any" || !tokens.empty() || next == ")" || next == "]";
    if (tokens.empty() || lengthOfValue(tokens) != 0)
      return false;

    std::string text;
    if (llvm::StringRef group = name; group.consume_back(".mixed")) {
      text = mixedList(tokens, group.str());
      name = "static_" + group.str();
    } else if (name == "sym_name") {
      text = fmt::format("\"{}\"", llvm::StringRef(tokens[0].text.substr(1)).trim('"').str());
    } else if (tokens[0].is("{")) {
      text = "[" + spell(insideOf(tokens)) + "]";
    } else {
      text = kind.empty() ? spellUpstream(tokens) : withKind(tokens, kind);
    }
    if (const size_t colon = findOutsideBrackets(tokens, ":"); colon < tokens.size())
      add(Type, name, spellUpstream(tokens.subspan(colon + 1)));
    if (isRepeated_)
      add(ArrayItem, name, std::move(text));
    else
      add(Attribute, {}, name + " = " + text);
    return true;
  }

  const Definition &definition_;
  const std::vector<OperandGroup> groups_;
  Tokens rest_;
  std::vector<Part> parts_;
  std::string untypedArgument_;
  bool isRepeated_ = false;
};

} // namespace

std::optional<GenericForm> spellGeneric(const Definition &definition, std::string_view form,
                                        Tokens header) {
  FormReader reader(definition, header);
  return reader.readAll(lexMlir(form)) ? reader.write() : std::nullopt;
}

} // namespace irscope::iree
