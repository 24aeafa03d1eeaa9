#include "io/zip.hpp"

#include <fmt/format.h>
#include <zip.h>
#include <zlib.h>

#include <exception>
#include <filesystem>

#include "io/file_list.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

bool is_link_member(zip_t* archive, std::uint64_t index) {
  constexpr std::uint32_t type_bits = 0170000;  // of a Unix mode, in the attributes' upper half
  constexpr std::uint32_t symbolic_link = 0120000;
  std::uint32_t attributes = 0;
  zip_file_get_external_attributes(archive, index, 0, nullptr, &attributes);
  return (attributes >> 16 & type_bits) == symbolic_link;
}

bool is_wanted_member(const std::filesystem::path& path) {
  return path.has_filename() && std::none_of(path.begin(), path.end(), is_hidden_name);
}

std::string zip_method_name(int method) {
  if (method == ZIP_CM_DEFLATE64) return "Deflate64";
  if (method == ZIP_CM_LZMA) return "LZMA";
  return fmt::format("method {}", method);
}

/// Want of memory is no fault of the file.
void require_zip_memory(const zip_error_t* error) {
  const int code = zip_error_code_zip(error);
  if (code == ZIP_ER_MEMORY ||
      (code == ZIP_ER_ZLIB && zip_error_code_system(error) == Z_MEM_ERROR)) {
    throw std::bad_alloc();
  }
}

}  // namespace

/// Lets libzip read SeekableBytes.
struct ZipReader::Source {
  explicit Source(SeekableBytes input) : bytes(std::move(input)) { zip_error_init(&error); }

  static zip_int64_t call(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Source& source = *static_cast<Source*>(self);
    try {
      return source.answer(data, size, command);
    } catch (...) {
      source.failure = std::current_exception();
      zip_error_set(&source.error, ZIP_ER_READ, 0);
      return -1;
    }
  }

  zip_int64_t answer(void* data, std::uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_READ:
        size =
            bytes.read(position, {static_cast<char*>(data), std::min(size, bytes.size - position)});
        position += size;
        return size;
      case ZIP_SOURCE_SEEK: {
        const auto target =
            zip_source_seek_compute_offset(position, bytes.size, data, size, &error);
        if (target < 0) return -1;
        position = target;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return position;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = bytes.size;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error, data, size);
      default:  // opening, closing and freeing
        return 0;
    }
  }

  SeekableBytes bytes;
  std::uint64_t position = 0;
  zip_error_t error{};
  std::exception_ptr failure;  // kept while libzip, which is C, is on the stack
};

bool ZipReader::starts(std::string_view head) {  // a member, an empty archive, or a split one
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6") || head.starts_with("PK\7\10");
}

ZipReader::ZipReader(SeekableBytes bytes, std::string name)
    : name_(std::move(name)),
      source_(std::make_unique<Source>(std::move(bytes))),
      archive_(nullptr, zip_discard),
      member_(nullptr, zip_fclose) {
  zip_source_t* source = zip_source_function_create(Source::call, source_.get(), nullptr);
  if (source == nullptr) throw std::bad_alloc();
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &source_->error));
  if (!archive_) {
    zip_source_free(source);
    require_zip_memory(&source_->error);
    fail("the directory at its end is missing or damaged");
  }
}

ZipReader::~ZipReader() = default;

std::optional<std::string> ZipReader::next_member() {
  while (next_index_ < zip_get_num_entries(archive_.get(), 0)) {
    const std::uint64_t index = next_index_++;
    const char* name = zip_get_name(archive_.get(), index, 0);
    if (name == nullptr) fail("its directory is damaged");
    member_name_ = name;
    std::replace(member_name_.begin(), member_name_.end(), '\\', '/');  // from some Windows tools
    if (is_wanted_member(member_name_) && !is_link_member(archive_.get(), index)) {
      open_member(index);
      return member_name_;
    }
  }
  return std::nullopt;
}

void ZipReader::open_member(std::uint64_t index) {
  zip_stat_t status;
  if (zip_stat_index(archive_.get(), index, 0, &status) != 0) fail("its directory is damaged");
  if (status.encryption_method != ZIP_EM_NONE) {
    throw Error(name_ + " is an encrypted zip; unpack it with its password first");
  }
  if (member_name_ == "[Content_Types].xml" || member_name_ == "mimetype") {
    throw Error(name_ + " is an office document or e-book, not text; save it as plain text first");
  }
  if (zip_compression_method_supported(status.comp_method, 0) == 0) {
    throw Error(fmt::format("{} is a zip compressed with {}, not Deflate; unpack it first", name_,
                            zip_method_name(status.comp_method)));
  }
  member_.reset(zip_fopen_index(archive_.get(), index, 0));
  if (!member_) {
    require_zip_memory(zip_get_error(archive_.get()));
    fail(member_name_ + " has a damaged header");
  }
  member_bytes_left_ = status.size;
}

std::size_t ZipReader::read(std::span<char> buffer) {
  if (!member_) return 0;
  const zip_int64_t count = zip_fread(member_.get(), buffer.data(), buffer.size());
  if (count < 0) {
    require_zip_memory(zip_file_get_error(member_.get()));
    fail(member_name_ + " does not decode or fails its CRC checksum");
  }
  member_bytes_left_ -= count;
  if (count == 0) {
    if (member_bytes_left_ != 0) fail(member_name_ + " does not have its stated size");
    member_.reset();
  }
  return count;
}

void ZipReader::fail(std::string_view symptom) const {
  if (source_->failure) std::rethrow_exception(source_->failure);
  throw Error(fmt::format("{} is a truncated or corrupt zip: {}; download or copy it again", name_,
                          symptom));
}

}  // namespace w2v
