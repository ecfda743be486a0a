#include "Terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace unspill::cli {
namespace {

Color colorChoice = Color::Auto;

bool colored(llvm::raw_ostream &stream) {
  if (colorChoice != Color::Auto)
    return colorChoice == Color::Always;
  return llvm::StringRef(std::getenv("NO_COLOR")).empty() && stream.has_colors();
}

void printSourceLine(llvm::raw_ostream &stream, const Location &location, llvm::StringRef source) {
  // Generated kernels have lines of many kilobytes.
  constexpr std::size_t context = 120;
  if (location.column == 0 || location.offset > source.size() ||
      location.column - 1 > location.offset)
    return;
  llvm::StringRef before =
      source.substr(location.offset - (location.column - 1), location.column - 1);
  llvm::StringRef after =
      source.substr(location.offset).take_until([](char c) { return c == '\n' || c == '\r'; });
  before.consume_front("\xEF\xBB\xBF");
  std::string left = (before.size() > context ? "..." : "") + printable(before.take_back(context));
  std::string right = printable(after.take_front(context)) + (after.size() > context ? "..." : "");

  std::string indent;
  for (llvm::StringRef run : llvm::split(left, '\t'))
    indent.append(std::max(0, llvm::sys::unicode::columnWidthUTF8(run)), ' ').append("\t");
  indent.pop_back();
  std::string number = std::to_string(location.line);
  std::size_t gutter = std::max<std::size_t>(5, number.size());
  stream.indent(gutter - number.size()) << number << " | " << left << right << '\n';
  stream.indent(gutter) << " | " << indent;
  printStyled(stream, "1;32", "^");
  stream << '\n';
}

} // namespace

void setColor(Color color) { colorChoice = color; }

void printStyled(llvm::raw_ostream &stream, llvm::StringRef code, llvm::StringRef text) {
  if (colored(stream))
    stream << "\033[" << code << 'm' << text << "\033[0m";
  else
    stream << text;
}

void printMessage(llvm::raw_ostream &stream, Severity severity, const Message &message,
                  llvm::StringRef source) {
  static constexpr std::pair<const char *, const char *> labels[] = {
      {"1;31", "error: "}, {"1;35", "warning: "}, {"1;34", "remark: "}, {"1;36", "note: "}};
  const Location &location = message.location;
  std::string place = location.path.empty() ? "unspill" : printable(location.path);
  if (location.line != 0)
    place += ":" + std::to_string(location.line) + ":" + std::to_string(location.column);
  printStyled(stream, "1", place + ": ");
  auto [code, label] = labels[int(severity)];
  printStyled(stream, code, label);
  for (llvm::StringRef line : llvm::split(message.text, '\n')) {
    printStyled(stream, severity == Severity::Note ? "0" : "1", printable(line));
    stream << '\n';
  }
  if (!source.empty())
    printSourceLine(stream, location, source);
}

std::string printable(llvm::StringRef text) {
  std::string result;
  while (!text.empty()) {
    llvm::StringRef character = text.take_front(llvm::getNumBytesForUTF8(text.front()));
    if (character == "\t" ||
        (character.size() == 1 ? llvm::isPrint(character.front())
                               : llvm::sys::unicode::columnWidthUTF8(character) >= 0)) {
      result += character;
    } else {
      character = character.take_front();
      result += "<" + llvm::toHex(character) + ">";
    }
    text = text.drop_front(character.size());
  }
  return result;
}

std::string wrapText(llvm::StringRef text, std::size_t width) {
  std::string result;
  std::size_t lineStart = 0;
  for (llvm::StringRef word : llvm::split(text, ' ')) {
    if (!result.empty() && result.size() - lineStart + 1 + word.size() > width) {
      result += '\n';
      lineStart = result.size();
    } else if (!result.empty()) {
      result += ' ';
    }
    result += word;
  }
  return result;
}

std::string countOf(std::size_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

Progress::Progress(std::size_t total, bool wanted)
    : total(total), enabled(wanted && total > 1 && llvm::errs().is_displayed() &&
                            llvm::StringRef(std::getenv("TERM")) != "dumb") {}

void Progress::show(std::size_t done) {
  constexpr std::size_t width = 30;
  if (!enabled || std::chrono::steady_clock::now() - start < std::chrono::milliseconds(200))
    return;
  std::size_t filled = done * width / total;
  llvm::errs() << "\r[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
                      std::to_string(done) + "/" + std::to_string(total);
  visible = true;
}

void Progress::clear() {
  if (visible)
    llvm::errs() << "\r\033[K";
  visible = false;
}

} // namespace unspill::cli
