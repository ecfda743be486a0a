#include "Commands.h"
#include "Jobs.h"
#include "Terminal.h"
#include "WriteFiles.h"
#include "device/RecordedRules.h"
#include "device/RecordingFolder.h"
#include "engine/Relocation.h"
#include "launch/Encoding.h"
#include "launch/Errors.h"
#include "unspill/Programs.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;
using namespace device;

const fs::path folder = ".unspill";

/// A larger argument is the data of the program, not a source.
constexpr std::uintmax_t largestArgument = 4 << 20;

// As a shell has them.
constexpr int cannotExecute = 126;
constexpr int notFound = 127;

struct Caps {
  unsigned launchMegabytes = 256;
  unsigned totalMegabytes = 2048;
};

void warn(const std::string &text) { printMessage(llvm::errs(), Severity::Warning, {{}, text}); }

volatile std::sig_atomic_t recordedChild = 0;

/// Returns the status as waitpid gives it.
int runRecorded(const std::vector<std::string> &command, const std::string &data,
                const Caps &caps) {
  std::string layers = installedFile("lib/libunspill-recorder.so");
  if (const char *others = std::getenv("OPENCL_LAYERS"); others && *others)
    layers = others + (":" + layers);
  auto bytes = [](std::uint64_t megabytes) { return std::to_string(megabytes << 20); };
  recordedChild = start({command,
                         {{"OPENCL_LAYERS", layers},
                          {folderVariable, data},
                          {launchCapVariable, bytes(caps.launchMegabytes)},
                          {totalCapVariable, bytes(caps.totalMegabytes)},
                          // PyOpenCL would load binaries from its cache, which have no source.
                          {"PYOPENCL_NO_CACHE", "1"}}});
  // The terminal's signals reach the program by themselves, and what it has done is still saved.
  for (int signal : {SIGINT, SIGQUIT})
    std::signal(signal, SIG_IGN);
  for (int signal : {SIGTERM, SIGHUP})
    std::signal(signal, [](int received) { kill(recordedChild, received); });
  int status = waitFor(recordedChild);
  for (int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP})
    std::signal(signal, SIG_DFL);
  return status;
}

/// The files that a source may have come from, the likeliest first: the program's arguments, the
/// tree, and the directories that it includes from.
std::vector<std::string> candidateFiles(const std::vector<std::string> &command,
                                        const std::vector<RecordedBuild> &builds) {
  Options search{.paths = {"."}};
  std::vector<std::string> files;
  std::error_code missing;
  for (const std::string &word : llvm::drop_begin(command))
    if (fs::is_regular_file(word, missing) && fs::file_size(word, missing) <= largestArgument)
      files.push_back(word);
  std::size_t named = files.size();
  std::set<fs::path> included;
  for (const RecordedBuild &build : builds)
    for (llvm::StringRef option : restoreBuild(build, "", ".").options)
      if (option.consume_front("-I") && included.insert(option.str()).second)
        for (const fs::directory_entry &entry : fs::directory_iterator(option.str(), missing))
          if (isKernelFile(entry.path().native()))
            search.paths.push_back(entry.path());
  Sources sources;
  for (const SourceFile *file : planJobs(search, sources).inputs)
    if (file->problem.empty())
      files.push_back(file->realPath);
  std::stable_partition(files.begin() + static_cast<std::ptrdiff_t>(named), files.end(),
                        [&](const std::string &path) {
                          return included.contains(fs::path(path).parent_path()) &&
                                 fs::path(shortPath(path)).is_relative();
                        });
  return files;
}

void summarize(const Recording &recording, const std::string &suggested) {
  std::set<std::string> kernels, obstacles;
  std::size_t launches = 0, unmatched = 0;
  for (const RecordedBuild &build : recording.builds) {
    unmatched +=
        llvm::all_of(build.segments, [](const Segment &segment) { return segment.path.empty(); });
    for (const Launch &launch : build.launches) {
      kernels.insert(launch.kernel);
      launches += launch.obstacle.empty();
      if (!launch.obstacle.empty())
        obstacles.insert("a launch of '" + launch.kernel +
                         "' cannot be verified: " + launch.obstacle);
    }
  }
  llvm::for_each(obstacles, warn);
  if (unmatched > 0)
    warn("no file here holds the source of " + countOf(unmatched, "build") +
         "; for a kernel that is missing, record from a directory that has it");
  llvm::errs() << "unspill: recorded " << countOf(recording.builds.size(), "build") << " from "
               << countOf(recording.files.size(), "file") << ", and "
               << countOf(launches, "snapshot") << " of " << countOf(kernels.size(), "kernel")
               << ", in .unspill/\n";
  if (!suggested.empty())
    llvm::errs() << "unspill: one run promises nothing. If the host ALWAYS launches as below, say "
                    "so in .unspill.yaml to allow faster code:\n"
                 << suggested;
}

