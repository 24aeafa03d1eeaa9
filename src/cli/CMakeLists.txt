find_package(CLI11 2 REQUIRED)
find_package(spdlog REQUIRED)

w2v_component(commands
  SOURCES
    analogy.cpp
    answerer.cpp
    bench.cpp
    bench_results.cpp
    console.cpp
    doctor.cpp
    eval.cpp
    export.cpp
    expression.cpp
    info.cpp
    machine.cpp
    model_arguments.cpp
    option_arguments.cpp
    plot.cpp
    program.cpp
    results.cpp
    similar.cpp
    train.cpp
    vocab.cpp
    zipf_corpus.cpp
  LINK CLI11::CLI11 ${w2v_spdlog} nlohmann_json::nlohmann_json)
target_compile_options(w2v_commands PRIVATE ${w2v_leave_pointers_to_asan})

# The same with the main function of w2v.
w2v_component(cli SOURCES main.cpp LINK w2v_commands)
target_sources(w2v_cli INTERFACE $<TARGET_OBJECTS:w2v_commands>)

add_executable(w2v_program)
set_target_properties(w2v_program PROPERTIES OUTPUT_NAME w2v)
target_link_libraries(w2v_program PRIVATE w2v_cli w2v)

if(TARGET w2v_mpi)
  w2v_component(mpi_cli SOURCES mpi_main.cpp LINK w2v_commands w2v_mpi)
  target_sources(w2v_mpi_cli INTERFACE $<TARGET_OBJECTS:w2v_commands> $<TARGET_OBJECTS:w2v_mpi>)
  add_executable(w2v-mpi)
  target_link_libraries(w2v-mpi PRIVATE w2v_mpi_cli w2v)
endif()
