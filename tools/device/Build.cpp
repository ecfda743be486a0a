#include "device/Build.h"

#include "device/Matching.h"
#include "device/cuda/CodeOptions.h"
#include "unspill/Programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <fstream>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// Without a byte order mark or CR LF, as the parser has it, so that offsets in it are the same.
std::string plainText(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return llvm::join(llvm::split(text.rtrim('\0'), "\r\n"), "\n");
}

std::string textOf(const Segment &segment, const Files &version) {
  if (segment.path.empty())
    return plainText(segment.data);
  std::vector<Piece> pieces = piecesOf(segment.path, contentsIn(version, segment.path));
  if (segment.piece >= pieces.size())
    throw std::runtime_error("'" + shortPath(segment.path) +
                             "' has lost a raw string since it was recorded");
  Piece &piece = pieces[segment.piece];
  if (segment.dropsIncludes)
    for (const Include &line : includesIn(piece.text))
      std::fill(&piece.text[line.begin], &piece.text[line.end], ' ');

  // With this, drivers and Oclgrind report places in the files.
  std::string marked;
  llvm::raw_string_ostream out(marked);
  out << "#line " << piece.line << " \"";
  out.write_escaped(shortPath(segment.path)) << "\"\n" << plainText(piece.text);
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

std::string includeLine(const std::string &path) { return "#include \"" + path + "\"\n"; }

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
  for (std::size_t at = 0; at < options.size(); ++at) {
    std::string value;
    auto is = [&](StringRef flag) {
      if (!StringRef(options[at]).starts_with(flag))
        return false;
      value = options[at] == flag && at + 1 < options.size() ? options[++at]
                                                             : options[at].substr(flag.size());
      return true;
    };
    if (is("-I") || is("-isystem") || is("-iquote"))
      search(value);
    else if (is("-D"))
      build.options.push_back("-D" + value);
    else if (is("-include") || is("-imacros"))
      build.options.push_back("-include" + realPath(fs::path(directory) / value));
    else
      build.options.push_back(options[at]);
  }
  for (const Segment &segment : build.segments)
    if (!segment.path.empty() && !includesIn(textOf(segment, {})).empty())
      search(fs::path(segment.path).parent_path());
  for (const Segment &segment : build.segments)
    if (!includesIn(textOf(segment, {})).empty())
      search(".");

  for (const Segment &segment : build.segments)
    addHeaders(build, textOf(segment, {}), {});
  for (StringRef option : build.options)
    if (option.consume_front("-include"))
      addHeaders(build, includeLine(option.str()), "/");
  build.files = build.headers;
  for (const Segment &segment : build.segments)
    if (!segment.path.empty())
      build.files.insert(segment.path);
  return build;
}

Build makeBuild(const Program &program, const BuildOptions &options) {
  std::vector<Segment> segments;
  for (const Piece &piece : program.pieces) {
    std::vector<Piece> all;
    if (fs::is_regular_file(piece.path))
      all = piecesOf(piece.path, contentsIn({}, piece.path));
    auto found = llvm::find_if(all, [&](const Piece &other) {
      return other.offset == piece.offset && (piece.editable || other.text == piece.text);
    });
    // Text from a rules file is in no file, and nor is the line end that follows a source.
    if (found == all.end())
      segments.push_back({.data = piece.text});
    else
      segments.push_back({realPath(piece.path), static_cast<std::uint32_t>(found - all.begin()),
                          program.dropsIncludes});
  }
  const bool isOpenCL = program.language == SourceLanguage::OpenCL;
  Build build = makeBuild(std::move(segments),
                          isOpenCL ? options : codeOptions(program.language, options), ".");
  build.language = program.language;
  return build;
}

std::string describeOptions(const Build &build) {
  return llvm::join(llvm::make_filter_range(
                        build.options, [](StringRef option) { return option.starts_with("-D"); }),
                    " ");
}

Code Assembler::assemble(const Build &build, const Files &version) {
  Code code{.language = build.language};
  Files headers;
  for (const std::string &header : build.headers)
    if (auto edited = version.find(header); edited != version.end())
      headers.insert(*edited);
  if (!headers.empty())
    code.mirror = mirror(headers);
  std::string forcedIncludes;
  // No two drivers read quotes and blanks in options alike, so none is given any.
  for (StringRef option : build.options) {
    bool isPlain = option.find_first_of(" \t\"'\\") == StringRef::npos;
    if (option.consume_front("-I")) {
      std::string directory = code.mirror + option.str();
      code.options.push_back("-I" + (isPlain ? directory : linkTo(directory)));
    } else if (option.consume_front("-include")) {
      forcedIncludes += includeLine(code.mirror + option.str());
    } else if (!isPlain && option.consume_front("-D")) {
      code.source +=
          "#define " + option.split('=').first.str() + " " + option.split('=').second.str() + "\n";
    } else {
      code.options.push_back(option.str());
    }
  }
  code.source += forcedIncludes;
  code.origins[0] = "";
  for (const Segment &segment : build.segments) {
    code.origins[code.source.size()] = segment.path;
    code.source += textOf(segment, version) + "\n";
  }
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
      mirrors.try_emplace(headers, realPath(folder.path()) + "/" + std::to_string(mirrors.size()));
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
