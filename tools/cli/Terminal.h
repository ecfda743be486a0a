// Text for people: diagnostics as clang prints them, and the progress bar.
#pragma once

#include "unspill/Finding.h"

#include <llvm/Support/raw_ostream.h>

#include <chrono>

namespace unspill::cli {

enum class Severity { Error, Warning, Remark, Note };
enum class Color { Auto, Always, Never };

/// `Auto`, which holds until this is called, colours a terminal unless NO_COLOR is set.
void setColor(Color color);
/// Prints `text`, within the ANSI style `code` if the stream is coloured.
void printStyled(llvm::raw_ostream &stream, llvm::StringRef code, llvm::StringRef text);

/// Given `source`, the bytes of the message's file, also shows the line and a caret.
void printMessage(llvm::raw_ostream &stream, Severity severity, const Message &message,
                  llvm::StringRef source = {});

/// Spells out control characters and bytes that are not UTF-8, which a terminal might act on.
std::string printable(llvm::StringRef text);
std::string wrapText(llvm::StringRef text, std::size_t width);
/// "1 file", "2 files"
std::string countOf(std::size_t count, const std::string &noun);

/// A bar on standard error, if that is a terminal and the work lasts long enough to need one.
class Progress {
public:
  Progress(std::size_t total, bool wanted);
  ~Progress() { clear(); }
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;

  void show(std::size_t done);
  /// Makes way for other output.
  void clear();

private:
  std::size_t total;
  bool enabled;
  bool visible = false;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace unspill::cli
