scoria_library(scoria_base base PUBLIC Threads::Threads PRIVATE spdlog::spdlog absl::strings)
