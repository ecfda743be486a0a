#include "Patch.h"

#include "Terminal.h"

#include <llvm/ADT/STLExtras.h>

#include <dtl/dtl.hpp>

#include <span>

namespace unspill::cli {
namespace {

constexpr std::size_t contextLines = 3;

struct Line {
  /// ' ', '-' or '+'
  char mark;
  /// With its line ending, if it has one.
  std::string_view text;
};

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::vector<Line> compareLines(std::string_view before, std::string_view after) {
  dtl::Diff<std::string_view> diff(linesOf(before), linesOf(after));
  diff.compose();
  std::vector<Line> lines;
  for (const auto &[text, step] : diff.getSes().getSequence())
    lines.push_back({step.type == dtl::SES_ADD      ? '+'
                     : step.type == dtl::SES_DELETE ? '-'
                                                    : ' ',
                     text});
  // Within each run of changes, what is removed comes first.
  for (auto run = lines.begin(); run != lines.end();) {
    auto end = std::find_if(run, lines.end(), [](const Line &line) { return line.mark == ' '; });
    std::stable_partition(run, end, [](const Line &line) { return line.mark == '-'; });
    run = end == lines.end() ? end : end + 1;
  }
  return lines;
}

std::string headerName(const std::string &path) {
  if (path.find_first_of("\t\n\r\"\\") == std::string::npos)
    // The tab tells where a name with spaces ends.
    return path + (path.find(' ') == std::string::npos ? "" : "\t");
  std::string quoted;
  llvm::raw_string_ostream(quoted).write_escaped(path);
  return '"' + quoted + '"';
}

std::size_t countWithout(std::span<const Line> lines, char mark) {
  return lines.size() - std::ranges::count(lines, mark, &Line::mark);
}

std::string range(std::size_t skipped, std::size_t count) {
  return std::to_string(skipped + (count != 0)) + "," + std::to_string(count);
}

void printLine(llvm::raw_ostream &stream, const Line &line) {
  llvm::StringRef text = line.text;
  bool ended = text.consume_back("\n");
  std::string marked = line.mark + text.str();
  if (line.mark == ' ')
    stream << marked;
  else
    printStyled(stream, line.mark == '+' ? "32" : "31", marked);
  stream << (ended ? "\n" : "\n\\ No newline at end of file\n");
}

} // namespace

void printPatch(llvm::raw_ostream &stream, llvm::StringRef path, llvm::StringRef before,
                llvm::StringRef after) {
  const std::vector<Line> all = compareLines(before, after);
  std::vector<std::pair<std::size_t, std::size_t>> hunks;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].mark == ' ')
      continue;
    std::size_t begin = i - std::min(i, contextLines);
    if (hunks.empty() || hunks.back().second < begin)
      hunks.emplace_back(begin, begin);
    hunks.back().second = std::min(all.size(), i + contextLines + 1);
  }
  if (hunks.empty())
    return;

  printStyled(stream, "1", "--- " + headerName("a/" + path.str()));
  printStyled(stream << '\n', "1", "+++ " + headerName("b/" + path.str()));
  stream << '\n';
  std::size_t done = 0;
  std::size_t oldLine = 0;
  std::size_t newLine = 0;
  for (auto [begin, end] : hunks) {
    std::span<const Line> lines = std::span(all).subspan(begin, end - begin);
    std::size_t oldCount = countWithout(lines, '+');
    std::size_t newCount = countWithout(lines, '-');
    oldLine += begin - done;
    newLine += begin - done;
    printStyled(stream, "36",
                "@@ -" + range(oldLine, oldCount) + " +" + range(newLine, newCount) + " @@");
    stream << '\n';
    for (const Line &line : lines)
      printLine(stream, line);
    oldLine += oldCount;
    newLine += newCount;
    done = end;
  }
}

} // namespace unspill::cli
