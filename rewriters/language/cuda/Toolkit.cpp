#include "language/cuda/Toolkit.h"

#include "language/HostOptions.h"
#include "unspill/Toolkits.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <llvm/ADT/SmallVectorExtras.h>
#include <mutex>

using namespace clang;

namespace unspill {
namespace {

/// The oldest device that every current toolkit builds for, and the newest that Clang knows well.
constexpr unsigned OldestArchitecture = 75, NewestArchitecture = 90;

std::string valueOf(const BuildOptions &plain, StringRef prefix, std::string fallback = {}) {
  for (StringRef option : llvm::reverse(plain))
    if (option.consume_front(prefix))
      return option.str();
  return fallback;
}

/// The folder that has the runtime's header; empty if there is none.
std::string findHeaders(bool isHip, const BuildOptions &plain) {
  std::vector<std::string> roots{valueOf(plain, isHip ? "--rocm-path=" : "--cuda-path=")};
  llvm::append_range(roots, toolkitFolders(isHip ? SourceLanguage::Hip : SourceLanguage::Cuda));
  for (const std::string &root : roots)
    for (const char *folder :
         {"/include", "/targets/x86_64-linux/include", "/targets/sbsa-linux/include"})
      if (!root.empty() &&
          llvm::sys::fs::exists(root + folder + (isHip ? "/hip/hip_runtime.h" : "/cuda_runtime.h")))
        return absolutePath(root + folder);
  return {};
}

/// Clang's driver knows where the host's C++ library is.
std::shared_ptr<const CompilerInvocation> invocationFor(const std::vector<std::string> &arguments) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::shared_ptr<const CompilerInvocation>> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const CompilerInvocation> &invocation = known[arguments];
  if (invocation)
    return invocation;
  DiagnosticOptions options;
  CreateInvocationOptions how;
  how.Diags = llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), options,
                                                           new IgnoringDiagConsumer);
  how.RecoverOnError = true;
  return invocation = createInvocation(
             llvm::map_to_vector(arguments, [](const std::string &word) { return word.c_str(); }),
             how);
}

std::vector<std::string> argumentsFor(bool isHip, const BuildOptions &plain,
                                      const std::string &headers) {
  std::vector<std::string> arguments{
      "/usr/bin/clang++", "-x", isHip ? "hip" : "cuda", "--offload-device-only", "-nogpuinc",
      "-nogpulib", "-nobuiltininc", "-fsyntax-only", "-ferror-limit=0", "-fno-spell-checking",
      "-fno-access-control", "-std=" + valueOf(plain, "-std=", "c++17"),
      // nvcc takes these, with a warning at most.
      "-Wno-error=c++11-narrowing", "-Wno-error=register",
      "-Wno-error=reserved-user-defined-literal", "-Wno-error=non-pod-varargs",
      "-Wno-error=parentheses", "-Wno-error=return-mismatch",
      "-Wno-error=missing-template-arg-list-after-template-kw", "-Wno-error=invalid-constexpr",
      "-Xclang", "-disable-pragma-debug-crash"};
  // The nearest to what nvcc warns of by default.
  if (llvm::is_contained(plain, "-Werror"))
    llvm::append_range(arguments,
                       std::array{"-Wunused-variable", "-Wunused-but-set-variable",
                                  "-Wtautological-unsigned-zero-compare", "-Wsign-conversion"});
  if (isHip) {
    llvm::append_range(arguments, std::array{"--offload-arch=gfx906", "-fhip-new-launch-api",
                                             "-D__HIP_PLATFORM_AMD__"});
  } else {
    unsigned architecture = 0;
    llvm::to_integer(valueOf(plain, "-arch=sm_"), architecture);
    architecture = architecture >= NewestArchitecture ? NewestArchitecture
                   : architecture >= 80               ? 80
                                                      : OldestArchitecture;
    arguments.push_back("--offload-arch=sm_" + std::to_string(architecture));
    llvm::append_range(arguments,
                       std::array{"--cuda-feature=+ptx88", "-Xclang", "-target-sdk-version=12.8"});
  }
  const std::string builtin = BuiltinDirectory.str();
  for (const std::string &folder : {builtin + "/cuda_wrappers", headers, headers + "/cccl"})
    if (folder != "/usr/include")
      llvm::append_range(arguments, std::array<std::string, 2>{"-isystem", folder});
  arguments.emplace_back("/dev/null");
  return arguments;
}

/// Clang's own headers go between those of C++ and of C, as its driver would put them.
void addOwnHeaders(HeaderSearchOptions &search) {
  auto &entries = search.UserEntries;
  const auto last =
      llvm::find_if(llvm::reverse(entries), [](const HeaderSearchOptions::Entry &entry) {
        return StringRef(entry.Path).contains("/c++/");
      });
  // omp.h is among the host compiler's own.
  const std::string compiler =
      last == entries.rend() ? "" : StringRef(last->Path).split("/../../").first.str();
  entries.emplace(last.base(), BuiltinDirectory, frontend::System, false, true);
  // The intrinsics of the host's processor are too large to bring along.
  search.AddPath(UNSPILL_CLANG_HEADERS, frontend::After, false, true);
  search.AddPath(BuiltinDirectory.str() + "/fallback", frontend::After, false, true);
  if (!compiler.empty())
    search.AddPath(compiler + "/include", frontend::After, false, true);
}

} // namespace

