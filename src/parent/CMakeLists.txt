w2v_component(parent SOURCES parent.cpp settings.cpp LINK PkgConfig::xxhash)