void save(const std::vector<std::string> &command, const std::string &data) {
  Events events = readEvents(data);
  if (!events.layerWasLoaded)
    return warn("nothing was recorded: the program did not use OpenCL, or its libOpenCL.so.1 has "
                "no layers, like the one that comes with CUDA. Put the directory of ocl-icd 2.3 or "
                "later (Debian: ocl-icd-libopencl1) first in LD_LIBRARY_PATH, or state the "
                "launches in .unspill.yaml");
  if (events.programsWithoutSource > 0)
    warn("the source of " + countOf(events.programsWithoutSource, "program") +
         " was not seen; if the application caches binaries, clear that cache and record again");
  if (events.builds.empty())
    return warn("nothing was recorded: the program built no OpenCL source; check that it has "
                "OpenCL turned on and finds a device");

  Recording recording = makeRecording(events.builds, candidateFiles(command, events.builds), data);
  RecordedRules rules = rulesOf(recording, data);
  // The rules file is what makes a recording count, so it goes first and comes last.
  fs::remove(folder / "rules.yaml");
  fs::remove_all(folder / "data");
  fs::rename(data, folder / "data");
  writeOutput(folder / "recording.json", toJson(recording));
  writeOutput(folder / recordedRootFile, realPath(".") + "\n");
  writeOutput(folder / "rules.yaml", rules.observed);
  summarize(recording, rules.suggested);
}

int record(const std::vector<std::string> &command, const Caps &caps) {
  if (fs::create_directory(folder))
    fs::permissions(folder, fs::perms::owner_all);
  writeOutput(folder / ".gitignore", "# The recording holds your application's data.\n*\n");
  int status = 0;
  {
    TemporaryFolder data(folder);
    fs::create_directory(fs::path(data.path()) / draftsFolder);
    try {
      status = runRecorded(command, data.path(), caps);
    } catch (const std::system_error &error) {
      printMessage(llvm::errs(), Severity::Error, {{}, explain(error)});
      return error.code() == std::errc::no_such_file_or_directory ? notFound : cannotExecute;
    }
    try {
      save(command, data.path());
    } catch (const std::exception &error) {
      printMessage(llvm::errs(), Severity::Error,
                   {{}, "the recording was not saved: " + explain(error)});
      if (status == 0)
        return Failure;
    }
  }
  if (WIFEXITED(status))
    return WEXITSTATUS(status);
  // A core of ours would replace the program's.
  rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

} // namespace

Command recordCommand() {
  auto caps = std::make_shared<Caps>();
  auto cap = [](const std::string &name, const std::string &help, unsigned &megabytes) {
    return Option{name, "MB", help + " Default: " + std::to_string(megabytes) + ".",
                  [name, &megabytes](const std::string &text) {
                    megabytes = optionValue(name, text).asUnsigned();
                  }};
  };
  return {.name = "record",
          .operands = "-- PROGRAM ARGS...",
          .summary = "Learn builds and launches from a run of the real application.",
          .examples = {"unspill record -- ./denoise photo.tif",
                       "unspill record --max-launch-mb 1024 -- python3 reconstruct.py"},
          .options = {cap("--max-launch-mb", "Take no snapshot of a launch with more memory.",
                          caps->launchMegabytes),
                      cap("--max-total-mb", "The most that each process's snapshots may hold.",
                          caps->totalMegabytes)},
          .run = [caps](const Arguments &arguments) {
            if (arguments.trailing.empty() || !arguments.operands.empty())
              throw std::runtime_error(
                  "name the program after '--', as in 'unspill record -- ./app input.dat'");
            return record(arguments.trailing, *caps);
          }};
}

} // namespace unspill::cli
