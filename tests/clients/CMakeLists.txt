# Debian's Python packages serve the system's interpreter, which need not be the first on PATH.
find_program(SCORIA_PYTHON python3 HINTS /usr/bin REQUIRED)

function(scoria_python_test name)
  add_test(NAME ${name} COMMAND ${SCORIA_PYTHON} -B -m unittest ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 900
    ENVIRONMENT "SCORIA_SERVER=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scoria-server;${SCORIA_SANITIZER_ENVIRONMENT}")
endfunction()

scoria_python_test(clients_test discover --pattern "*_test.py")
if(NOT SCORIA_SANITIZE)
  scoria_python_test(applications_test discover --start-directory applications --pattern "*_test.py")
  set_tests_properties(applications_test PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endif()
