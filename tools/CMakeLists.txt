pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

scoria_library(scoria_bench bench PUBLIC fmt::fmt PRIVATE absl::strings PkgConfig::hiredis PkgConfig::libuv)
add_executable(scoria-bench bench/main.cc)
target_link_libraries(scoria-bench PRIVATE scoria_bench CLI11::CLI11)

# Only the tests and the target `manual` need this program.
add_executable(scoria-manual manual/main.cc)
set_target_properties(scoria-manual PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${SCORIA_TESTS}>>)
target_link_libraries(scoria-manual PRIVATE scoria_commands absl::strings fmt::fmt)
add_custom_target(manual
  COMMAND scoria-manual > commands.md
  COMMAND ${CMAKE_COMMAND} -E copy commands.md ${PROJECT_SOURCE_DIR}/docs/commands.md)
