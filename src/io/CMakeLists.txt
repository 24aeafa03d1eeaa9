find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibLZMA REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip>=1.7)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

w2v_component(io
  SOURCES
    decompress.cpp
    documents.cpp
    file_list.cpp
    source.cpp
    spool.cpp
    transcode.cpp
    zip.cpp
  LINK BZip2::BZip2 Iconv::Iconv LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::zip PkgConfig::zstd)
