#include "server/net/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include <array>
#include <system_error>

#include "engine/base/file.h"
#include "server/config/config.h"

namespace scoria {
namespace {

// A client can provoke alerts without reading them. A handshake with a long chain of certificates still fits.
constexpr size_t kMaxUnsentBytes = 256 << 10;

// The first of OpenSSL's errors on this thread, which is the cause of the others. It forgets them all.
std::string TakeReason() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_GET_LIB(code) == ERR_LIB_SYS) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

Status Require(bool succeeded, std::string_view setting, std::string_view complaint) {
  return succeeded ? Status::Ok() : Status::Invalid(fmt::format("{}: {} ({})", setting, complaint, TakeReason()));
}

// OpenSSL would wait for ever on a pipe, and does not look at a directory until a client comes.
Status CheckPath(std::string_view setting, const std::string& path, mode_t kind) {
  if (path.empty()) return Status::Invalid(fmt::format("tls-port needs {}", setting));
  struct stat facts {};
  if (::stat(path.c_str(), &facts) != 0)
    return Status::Invalid(fmt::format("{}: {}", setting, SystemError("open", path).message()));
  if ((facts.st_mode & S_IFMT) == kind) return Status::Ok();
  return Status::Invalid(fmt::format("{}: {} is not a {}", setting, path, kind == S_IFDIR ? "directory" : "file"));
}

Status LoadIdentity(const Config& config, SSL_CTX* context) {
  SCORIA_TRY(CheckPath("tls-cert-file", config.tls_cert_file, S_IFREG));
  SCORIA_TRY(CheckPath("tls-key-file", config.tls_key_file, S_IFREG));
  // Without a callback, OpenSSL would ask at the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char* out, int room, int /*encrypting*/, void* password) {
    return password == nullptr ? 0 : static_cast<int>(static_cast<const std::string*>(password)->copy(out, room));
  });
  SCORIA_TRY(Require(SSL_CTX_use_certificate_chain_file(context, config.tls_cert_file.c_str()) == 1, "tls-cert-file",
                     "cannot read a PEM certificate from " + config.tls_cert_file));
  SSL_CTX_set_default_passwd_cb_userdata(context, const_cast<std::string*>(&config.tls_key_file_pass));
  const bool has_key = SSL_CTX_use_PrivateKey_file(context, config.tls_key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
                       SSL_CTX_check_private_key(context) == 1;
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
  return Require(has_key, "tls-key-file",
                 config.tls_key_file + " is not the certificate's PEM key, or tls-key-file-pass does not unlock it");
}

Status LoadAuthorities(const Config& config, SSL_CTX* context) {
  const std::string& file = config.tls_ca_cert_file;
  const std::string& folder = config.tls_ca_cert_dir;
  if (!file.empty()) {
    SCORIA_TRY(CheckPath("tls-ca-cert-file", file, S_IFREG));
    SCORIA_TRY(Require(SSL_CTX_load_verify_locations(context, file.c_str(), nullptr) == 1, "tls-ca-cert-file",
                       "cannot read PEM certificates from " + file));
  }
  if (!folder.empty()) {
    SCORIA_TRY(CheckPath("tls-ca-cert-dir", folder, S_IFDIR));
    SCORIA_TRY(Require(SSL_CTX_load_verify_locations(context, nullptr, folder.c_str()) == 1, "tls-ca-cert-dir",
                       "cannot use " + folder));
  }
  if (config.tls_auth_clients == ClientCertificates::kIgnored) return Status::Ok();
  if (file.empty() && folder.empty())
    return Status::Invalid("tls-port needs tls-ca-cert-file or tls-ca-cert-dir, unless tls-auth-clients is no");
  const bool is_required = config.tls_auth_clients == ClientCertificates::kRequired;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (is_required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0), nullptr);
  return Status::Ok();
}

