#include "language/cuda/Cuda.h"

#include "language/Hints.h"
#include "language/HostOptions.h"
#include "language/cuda/Toolkit.h"
#include "source/builds/Macros.h"
#include "source/text/Invariant.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace unspill {
namespace {

template <class Attribute> bool isWrittenWith(const Decl &decl) {
  return decl.hasAttr<Attribute>() && !decl.getAttr<Attribute>()->isImplicit();
}

class Cuda : public Language {
public:
  explicit Cuda(SourceLanguage language) : language(language) {}

  Setup setUp(const BuildOptions &options, ArrayRef<std::string> directories,
              TrialParse parse) const override {
    Setup setup = makeCudaSetup(language, options, directories);
    const size_t errors = parse(setup).size();
    if (errors == 0 || language == SourceLanguage::Hip)
      return setup;
    // Not at once, since the libraries would then use what only nvcc has.
    Setup asNvcc = setup;
    asNvcc.builtins += "#define __NVCC__ 1\n";
    asNvcc.builtinsKey += " nvcc";
    return parse(asNvcc).size() < errors ? asNvcc : setup;
  }
  void explainErrors(Parse &parse) const override;
  bool runsOnDevice(const FunctionDecl &function) const override {
    return function.hasAttr<CUDAGlobalAttr>() || function.hasAttr<CUDADeviceAttr>();
  }
  bool runsOnHost(const FunctionDecl &function) const override {
    return function.hasAttr<CUDAHostAttr>();
  }
  bool isOnlyLaunched(const FunctionDecl &function) const override { return isKernel(function); }
  Expr *standInFor(Expr *expr, ASTContext &ast) const override {
    return callForCoordinate(expr, ast);
  }
  std::map<std::string, std::string> macrosOf(const BuildOptions &options) const override {
    return HostOptions(plainCudaOptions(options)).macros();
  }
  std::map<std::string, BuildOptions> otherDialects(const BuildOptions &options,
                                                    const Unit &unit) const override;
  bool isSettled(StringRef macro) const override {
    return llvm::is_contained({"__cplusplus", "__OPENCL_VERSION__", "__OPENCL_C_VERSION__",
                               "__METAL_VERSION__", "__CUDACC__", "__HIPCC__", "__HIP__"},
                              macro);
  }
  ArrayRef<StringRef> sampleTypes() const override {
    static constexpr StringRef Types[] = {"char", "long", "float"};
    return Types;
  }
  ArrayRef<StringRef> sampleQualifiers() const override {
    static constexpr StringRef Qualifiers[] = {"",
                                               "const",
                                               "volatile",
                                               "static",
                                               "__shared__",
                                               "__launch_bounds__(2)",
                                               "if (threadIdx.x)"};
    return Qualifiers;
  }

  bool isKernel(const FunctionDecl &function) const override {
    return function.hasAttr<CUDAGlobalAttr>();
  }
  Builtin describe(const FunctionDecl &callee) const override {
    return describeCudaBuiltin(callee);
  }
  bool joinsAllGroups(const FunctionDecl &callee) const override {
    return llvm::is_contained({"this_grid", "this_multi_grid"}, identifierOf(&callee));
  }
  Space spaceOf(QualType) const override { return Space::Generic; }
  Space spaceOf(const VarDecl &variable) const override {
    return variable.getType()->isReferenceType()       ? Space::Generic
           : variable.hasAttr<CUDASharedAttr>()        ? Space::Local
           : isWrittenWith<CUDAConstantAttr>(variable) ? Space::Constant
           : variable.hasLocalStorage()                ? Space::Private
                                                       : Space::Global;
  }
  bool isHandle(QualType) const override { return false; }
  bool isAddressSized(QualType) const override { return false; }
  bool mustBeOutermost(const VarDecl &variable) const override {
    return !variable.hasLocalStorage() &&
           (spaceOf(variable) != Space::Global ||
            !variable.getType().isConstant(variable.getASTContext()));
  }
  bool namesSpace(tok::TokenKind) const override { return false; }
  SmallVector<SourceLocation, 2> spaceWordsOf(const VarDecl &variable) const override;
  bool has(Feature feature, const ASTContext &) const override {
    if (feature == Feature::CachedTables)
      return language == SourceLanguage::Cuda;
    return llvm::is_contained({Feature::LocalAtomics, Feature::ConstantsInKernels,
                               Feature::GenericPointers, Feature::BarriersInBranches,
                               Feature::LaunchSites},
                              feature);
  }
  std::optional<GroupAttribute> groupAttributeOf(const FunctionDecl &kernel) const override {
    if (const auto *most = kernel.getAttr<CUDALaunchBoundsAttr>())
      return GroupAttribute{most->getLocation(), {most->getMaxThreads()}};
    if (const auto *most = kernel.getAttr<AMDGPUFlatWorkGroupSizeAttr>())
      return GroupAttribute{most->getLocation(), {most->getMax()}};
    return std::nullopt;
  }

