#include "device/Build.h"

#include "device/Matching.h"
#include "unspill/Programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <fstream>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

std::string textOf(const Segment &segment, const Files &version) {
  if (segment.path.empty())
    return segment.data;
  std::vector<Piece> pieces = piecesOf(segment.path, contentsIn(version, segment.path));
  if (segment.piece >= pieces.size())
    throw std::runtime_error("'" + shortPath(segment.path) +
                             "' has lost a raw string since it was recorded");
  Piece &piece = pieces[segment.piece];
  if (segment.dropsIncludes)
    for (const Include &line : includesIn(piece.text))
      std::fill(&piece.text[line.begin], &piece.text[line.end], ' ');
  StringRef text = piece.text;
  text.consume_front("\xEF\xBB\xBF");

  // With this, drivers and Oclgrind report places in the files.
  std::string marked;
  llvm::raw_string_ostream out(marked);
  out << "#line " << piece.line << " \"";
  out.write_escaped(shortPath(segment.path)) << "\"\n" << text.rtrim('\0');
  return marked;
}

/// Follows #include lines without a preprocessor, so it may find more than a build reads.
void addHeaders(Build &build, const std::string &text, const fs::path &includer) {
  for (const Include &include : includesIn(text)) {
    std::vector<fs::path> places = {includer};
    for (StringRef option : build.options)
      if (option.consume_front("-I"))
        places.emplace_back(option.str());
    std::error_code unreadable;
    auto place = llvm::find_if(places, [&](const fs::path &directory) {
      return !directory.empty() && fs::is_regular_file(directory / include.name, unreadable);
    });
    if (place == places.end())
      continue;
    if (std::string header = realPath(*place / include.name); build.headers.insert(header).second)
      addHeaders(build, contentsIn({}, header), fs::path(header).parent_path());
  }
}

bool isWithin(const std::string &path, const fs::path &directory) {
  return *fs::path(path).lexically_relative(directory).begin() != "..";
}

} // namespace

Build makeBuild(std::vector<Segment> segments, const BuildOptions &options,
                const std::string &directory) {
  Build build{std::move(segments)};
  auto search = [&](const fs::path &place) {
    if (std::string option = "-I" + realPath(directory / place);
        !llvm::is_contained(build.options, option))
      build.options.push_back(option);
  };
  for (auto option = options.begin(); option != options.end(); ++option)
    if (*option == "-I" && option + 1 != options.end())
      search(*++option);
    else if (*option == "-D" && option + 1 != options.end())
      build.options.push_back("-D" + *++option);
    else if (option->starts_with("-I"))
      search(option->substr(2));
    else
      build.options.push_back(*option);
  for (const Segment &segment : build.segments)
    if (!segment.path.empty() && !includesIn(textOf(segment, {})).empty())
      search(fs::path(segment.path).parent_path());
  for (const Segment &segment : build.segments)
    if (!includesIn(textOf(segment, {})).empty())
      search(".");

  for (const Segment &segment : build.segments)
    addHeaders(build, textOf(segment, {}), {});
  build.files = build.headers;
  for (const Segment &segment : build.segments)
    if (!segment.path.empty())
      build.files.insert(segment.path);
  return build;
}

Build makeBuild(const Program &program, const BuildOptions &options) {
  std::vector<Segment> segments;
  for (const Piece &piece : program.pieces) {
    std::vector<Piece> all = piecesOf(piece.path, contentsIn({}, piece.path));
    auto index = std::ranges::find(all, piece.offset, &Piece::offset) - all.begin();
    segments.push_back(
        {realPath(piece.path), static_cast<std::uint32_t>(index), program.dropsIncludes});
  }
  return makeBuild(std::move(segments), options, ".");
}

std::string describeOptions(const Build &build) {
  return llvm::join(llvm::make_filter_range(
                        build.options, [](StringRef option) { return option.starts_with("-D"); }),
                    " ");
}

Code Assembler::assemble(const Build &build, const Files &version) {
  Code code;
  Files headers;
  for (const std::string &header : build.headers)
    if (auto edited = version.find(header); edited != version.end())
      headers.insert(*edited);
  // No two drivers read quotes and blanks in options alike, so none is given any.
  for (StringRef option : build.options) {
    bool isPlain = option.find_first_of(" \t\"'\\") == StringRef::npos;
    if (option.consume_front("-I")) {
      std::string directory = (headers.empty() ? "" : mirror(headers)) + option.str();
      code.options.push_back("-I" + (isPlain ? directory : linkTo(directory)));
    } else if (!isPlain && option.consume_front("-D")) {
      code.source +=
          "#define " + option.split('=').first.str() + " " + option.split('=').second.str() + "\n";
    } else {
      code.options.push_back(option.str());
    }
  }
  for (const Segment &segment : build.segments)
    code.source += textOf(segment, version) + "\n";
  return code;
}

std::string Assembler::linkTo(const std::string &directory) {
  auto [link, isNew] =
      links.try_emplace(directory, folder.path() + "/link" + std::to_string(links.size()));
  if (isNew)
    fs::create_symlink(directory, link->second);
  return link->second;
}

std::string Assembler::mirror(const Files &headers) {
  auto [known, isNew] =
      mirrors.try_emplace(headers, folder.path() + "/" + std::to_string(mirrors.size()));
  if (!isNew)
    return known->second;
  // Real directories lead down to the headers, and all else in them is a link to the original.
  std::set<fs::path> directories;
  for (const auto &[path, bytes] : headers) {
    fs::create_directories(fs::path(known->second + path).parent_path());
    if (!(std::ofstream(known->second + path, std::ios::binary) << bytes << std::flush))
      throw std::runtime_error("cannot write in " + folder.path());
    for (fs::path place = path; place.has_relative_path();)
      directories.insert(place = place.parent_path());
  }
  std::error_code taken;
  for (const fs::path &directory : directories)
    for (const fs::path &entry :
         fs::directory_iterator(directory, fs::directory_options::skip_permission_denied))
      fs::create_symlink(entry, known->second + entry.string(), taken);
  return known->second;
}

std::string contentsIn(const Files &version, const std::string &path) {
  if (auto edited = version.find(path); edited != version.end())
    return edited->second;
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw std::system_error(buffer.getError(), "cannot read '" + shortPath(path) + "'");
  return (*buffer)->getBuffer().str();
}

std::string realPath(const std::string &path) {
  std::error_code unreadable;
  fs::path real = fs::weakly_canonical(fs::absolute(path), unreadable);
  return unreadable ? fs::absolute(path) : real;
}

std::string shortPath(const std::string &path, const std::string &directory) {
  std::string real = realPath(path), base = realPath(directory);
  return isWithin(real, base) ? fs::path(real).lexically_relative(base).string() : real;
}

} // namespace unspill::device
