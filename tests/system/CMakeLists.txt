scoria_server_test(system_test PkgConfig::xxhash)
