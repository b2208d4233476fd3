#include "core/trace/Pools.h"

#include "core/support/FlatMap.h"

namespace irscope {

struct NamePool::Lookup : FlatMap<std::string_view, Name> {};

NamePool::NamePool() : lookup_(std::make_unique<Lookup>()) {}
NamePool::~NamePool() = default;

Name NamePool::of(std::string_view text) {
  if (text.empty())
    return {};
  if (const auto found = lookup_->find(text); found != lookup_->end())
    return found->second;
  const Name name(texts_.emplace_back(text));
  lookup_->emplace(name.str(), name);
  return name;
}

ListId ListPool::add(std::span<const uint32_t> list) {
  if (list.empty() || (list.size() == 1 && list.front() == 0))
    return list.size();
  const ListId id = words_.size();
  words_.push_back(list.size());
  words_.insert(words_.end(), list.begin(), list.end());
  return id;
}

} // namespace irscope
