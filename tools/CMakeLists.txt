pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

scoria_library(scoria_bench bench PUBLIC fmt::fmt PRIVATE absl::strings PkgConfig::hiredis PkgConfig::libuv)
add_executable(scoria-bench bench/main.cc)
target_link_libraries(scoria-bench PRIVATE scoria_bench CLI11::CLI11)
