// The figures of `unspill report`, and the three forms in which they are shown.
#pragma once

#include "launch/Protocol.h"

#include <llvm/Support/raw_ostream.h>

#include <optional>

namespace unspill::device {

/// One compiler's figures for a kernel.
struct Usage {
  std::string compiler;
  Resources before;
  Resources after;
};

struct Measurement {
  double secondsBefore = 0;
  double secondsAfter = 0;
  /// The launches are so short that the speed-up means little.
  bool isTooShort = false;

  double speedUp() const { return secondsBefore / secondsAfter; }
};

struct KernelReport {
  std::string name;
  /// The -D options of its build, if the file has several builds.
  std::string build;
  bool isChanged = false;
  std::vector<Usage> usages;
  /// Summed over its launches.
  std::optional<Measurement> measurement;
  /// Why a changed kernel that has launches was not timed.
  std::string note;
  /// The compiler whose code was timed.
  std::string timedCompiler;
};

struct FileReport {
  std::string path;
  std::string diff;
  std::vector<KernelReport> kernels;
  /// Why there are no kernels, if there are none.
  std::string note;
  SourceLanguage language = SourceLanguage::OpenCL;
};

struct Report {
  /// The device that gave the times; empty if there was none.
  std::string device;
  std::vector<FileReport> files;
};

void printTable(const Report &report, llvm::raw_ostream &out);
void printJson(const Report &report, llvm::raw_ostream &out);
/// One page that needs no other file and runs no script.
void printPage(const Report &report, llvm::raw_ostream &out);

/// The columns that the table and the page share.
struct Column {
  std::string_view title;
  std::string_view key;
  std::int64_t Resources::*figure;
  bool moreIsBetter = false;
};

inline constexpr Column columns[] = {{"scratch bytes", "scratchBytes", &Resources::scratchBytes},
                                     {"registers", "registers", &Resources::registers},
                                     {"__local bytes", "localBytes", &Resources::localBytes},
                                     {"occupancy", "occupancy", &Resources::occupancy, true}};

/// In the words of the file's language.
std::string_view titleOf(const Column &column, const FileReport &file);
/// "804 -> 0", or one side alone if both are the same.
std::string describeChange(const Usage &usage, const Column &column, std::string_view arrow);
std::string describeScratch(const Usage &usage, std::string_view arrow);
/// What the figures of a file leave unsaid: why some are unknown, and what was not timed.
std::vector<std::string> footnotesOf(const FileReport &file);

} // namespace unspill::device
