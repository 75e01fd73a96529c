add_test(NAME manual_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:scoria-manual> ${PROJECT_SOURCE_DIR}/docs/commands.md)
