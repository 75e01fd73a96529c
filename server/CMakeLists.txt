scoria_library(scoria_resp resp PUBLIC scoria_types)
scoria_library(scoria_config config PUBLIC scoria_resp PRIVATE PkgConfig::libuv)
scoria_library(scoria_clients clients PUBLIC scoria_config PRIVATE scoria_engine absl::flat_hash_map absl::flat_hash_set)
scoria_library(scoria_stats stats PUBLIC scoria_clients)
scoria_library(scoria_acl acl PUBLIC scoria_clients OpenSSL::Crypto)
scoria_library(scoria_command command PUBLIC scoria_acl scoria_stats scoria_engine)
scoria_library(scoria_dispatch dispatch PUBLIC scoria_command)
scoria_library(scoria_commands commands PUBLIC scoria_dispatch scoria_rdb)
scoria_library(scoria_net net PUBLIC scoria_commands PRIVATE PkgConfig::libuv OpenSSL::SSL)

add_executable(scoria-server main.cc)
target_link_libraries(scoria-server PRIVATE scoria_net)
set_source_files_properties(main.cc commands/info.cc PROPERTIES COMPILE_DEFINITIONS SCORIA_VERSION="${PROJECT_VERSION}")

# The sanitizers bring allocators of their own.
if(NOT SCORIA_SANITIZE)
  target_link_libraries(scoria_stats PRIVATE PkgConfig::jemalloc)
  set_source_files_properties(stats/allocator.cc PROPERTIES COMPILE_DEFINITIONS SCORIA_JEMALLOC)
endif()
