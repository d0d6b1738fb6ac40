#include "daemon/http/web_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/formats/yaml.h"

namespace pmu {
namespace {

constexpr std::size_t kPemSizeLimit = std::size_t{1} << 20;
/// It is the highest that htpasswd makes. A check then takes seconds, and stopping waits for it.
constexpr int kHighestBcryptCost = 17;

using WebWarnings = std::vector<std::string>;

void warn_of(const Yaml& value, std::string_view text, WebWarnings& warnings) {
  warnings.push_back(printable(fmt::format("{}: {}", value.where(), text)));
}

/// Yaml's own complaint would quote the text that it found, which here may be a secret.
bool has_entries(const Yaml& section, std::string_view name) {
  if (section && !section.is_map()) {
    section.fail(fmt::format("{} must hold lines of the form 'key: value'", name));
  }
  return section.is_map();
}

/// What `value` names, whatever its letter case.
template <typename T>
T named(const Yaml& value, const std::vector<std::pair<std::string, T>>& choices, T fallback) {
  if (value.text().empty()) return fallback;
  std::vector<std::string> names;
  for (const auto& [name, meaning] : choices) {
    if (to_lower(name) == to_lower(trim(value.text()))) return meaning;
    names.push_back(name);
  }
  value.fail(fmt::format("the value must be one of {}", join(names, ", ")));
  return fallback;
}

/// PEM text that is given in place under `key`, or in the file that `key`_file names.
Pem read_pem(const Yaml& section, const std::string& key, const std::string& folder,
             WebWarnings& warnings) {
  const Yaml in_place = section[key];
  const Yaml file = section[key + "_file"];
  const std::string name = file.text();
  if (name.empty()) return {in_place.text(), fmt::format("{}: {}", in_place.where(), key)};

  if (!in_place.text().empty())
    warn_of(in_place, fmt::format("{0} is ignored, since there is a {0}_file", key), warnings);
  if (name.find("-----") != std::string::npos || name.find('\n') != std::string::npos) {
    file.fail(fmt::format("{0}_file must name a file; put PEM text under '{0}'", key));
  } else {
    const std::string path = name.starts_with('/') ? name : folder + name;
    auto text = read_text(path, kPemSizeLimit);
    if (text && trim(*text).empty()) text = invalid(path + " is empty");
    if (text) return {*std::move(text), printable(fmt::format("{}: {}", file.where(), path))};
    file.fail(describe(text.error()));
  }
  return {};
}

void read_client_rules(const Yaml& section, const std::string& folder, TlsSettings& tls,
                       WebWarnings& warnings) {
  const Yaml type = section["client_auth_type"];
  tls.client_auth = named<ClientAuth>(
      type,
      {{"NoClientCert", {}},
       {"RequestClientCert", {.asked = true}},
       {"RequireAnyClientCert", {.asked = true, .required = true}},
       {"RequireClientCert", {.asked = true, .required = true}},
       {"VerifyClientCertIfGiven", {.asked = true, .verified = true}},
       {"RequireAndVerifyClientCert", {.asked = true, .required = true, .verified = true}}},
      {});
  tls.client_authorities = read_pem(section, "client_ca", folder, warnings);
  const Yaml names = section["client_allowed_sans"];
  tls.allowed_client_names = names.texts();

  const bool has_authorities = !tls.client_authorities.text.empty();
  if (tls.client_auth.verified && !has_authorities) {
    type.fail("verifying clients needs client_ca_file");
  }
  if (has_authorities && tls.client_auth.asked && !tls.client_auth.verified) {
    warn_of(type,
            "this takes any client's certificate; only RequireAndVerifyClientCert checks it "
            "against the client CA",
            warnings);
  } else if (has_authorities && !tls.client_auth.verified) {
    type.fail(
        "the client CA would not be used; set client_auth_type to RequireAndVerifyClientCert");
  }
  // An empty list could mean nobody or anybody.
  if (names && tls.allowed_client_names.empty()) names.fail("client_allowed_sans lists no name");
  if (names && !(tls.client_auth.verified && tls.client_auth.required)) {
    names.fail("client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert");
  }
}

void read_protocol_rules(const Yaml& section, TlsSettings& tls, WebWarnings& warnings) {
  const std::vector<std::pair<std::string, TlsVersion>> versions = {{"TLS12", TlsVersion::k12},
                                                                    {"TLS13", TlsVersion::k13}};
  const Yaml least = section["min_version"];
  if (const std::string name = to_lower(trim(least.text())); name == "tls10" || name == "tls11") {
    warn_of(least, "versions before TLS12 are not offered", warnings);
  } else {
    tls.min_version = named(least, versions, tls.min_version);
  }
  tls.max_version = named(section["max_version"], versions, tls.max_version);
  if (tls.max_version < tls.min_version) {
    section["max_version"].fail("max_version is below min_version");
  }
  for (const Yaml& suite : section["cipher_suites"].items()) {
    tls.cipher_suites.push_back(suite.text());
    if (!is_cipher_suite(suite.text())) {
      suite.fail("unknown cipher suite; write it like TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
    }
  }
  tls.prefer_server_order = section["prefer_server_cipher_suites"].flag(tls.prefer_server_order);
  for (const Yaml& curve : section["curve_preferences"].items()) {
    tls.curves.push_back(named<std::string>(curve,
                                            {{"X25519", "X25519"},
                                             {"CurveP256", "P-256"},
                                             {"CurveP384", "P-384"},
                                             {"CurveP521", "P-521"}},
                                            ""));
  }
}

std::optional<TlsSettings> read_tls(const Yaml& section, const std::string& folder,
                                    WebWarnings& warnings) {
  if (!has_entries(section, "tls_server_config") || section.entries().empty()) return std::nullopt;
  section.allow_keys({"cert_file", "cert", "key_file", "key", "client_auth_type", "client_ca_file",
                      "client_ca", "client_allowed_sans", "min_version", "max_version",
                      "cipher_suites", "prefer_server_cipher_suites", "curve_preferences"});
  TlsSettings tls{.where = section.where(),
                  .certificates = read_pem(section, "cert", folder, warnings),
                  .key = read_pem(section, "key", folder, warnings)};
  if (tls.certificates.text.empty()) section.fail("tls_server_config needs cert_file");
  if (tls.key.text.empty()) section.fail("tls_server_config needs key_file");
  read_client_rules(section, folder, tls, warnings);
  read_protocol_rules(section, tls, warnings);
  return tls;
}

Headers read_headers(const Yaml& section) {
  if (!has_entries(section, "headers")) return {};
  section.allow_keys({"Content-Security-Policy", "Strict-Transport-Security",
                      "X-Content-Type-Options", "X-Frame-Options", "X-XSS-Protection"});
  Headers headers;
  for (const auto& [name, value] : section.entries()) {
    std::string text{trim(value.text())};
    if (text.empty()) continue;
    if (name == "X-Frame-Options") text = value.choice({"deny", "sameorigin"});
    if (name == "X-Content-Type-Options") text = value.choice({"nosniff"});
    if (text != printable(text)) value.fail(fmt::format("{} must be one line of text", name));
    headers.emplace_back(name, std::move(text));
  }
  return headers;
}

Headers read_http(const Yaml& section, WebWarnings& warnings) {
  if (!has_entries(section, "http_server_config")) return {};
  section.allow_keys({"headers", "http2"});
  if (section["http2"].flag()) {
    warn_of(section["http2"], "HTTP/2 is not offered, so clients use HTTP/1.1", warnings);
  }
  return read_headers(section["headers"]);
}

RateLimit read_rate_limit(const Yaml& section, WebWarnings& warnings) {
  if (!has_entries(section, "rate_limit")) return {};
  section.allow_keys({"interval", "burst"});
  RateLimit limit{section["interval"].duration(), section["burst"].small_integer()};
  if (limit.interval > Duration::zero() && limit.burst < 1) {
    warn_of(section, "without a burst no request would be let in, so it is taken as 1", warnings);
    limit.burst = 1;
  }
  return limit;
}

/// The cost of a hash such as $2y$10$ and 53 letters, or nothing if it is no bcrypt hash.
std::optional<int> bcrypt_cost(std::string_view hash) {
  constexpr std::string_view kLetters =
      "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  const bool known =
      hash.starts_with("$2a$") || hash.starts_with("$2b$") || hash.starts_with("$2y$");
  if (!known || hash.size() != 60 || hash[6] != '$' ||
      hash.find_first_not_of(kLetters, 7) != std::string_view::npos) {
    return std::nullopt;
  }
  return parse_int(hash.substr(4, 2));
}

Users read_users(const Yaml& section) {
  if (!has_entries(section, "basic_auth_users")) return {};
  Users users;
  // Errors give the line and not the name: with a blank missing, "name:password" is all one key.
  for (const auto& [name, value] : section.entries()) {
    const std::string hash{trim(value.text())};
    const auto cost = bcrypt_cost(hash);
    if (name.find(':') != std::string::npos) {
      value.fail("a user's name cannot hold a colon; write 'name: hash', with the blank");
    } else if (!cost) {
      value.fail("the password must be a bcrypt hash; make one with: htpasswd -nBC 10 NAME");
    } else if (*cost < 4 || *cost > kHighestBcryptCost) {
      value.fail(fmt::format("the bcrypt cost must be from 4 to {}", kHighestBcryptCost));
    }
    users.emplace(name, hash);
  }
  return users;
}

}  // namespace

Result<WebConfigFile> load_web_config(const std::string& path) {
  const auto file = Yaml::load(path);
  if (!file) return file.error();

  WebConfigFile config;
  if (has_entries(*file, "the web configuration")) {
    const Yaml& root = *file;
    root.allow_keys({"tls_server_config", "http_server_config", "basic_auth_users", "rate_limit"});
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    config.tls = read_tls(root["tls_server_config"], folder, config.warnings);
    config.users = read_users(root["basic_auth_users"]);
    config.headers = read_http(root["http_server_config"], config.warnings);
    config.rate_limit = read_rate_limit(root["rate_limit"], config.warnings);
  }
  if (const auto status = file->status(); !status) return status.error();
  return config;
}

}  // namespace pmu
