w2v_component(model
  SOURCES
    convert.cpp
    formats/arrays.cpp
    formats/detect.cpp
    formats/names.cpp
    formats/native.cpp
    formats/safetensors.cpp
    formats/text_table.cpp
    formats/word2vec_binary.cpp
    formats/writers.cpp
    load.cpp
    model.cpp
    save.cpp
    selection.cpp
    sink.cpp
    word_index.cpp
  LINK nlohmann_json::nlohmann_json PkgConfig::xxhash ZLIB::ZLIB)
