pkg_check_modules(expat REQUIRED IMPORTED_TARGET GLOBAL expat)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET GLOBAL simdjson)

w2v_component(corpus
  SOURCES
    corpus.cpp
    counter.cpp
    diagnostics.cpp
    encoded_corpus.cpp
    events/event_log.cpp
    events/event_sorter.cpp
    events/timeline.cpp
    graph/edge_columns.cpp
    graph/edge_list.cpp
    graph/graph.cpp
    graph/walker.cpp
    packed_corpus.cpp
    phrases/find_phrases.cpp
    phrases/join_phrases.cpp
    phrases/pair_counts.cpp
    sources/choose_format.cpp
    sources/conllu.cpp
    sources/csv.cpp
    sources/documents.cpp
    sources/json_lines.cpp
    sources/line_source.cpp
    sources/name_table.cpp
    sources/texts.cpp
    sources/token_lists.cpp
    sources/wiki.cpp
    sources/wikitext.cpp
    supervisor.cpp
    vocabulary.cpp
    word_table.cpp
  LINK PkgConfig::expat PkgConfig::simdjson PkgConfig::utf8proc PkgConfig::xxhash)
