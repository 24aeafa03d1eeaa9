# Links so that the result asks nothing of the system's libstdc++ that GCC 8's lacks, and needs no
# libexpat, which auditwheel would not pack. scripts/release sets this, in its conda environment.

add_link_options(-static-libstdc++ LINKER:--exclude-libs,ALL LINKER:--as-needed)
set(w2v_fmt fmt::fmt-header-only)
set(w2v_spdlog spdlog::spdlog_header_only)

# The later searches keep these results.
find_library(pkgcfg_lib_expat_expat libexpat.a REQUIRED)
# The shared libarchive would bring libxml2 and ICU, for a format that w2v does not read.
find_library(pkgcfg_lib_archive_archive libarchive.a REQUIRED)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lcrypto -llz4 -lbz2 -llzma -lzstd -lz -liconv")
