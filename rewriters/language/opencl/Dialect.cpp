#include "language/opencl/Dialect.h"

#include "language/Hints.h"
#include "source/parse/Directives.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace unspill {
namespace {

bool isVendorName(StringRef name) {
  return name.starts_with("amd_") || name.starts_with("arm_") || name.starts_with("intel_");
}

bool isVersion2Name(StringRef name) {
  return llvm::any_of(std::array{"work_group_", "atomic_", "memory_", "to_", "get_", "ctz",
                                 "generic", "__generic", "pipe", "queue_t", "ndrange_",
                                 "sub_group_"},
                      [&](StringRef start) { return name.starts_with(start); });
}

std::string vendorBuiltins() {
  // The target has the AMD and Intel extensions, but not Arm's.
  std::string before, after;
  for (const char *kind :
       {"int8", "accumulate_int8", "accumulate_int16", "accumulate_saturate_int8"}) {
    before += llvm::formatv("#define cl_arm_integer_dot_product_{0} 1\n", kind);
    after += llvm::formatv("#undef cl_arm_integer_dot_product_{0}\n", kind);
  }
  // NVIDIA has the 64-bit atomics under the 32-bit names too.
  after += "# 1 \"<vendor>\" 1 3\n";
  for (const char *name : {"add", "sub", "xchg", "min", "max", "and", "or", "xor", "cmpxchg"})
    for (const char *type : {"long", "ulong"})
      for (const char *space : {"global", "local"})
        after += llvm::formatv(
            "{1} __attribute__((overloadable)) atomic_{0}(volatile {2} {1} *, {1}{3});\n", name,
            type, space, StringRef(name) == "cmpxchg" ? std::string(", ") + type : "");
  return before + "#include <opencl-c.h>\n" + after + "# 1 \"<built-in>\" 2\n";
}

} // namespace

std::vector<Dialect> dialectsToTry(const Dialect &current, const HostOptions &host,
                                   ArrayRef<Parse::Error> errors) {
  std::vector<Dialect> dialects;
  const auto tryIf = [&](bool Dialect::*flag, auto isCurable) {
    if (!(current.*flag) && llvm::any_of(errors, isCurable))
      dialects.emplace_back(current).*flag = true;
  };
  tryIf(&Dialect::vendorBuiltins, [](const Parse::Error &error) {
    return isVendorName(undeclaredName(error)) ||
           error.id == diag::err_ovl_no_viable_function_in_call ||
           StringRef(error.text).contains(" to 'atomic_");
  });
  tryIf(&Dialect::singlePrecision, [](const Parse::Error &error) {
    return StringRef(error.text).contains("double'") &&
           (error.id == diag::err_opencl_scalar_type_rank_greater_than_vector_type ||
            error.id == diag::err_typecheck_convert_incompatible);
  });
  tryIf(&Dialect::singlePrecision,
        [](const Parse::Error &error) { return error.id == diag::err_ovl_ambiguous_call; });
  tryIf(&Dialect::version2, [&](const Parse::Error &error) {
    return host.version == 0 && (isVersion2Name(undeclaredName(error)) ||
                                 error.id == diag::err_opencl_unknown_type_specifier);
  });
  tryIf(&Dialect::ptx, [](const Parse::Error &error) {
    return error.id == diag::err_asm_invalid_output_constraint ||
           error.id == diag::err_asm_invalid_input_constraint;
  });
  return dialects;
}

Setup makeSetup(const HostOptions &host, const Dialect &dialect,
                ArrayRef<std::string> directories) {
  // The host's own triple would define __x86_64__. A corrected typo would hide the error's cause.
  std::vector<std::string> arguments = {"-triple",
                                        dialect.ptx ? "nvptx64-nvidia-nvcl" : "spir64",
                                        "-x",
                                        "cl",
                                        "-nostdsysteminc",
                                        "-nobuiltininc",
                                        "-fno-spell-checking",
                                        "-disable-pragma-debug-crash"};
  llvm::append_range(arguments, dialectArguments(dialect.version2 ? 200 : host.version));
  if (dialect.ptx)
    arguments.emplace_back("-cl-ext=+all");
  llvm::append_range(arguments, host.language);
  // A host may build with -Werror, so warnings are wanted, as long as none is an error here.
  llvm::erase(arguments, "-w");
  for (std::string &argument : arguments)
    if (argument.starts_with("-Wno-"))
      argument.insert(StringRef("-Wno-").size(), "error=");
  llvm::append_range(arguments, host.warnings);
  if (dialect.singlePrecision)
    arguments.emplace_back("-cl-single-precision-constant");
  if (!dialect.vendorBuiltins)
    arguments.emplace_back("-fdeclare-opencl-builtins");

  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine ignored(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  CompilerInvocation::CreateFromArgs(
      *invocation,
      llvm::map_to_vector(arguments, [](const std::string &word) { return word.c_str(); }),
      ignored);

  Setup setup{invocation,
              dialect.vendorBuiltins ? vendorBuiltins() : "#include <opencl-c-base.h>\n",
              host.directives(), llvm::join(arguments, " ")};
  setup.key = setup.definitions;
  setup.errors = host.errors;
  HeaderSearchOptions &search = invocation->getHeaderSearchOpts();
  for (const std::string &directory :
       llvm::concat<const std::string>(host.includeDirectories, directories)) {
    search.AddPath(absolutePath(directory), frontend::Angled, false, true);
    setup.key += '\0' + absolutePath(directory);
  }
  search.AddPath(BuiltinDirectory, frontend::System, false, true);
  return setup;
}

} // namespace unspill
