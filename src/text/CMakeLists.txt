find_library(mecab_library mecab REQUIRED)

w2v_component(text
  SOURCES
    chunker.cpp
    compatibility.cpp
    entities.cpp
    japanese.cpp
    ngrams.cpp
    tokenizer.cpp
    unicode.cpp
    words.cpp
  LINK ${mecab_library} PkgConfig::utf8proc PkgConfig::xxhash)
