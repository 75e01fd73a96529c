find_package(GTest REQUIRED)

# Test code takes longer to optimize than to run.
set(SCORIA_TEST_OPTIMIZATION -O0)

# Servers that a test starts inherit these, so a report ends them and fails the test.
set(SCORIA_SANITIZER_ENVIRONMENT
  "TSAN_OPTIONS=halt_on_error=1 suppressions='${CMAKE_CURRENT_SOURCE_DIR}/harness/tsan.supp'"
  "UBSAN_OPTIONS=print_stacktrace=1")

# scoria_test(NAME [libraries...]) makes one GoogleTest program of the sources in the current folder.
# CTest runs it as a whole: a process for each case would cost more than most cases do.
function(scoria_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE ${SCORIA_TEST_OPTIMIZATION})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main GTest::gmock GTest::gtest)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${SCORIA_SANITIZER_ENVIRONMENT}")
endfunction()

# scoria_server_test(NAME [libraries...]) makes a test program that drives scoria-server through the harness.
function(scoria_server_test name)
  scoria_test(${name} scoria_harness ${ARGN})
  if(TARGET scoria-server)
    add_dependencies(${name} scoria-server)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
