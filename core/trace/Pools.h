#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// A text in a NamePool, in the room of a pointer. A log may have millions of records, but few
/// distinct names.
class Name {
public:
  Name() = default;

  const std::string &str() const { return *text_; }
  operator std::string_view() const { return *text_; } // NOLINT(google-explicit-constructor)
  bool empty() const { return text_->empty(); }

  /// The order is arbitrary.
  auto operator<=>(const Name &) const = default;
  bool operator==(const Name &) const = default;
  bool operator==(std::string_view text) const { return *text_ == text; }

  struct Hasher {
    size_t operator()(Name name) const { return std::hash<const void *>()(name.text_); }
  };

private:
  friend class NamePool;
  explicit Name(const std::string &text) : text_(&text) {}

  static inline const std::string none;
  const std::string *text_ = &none;
};

class NamePool {
public:
  NamePool();
  ~NamePool();

  /// The name lasts as long as the pool.
  Name of(std::string_view text);

private:
  struct Lookup;

  std::deque<std::string> texts_;
  std::unique_ptr<Lookup> lookup_;
};

/// A list of numbers in a ListPool; 0 is the empty one.
using ListId = uint32_t;

class ListPool {
public:
  ListId add(std::span<const uint32_t> list);
  /// Good until the next add().
  std::span<const uint32_t> at(ListId list) const {
    return {words_.data() + list + 1, words_[list]};
  }

private:
  /// Each list after its length. The commonest two are there from the start.
  std::vector<uint32_t> words_{0, 1, 0};
};

} // namespace irscope