  std::string nameOf(QualType type) const override;
  std::string vectorOf(QualType, std::int64_t) const override { return {}; }
  Expression literal(const llvm::APSInt &value, QualType type) const override;
  Expression vectorLiteral(const Text &type, ArrayRef<Text> parts) const override {
    return {type + "{" + join(parts, ", ") + "}"};
  }
  std::string swizzle(ArrayRef<unsigned> lanes) const override {
    return {'.', "xyzw"[lanes.front() % 4]};
  }
  Expression reinterpret(const std::string &type, const Expression &value) const override;
  Text keyword(Space space, const Style &) const override {
    invariant(space != Space::Private && space != Space::Generic, "these memories have no name");
    return space == Space::Local    ? "__shared__"
           : space == Space::Global ? "__device__"
                                    : "static __constant__";
  }
  Text aligned(const Text &type, const Text &declarator, unsigned bytes) const override {
    return join({type, "__align__(" + std::to_string(bytes) + ")", declarator}, " ");
  }
  Text helperPrefix() const override { return "static __device__ "; }
  Expression ask(Query query, unsigned dimension) const override {
    static constexpr std::array Names = {"threadIdx.", "blockDim.", "blockIdx.", "gridDim."};
    return {std::string(Names.at(static_cast<size_t>(query))) + "xyz"[dimension]};
  }
  Text barrier(bool) const override { return "__syncthreads();"; }
  Text raise(const Text &flag) const override { return "atomicOr(&" + flag + ", 1);"; }
  Text groupAttribute(const std::array<unsigned, 3> &size) const override {
    return "__launch_bounds__(" + std::to_string(size[0] * size[1] * size[2]) + ")";
  }
  std::string reword(std::string message) const override { return inCudaTerms(message); }

private:
  SourceLanguage language;
};

/// Host code is read and not edited, so what only nvcc accepts there is no error.
void Cuda::explainErrors(Parse &parse) const {
  const SourceManager &sources = parse.ast->getSourceManager();
  const auto isInHostCode = [&](const Parse::Error &error) {
    const SourceLocation at = sources.getExpansionLoc(error.location);
    const auto holds = [&](const Decl *decl) {
      const auto *function = dyn_cast<FunctionDecl>(decl);
      if (!function || !function->doesThisDeclarationHaveABody() || !function->getBody() ||
          runsOnDevice(*function))
        return false;
      const CharSourceRange body = sources.getExpansionRange(function->getBody()->getSourceRange());
      return body.getBegin() <= at && at <= body.getEnd();
    };
    return !error.spoilsAll && at.isValid() &&
           (sources.isInSystemHeader(at) || llvm::any_of(parse.declarations, holds) ||
            llvm::any_of(std::vector(parse.headerFunctions), holds));
  };
  parse.hasUnreadCode = std::erase_if(parse.errors, isInHostCode) > 0;
  addHints(parse);
}

std::map<std::string, BuildOptions> Cuda::otherDialects(const BuildOptions &options,
                                                        const Unit &unit) const {
  const auto asserts = [&](const FunctionDecl *function) {
    return std::ranges::count(unit.macros().main().wordsIn(unit.extent(function->getSourceRange())),
                              "assert", &Word::text) > 0;
  };
  if (!macrosOf(options).contains("NDEBUG") || llvm::none_of(unit.functions(), asserts))
    return {};
  BuildOptions other = options;
  other.emplace_back("-UNDEBUG");
  return {{"with -UNDEBUG", other}};
}

SmallVector<SourceLocation, 2> Cuda::spaceWordsOf(const VarDecl &variable) const {
  const ASTContext &ast = variable.getASTContext();
  SmallVector<SourceLocation, 2> words;
  for (const Attr *attribute : variable.attrs()) {
    if (attribute->isImplicit() || !isa<CUDAConstantAttr, CUDADeviceAttr>(attribute))
      continue;
    const CharSourceRange word = ast.getSourceManager().getExpansionRange(attribute->getLocation());
    if (!llvm::is_contained({"__constant__", "__device__"},
                            Lexer::getSourceText(word, ast.getSourceManager(), ast.getLangOpts())))
      return {};
    words.push_back(word.getBegin());
  }
  return words;
}

std::string Cuda::nameOf(QualType type) const {
  if (const auto *alias = type->getAs<TypedefType>();
      alias && alias->getDecl()->getName() == "size_t")
    return "size_t";
  const auto *builtin = type->getAs<BuiltinType>();
  if (!builtin)
    return {};
  const std::string name = builtin->isBooleanType() ? "bool" : QualType(builtin, 0).getAsString();
  return name == "unsigned int" ? "unsigned" : name;
}

Expression Cuda::literal(const llvm::APSInt &value, QualType type) const {
  const std::string name = nameOf(type);
  if (name == "bool")
    return {value.isZero() ? "false" : "true"};
  const StringRef suffix = llvm::StringSwitch<StringRef>(name)
                               .Case("unsigned", "u")
                               .Case("long", "L")
                               .Case("unsigned long", "UL")
                               .Case("long long", "LL")
                               .Case("unsigned long long", "ULL")
                               .Default("");
  if (value.isSigned() && value.isMinSignedValue() && value.getBitWidth() >= 32)
    return {"(" + literal(++llvm::APSInt(value), type).text + " - 1)"};
  constexpr unsigned DecimalBits = 20;
  const bool hex = value.isUnsigned() && value.getActiveBits() > DecimalBits;
  const Expression result{llvm::toString(value, hex ? 16 : 10, value.isSigned(), hex) +
                              suffix.str(),
                          value.isNegative() ? Precedence::Unary : Precedence::Primary};
  if (name.empty())
    return converted(Text(type.getUnqualifiedType().getAsString()).meaning(Vouched), result);
  return !suffix.empty() || name == "int" ? result : converted(name, result);
}

Expression Cuda::reinterpret(const std::string &type, const Expression &value) const {
  const char *function = llvm::StringSwitch<const char *>(type)
                             .Case("float", "__uint_as_float")
                             .Case("unsigned", "__float_as_uint")
                             .Case("double", "__longlong_as_double")
                             .Default("(unsigned long long)__double_as_longlong");
  return {function + ("(" + value.argument() + ")"), Precedence::Unary};
}

} // namespace

const Language &cuda() {
  static const Cuda language(SourceLanguage::Cuda);
  return language;
}

const Language &hip() {
  static const Cuda language(SourceLanguage::Hip);
  return language;
}

} // namespace unspill
