// Instantiates enough of the standard library for tens of thousands of dumps.
#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

struct Item {
  std::string name;
  long weight[2];
  bool operator<(const Item &other) const { return weight[0] < other.weight[0]; }
};

std::string summarize(std::vector<Item> items) {
  std::sort(items.begin(), items.end());
  std::map<std::string, std::deque<Item>> byName;
  std::unordered_map<long, std::vector<Item>> byWeight;
  for (const Item &item : items) {
    byName[item.name].push_back(item);
    byWeight[item.weight[0]].push_back(item);
  }
  std::deque<Item> &queue = byName[""];
  queue.insert(queue.begin() + 1, items.begin(), items.end());
  std::nth_element(items.begin(), items.begin() + 1, items.end());
  const std::multiset<Item> ordered(queue.begin(), queue.end());
  items.insert(items.begin(), ordered.begin(), ordered.end());
  std::ostringstream text;
  for (const auto &[name, group] : byName)
    text << name << ' ' << group.size() << ' ' << byWeight[group.front().weight[0]].size();
  return text.str();
}
