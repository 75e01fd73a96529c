add_library(scoria_proto STATIC manifest.proto)
target_link_libraries(scoria_proto PUBLIC protobuf::libprotobuf-lite)
target_include_directories(scoria_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
protobuf_generate(TARGET scoria_proto)
