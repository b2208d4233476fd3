#pragma once

#include "core/producers/Producer.h"
#include "parser/split/LineRanges.h"
#include "parser/split/LoggedDump.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Why the text of a dump cannot be trusted.
enum class Damage : uint8_t {
  None,
  CutShort,
  /// The next header starts within it.
  Interrupted,
  /// Some of its lines have lost their ends.
  CutLines,
  /// It holds text that is neither a line of IR nor a line of something else.
  BrokenLine,
  /// Another compiler was writing to the log as well.
  Mixed,
  /// Its IR may belong under another header. See LateBodies.
  Overtaken,
  TooLarge,
};

/// The reason that the dump's stage gives.
std::string describe(Damage damage);

/// Gathers a log's damage into one warning for each cause.
class DamageReport {
public:
  void noteHeader(const HeaderOf<std::string_view> &header);
  void note(Damage damage, int64_t line, Language language);
  /// Another program's line was taken out of a dump.
  void noteForeignLine(int64_t line);
  /// Threads have mixed their debug output at this line.
  void noteMixedOutput(int64_t line);
  /// Several compilers were writing from the one line to the other. That explains all damage there.
  void noteMixing(int64_t firstLine, int64_t lastLine);

  bool isMixed(int64_t line) const { return mixed_.contains(line); }
  bool hasMixedOutput() const { return mixedOutputLine_ != 0; }
  std::vector<Warning> warnings() const;

private:
  struct Note {
    int64_t line;
    Damage damage;
    Language language;
  };

  /// By the dump's line. A later cause explains an earlier one.
  std::map<int64_t, Note> notes_;
  LineRanges mixed_;
  int64_t mixedOutputLine_ = 0;
  int64_t foreignLine_ = 0;
  /// That of the log's first dump.
  std::optional<Language> language_;
  ProducerDetector producer_;
};

} // namespace irscope
