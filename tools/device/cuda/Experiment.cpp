#include "device/cuda/Experiment.h"

#include "device/cuda/Symbols.h"
#include "launch/Turns.h"
#include "unspill/Programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace unspill::device {
namespace {

/// A run of an application takes far longer than a launch.
constexpr TurnLimits turnLimits{.usualTurns = 5, .timePerVersion = std::chrono::seconds(3)};

std::string digestOf(const Files &files, const std::string &more) {
  std::string all = more;
  for (const auto &[path, bytes] : files)
    all += path + '\0' + bytes + '\0';
  return llvm::utohexstr(llvm::xxh3_64bits(all));
}

std::string markOf(const WatchedKernel &kernel, const Files &files, bool isUnfused) {
  return std::string(markPrefix) +
         digestOf(files, realPath(kernel.code.path) + (isUnfused ? " unfused" : ""));
}

/// Adds a variable that the launched module has only if it was compiled from this very text. A
/// build command that skips the file, or a run command that starts another copy of the program,
/// would otherwise make any rewrite pass.
std::string withMark(const std::string &path, std::string bytes, const std::string &mark) {
  const std::string lines = llvm::formatv("\n\n#if defined(__CUDACC__) && !defined({0}_guard)\n"
                                          "#define {0}_guard\n"
                                          "static __device__ __attribute__((used)) int {0};\n"
                                          "#endif\n",
                                          mark);
  const std::vector<Piece> pieces = piecesOf(path, bytes);
  for (const Piece &piece : llvm::reverse(pieces))
    if (!piece.terminator.empty() && piece.text.find("__global__") != std::string::npos)
      bytes.insert(piece.offset + piece.text.size(), lines);
  return bytes + lines;
}

} // namespace

Experiment::Experiment(Rerunner &rerunner, std::vector<WatchedKernel> kernels, Files original)
    : kernels(std::move(kernels)), original(std::move(original)), rerunner(rerunner) {}

Version Experiment::versionOf(const Files &files, bool isUnfused) const {
  Version version{files, isUnfused};
  // Unchanged files are written too. That brings those outside the tree into the copy, and rebuilds
  // the includers of a header that the build does not know they depend on.
  for (const WatchedKernel &kernel : kernels)
    for (const std::string &path : kernel.files)
      version.files.try_emplace(path, contentsIn(files, path));
  for (const WatchedKernel &kernel : kernels)
    if (const std::string path = realPath(kernel.code.path); kernel.files.contains(path))
      version.files[path] =
          withMark(path, contentsIn(files, path), markOf(kernel, files, isUnfused));
  return version;
}

Errand Experiment::captureErrand(unsigned index) const {
  Errand errand{.task = captureTask, .label = std::to_string(index)};
  for (const WatchedKernel &kernel : kernels)
    errand.kernels.insert(kernel.name);
  return errand;
}

const ApplicationRun &Experiment::capture(const Files &files, unsigned index, bool isUnfused) {
  return rerunner.run(versionOf(files, isUnfused), captureErrand(index));
}

const ApplicationRun &Experiment::captureOriginal(unsigned index, bool isUnfused) {
  return rerunner.runOriginal(versionOf(original, isUnfused), captureErrand(index));
}

bool Experiment::ranVersion(const Capture &launch, const WatchedKernel &kernel, const Files &files,
                            bool isUnfused) const {
  const std::string mark = markOf(kernel, files, isUnfused);
  return llvm::any_of(launch.marks, [&](llvm::StringRef symbol) { return symbol.contains(mark); });
}

Experiment::Times Experiment::time(const std::string &signature,
                                   const std::vector<Files> &versions) {
  // A run times every kernel, so the same field of versions gets the same runs for each.
  std::string field;
  std::vector<Version> marked;
  for (const Files &files : versions) {
    field += digestOf(files, "") + " ";
    marked.push_back(versionOf(files, /*isUnfused=*/false));
  }
  struct Dropout : std::exception {};
  unsigned samples = 0;
  auto sample = [&](std::size_t index) {
    const ApplicationRun &run =
        rerunner.run(marked[index], {.task = timeTask, .label = field + std::to_string(samples++)});
    Tally total;
    for (const Tally &tally : run.trace.tallies)
      if (readSymbol(tally.symbol).signature == signature) {
        total.launches += tally.launches;
        total.nanoseconds += tally.nanoseconds;
      }
    if (!run.fault.empty() || total.launches == 0)
      throw Dropout();
    return static_cast<double>(total.nanoseconds) * 1e-9 / static_cast<double>(total.launches);
  };
  try {
    return timeInTurns(versions.size(), turnLimits, sample);
  } catch (const Dropout &) {
    return std::nullopt;
  }
}

} // namespace unspill::device
