#include "device/cuda/Rerunner.h"

#include "device/cuda/Toolkit.h"

#include <llvm/ADT/StringExtras.h>

#include <sys/wait.h>
#include <unistd.h>

namespace unspill::device {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// As a shell has it.
constexpr int notFound = 127;

std::string buildCommandOf(const RecordedApplication &application, const TrialOptions &options) {
  if (options.buildCommand.empty() && application.build.empty())
    throw std::runtime_error("the kernels of a CUDA application run only in that application; say "
                             "how it is built, as in --build make");
  return options.buildCommand.empty() ? application.build : options.buildCommand;
}

/// What the command names by relative paths that leave its directory.
std::vector<std::string> inputsOutside(const RecordedApplication &application) {
  std::vector<std::string> paths;
  for (StringRef word : application.command) {
    if (word.contains('='))
      word = word.split('=').second;
    const std::string path = realPath(fs::path(application.root) / word.str());
    if (std::error_code unreadable; word.starts_with("../") && fs::exists(path, unreadable))
      paths.push_back(path);
  }
  return paths;
}

bool continuesName(char c) { return llvm::isAlnum(c) || StringRef("._-+").contains(c); }

} // namespace

Rerunner::Rerunner(std::shared_ptr<const RecordedApplication> recorded, TrialOptions given)
    : application(std::move(recorded)), options(std::move(given)),
      buildCommand(buildCommandOf(*application, options)),
      tree(application->root, inputsOutside(*application)), base(tree.save()) {}

std::string Rerunner::redirect(std::string text) const {
  const std::string copy = tree.placeOf(application->root);
  for (std::size_t at = 0; at < text.size(); ++at) {
    // As in "-I/root" and "--out=/root", and not as in "/other/root".
    const StringRef before = StringRef(text).take_front(at);
    if (!before.empty() && continuesName(before.back()) && !before.drop_back().ends_with("-"))
      continue;
    for (const std::string &root : {application->root, application->recordedRoot})
      if (StringRef rest = StringRef(text).substr(at); root.size() > 1 &&
                                                       rest.consume_front(root) &&
                                                       (rest.empty() || !continuesName(rest[0]))) {
        text.replace(at, root.size(), copy);
        at += copy.size() - 1;
        break;
      }
  }
  return text;
}

Spawn Rerunner::inCopy(std::vector<std::string> command) const {
  Spawn spawn{.log = data.path() + "/log", .directory = tree.placeOf(application->root)};
  for (std::string &word : command)
    spawn.arguments.push_back(redirect(std::move(word)));
  for (char **entry = environ; *entry; ++entry)
    if (auto [name, value] = StringRef(*entry).split('='); name != "HOME" && name != "TMPDIR")
      spawn.environment[name.str()] = redirect(value.str());
  spawn.environment["PWD"] = spawn.directory;
  return spawn;
}

std::string Rerunner::lastWords() const {
  std::string line = firstError(contentsIn({}, data.path() + "/log"));
  const std::string top = tree.placeOf("");
  for (std::size_t at = 0; (at = line.find(top, at)) != std::string::npos;)
    line.erase(at, top.size());
  return line.empty() ? "" : ": " + line;
}

const Rerunner::Built &Rerunner::build(const Version &version) {
  if (auto known = builds.find(version); known != builds.end())
    return known->second;
  tree.restore(base);
  for (const auto &[path, bytes] : version.files)
    tree.write(path, bytes);
  Spawn spawn = inCopy({"/bin/sh", "-c", buildCommand});
  if (version.isUnfused)
    spawn.environment["NVCC_APPEND_FLAGS"] += " -fmad=false";
  std::optional<Seconds> limit;
  if (firstBuildTime)
    limit = Seconds(options.timeoutSeconds) + *firstBuildTime * slowestRewrite;
  const Clock::time_point start = Clock::now();
  const std::optional<int> status = runToEnd(spawn, limit);
  if (status != 0) {
    std::string fault = "does not build: '" + buildCommand + "' " + describeEnd(status, limit) +
                        " in a copy of " + application->root + lastWords();
    if (findNvcc().empty())
      fault += "; no nvcc was found, so install the CUDA toolkit";
    return builds[version] = {.fault = fault};
  }
  const Built &built = builds[version] = {tree.save()};
  if (!firstBuildTime) {
    firstBuildTime = Clock::now() - start;
    // A later version may leave out a file that this one has changed.
    for (const std::string &path : llvm::make_first_range(version.files))
      tree.write(path, contentsIn({}, path));
    base = tree.save();
  }
  return built;
}

const ApplicationRun &Rerunner::run(const Version &version, const Errand &errand) {
  const Built &built = build(version);
  if (auto known = runs.find({&built, errand}); known != runs.end())
    return known->second;
  if (!built.fault.empty())
    return runs[{&built, errand}] = {.fault = built.fault};

  tree.restore(built.state);
  // The shell looks for the program on the redirected PATH.
  std::vector<std::string> command = {"/bin/sh", "-c", "exec \"$@\"", "sh"};
  llvm::append_range(command, application->command);
  Spawn spawn = inCopy(command);
  std::map<std::string, std::string> own = injectionEnvironment(errand.task);
  own.insert({{folderVariable, data.path()},
              {launchCapVariable, std::to_string(application->launchCap)},
              {totalCapVariable, std::to_string(application->totalCap)},
              {watchedVariable, llvm::join(errand.kernels, ":")}});
  if (!options.device.empty() && llvm::all_of(options.device, llvm::isDigit))
    own["CUDA_VISIBLE_DEVICES"] = options.device;
  for (const auto &[name, value] : own)
    spawn.environment[name] = value;
  const Seconds limit(options.timeoutSeconds + (application->seconds * slowestRewrite));
  const std::optional<int> status = runToEnd(spawn, limit);

  ApplicationRun result{takeTrace(data.path()), "", /*isBuilt=*/true};
  if (!result.trace.problem.empty())
    throw std::runtime_error("cannot watch the application: " + result.trace.problem);
  if (!result.trace.device.empty())
    device = result.trace.device;
  const bool isMissing = status && WIFEXITED(*status) && WEXITSTATUS(*status) == notFound;
  if (!result.trace.hasStarted && status && !isMissing)
    result.fault = whyCudaDidNotStart() + (status == 0 ? "" : lastWords());
  else if (status != application->status)
    result.fault = describeEnd(status, limit) + (status ? lastWords() : "");
  return runs[{&built, errand}] = std::move(result);
}

const ApplicationRun &Rerunner::runOriginal(const Version &version, const Errand &errand) {
  const ApplicationRun &result = run(version, errand);
  if (!result.fault.empty())
    throw std::runtime_error("the original application " + result.fault);
  return result;
}

} // namespace unspill::device
