#include "parser/source/StringLiterals.h"

#include "core/support/Text.h"

#include <QString>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
/// A longer literal is unescaped in parts of about this size.
constexpr size_t partBytes = 64 << 10;

/// Finds the literals in JSON or in Python's output. A parser would need the document whole.
class LiteralScanner {
public:
  struct Part {
    std::string_view escaped;
    /// The last JSON key before it.
    std::string_view key;
    bool isBytes = false;
    bool endsLiteral = false;
  };
  using Receiver = std::function<void(const Part &)>;

  /// `onOther` gets the lines that have words and no literal.
  void feed(std::string_view text, const Receiver &onPart,
            const std::function<void(std::string_view)> &onOther) {
    for (const char c : text) {
      if (quote_ != 0) {
        takeInLiteral(c, onPart);
        continue;
      }
      if (std::exchange(isClosed_, false)) {
        if (c == ':')
          key_ = literal_;
        else
          onPart({literal_, key_, isBytes_, true});
        literal_.clear();
      }
      if (c == '"' || (c == '\'' && opensAfter(line_))) {
        quote_ = c;
        isBytes_ = line_.ends_with('b');
        lineHasLiteral_ = true;
      }
      line_ += c;
      if (c != '\n' && line_.size() < partBytes)
        continue;
      if (!std::exchange(lineHasLiteral_, false) && line_.find_first_not_of(" \t\r\n[]{},") != none)
        onOther(line_);
      line_.clear();
    }
  }

private:
  /// An apostrophe within a word opens nothing.
  static bool opensAfter(std::string_view lead) {
    takeSuffix(lead, "b");
    return lead.empty() || std::isalnum(static_cast<unsigned char>(lead.back())) == 0;
  }

  void takeInLiteral(char c, const Receiver &onPart) {
    const bool escaped = std::exchange(escapes_, false);
    if (c == '\n' || (c == quote_ && !escaped)) {
      literal_.resize(literal_.size() - (escaped ? 1 : 0));
      quote_ = 0;
      isClosed_ = true;
      return;
    }
    escapes_ = c == '\\' && !escaped;
    literal_ += c;
    // Neither ends within an escape or a character.
    if (literal_.size() >= partBytes && ((escaped && c == 'n') || endsPlainly())) {
      onPart({literal_, key_, isBytes_, false});
      literal_.clear();
    }
  }

  bool endsPlainly() const {
    constexpr size_t longestEscape = 10;
    return literal_.find('\\', literal_.size() - longestEscape) == none &&
           static_cast<unsigned char>(literal_.back()) < 0x80;
  }

  std::string line_;
  std::string literal_;
  std::string key_;
  char quote_ = 0;
  bool escapes_ = false;
  /// The next byte tells whether the literal is a key.
  bool isClosed_ = false;
  bool isBytes_ = false;
  bool lineHasLiteral_ = false;
};

/// Python's literals differ from JSON's in a few escapes.
std::string asJson(std::string_view escaped) {
  std::string json = "\"";
  for (size_t i = 0; i < escaped.size(); ++i) {
    if (escaped[i] != '\\' || i + 1 == escaped.size()) {
      json += escaped[i] == '"' ? "\\\"" : escaped.substr(i, 1);
      continue;
    }
    const char kind = escaped[++i];
    json += kind == 'x' ? "\\u00" : kind == '\'' ? "'" : escaped.substr(i - 1, 2);
  }
  return json + '"';
}

std::string unescape(const LiteralScanner::Part &part) {
  std::string_view escaped = part.escaped;
  nlohmann::json value = nlohmann::json::parse(asJson(escaped), nullptr, false);
  if (value.is_string()) {
    std::string text = std::move(value.get_ref<std::string &>());
    return part.isBytes ? QString::fromUtf8(QString::fromStdString(text).toLatin1()).toStdString()
                        : text;
  }
  // Only the line with the bad escape stays as it is.
  const size_t middle = std::min(escaped.find("\\n", escaped.size() / 2), escaped.rfind("\\n"));
  if (middle == none)
    return std::string(escaped);
  return unescape({escaped.substr(0, middle), {}, part.isBytes}) + '\n' +
         unescape({escaped.substr(middle + 2), {}, part.isBytes});
}

class StringLiterals : public TextFilter {
public:
  /// With `oneLineEach`, a literal is a line without its end.
  StringLiterals(std::string key, bool oneLineEach)
      : key_(std::move(key)), oneLineEach_(oneLineEach) {}

  std::string_view apply(std::string_view text, bool atEnd) override {
    text_.clear();
    const auto onPart = [&](const LiteralScanner::Part &part) {
      if (part.key != key_)
        return;
      text_ += unescape(part);
      // JSON's strings go on in the next, as Docker cuts long lines. Python's have no key.
      if (part.endsLiteral &&
          (oneLineEach_ || (key_.empty() && !part.escaped.empty() && !text_.ends_with('\n'))))
        text_ += '\n';
    };
    const auto onOther = [&](std::string_view line) { text_ += line; };
    scanner_.feed(text, onPart, onOther);
    if (atEnd)
      scanner_.feed("\n\n", onPart, onOther);
    return text_;
  }

private:
  std::string key_;
  bool oneLineEach_;
  LiteralScanner scanner_;
  std::string text_;
};

} // namespace

std::unique_ptr<TextFilter> readStringLiterals(std::string_view sample) {
  // IR can quote a header too, but spells a line end otherwise, and is no list or record.
  static const RE2 plainHeader(R"((?m)^[^"'\n]*IR Dump (?:After|Before|At)[^"\\\n]*$)");
  static const RE2 header(R"((?:\*\*\*|-----[\\/]+) IR Dump (?:After|Before|At) )");
  static const RE2 endsLine(R"(IR Dump (?:After|Before|At) .*?\\n)");
  static const RE2 record(R"((?m)^\s*[\[{]\s*["'\[{\n].*\s*.*["'])");
  if (RE2::PartialMatch(sample, plainHeader))
    return nullptr;
  std::unique_ptr<TextFilter> filter;
  const auto onPart = [&](const LiteralScanner::Part &part) {
    if (filter || !RE2::PartialMatch(part.escaped, header))
      return;
    const bool hasLineEnd = RE2::PartialMatch(part.escaped, endsLine);
    if (hasLineEnd || RE2::PartialMatch(sample, record))
      filter = std::make_unique<StringLiterals>(std::string(part.key), !hasLineEnd);
  };
  LiteralScanner scanner;
  for (const std::string_view text : {sample, std::string_view("\n\n")})
    scanner.feed(text, onPart, [](std::string_view) {});
  return filter;
}

} // namespace irscope
