find_package(Iconv REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET GLOBAL libarchive>=3.4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

w2v_component(io
  SOURCES
    archive.cpp
    columns.cpp
    decompress.cpp
    file_list.cpp
    foreign.cpp
    source.cpp
    spool.cpp
    table.cpp
    text_stream.cpp
    transcode.cpp
    unpack.cpp
  LINK Iconv::Iconv ZLIB::ZLIB PkgConfig::archive PkgConfig::zstd)
