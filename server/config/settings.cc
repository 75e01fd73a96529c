#include "server/config/settings.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <type_traits>

#include "server/config/event_classes.h"
#include "server/config/monitoring_values.h"
#include "server/config/setting_values.h"

namespace scoria {
namespace {

constexpr int64_t kMaxInt = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxClients = std::numeric_limits<uint32_t>::max();
constexpr int64_t kMaxDatabases = 65536;

// Each pair of arrays is in the same order.
constexpr std::string_view kSyncPolicyNames[] = {"everysec", "always", "no"};
constexpr SyncPolicy kSyncPolicies[] = {SyncPolicy::kEverySecond, SyncPolicy::kAlways, SyncPolicy::kNever};
constexpr std::string_view kLogLevelNames[] = {"debug", "verbose", "notice", "warning", "nothing"};
constexpr LogLevel kLogLevels[] = {LogLevel::kDebug, LogLevel::kVerbose, LogLevel::kNotice, LogLevel::kWarning,
                                   LogLevel::kNothing};

constexpr std::string_view kChannelDefaultNames[] = {"allchannels", "resetchannels"};
constexpr bool kChannelDefaults[] = {true, false};
constexpr std::string_view kClientCertificateNames[] = {"no", "yes", "optional"};
constexpr ClientCertificates kClientCertificates[] = {ClientCertificates::kIgnored, ClientCertificates::kRequired,
                                                      ClientCertificates::kOptional};

template <auto Field>
std::string Show(const Config& config) {
  return fmt::to_string(config.*Field);
}

template <auto Field, int64_t Min, int64_t Max>
Status SetInteger(std::string_view value, Config& config) {
  SCORIA_ASSIGN(const int64_t number, ParseIntegerValue(value, Min, Max));
  config.*Field = static_cast<std::remove_reference_t<decltype(config.*Field)>>(number);
  return Status::Ok();
}

template <auto Field>
Status SetPath(std::string_view value, Config& config) {
  if (value.find('\0') != std::string_view::npos) return Status::Invalid("a path cannot hold a zero byte");
  config.*Field = value;
  return Status::Ok();
}

template <auto Field, const auto& Names, const auto& Values>
Status SetChoice(std::string_view value, Config& config) {
  SCORIA_ASSIGN(const size_t index, ParseChoice(value, Names));
  config.*Field = Values[index];
  return Status::Ok();
}

template <auto Field, const auto& Names, const auto& Values>
std::string ShowChoice(const Config& config) {
  return std::string(Names[std::find(std::begin(Values), std::end(Values), config.*Field) - std::begin(Values)]);
}

template <auto Field>
Status SetFlag(std::string_view value, Config& config) {
  SCORIA_ASSIGN(config.*Field, ParseYesOrNo(value));
  return Status::Ok();
}

template <auto Field>
std::string ShowFlag(const Config& config) {
  return config.*Field ? "yes" : "no";
}

template <auto Field, size_t Min, size_t Max>
Status SetSize(std::string_view value, Config& config) {
  SCORIA_ASSIGN(const size_t bytes, ParseMemorySize(value));
  return SetInteger<Field, Min, Max>(std::to_string(bytes), config);
}

Status SetBind(std::string_view value, Config& config) {
  config.bind = absl::StrSplit(std::string(value), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  return Status::Ok();
}

std::string ShowBind(const Config& config) { return fmt::to_string(fmt::join(config.bind, " ")); }

Status SetSocketMode(std::string_view value, Config& config) {
  SCORIA_ASSIGN(config.unixsocketperm, ParseFileMode(value));
  return Status::Ok();
}

std::string ShowSocketMode(const Config& config) { return fmt::format("{:o}", config.unixsocketperm); }

Status SetIoThreads(std::string_view value, Config& config) {
  SCORIA_ASSIGN(const int64_t count, ParseIntegerValue(value, 0, kMaxIoThreads));
  config.io_threads = count == 0 ? DefaultIoThreads() : static_cast<int>(count);
  return Status::Ok();
}

template <auto Field>
Status SetText(std::string_view value, Config& config) {
  config.*Field = value;
  return Status::Ok();
}

Status SetTlsProtocols(std::string_view value, Config& config) {
  constexpr std::string_view kProtocols[] = {"TLSv1.2", "TLSv1.3"};
  std::vector<std::string> names = absl::StrSplit(std::string(value), ' ', absl::SkipEmpty());
  for (std::string& name : names) {
    SCORIA_ASSIGN(const size_t index, ParseChoice(name, kProtocols));
    name = kProtocols[index];
  }
  config.tls_protocols = fmt::to_string(fmt::join(names, " "));
  return Status::Ok();
}

Status SetDir(std::string_view value, Config& config) {
  if (value.empty()) return Status::Invalid("argument must name a directory");
  return SetPath<&Config::dir>(value, config);
}

// Absolute, since the client that asks has another working directory.
std::string ShowDir(const Config& config) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(config.dir, error);
  return error ? config.dir : path.lexically_normal().string();
}

Status SetMaxMemory(std::string_view value, Config& config) {
  SCORIA_ASSIGN(const size_t bytes, ParseMemorySize(value));
  if (bytes != 0 && bytes < kLeastMaxMemory) {
    return Status::Invalid(fmt::format(
        "argument must be at least {}mb, or 0 for half of the RAM: it caps the whole process, not the size of the data",
        kLeastMaxMemory >> 20));
  }
  config.maxmemory_bytes = bytes == 0 ? DefaultMaxMemory() : bytes;
  return Status::Ok();
}

Status SetCacheSize(std::string_view value, Config& config) {
  SCORIA_ASSIGN(config.cache_bytes, ParseMemorySize(value));
  return Status::Ok();
}

Status SetEventClasses(std::string_view value, Config& config) {
  SCORIA_ASSIGN(config.notify_keyspace_events, ParseEventClasses(value));
  return Status::Ok();
}

// The next four have one possible value. They exist because clients and tools ask for them.

Status CheckEvictionPolicy(std::string_view value, Config& /*config*/) {
  if (EqualsIgnoringCase(value, "noeviction")) return Status::Ok();
  return Status::Invalid(
      "argument must be noeviction: what does not fit in memory stays on disk, and is never evicted");
}

Status CheckAppendOnly(std::string_view value, Config& /*config*/) {
  SCORIA_ASSIGN(const bool wanted, ParseYesOrNo(value));
  if (wanted) return Status::Ok();
  return Status::Invalid("argument must be yes: every write goes to the journal, and appendfsync sets what that costs");
}

Status CheckSavePoints(std::string_view value, Config& /*config*/) {
  if (value.empty()) return Status::Ok();
  return Status::Invalid("argument must be \"\": the data is always on disk, so there are no snapshots to schedule");
}

Status CheckDaemonize(std::string_view value, Config& /*config*/) {
  SCORIA_ASSIGN(const bool wanted, ParseYesOrNo(value));
  if (!wanted) return Status::Ok();
  return Status::Invalid("argument must be no: the server stays in the foreground, for a service manager to run");
}

constexpr Setting kSettings[] = {
    {.name = "port",
     .parse = SetInteger<&Config::port, 0, 65535>,
     .format = Show<&Config::port>,
     .summary = "TCP port, or 0 for no TCP"},
    {.name = "bind",
     .parse = SetBind,
     .format = ShowBind,
     .is_list = true,
     .summary = "addresses to listen on; * is all, and a leading - makes one optional"},
    {.name = "unixsocket",
     .parse = SetPath<&Config::unixsocket>,
     .format = Show<&Config::unixsocket>,
     .summary = "path of a Unix socket to listen on"},
    {.name = "unixsocketperm",
     .parse = SetSocketMode,
     .format = ShowSocketMode,
     .summary = "that socket's mode in octal, or 0 to follow the umask"},
    {.name = "tcp-backlog",
     .parse = SetInteger<&Config::tcp_backlog, 0, kMaxInt>,
     .format = Show<&Config::tcp_backlog>,
     .summary = "connections that may wait to be accepted"},
    {.name = "tcp-keepalive",
     .parse = SetInteger<&Config::tcp_keepalive_seconds, 0, kMaxInt>,
     .format = Show<&Config::tcp_keepalive_seconds>,
     .is_mutable = true,
     .summary = "seconds of silence before TCP probes a client, or 0 for never"},
    {.name = "timeout",
     .parse = SetInteger<&Config::timeout_seconds, 0, kMaxInt>,
     .format = Show<&Config::timeout_seconds>,
     .is_mutable = true,
     .summary = "seconds before an idle client is closed, or 0 for never"},
    {.name = "maxclients",
     .parse = SetInteger<&Config::maxclients, 1, kMaxClients>,
     .format = Show<&Config::maxclients>,
     .is_mutable = true,
     .summary = "most clients at a time"},
    {.name = "io-threads",
     .parse = SetIoThreads,
     .format = Show<&Config::io_threads>,
     .summary = "event loops, or 0 for one a core, up to 16"},
    {.name = "requirepass",
     .parse = SetText<&Config::requirepass>,
     .format = Show<&Config::requirepass>,
     .is_mutable = true,
     .summary = "password that clients must give"},
    {.name = "protected-mode",
     .parse = SetFlag<&Config::protected_mode>,
     .format = ShowFlag<&Config::protected_mode>,
     .is_mutable = true,
     .summary = "refuse other machines while there is no password"},
    {.name = "aclfile",
     .parse = SetPath<&Config::aclfile>,
     .format = Show<&Config::aclfile>,
     .summary = "file that defines users, in place of user lines"},
    {.name = "acllog-max-len",
     .parse = SetInteger<&Config::acllog_max_len, 0, 10'000>,
     .format = Show<&Config::acllog_max_len>,
     .is_mutable = true,
     .summary = "entries that ACL LOG keeps"},
    {.name = "acl-pubsub-default",
     .parse = SetChoice<&Config::acl_all_channels, kChannelDefaultNames, kChannelDefaults>,
     .format = ShowChoice<&Config::acl_all_channels, kChannelDefaultNames, kChannelDefaults>,
     .is_mutable = true,
     .summary = "what new users start with: allchannels or resetchannels"},
    {.name = "tls-port",
     .parse = SetInteger<&Config::tls_port, 0, 65535>,
     .format = Show<&Config::tls_port>,
     .summary = "TCP port for TLS, or 0 for none"},
    {.name = "tls-cert-file",
     .parse = SetPath<&Config::tls_cert_file>,
     .format = Show<&Config::tls_cert_file>,
     .is_mutable = true,
     .summary = "the server's certificate and its chain, as PEM"},
    {.name = "tls-key-file",
     .parse = SetPath<&Config::tls_key_file>,
     .format = Show<&Config::tls_key_file>,
     .is_mutable = true,
     .summary = "that certificate's key, as PEM"},
    {.name = "tls-key-file-pass",
     .parse = SetText<&Config::tls_key_file_pass>,
     .format = Show<&Config::tls_key_file_pass>,
     .is_mutable = true,
     .summary = "password of that key"},
    {.name = "tls-ca-cert-file",
     .parse = SetPath<&Config::tls_ca_cert_file>,
     .format = Show<&Config::tls_ca_cert_file>,
     .is_mutable = true,
     .summary = "authorities that sign the certificates of clients, as PEM"},
    {.name = "tls-ca-cert-dir",
     .parse = SetPath<&Config::tls_ca_cert_dir>,
     .format = Show<&Config::tls_ca_cert_dir>,
     .is_mutable = true,
     .summary = "a directory of those, prepared by openssl rehash"},
    {.name = "tls-auth-clients",
     .parse = SetChoice<&Config::tls_auth_clients, kClientCertificateNames, kClientCertificates>,
     .format = ShowChoice<&Config::tls_auth_clients, kClientCertificateNames, kClientCertificates>,
     .is_mutable = true,
     .summary = "whether clients need a certificate: yes, no or optional"},
    {.name = "tls-protocols",
     .parse = SetTlsProtocols,
     .format = Show<&Config::tls_protocols>,
     .is_mutable = true,
     .is_list = true,
     .summary = "TLSv1.2 or TLSv1.3, to allow only one"},
    {.name = "tls-ciphers",
     .parse = SetText<&Config::tls_ciphers>,
     .format = Show<&Config::tls_ciphers>,
     .is_mutable = true,
     .summary = "OpenSSL's list of ciphers for TLS 1.2"},
    {.name = "tls-ciphersuites",
     .parse = SetText<&Config::tls_ciphersuites>,
     .format = Show<&Config::tls_ciphersuites>,
     .is_mutable = true,
     .summary = "the same for TLS 1.3"},
    {.name = "tls-handshake-timeout",
     .parse = SetInteger<&Config::tls_handshake_timeout_seconds, 1, kMaxInt>,
     .format = Show<&Config::tls_handshake_timeout_seconds>,
     .is_mutable = true,
     .summary = "seconds that a client has for its handshake"},
    {.name = "dir", .parse = SetDir, .format = ShowDir, .summary = "data directory, created if missing"},
    {.name = "databases",
     .parse = SetInteger<&Config::databases, 1, kMaxDatabases>,
     .format = Show<&Config::databases>,
     .summary = "number of databases for SELECT"},
    {.name = "appendfsync",
     .parse = SetChoice<&Config::appendfsync, kSyncPolicyNames, kSyncPolicies>,
     .format = ShowChoice<&Config::appendfsync, kSyncPolicyNames, kSyncPolicies>,
     .is_mutable = true,
     .summary = "when writes are synced to disk: always, everysec or no"},
    {.name = "maxmemory",
     .parse = SetMaxMemory,
     .format = Show<&Config::maxmemory_bytes>,
     .is_mutable = true,
     .summary = "cap on the whole process, such as 512mb, or 0 for half of the RAM"},
    {.name = "cache-size",
     .parse = SetCacheSize,
     .format = Show<&Config::cache_bytes>,
     .is_mutable = true,
     .summary = "bound on the hot cache, or 0 for all that maxmemory leaves"},
    {.name = "notify-keyspace-events",
     .parse = SetEventClasses,
     .format = [](const Config& config) { return FormatEventClasses(config.notify_keyspace_events); },
     .is_mutable = true,
     .summary = "letters for the keyspace notifications to publish, such as Egx"},
    {.name = "tracking-table-max-keys",
     .parse = SetInteger<&Config::tracking_table_max_keys, 0, INT64_MAX>,
     .format = Show<&Config::tracking_table_max_keys>,
     .is_mutable = true,
     .summary = "most keys tracked for client-side caching, or 0 for no count"},
    {.name = "busy-reply-threshold",
     .parse = SetInteger<&Config::busy_reply_threshold_ms, 0, INT64_MAX>,
     .format = Show<&Config::busy_reply_threshold_ms>,
     .is_mutable = true,
     .summary = "milliseconds of one script before other clients get BUSY, or 0 for never"},
    {.name = "lua-time-limit",
     .parse = SetInteger<&Config::busy_reply_threshold_ms, 0, INT64_MAX>,
     .format = Show<&Config::busy_reply_threshold_ms>,
     .is_mutable = true,
     .summary = "the older name of busy-reply-threshold"},
    {.name = "logfile",
     .parse = SetPath<&Config::logfile>,
     .format = Show<&Config::logfile>,
     .summary = "file to log to instead of standard output"},
    {.name = "loglevel",
     .parse = SetChoice<&Config::loglevel, kLogLevelNames, kLogLevels>,
     .format = ShowChoice<&Config::loglevel, kLogLevelNames, kLogLevels>,
     .is_mutable = true,
     .summary = "debug, verbose, notice, warning or nothing"},
    {.name = "slowlog-log-slower-than",
     .parse = SetInteger<&Config::slowlog_threshold_us, -1, INT64_MAX>,
     .format = Show<&Config::slowlog_threshold_us>,
     .is_mutable = true,
     .summary = "microseconds from which a command enters the slow log, or -1 for never"},
    {.name = "slowlog-max-len",
     .parse = SetInteger<&Config::slowlog_max_entries, 0, INT64_MAX>,
     .format = Show<&Config::slowlog_max_entries>,
     .is_mutable = true,
     .summary = "most entries in the slow log"},
    {.name = "latency-monitor-threshold",
     .parse = SetInteger<&Config::latency_threshold_ms, 0, INT64_MAX>,
     .format = Show<&Config::latency_threshold_ms>,
     .is_mutable = true,
     .summary = "milliseconds from which a command is a latency spike, or 0 for never"},
    {.name = "latency-tracking",
     .parse = SetFlag<&Config::latency_tracking>,
     .format = ShowFlag<&Config::latency_tracking>,
     .is_mutable = true,
     .summary = "report the distribution of each command's durations"},
    {.name = "latency-tracking-info-percentiles",
     .parse = SetPercentiles,
     .format = ShowPercentiles,
     .is_mutable = true,
     .is_list = true,
     .summary = "percentiles that INFO latencystats shows"},
    {.name = "proto-max-bulk-len",
     .parse = SetSize<&Config::max_bulk_bytes, 1 << 20, 512 << 20>,
     .format = Show<&Config::max_bulk_bytes>,
     .is_mutable = true,
     .summary = "most bytes in one word of a request"},
    {.name = "client-query-buffer-limit",
     .parse = SetSize<&Config::max_request_bytes, 1 << 20, 1 << 30>,
     .format = Show<&Config::max_request_bytes>,
     .is_mutable = true,
     .summary = "most bytes in one request, if maxmemory allows as many"},
    {.name = "client-output-buffer-limit",
     .parse = SetOutputLimits,
     .format = ShowOutputLimits,
     .is_mutable = true,
     .is_list = true,
     .summary = "unread messages that close a client: pubsub HARD SOFT SECONDS"},
    {.name = "daemonize",
     .parse = CheckDaemonize,
     .format = [](const Config&) { return std::string("no"); },
     .summary = "fixed: the server stays in the foreground"},
    {.name = "maxmemory-policy",
     .parse = CheckEvictionPolicy,
     .format = [](const Config&) { return std::string("noeviction"); },
     .is_mutable = true,
     .summary = "fixed: data is never evicted"},
    {.name = "appendonly",
     .parse = CheckAppendOnly,
     .format = [](const Config&) { return std::string("yes"); },
     .is_mutable = true,
     .summary = "fixed: every write is journaled"},
    {.name = "save",
     .parse = CheckSavePoints,
     .format = [](const Config&) { return std::string(); },
     .is_mutable = true,
     .is_list = true,
     .summary = "fixed: there are no snapshots to schedule"},
};

}  // namespace

std::span<const Setting> AllSettings() { return kSettings; }

const Setting* FindSetting(std::string_view name) {
  for (const Setting& setting : kSettings) {
    if (EqualsIgnoringCase(name, setting.name)) return &setting;
  }
  return nullptr;
}

}  // namespace scoria
