scoria_server_test(differential_test scoria_encoding_rdb absl::strings PkgConfig::xxhash)
set_tests_properties(differential_test PROPERTIES SKIP_REGULAR_EXPRESSION "Needs Redis 7\\.4")
