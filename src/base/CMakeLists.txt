w2v_component(base
  SOURCES
    lines.cpp
    markup.cpp
    option_table.cpp
    os/atomic_file.cpp
    os/file.cpp
    os/pages.cpp
    os/system.cpp
    os/temporary_file.cpp
    os/terminal.cpp
    os/threads.cpp
    quoting.cpp
    spelling.cpp
    units.cpp
  LINK PkgConfig::utf8proc)
