w2v_component(text
  SOURCES
    chunker.cpp
    tokenizer.cpp
    unicode.cpp
    words.cpp
  LINK PkgConfig::utf8proc PkgConfig::xxhash)
