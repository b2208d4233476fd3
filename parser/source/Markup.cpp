#include "parser/source/Markup.h"

#include <QXmlStreamReader>
#include <re2/re2.h>

#include <map>
#include <utility>

namespace irscope {
namespace {

constexpr size_t maxTagBytes = 4096;
constexpr size_t maxKnownEntities = 1024;

class Markup : public TextFilter {
public:
  std::string_view apply(std::string_view text, bool atEnd) override {
    // Tags go by name: pasted IR often has its own angle brackets unescaped.
    static const RE2 lineEnd(R"((?i)(?:<br\s*/?>|</(?:div|p|tr|li)>)\r?\n?)");
    static const RE2 tag(R"((?i)<(?:!doctype|/?(?:a|b|body|code|div|em|font|head|html|i|li|ol|p|)"
                         R"(pre|span|strong|table|tbody|td|tr|tt|u|ul))(?:\s[^<>]*)?>)");
    static const RE2 unfinished(R"((?:<[^<>]*>?\r?|&#?\w*)$)", RE2::Latin1);
    std::string ready = std::exchange(held_, {}).append(text);
    if (re2::StringPiece tail;
        !atEnd && unfinished.Match(ready, ready.size() - std::min(ready.size(), maxTagBytes),
                                   ready.size(), RE2::UNANCHORED, &tail, 1)) {
      held_.assign(tail.data(), tail.size());
      ready.resize(ready.size() - tail.size());
    }
    RE2::GlobalReplace(&ready, lineEnd, "\n");
    RE2::GlobalReplace(&ready, tag, "");
    resolveEntities(ready);
    return text_;
  }

private:
  void resolveEntities(std::string_view text) {
    constexpr size_t maxEntityBytes = 12;
    text_.clear();
    for (size_t start = 0; (start = text.find('&')) != std::string_view::npos;) {
      text_ += text.substr(0, start);
      text.remove_prefix(start);
      const size_t length = text.substr(0, maxEntityBytes).find(';') + 1;
      const std::string &meaning = meaningOf(text.substr(0, length));
      text_ += meaning.empty() ? "&" : meaning;
      text.remove_prefix(meaning.empty() ? 1 : length);
    }
    text_ += text;
  }

  /// Empty for what is no entity.
  const std::string &meaningOf(std::string_view entity) {
    if (meanings_.size() > maxKnownEntities)
      meanings_.clear();
    const auto [known, isNew] = meanings_.try_emplace(std::string(entity));
    if (isNew) {
      QXmlStreamReader reader(QByteArray::fromStdString("<!DOCTYPE a [<!ENTITY nbsp ' '>]><a>" +
                                                        known->first + "</a>"));
      const QString meaning = reader.readNextStartElement() ? reader.readElementText() : QString();
      known->second = reader.hasError() ? "" : meaning.toStdString();
    }
    return known->second;
  }

  /// What may be the start of a tag or an entity.
  std::string held_;
  std::string text_;
  std::map<std::string, std::string> meanings_;
};

} // namespace

std::unique_ptr<TextFilter> readMarkup(std::string_view sample) {
  static const RE2 start(R"((?i)^\s*<(?:[!?]|(?:html|body|pre|code|div|span|table|p|details|)"
                         R"(testsuites?)[\s>]))");
  const std::string_view lead = sample.substr(0, findHeaderWords(sample));
  return RE2::PartialMatch(lead, start) && lead.find("<![CDATA[") == std::string_view::npos
             ? std::make_unique<Markup>()
             : nullptr;
}

} // namespace irscope
