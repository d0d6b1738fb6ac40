#include "collectors/plan/scopes.h"

#include <algorithm>
#include <map>

namespace pmu {
namespace {

bool all_have(const std::vector<const Input*>& inputs, const std::string& key) {
  return std::ranges::all_of(inputs, [&](const Input* input) {
    return std::ranges::all_of(input->sites,
                               [&](const Site& site) { return site.labels.contains(key); });
  });
}

void label_if_agreed(Scope& scope, const std::string& key) {
  const std::string* agreed = nullptr;
  for (const auto& sites : scope.sites) {
    for (const Site* site : sites) {
      const auto label = site->labels.find(key);
      if (label == site->labels.end() || (agreed != nullptr && *agreed != label->second)) return;
      agreed = &label->second;
    }
  }
  if (agreed != nullptr) scope.labels[key] = *agreed;
}

/// Puts "2" before "10".
struct NaturalOrder {
  bool operator()(const std::vector<std::string>& left,
                  const std::vector<std::string>& right) const {
    return std::ranges::lexicographical_compare(left, right, [](const auto& a, const auto& b) {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    });
  }
};

/// Whether the box may lie in the scope. It may wherever it lacks the label that would tell.
bool may_hold(const Scope& scope, const IsolatedBox& box, const std::vector<std::string>& keys) {
  return std::ranges::all_of(keys, [&](const std::string& key) {
    const auto label = box.labels.find(key);
    return label == box.labels.end() || label->second == scope.labels.at(key);
  });
}

/// The isolated CPUs of one node are named together, as there can be hundreds.
Labels place_of(const IsolatedBox& box, const std::vector<std::string>& keys) {
  Labels place;
  for (const auto& [key, value] : box.labels) {
    if (std::ranges::count(keys, key) == 0) continue;
    place[key] = key == "cpu" || key == "core" ? "isolated" : value;
  }
  return place;
}

/// Takes out the sums that would lack a box, and gives the places that are left with no series.
std::set<Labels> leave_out_isolated(const std::vector<const Input*>& inputs,
                                    const std::vector<std::string>& keys,
                                    std::vector<Scope>& scopes) {
  for (const Input* input : inputs) {
    for (const IsolatedBox* box : input->isolated) {
      if (!box->spoils_sums || input->one_per_series) continue;
      std::erase_if(scopes, [&](const Scope& scope) { return may_hold(scope, *box, keys); });
    }
  }
  std::set<Labels> places;
  for (const Input* input : inputs) {
    for (const IsolatedBox* box : input->isolated) {
      Labels place = place_of(*box, keys);
      const auto holds_it = [&](const Scope& scope) { return may_hold(scope, *box, keys); };
      if (!places.contains(place) && std::ranges::none_of(scopes, holds_it))
        places.insert(std::move(place));
    }
  }
  return places;
}

}  // namespace

Scopes split_into_scopes(const std::vector<const Input*>& inputs,
                         const std::vector<std::string>& keys, const Machine& machine) {
  std::vector<Scope> scopes;
  if (inputs.empty()) {
    for (const int socket : sockets_of(machine))
      scopes.push_back({labels_of_socket(machine, socket)});
    return {std::move(scopes)};
  }

  std::vector<std::string> splitting;
  std::ranges::copy_if(keys, std::back_inserter(splitting),
                       [&](const std::string& key) { return all_have(inputs, key); });
  std::map<std::vector<std::string>, Scope, NaturalOrder> by_place;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Site& site : inputs[i]->sites) {
      std::vector<std::string> place;
      for (const auto& key : splitting) place.push_back(site.labels.at(key));
      auto& sites = by_place[std::move(place)].sites;
      sites.resize(inputs.size());
      sites[i].push_back(&site);
    }
  }

  for (auto& [place, scope] : by_place) {
    for (const auto& key : keys) label_if_agreed(scope, key);
    label_if_agreed(scope, "numa_node");
    bool complete = true;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      auto& sites = scope.sites[i];
      if (sites.empty() && !inputs[i]->zero_if_absent) complete = false;
      if (!sites.empty() && inputs[i]->one_per_series) sites = {sites.front()};
    }
    if (complete) scopes.push_back(std::move(scope));
  }
  auto isolated = leave_out_isolated(inputs, splitting, scopes);
  return {std::move(scopes), std::move(isolated)};
}

}  // namespace pmu
