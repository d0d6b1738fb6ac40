#include "daemon/history/block.h"

#include <libdeflate.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::size_t kValueBytes = sizeof(double);

std::string gzipped(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{
      libdeflate_alloc_compressor(1), libdeflate_free_compressor};
  if (!compressor) throw std::bad_alloc{};
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(),
                                         packed.data(), packed.size()));
  packed.shrink_to_fit();
  return packed;
}

/// Gzip ends with a checksum and the size, and expands nothing more than 1,032 times.
std::optional<std::string> gunzipped(std::string_view packed) {
  std::uint32_t size = 0;
  if (packed.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, &packed[packed.size() - sizeof size], sizeof size);
  if (size > 1032 * packed.size()) return std::nullopt;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> reader{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  if (!reader) throw std::bad_alloc{};
  std::string bytes(size, '\0');
  const auto outcome = libdeflate_gzip_decompress(reader.get(), packed.data(), packed.size(),
                                                  bytes.data(), bytes.size(), nullptr);
  return outcome == LIBDEFLATE_SUCCESS ? std::optional{std::move(bytes)} : std::nullopt;
}

void add_word(std::string_view word, std::string& words) {
  std::string text = valid_utf8(word);
  std::erase(text, '\0');
  words.append(text).push_back('\0');
}

}  // namespace

// Neighbouring values differ in few bits, so each byte of their differences has a plane of its own,
// and most planes compress to nothing.
Block pack_block(const BlockHead& head, const std::vector<SeriesName>& names,
                 const std::vector<Column>& columns) {
  std::string words;
  for (const SeriesName& name : names) {
    add_word(name.family, words);
    add_word(name.is_total ? "total" : "gauge", words);
    for (const auto& [key, value] : name.labels) {
      add_word(key, words);
      add_word(value, words);
    }
    add_word("", words);
  }

  const auto rows = static_cast<std::size_t>(head.rows);
  std::string planes(columns.size() * rows * kValueBytes, '\0');
  for (std::size_t series = 0; series < columns.size(); ++series) {
    std::uint64_t before = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = row < columns[series].size() ? columns[series][row] : std::nan("");
      const auto bits = std::bit_cast<std::uint64_t>(value);
      const std::uint64_t step = bits - std::exchange(before, bits);
      for (std::size_t byte = 0; byte < kValueBytes; ++byte) {
        planes[(series * kValueBytes + byte) * rows + row] = static_cast<char>(step >> 8 * byte);
      }
    }
  }
  return {head, gzipped(words), gzipped(planes)};
}

std::optional<std::vector<SeriesName>> unpack_names(const Block& block) {
  const auto words = gunzipped(block.names);
  if (!words) return std::nullopt;
  std::size_t position = 0;
  const auto next_word = [&] {
    std::string word{position < words->size() ? &(*words)[position] : ""};
    position += word.size() + 1;
    return word;
  };
  std::vector<SeriesName> names;
  while (position < words->size()) {
    SeriesName& name = names.emplace_back(SeriesName{.family = next_word()});
    name.is_total = next_word() == "total";
    for (std::string key = next_word(); !key.empty(); key = next_word())
      name.labels[key] = next_word();
  }
  return position == words->size() ? std::optional{std::move(names)} : std::nullopt;
}

std::optional<std::vector<Column>> unpack_columns(const Block& block, std::size_t series) {
  const auto planes = gunzipped(block.values);
  const auto rows = static_cast<std::size_t>(block.head.rows);
  if (!planes || rows > planes->size() || planes->size() != series * rows * kValueBytes) return {};
  std::vector<Column> columns(series, Column(rows));
  for (std::size_t i = 0; i < series; ++i) {
    std::uint64_t bits = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t byte = 0; byte < kValueBytes; ++byte) {
        const auto part =
            static_cast<unsigned char>((*planes)[(i * kValueBytes + byte) * rows + row]);
        bits += std::uint64_t{part} << 8 * byte;
      }
      columns[i][row] = std::bit_cast<double>(bits);
    }
  }
  return columns;
}

}  // namespace pmu
