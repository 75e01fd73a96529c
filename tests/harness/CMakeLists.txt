scoria_library(scoria_harness . PUBLIC GTest::gtest Threads::Threads PRIVATE absl::strings)
target_compile_options(scoria_harness PRIVATE ${SCORIA_TEST_OPTIMIZATION})
set_source_files_properties(server.cc PROPERTIES COMPILE_DEFINITIONS
  SCORIA_SERVER_PATH="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoria-server")
