# Debian's python3-redis serves the system's interpreter, which need not be the first on PATH.
find_program(SCORIA_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME clients_test COMMAND ${SCORIA_PYTHON} -B -m unittest discover --pattern "*_test.py"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(clients_test PROPERTIES
  TIMEOUT 900
  ENVIRONMENT "SCORIA_SERVER=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoria-server;${SCORIA_SANITIZER_ENVIRONMENT}")
