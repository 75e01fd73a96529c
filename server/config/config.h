#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/log.h"
#include "engine/base/options.h"

namespace scoria {

constexpr int kMaxIoThreads = 128;
constexpr size_t kLeastMaxMemory = size_t{64} << 20;

// Half of the RAM of the machine, or of the container if that has less.
size_t DefaultMaxMemory();
// One for each core that the process may use, up to 16.
int DefaultIoThreads();

enum class ClientCertificates { kIgnored, kRequired, kOptional };

// For what a client has not read. 0 is no limit.
struct OutputLimit {
  size_t hard_bytes = 0;
  size_t soft_bytes = 0;
  int64_t soft_seconds = 0;
};

// The server's settings, each with its default. A 0 that asks for a default has been resolved.
struct Config {
  int port = 6379;  // 0 for no TCP.
  // "*" and "::*" mean every address. A leading "-" lets the server start without that one.
  std::vector<std::string> bind = {"127.0.0.1", "-::1"};
  std::string unixsocket;
  int unixsocketperm = 0;  // 0 leaves the mode to the umask.
  int tcp_backlog = 511;
  int tcp_keepalive_seconds = 300;  // 0 for none.
  int timeout_seconds = 0;          // 0 for none.
  int64_t maxclients = 10000;
  int io_threads = DefaultIoThreads();

  std::string requirepass;  // Empty for none.
  bool protected_mode = true;
  std::vector<std::vector<std::string>> users;  // The words of each `user` line: a name, then rules.
  std::string aclfile;
  int acllog_max_len = 128;
  bool acl_all_channels = false;

  int tls_port = 0;  // 0 for no TLS.
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_file_pass;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  ClientCertificates tls_auth_clients = ClientCertificates::kRequired;
  // For these three, empty leaves it to OpenSSL.
  std::string tls_protocols;
  std::string tls_ciphers;
  std::string tls_ciphersuites;
  int tls_handshake_timeout_seconds = 10;

  std::string dir = "./data";
  int databases = 16;
  SyncPolicy appendfsync = SyncPolicy::kAlways;
  size_t maxmemory_bytes = DefaultMaxMemory();
  int64_t busy_reply_threshold_ms = 0;  // 0 for never.
  size_t cache_bytes = 0;               // 0 leaves it to the engine.

  uint32_t notify_keyspace_events = 0;          // See event_classes.h.
  int64_t tracking_table_max_keys = 1'000'000;  // 0 for no limit.

  std::string logfile;  // Empty for standard output.
  LogLevel loglevel = LogLevel::kNotice;

  int64_t slowlog_threshold_us = 10'000;  // Negative for no log.
  int64_t slowlog_max_entries = 128;
  int64_t latency_threshold_ms = 0;  // 0 for no monitoring.
  bool latency_tracking = true;
  std::vector<double> latency_percentiles = {50, 99, 99.9};

  size_t max_bulk_bytes = size_t{512} << 20;
  size_t max_request_bytes = size_t{1} << 30;
  // For normal clients, replicas and subscribers.
  std::array<OutputLimit, 3> output_limits = {{{}, {256 << 20, 64 << 20, 60}, {32 << 20, 8 << 20, 60}}};

  // The absolute path of the file that these were read from, if any.
  std::string config_file;
};

}  // namespace scoria