std::vector<std::string> toolkitFolders(SourceLanguage language) {
  const bool isHip = language == SourceLanguage::Hip;
  std::vector<std::string> folders;
  for (const char *variable :
       isHip ? std::array{"ROCM_PATH", "HIP_PATH"} : std::array{"CUDA_HOME", "CUDA_PATH"})
    if (const char *folder = std::getenv(variable); folder && *folder)
      folders.push_back(absolutePath(folder));
  SmallString<256> real;
  if (const auto compiler = llvm::sys::findProgramByName(isHip ? "hipcc" : "nvcc");
      compiler && !llvm::sys::fs::real_path(*compiler, real))
    folders.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(real)).str());
  folders.insert(folders.end(), {isHip ? "/opt/rocm" : "/usr/local/cuda", "/usr"});
  return folders;
}

BuildOptions plainCudaOptions(const BuildOptions &options) {
  struct Spelling {
    StringRef written, plain;
  };
  static constexpr Spelling Spellings[] = {{"--define-macro", "-D"},
                                           {"--undefine-macro", "-U"},
                                           {"--include-path", "-I"},
                                           {"--system-include", "-isystem"},
                                           {"--pre-include", "-include"},
                                           {"-isystem", "-isystem"},
                                           {"-iquote", "-iquote"},
                                           {"-include", "-include"},
                                           {"-imacros", "-imacros"},
                                           {"-D", "-D"},
                                           {"-U", "-U"},
                                           {"-I", "-I"},
                                           {"--std", "-std="},
                                           {"-std", "-std="},
                                           {"--gpu-architecture", "-arch="},
                                           {"--cuda-gpu-arch", "-arch="},
                                           {"-arch", "-arch="},
                                           {"--cuda-path", "--cuda-path="},
                                           {"--rocm-path", "--rocm-path="},
                                           {"--compiler-options", "-X"},
                                           {"-Xcompiler", "-X"},
                                           {"-Xptxas", ""},
                                           {"-Xlinker", ""},
                                           {"-Xcudafe", ""}};
  BuildOptions plain;
  for (size_t i = 0; i < options.size(); ++i) {
    StringRef rest = options[i];
    const Spelling *spelling = llvm::find_if(
        Spellings, [&](const Spelling &one) { return rest.consume_front(one.written); });
    if (spelling == std::end(Spellings)) {
      if (rest.ltrim('-').starts_with("Werror"))
        plain.emplace_back("-Werror");
      continue;
    }
    if (rest.empty() && i + 1 < options.size())
      rest = options[++i];
    else
      rest.consume_front("=");
    // nvcc takes a list wherever it takes one value.
    SmallVector<StringRef> values{rest};
    if (spelling->plain != "-D" || !rest.contains('('))
      values = llvm::to_vector(llvm::split(rest, ','));
    if (spelling->plain == "-X")
      llvm::append_range(plain, plainCudaOptions(splitBuildOptions(llvm::join(values, " "))));
    for (const StringRef value : values) {
      if (spelling->plain.empty() || spelling->plain == "-X")
        break;
      if (spelling->plain.size() == 2 || spelling->plain.ends_with("="))
        plain.push_back((spelling->plain + value).str());
      else
        plain.insert(plain.end(), {spelling->plain.str(), value.str()});
    }
  }
  return plain;
}

std::optional<SourceLanguage> languageAskedFor(const BuildOptions &words) {
  for (const auto [index, word] : llvm::enumerate(words)) {
    StringRef name = word;
    if (index == 0 && llvm::sys::path::stem(name) == "hipcc")
      return SourceLanguage::Hip;
    if (!name.consume_front("-x") && !name.consume_front("--x") &&
        (index == 0 || (words[index - 1] != "-x" && words[index - 1] != "--x")))
      continue;
    name.consume_front("=");
    if (name == "hip" || name == "cu" || name == "cuda")
      return name == "hip" ? SourceLanguage::Hip : SourceLanguage::Cuda;
  }
  return std::nullopt;
}

Setup makeCudaSetup(SourceLanguage language, const BuildOptions &options,
                    ArrayRef<std::string> directories) {
  const bool isHip = language == SourceLanguage::Hip;
  const BuildOptions plain = plainCudaOptions(options);
  const HostOptions host(plain);
  const std::string headers = findHeaders(isHip, plain);
  const std::vector<std::string> arguments = argumentsFor(isHip, plain, headers);
  auto invocation = std::make_shared<CompilerInvocation>(*invocationFor(arguments));
  Setup setup{invocation, isHip ? "#include <unspill_hip.h>\n" : "#include <unspill_cuda.h>\n",
              host.directives(), llvm::join(arguments, " ")};
  setup.key = setup.definitions;
  setup.errors = host.errors;
  if (headers.empty()) {
    setup.builtins.clear();
    setup.errors = {
        isHip ? "HIP's headers are not installed: install ROCm or Debian's libamdhip64-dev, or set "
                "ROCM_PATH"
              : "CUDA's headers are not installed: install the CUDA toolkit, or set CUDA_HOME"};
  }
  HeaderSearchOptions &search = invocation->getHeaderSearchOpts();
  addOwnHeaders(search);
  const auto add = [&](const std::string &directory, frontend::IncludeDirGroup group) {
    search.AddPath(absolutePath(directory), group, false, true);
    setup.key += '\0' + absolutePath(directory);
  };
  for (const std::string &directory : host.includeDirectories)
    add(directory, frontend::Angled);
  for (const std::string &directory : directories)
    add(directory, frontend::Quoted);
  return setup;
}

} // namespace unspill
