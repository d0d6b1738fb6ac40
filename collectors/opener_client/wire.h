#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

// Values as bytes, between two processes of one binary. The reader runs with privilege, so it
// allocates nothing that it has not been sent the bytes for.
namespace pmu::wire {

/// Specialize it with `static auto of(auto& value)`, which ties the members that travel.
template <typename T>
struct Fields;

template <typename T>
concept Record = requires(T value) { Fields<T>::of(value); };

/// Any bytes are a valid one.
template <typename T>
concept Plain = (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || std::is_enum_v<T>;

class Writer {
 public:
  std::string take() { return std::move(bytes_); }

  void put(const Plain auto& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  void put(std::same_as<bool> auto value) { put(static_cast<std::uint8_t>(value)); }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <Record T>
  void put(const T& value) {
    std::apply([this](const auto&... field) { (put(field), ...); }, Fields<T>::of(value));
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <typename Key, typename T>
  void put(const std::map<Key, T>& entries) {
    put(entries.size());
    for (const auto& [key, value] : entries) {
      put(key);
      put(value);
    }
  }

 private:
  std::string bytes_;
};

/// Each `get` says whether the bytes held such a value.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}
  bool at_end() const { return rest_.empty(); }

  bool get(Plain auto& value) {
    if (rest_.size() < sizeof(value)) return false;
    rest_.copy(reinterpret_cast<char*>(&value), sizeof(value));
    rest_.remove_prefix(sizeof(value));
    return true;
  }
  bool get(bool& value) {
    std::uint8_t byte = 0;
    const bool got = get(byte);
    value = byte != 0;
    return got;
  }
  bool get(std::string& text) {
    std::size_t size = 0;
    if (!get(size) || size > rest_.size()) return false;
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }
  template <Record T>
  bool get(T& value) {
    return std::apply([this](auto&... field) { return (get(field) && ...); }, Fields<T>::of(value));
  }
  template <typename T>
  bool get(std::optional<T>& value) {
    bool present = false;
    return get(present) && (!present || get(value.emplace()));
  }
  template <typename T>
  bool get(std::vector<T>& items) {
    return repeat([&] { return get(items.emplace_back()); });
  }
  template <typename Key, typename T>
  bool get(std::map<Key, T>& entries) {
    return repeat([&] {
      Key key;
      return get(key) && get(entries[key]);
    });
  }

 private:
  bool repeat(const auto& get_one) {
    std::size_t left = 0;
    bool got = get(left);
    for (; got && left > 0; --left) got = get_one();
    return got;
  }

  std::string_view rest_;
};

std::string pack(const auto&... values) {
  Writer writer;
  (writer.put(values), ...);
  return writer.take();
}

/// Nothing unless the bytes are exactly one such value.
template <typename T>
std::optional<T> unpack(std::string_view bytes) {
  Reader reader{bytes};
  T value{};
  if (!reader.get(value) || !reader.at_end()) return std::nullopt;
  return value;
}

}  // namespace pmu::wire
