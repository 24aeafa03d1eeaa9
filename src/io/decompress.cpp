#include "io/decompress.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <new>
#include <optional>

#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::size_t signature_size = 10;
constexpr int largest_window_log = 31;  // what `zstd --long=31` needs

/// What one call into a library did.
struct Step {
  enum Outcome { going, member_ended, corrupt, needs_memory };
  std::size_t consumed;
  std::size_t produced;
  Outcome outcome;
};

void require_memory(bool allocated) {
  if (!allocated) throw std::bad_alloc();
}

// Each of these decodes one member, and is made from that member's first bytes.

struct GzipMember {
  static constexpr std::string_view format = "gzip";
  static bool starts(std::string_view head) { return head.starts_with("\x1f\x8b"); }

  explicit GzipMember(std::string_view /*head*/) {
    require_memory(inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK);
  }
  ~GzipMember() { inflateEnd(&stream); }
  bool has_checksum() const { return true; }

  Step step(std::string_view in, std::span<char> out) {
    stream.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream.avail_in = in.size();
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = out.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    return {in.size() - stream.avail_in, out.size() - stream.avail_out,
            status == Z_OK || status == Z_BUF_ERROR ? Step::going
            : status == Z_STREAM_END                ? Step::member_ended
            : status == Z_MEM_ERROR                 ? Step::needs_memory
                                                    : Step::corrupt};
  }

  z_stream stream{};
};

struct ZstdMember {
  static constexpr std::string_view format = "zstd";
  static bool starts(std::string_view head) {
    return head.starts_with("\x28\xb5\x2f\xfd") || is_skippable(head);
  }
  static bool is_skippable(std::string_view head) {  // pzstd starts with such a frame
    return head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
  }

  explicit ZstdMember(std::string_view head)
      : checked(is_skippable(head) || (head.size() > 4 && (head[4] & 0x04) != 0)) {
    require_memory(context != nullptr);
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, largest_window_log);
  }
  ~ZstdMember() { ZSTD_freeDCtx(context); }
  bool has_checksum() const { return checked; }

  Step step(std::string_view in, std::span<char> out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context, &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
      return {0, 0, Step::needs_memory};
    }
    if (ZSTD_isError(status) != 0) return {0, 0, Step::corrupt};
    return {from.pos, to.pos, status == 0 ? Step::member_ended : Step::going};
  }

  bool checked;
  ZSTD_DCtx* context = ZSTD_createDCtx();
};

/// Any number of members end to end, as `cat` and parallel compressors make them.
template <class Member>
class Members final : public Decompressor {
 public:
  Members(Lookahead& input, std::string name) : input_(input), name_(std::move(name)) {}

  std::size_t read(std::span<char> buffer) override {
    while (member_ || start_member()) {
      const std::string_view in = input_.peek();
      const Step step = member_->step(in, buffer);
      input_.skip(step.consumed);
      if (step.outcome == Step::needs_memory) {
        throw Error(fmt::format(
            "out of memory while unpacking {}: its {} data needs a larger window than this "
            "process can get; allow it more memory, or unpack the file first",
            name_, Member::format));
      }
      if (step.outcome == Step::corrupt)
        fail("is corrupt", "does not decode or fails its checksum");
      if (step.outcome == Step::member_ended) {
        verified_ = verified_ && member_->has_checksum();
        member_.reset();
      } else if (in.empty() && step.produced == 0) {
        fail("is truncated", "ends too soon");
      }
      if (step.produced > 0) return step.produced;
    }
    return 0;
  }

  bool verified() const override { return verified_; }

 private:
  bool start_member() {
    while (input_.peek().starts_with('\0')) input_.skip(1);  // padding, from tapes
    const std::string_view head = input_.peek(signature_size);
    if (head.empty()) return false;
    if (!Member::starts(head)) fail("is corrupt", "is followed by something else");
    member_.emplace(head);
    return true;
  }

  [[noreturn]] void fail(std::string_view verdict, std::string_view symptom) const {
    throw Error(fmt::format("{} {}: its {} data {}; download or copy it again", name_, verdict,
                            Member::format, symptom));
  }

  Lookahead& input_;
  std::string name_;
  std::optional<Member> member_;
  bool verified_ = true;
};

}  // namespace

std::unique_ptr<Decompressor> open_compressed(Lookahead& input, const std::string& name) {
  const std::string_view head = input.peek(signature_size);
  if (GzipMember::starts(head)) return std::make_unique<Members<GzipMember>>(input, name);
  if (ZstdMember::starts(head)) return std::make_unique<Members<ZstdMember>>(input, name);
  return nullptr;
}

}  // namespace w2v
