#include "Commands.h"
#include "Jobs.h"
#include "Terminal.h"
#include "WriteFiles.h"
#include "device/RecordedRules.h"
#include "device/RecordingFolder.h"
#include "device/cuda/RecordedApplication.h"
#include "device/cuda/Toolkit.h"
#include "engine/Relocation.h"
#include "launch/Channel.h"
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

struct RecordOptions {
  unsigned launchMegabytes = 256;
  unsigned totalMegabytes = 2048;
  std::string build;
};

void warn(const std::string &text) { printMessage(llvm::errs(), Severity::Warning, {{}, text}); }

volatile std::sig_atomic_t recordedChild = 0;

/// Notes in `application` how the run ended.
void runRecorded(Application &application, const std::string &data, bool watchesCuda) {
  std::string layers = installedFile("lib/libunspill-recorder.so");
  if (const char *others = std::getenv("OPENCL_LAYERS"); others && *others)
    layers = others + (":" + layers);
  Spawn spawn{application.command,
              {{"OPENCL_LAYERS", layers},
               {folderVariable, data},
               {launchCapVariable, std::to_string(application.launchCap)},
               {totalCapVariable, std::to_string(application.totalCap)},
               // PyOpenCL would load binaries from its cache, which have no source.
               {"PYOPENCL_NO_CACHE", "1"}}};
  if (watchesCuda)
    spawn.environment.merge(injectionEnvironment(observeTask));
  const Clock::time_point begin = Clock::now();
  recordedChild = start(spawn);
  // The terminal's signals reach the program by themselves, and what it has done is still saved.
  for (int signal : {SIGINT, SIGQUIT})
    std::signal(signal, SIG_IGN);
  for (int signal : {SIGTERM, SIGHUP})
    std::signal(signal, [](int received) { kill(recordedChild, received); });
  application.status = waitFor(recordedChild);
  application.seconds = Seconds(Clock::now() - begin).count();
  for (int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP})
    std::signal(signal, SIG_DFL);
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

void summarize(const Recording &recording) {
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
}

void summarize(const Application &application, const Sightings &sightings) {
  std::set<std::string> kernels;
  for (const auto &[path, kernel] : llvm::make_first_range(sightings))
    kernels.insert(kernel);
  llvm::errs() << "unspill: recorded the command and the launch sizes of "
               << countOf(kernels.size(), "CUDA kernel") << ", in .unspill/\n";
  if (application.status != 0)
    warn("the program " + describeEnd(application.status, {}) +
         "; 'verify' and 'tune' will expect it to end in the same way");
}

/// For a run in which no kernel was seen.
std::string whyNothing(const Events &events, const Trace &trace, bool hasCudaSources) {
  if (events.layerWasLoaded)
    return "the program built no OpenCL source; check that it has OpenCL turned on and finds a "
           "device";
  if (!trace.problem.empty())
    return trace.problem;
  if (!trace.observations.empty())
    return "no file here names a CUDA kernel that the program launched; record from a directory "
           "that has its sources";
  if (trace.hasStarted)
    return "the program launched no CUDA kernel; check that it finds a GPU";
  if (hasCudaSources)
    return "the program " + whyCudaDidNotStart() + "; no use of OpenCL was seen either";
  return "the program did not use OpenCL, or its libOpenCL.so.1 has no layers, like the one that "
         "comes with CUDA. Put the directory of ocl-icd 2.3 or later (Debian: ocl-icd-libopencl1) "
         "first in LD_LIBRARY_PATH, or state the launches in .unspill.yaml. Record a CUDA "
         "application from a directory that has its sources";
}

void save(Application application, const Files &cudaSources, const std::string &data) {
  Events events = readEvents(data);
  const Trace trace = takeTrace(data);
  const Sightings cudaKernels = sightingsOf(trace.observations, cudaSources);
  if (events.programsWithoutSource > 0)
    warn("the source of " + countOf(events.programsWithoutSource, "program") +
         " was not seen; if the application caches binaries, clear that cache and record again");
  if (events.builds.empty() && cudaKernels.empty())
    return warn("nothing was recorded: " + whyNothing(events, trace, !cudaSources.empty()));

  Recording recording;
  if (!events.builds.empty())
    recording =
        makeRecording(events.builds, candidateFiles(application.command, events.builds), data);
  if (!cudaKernels.empty())
    for (const auto &[path, bytes] : cudaSources)
      recording.files.push_back({path, storeData(data, bytes, ".txt")});
  application.observations = trace.observations;
  RecordedRules rules = rulesOf(recording, data, cudaKernels);
  // The rules file is what makes a recording count, so it goes first and comes last.
  fs::remove(folder / "rules.yaml");
  fs::remove_all(folder / "data");
  fs::rename(data, folder / "data");
  writeOutput(folder / "recording.json", toJson(recording));
  if (cudaKernels.empty())
    fs::remove(folder / applicationFile);
  else
    writeOutput(folder / applicationFile, toJson(application));
  writeOutput(folder / recordedRootFile, realPath(".") + "\n");
  writeOutput(folder / "rules.yaml", rules.observed);

  if (!events.builds.empty())
    summarize(recording);
  if (!cudaKernels.empty())
    summarize(application, cudaKernels);
  if (!rules.suggested.empty())
    llvm::errs() << "unspill: one run promises nothing. If the host ALWAYS launches as below, say "
                    "so in .unspill.yaml to allow faster code:\n"
                 << rules.suggested;
}

int record(const std::vector<std::string> &command, const RecordOptions &options) {
  if (fs::create_directory(folder))
    fs::permissions(folder, fs::perms::owner_all);
  writeOutput(folder / ".gitignore", "# The recording holds your application's data.\n*\n");
  Application application{.command = command,
                          .build = options.build,
                          .launchCap = std::uint64_t{options.launchMegabytes} << 20,
                          .totalCap = std::uint64_t{options.totalMegabytes} << 20};
  const int &status = application.status;
  {
    // NVIDIA's OpenCL driver would load the injection library too, so it is kept from projects that
    // have no CUDA.
    const Files cudaSources = cudaSourcesHere();
    TemporaryFolder data(folder);
    fs::create_directory(fs::path(data.path()) / draftsFolder);
    try {
      runRecorded(application, data.path(), !cudaSources.empty());
    } catch (const std::system_error &error) {
      printMessage(llvm::errs(), Severity::Error, {{}, explain(error)});
      return error.code() == std::errc::no_such_file_or_directory ? notFound : cannotExecute;
    }
    try {
      save(application, cudaSources, data.path());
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
  auto options = std::make_shared<RecordOptions>();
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
                       "unspill record --max-launch-mb 1024 -- python3 reconstruct.py",
                       "unspill record --build make -- ./cuda-app 1000"},
          .options = {cap("--max-launch-mb", "Take no snapshot of a launch with more memory.",
                          options->launchMegabytes),
                      cap("--max-total-mb", "The most that each process's snapshots may hold.",
                          options->totalMegabytes),
                      Option{"--build", "COMMAND",
                             "Note how a CUDA application is built, so that later commands need no "
                             "--build. It is not run now.",
                             [options](const std::string &text) { options->build = text; }}},
          .run = [options](const Arguments &arguments) {
            if (arguments.trailing.empty() || !arguments.operands.empty())
              throw std::runtime_error(
                  "name the program after '--', as in 'unspill record -- ./app input.dat'");
            return record(arguments.trailing, *options);
          }};
}

} // namespace unspill::cli
