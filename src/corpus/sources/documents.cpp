#include "corpus/sources/documents.hpp"

#include "base/option_table.hpp"
#include "base/os/file.hpp"
#include "io/file_list.hpp"
#include "io/text_stream.hpp"
#include "io/unpack.hpp"

namespace w2v {
namespace {

/// A file whose reading counts as progress, and can be stopped.
class WatchedFile final : public ByteStream {
 public:
  WatchedFile(const std::filesystem::path& path, Supervisor& supervisor, std::stop_token stop)
      : file_(path), supervisor_(supervisor), stop_(std::move(stop)) {}

  std::string name() const { return file_.path(); }

  std::size_t read(std::span<char> buffer) override { return advance(file_.read(buffer, stop_)); }

  std::optional<SeekableBytes> seekable() {
    if (!file_.size()) return std::nullopt;
    return SeekableBytes{
        *file_.size(), [this](std::uint64_t offset, std::span<char> buffer) {
          throw_if_stopped(stop_);
          return advance(read_at(file_.descriptor(), offset, buffer, file_.path()));
        }};
  }

 private:
  std::size_t advance(std::size_t bytes) {
    supervisor_.advance(0, bytes);
    return bytes;
  }

  InputFile file_;
  Supervisor& supervisor_;
  std::stop_token stop_;
};

bool expects_records(const Options& options) {
  const CorpusFormat format = format_of(options);
  return format == CorpusFormat::automatic ? !options.field.empty() : format != CorpusFormat::text;
}

}  // namespace

void visit_documents(Reading& reading, std::size_t file, const std::stop_token& stop,
                     const DocumentVisitor& visit) {
  const std::filesystem::path& path = reading.source.files[file];
  const bool in_folder = !reading.source.named.contains(path);
  Place place{.file = file};
  const auto skip = [&](const Unreadable& why) {
    reading.diagnostics.add_unreadable(place, why.what());
    ++place.chunk;
  };
  const auto read_member = [&](const Member& member, Lookahead& bytes) {
    const bool is_notice =
        member.path.empty() ? in_folder && is_notice_name(path) : is_notice_name(member.path);
    if (is_notice && expects_records(reading.options)) return;
    TextStream stream(bytes, reading.options.encoding, member.name);
    if (stream.text().peek().empty()) return;
    Document document{member.name, stream.encoding(), place};
    if (stream.encoding().empty()) document.offset = stream.mark_size();
    place.chunk += visit(document, stream.text());
    if (!is_notice) reading.diagnostics.add_readable();
  };

  WatchedFile bytes(path, reading.supervisor, stop);
  const std::optional<SeekableBytes> seekable = bytes.seekable();
  try {
    if (Unpacker{read_member, skip, stop}.unpack(bytes, seekable ? &*seekable : nullptr,
                                                 {bytes.name()})) {
      reading.diagnostics.add_verified(bytes.name());
    }
  } catch (const Unreadable& why) {
    if (!in_folder) throw;
    skip(why);
  }
}

}  // namespace w2v