Status SetPolicy(const Config& config, SSL_CTX* context) {
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_dh_auto(context, 1);
  // Clients resume with tickets, which cost the server no memory. With client certificates, that needs a name.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  constexpr std::array<unsigned char, 6> kName = {'s', 'c', 'o', 'r', 'i', 'a'};
  SSL_CTX_set_session_id_context(context, kName.data(), kName.size());

  const auto allows = [&](std::string_view protocol) {
    return config.tls_protocols.empty() || config.tls_protocols.find(protocol) != std::string::npos;
  };
  SSL_CTX_set_min_proto_version(context, allows("TLSv1.2") ? TLS1_2_VERSION : TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(context, allows("TLSv1.3") ? TLS1_3_VERSION : TLS1_2_VERSION);
  SCORIA_TRY(Require(config.tls_ciphers.empty() || SSL_CTX_set_cipher_list(context, config.tls_ciphers.c_str()) == 1,
                     "tls-ciphers", "none can be used"));
  return Require(
      config.tls_ciphersuites.empty() || SSL_CTX_set_ciphersuites(context, config.tls_ciphersuites.c_str()) == 1,
      "tls-ciphersuites", "none can be used");
}

}  // namespace

// OpenSSL's own memory BIO would copy each byte once more, and keep the largest buffer that it ever needed.
BIO* TlsStream::NewBio(TlsStream* stream) {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "connection");
    BIO_meth_set_read(method, [](BIO* bio, char* out, int room) {
      std::string_view& incoming = static_cast<TlsStream*>(BIO_get_data(bio))->incoming_;
      BIO_clear_retry_flags(bio);
      if (incoming.empty()) {
        BIO_set_retry_read(bio);
        return -1;
      }
      const size_t size = incoming.copy(out, room);
      incoming.remove_prefix(size);
      return static_cast<int>(size);
    });
    BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) {
      static_cast<TlsStream*>(BIO_get_data(bio))->outgoing_.append(bytes, size);
      return size;
    });
    BIO_meth_set_ctrl(method, [](BIO*, int request, long, void*) { return request == BIO_CTRL_FLUSH ? 1L : 0L; });
    return method;
  }();
  BIO* bio = BIO_new(kMethod);
  BIO_set_data(bio, stream);
  BIO_set_init(bio, 1);
  return bio;
}

TlsStream::TlsStream(SSL_CTX* context) : ssl_(SSL_new(context)) {
  BIO* bio = NewBio(this);
  SSL_set_bio(ssl_, bio, bio);
  SSL_set_accept_state(ssl_);
}

TlsStream::~TlsStream() { SSL_free(ssl_); }

Result<std::string_view> TlsStream::Decrypt(std::string_view arrived) {
  thread_local std::string plain;
  // With a byte to spare, the last read always has room, and ends for want of input.
  plain.resize(std::max(plain.size(), arrived.size() + kRecordBytes + 1));
  incoming_ = arrived;
  size_t size = 0;
  ERR_clear_error();
  for (size_t read = 0; SSL_read_ex(ssl_, plain.data() + size, plain.size() - size, &read) == 1;) size += read;
  const int outcome = SSL_get_error(ssl_, 0);
  incoming_ = {};
  is_established_ |= size > 0 || SSL_is_init_finished(ssl_) == 1;
  has_ended_ = outcome == SSL_ERROR_ZERO_RETURN;
  has_failed_ = outcome != SSL_ERROR_WANT_READ && !has_ended_;
  if (has_failed_) return Status::Invalid(TakeReason());
  if (outgoing_.size() > kMaxUnsentBytes) return Status::Invalid("the client does not read");
  return std::string_view(plain.data(), size);
}

bool TlsStream::Encrypt(std::string_view plain) {
  outgoing_.reserve(outgoing_.size() + plain.size() + (plain.size() / kRecordBytes + 1) * 128);
  size_t written = 0;
  has_failed_ = has_failed_ || SSL_write_ex(ssl_, plain.data(), plain.size(), &written) != 1;
  return !has_failed_;
}

void TlsStream::SayGoodbye() {
  if (is_established_ && !has_failed_) SSL_shutdown(ssl_);
}

Status TlsContext::Load(const Config& config) {
  if (config.tls_port == 0) return Status::Ok();
  ERR_clear_error();
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SCORIA_TRY(Require(context != nullptr, "tls-port", "OpenSSL cannot start"));
  SCORIA_TRY(SetPolicy(config, context.get()));
  SCORIA_TRY(LoadIdentity(config, context.get()));
  SCORIA_TRY(LoadAuthorities(config, context.get()));
  const std::lock_guard lock(mutex_);
  context_ = context;
  return Status::Ok();
}

std::unique_ptr<TlsStream> TlsContext::NewStream() const {
  const std::lock_guard lock(mutex_);
  return std::make_unique<TlsStream>(context_.get());
}

}  // namespace scoria
