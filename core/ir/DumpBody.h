#pragma once

#include <memory>
#include <string_view>

namespace irscope {

/// Tells the IR under a header from other output, and finds where it ends, which no marker shows.
class DumpBody {
public:
  virtual ~DumpBody() = default;

  virtual std::unique_ptr<DumpBody> clone() const = 0;
  /// Whether both will say the same of any lines to come.
  virtual bool equals(const DumpBody &other) const = 0;

  /// Whether the next line belongs to the dump. A line that does not changes nothing.
  virtual bool accepts(std::string_view line) = 0;

  /// Whether the lines so far hold some IR, and leave nothing open.
  virtual bool isComplete() const = 0;

  /// Whether `text`, all of those lines, lacks definitions that it needs, as one that was cut
  /// between two of them does. This costs more, so it is asked only where no header follows.
  virtual bool lacksItsEnd(std::string_view text) const = 0;

  /// Whether `line` goes on with a `text` that seems whole, though other output stands between.
  virtual bool isExtendedBy(std::string_view text, std::string_view line) const = 0;

  /// Whether `line`, which it did not accept, shows that a complete dump only seems so.
  virtual bool isBrokenBy(std::string_view /*line*/) const { return false; }
};

/// For a `Body` that can be copied and compared.
template <typename Body> class DumpBodyOf : public DumpBody {
public:
  std::unique_ptr<DumpBody> clone() const override { return std::make_unique<Body>(own()); }
  bool equals(const DumpBody &other) const override {
    const auto *alike = dynamic_cast<const Body *>(&other);
    return alike != nullptr && own() == *alike;
  }
  bool operator==(const DumpBodyOf & /*other*/) const { return true; }

private:
  friend Body;
  DumpBodyOf() = default;

  const Body &own() const { return static_cast<const Body &>(*this); }
};

} // namespace irscope
