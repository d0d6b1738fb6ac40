#include "collectors/formats/yaml.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "collectors/base/duration_text.h"
#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/formats/yaml_tree.h"

namespace pmu {

using Kind = Yaml::Tree::Kind;

struct Yaml::File {
  std::string name;
  Tree root;
  std::optional<Error> error;
};

Yaml::Yaml(std::shared_ptr<File> file, const Tree* node, int line, std::string key)
    : file_(std::move(file)), node_(node), line_(line), key_(std::move(key)) {}

Result<Yaml> Yaml::parse(std::string_view text, std::string file_name) {
  auto root = parse_yaml_tree(text, file_name);
  if (!root) return root.error();
  const auto file = std::make_shared<File>(File{std::move(file_name), *std::move(root)});
  return Yaml{file, &file->root, file->root.line, ""};
}

Result<Yaml> Yaml::load(const std::string& path) {
  const auto text = read_text(path, kYamlSizeLimit);
  if (!text) return text.error();
  return parse(*text, path);
}

Yaml::operator bool() const { return node_ != nullptr && node_->kind != Kind::kNull; }
bool Yaml::is_map() const { return *this && node_->kind == Kind::kMap; }
bool Yaml::is_list() const { return *this && node_->kind == Kind::kList; }

Yaml Yaml::child(const Tree& node, int line, const std::string& key) const {
  return {file_, &node, line, key};
}

Yaml Yaml::operator[](std::string_view key) const {
  if (is_map()) {
    const auto& children = node_->children;
    for (std::size_t i = 0; i < children.size(); i += 2) {
      if (children[i].text == key)
        return child(children[i + 1], children[i].line, children[i].text);
    }
  } else if (*this) {
    fail_expecting("keys with values");
  }
  return {file_, nullptr, line_, std::string{key}};
}

void Yaml::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    const std::string hint = suggestion(key, keys);
    value.fail(fmt::format("unknown key '{}'{}", key,
                           hint.empty() ? "; the keys here are " + join(keys, ", ") : hint));
  }
}

Yaml Yaml::required(std::string_view key) const {
  Yaml value = (*this)[key];
  if (!value) fail(fmt::format("the key '{}' is missing", key));
  return value;
}

std::vector<std::pair<std::string, Yaml>> Yaml::entries() const {
  std::vector<std::pair<std::string, Yaml>> found;
  if (!is_map()) {
    if (*this) fail_expecting("keys with values");
    return found;
  }
  const auto& children = node_->children;
  for (std::size_t i = 0; i < children.size(); i += 2) {
    found.emplace_back(children[i].text,
                       child(children[i + 1], children[i].line, children[i].text));
  }
  return found;
}

std::vector<Yaml> Yaml::items() const {
  if (!*this) return {};
  if (!is_list()) return {*this};
  std::vector<Yaml> found;
  for (const Tree& item : node_->children) found.push_back(child(item, item.line, key_));
  return found;
}

std::string Yaml::text(std::string_view fallback) const {
  if (*this && node_->kind == Kind::kScalar) return node_->text;
  if (*this) fail_expecting("a single value");
  return std::string{fallback};
}

std::vector<std::string> Yaml::texts() const {
  std::vector<std::string> found;
  for (const Yaml& item : items()) {
    if (item) found.push_back(item.text());
  }
  return found;
}

std::string Yaml::choice(const std::vector<std::string>& choices) const {
  if (!*this) return "";
  std::string given = to_lower(trim(text()));
  if (std::ranges::find(choices, given) != choices.end()) return given;
  fail_expecting("one of " + join(choices, ", "));
  return "";
}

double Yaml::number(double fallback) const {
  if (!*this) return fallback;
  const auto value = parse_double(text());
  if (!value) fail_expecting("a number such as 12 or 1.5e9");
  return value.value_or(fallback);
}

std::uint64_t Yaml::integer(std::uint64_t fallback) const {
  if (!*this) return fallback;
  const auto value = parse_unsigned(text());
  if (!value) fail_expecting("a whole number");
  return value.value_or(fallback);
}

int Yaml::small_integer(int fallback) const {
  if (!*this) return fallback;
  const std::uint64_t value = integer();
  if (value <= 65535) return static_cast<int>(value);
  fail_expecting("at most 65535");
  return fallback;
}

bool Yaml::flag(bool fallback) const {
  if (!*this) return fallback;
  const std::string given = to_lower(trim(text()));
  if (given == "true" || given == "yes" || given == "on") return true;
  if (given == "false" || given == "no" || given == "off") return false;
  fail_expecting("true or false");
  return fallback;
}

Duration Yaml::duration(Duration fallback) const {
  if (!*this) return fallback;
  const auto value = parse_duration(text());
  if (!value) fail_expecting("a time with its unit, such as 250ms, 1.5s or 1m30s");
  return value.value_or(fallback);
}

std::string Yaml::where() const { return fmt::format("{}:{}", file_->name, line_); }

void Yaml::fail(std::string_view message) const {
  if (!file_->error) file_->error = invalid(printable(fmt::format("{}: {}", where(), message)));
}

void Yaml::fail_expecting(std::string_view what) const {
  constexpr std::size_t kLongestQuote = 60;
  const std::string subject = key_.empty() ? "the file must hold" : "'" + key_ + "' must be";
  const std::string found = node_->kind == Kind::kScalar
                                ? "'" + node_->text.substr(0, kLongestQuote) + "'"
                                : (is_map() ? "keys with values" : "a list");
  fail(fmt::format("{} {}, not {}", subject, what, found));
}

Result<void> Yaml::status() const {
  if (file_->error) return *file_->error;
  return {};
}

}  // namespace pmu
