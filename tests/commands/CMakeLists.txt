scoria_test(command_tests scoria_commands scoria_harness)
set_source_files_properties(recipes_test.cc PROPERTIES COMPILE_DEFINITIONS
  SCORIA_RECIPES_PATH="${PROJECT_SOURCE_DIR}/docs/recipes.md")
