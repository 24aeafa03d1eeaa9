#include "support/archives.hpp"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zip.h>
#include <zlib.h>
#include <zstd.h>

#include <stdexcept>

#include "support/support.hpp"

namespace w2v::test {
namespace {

std::string room_to_compress(std::string_view bytes) {
  return std::string(2 * bytes.size() + 1000, '\0');
}

void require_success(bool succeeded) {
  if (!succeeded) throw std::runtime_error("cannot make a test archive");
}

}  // namespace

std::string gzip(std::string_view bytes) {
  std::string out = room_to_compress(bytes);
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = static_cast<uInt>(out.size())};
  require_success(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0) == Z_OK);
  require_success(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK);
  return out.substr(0, stream.total_out);
}

std::string bzip2(std::string_view bytes) {
  std::string out = room_to_compress(bytes);
  auto size = static_cast<unsigned>(out.size());
  require_success(BZ2_bzBuffToBuffCompress(out.data(), &size, const_cast<char*>(bytes.data()),
                                           bytes.size(), 1, 0, 0) == BZ_OK);
  return out.substr(0, size);
}

std::string xz(std::string_view bytes, bool checksum) {
  std::string out = room_to_compress(bytes);
  std::size_t size = 0;
  require_success(lzma_easy_buffer_encode(0, checksum ? LZMA_CHECK_CRC64 : LZMA_CHECK_NONE, nullptr,
                                          reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                          bytes.size(), reinterpret_cast<std::uint8_t*>(out.data()),
                                          &size, out.size()) == LZMA_OK);
  return out.substr(0, size);
}

std::string zstd(std::string_view bytes, bool checksum) {
  std::string out = room_to_compress(bytes);
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, checksum ? 1 : 0);
  const std::size_t size =
      ZSTD_compress2(context, out.data(), out.size(), bytes.data(), bytes.size());
  ZSTD_freeCCtx(context);
  require_success(ZSTD_isError(size) == 0);
  return out.substr(0, size);
}

std::string zip(const std::vector<ZipMember>& members) {
  const TempDir folder;
  zip_t* archive = zip_open((folder / "a.zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes, deflated] : members) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive, name.c_str(), source, 0);
    require_success(
        zip_set_file_compression(archive, index, deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0) == 0);
  }
  require_success(zip_close(archive) == 0);
  return read_file(folder / "a.zip");
}

}  // namespace w2v::test
