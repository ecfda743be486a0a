#include "language/opencl/OpenCL.h"

#include "language/Hints.h"
#include "language/opencl/Dialect.h"
#include "source/builds/Options.h"
#include "source/parse/Walk.h"
#include "source/text/Style.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

class OpenCL : public Language {
public:
  Setup setUp(const BuildOptions &options, ArrayRef<std::string> directories,
              TrialParse parse) const override;
  void explainErrors(Parse &parse) const override { addHints(parse); }
  std::map<std::string, std::string> macrosOf(const BuildOptions &options) const override {
    return HostOptions(options).macros();
  }
  bool runsOnDevice(const FunctionDecl &) const override { return true; }
  std::map<std::string, BuildOptions> otherDialects(const BuildOptions &options,
                                                    const Unit &unit) const override;
  bool isSettled(StringRef macro) const override {
    return llvm::is_contained({"__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__cplusplus",
                               "__CUDACC__", "__CUDA_ARCH__", "__HIPCC__", "__METAL_VERSION__"},
                              macro);
  }
  ArrayRef<StringRef> sampleTypes() const override {
    static constexpr StringRef Types[] = {"uchar", "long", "float"};
    return Types;
  }
  ArrayRef<StringRef> sampleQualifiers() const override {
    static constexpr StringRef Qualifiers[] = {"",
                                               "const",
                                               "volatile",
                                               "__global",
                                               "__constant",
                                               "__attribute__((reqd_work_group_size(1, 1, 2)))",
                                               "if (get_local_id(0))"};
    return Qualifiers;
  }

  bool isKernel(const FunctionDecl &function) const override {
    return function.hasAttr<DeviceKernelAttr>();
  }
  Builtin describe(const FunctionDecl &callee) const override {
    return describeOpenCLBuiltin(callee);
  }
  Space spaceOf(QualType object) const override;
  Space spaceOf(const VarDecl &variable) const override { return spaceOf(variable.getType()); }
  bool isHandle(QualType type) const override {
    return type->getBaseElementTypeUnsafe()->isOpenCLSpecificType() || type->isBlockPointerType();
  }
  bool isAddressSized(QualType type) const override;
  bool mustBeOutermost(const VarDecl &variable) const override {
    return spaceOf(variable.getType()) != Space::Private || variable.getType()->isSamplerT();
  }
  bool namesSpace(tok::TokenKind keyword) const override {
    return llvm::is_contained({tok::kw___constant, tok::kw___private, tok::kw___generic}, keyword);
  }
  bool has(Feature feature, const ASTContext &ast) const override {
    const unsigned version = ast.getLangOpts().getOpenCLCompatibleVersion();
    switch (feature) {
    case Feature::LocalAtomics:
    case Feature::GlobalOffset:
      return version >= 110;
    case Feature::ConstantsInKernels:
      return version >= 120;
    case Feature::GenericPointers:
      return ast.getLangOpts().OpenCLGenericAddressSpace;
    case Feature::SpacesInTypes:
    case Feature::Vectors:
    case Feature::CallableKernels:
      return true;
    case Feature::BarriersInBranches:
    case Feature::CachedTables:
    case Feature::LaunchSites:
      break;
    }
    return false;
  }
  std::optional<GroupAttribute> groupAttributeOf(const FunctionDecl &kernel) const override {
    const auto *size = kernel.getAttr<ReqdWorkGroupSizeAttr>();
    if (!size)
      return std::nullopt;
    return GroupAttribute{size->getLocation(), {size->getXDim(), size->getYDim(), size->getZDim()}};
  }

  std::string nameOf(QualType type) const override;
  std::string vectorOf(QualType type, std::int64_t count) const override;
  Expression literal(const llvm::APSInt &value, QualType type) const override;
  Expression vectorLiteral(const Text &type, ArrayRef<Text> parts) const override {
    return {"(" + type + ")(" + join(parts, ", ") + ")", Precedence::Unary};
  }
  std::string swizzle(ArrayRef<unsigned> lanes) const override {
    std::string text = ".s";
    for (const unsigned lane : lanes)
      text += llvm::hexdigit(lane, /*LowerCase=*/true);
    return text;
  }
  Expression reinterpret(const std::string &type, const Expression &value) const override {
    return {"as_" + type + "(" + value.argument() + ")"};
  }
  Text keyword(Space space, const Style &style) const override {
    static constexpr std::array Words = {"private", "local", "global", "constant", "generic"};
    return style.keyword(Words[static_cast<size_t>(space)]);
  }
  Expression ask(Query query, unsigned dimension) const override {
    static constexpr std::array Names = {"local_id",  "local_size",  "group_id",     "num_groups",
                                         "global_id", "global_size", "global_offset"};
    return {llvm::formatv("get_{0}({1})", Names[static_cast<size_t>(query)], dimension).str()};
  }
  Text barrier(bool ordersGlobal) const override {
    return ordersGlobal ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
                        : "barrier(CLK_LOCAL_MEM_FENCE);";
  }
  Text raise(const Text &flag) const override { return "atomic_or(&" + flag + ", 1);"; }
  Text aligned(const Text &type, const Text &declarator, unsigned bytes) const override {
    return join({type, declarator, "__attribute__((aligned(" + std::to_string(bytes) + ")))"}, " ");
  }
  Text helperPrefix() const override { return {}; }
  std::string reword(std::string message) const override { return message; }
  Text groupAttribute(const std::array<unsigned, 3> &size) const override {
    return llvm::formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))", size[0], size[1],
                         size[2])
        .str();
  }
};

Setup OpenCL::setUp(const BuildOptions &options, ArrayRef<std::string> directories,
                    TrialParse parse) const {
  const HostOptions host(options);
  Dialect dialect;
  Setup setup = makeSetup(host, dialect, directories);
  std::vector<Parse::Error> errors = parse(setup);
  for (bool improved = true; std::exchange(improved, false);)
    for (const Dialect &next : dialectsToTry(dialect, host, errors)) {
      Setup trial = makeSetup(host, next, directories);
      std::vector<Parse::Error> left = parse(trial);
      if (left.size() < errors.size()) {
        std::tie(dialect, setup, errors) = std::tuple(next, std::move(trial), std::move(left));
        improved = true;
        break;
      }
    }
  return setup;
}

std::map<std::string, BuildOptions> OpenCL::otherDialects(const BuildOptions &options,
                                                          const Unit &unit) const {
  const auto lacksSuffix = [&](const FloatingLiteral *literal) {
    const SourceLocation at = unit.sources().getSpellingLoc(literal->getLocation());
    return !isLetter(unit.spellingOf(at).str().back());
  };
  if (llvm::none_of(unit.options().reached, [&](const Decl *decl) {
        return findNode<FloatingLiteral>(decl->getBody(), lacksSuffix);
      }))
    return {};
  const std::string option = "-cl-single-precision-constant";
  BuildOptions other = options;
  if (std::erase(other, option))
    return {{"without " + option, other}};
  other.push_back(option);
  return {{"with " + option, other}};
}

Space OpenCL::spaceOf(QualType object) const {
  switch (object.getAddressSpace()) {
  case LangAS::Default:
  case LangAS::opencl_private:
    return Space::Private;
  case LangAS::opencl_local:
    return Space::Local;
  case LangAS::opencl_global:
    return Space::Global;
  case LangAS::opencl_constant:
    return Space::Constant;
  default:
    return Space::Generic;
  }
}

std::string OpenCL::vectorOf(QualType type, std::int64_t count) const {
  const auto *vector = type->getAs<VectorType>();
  const std::int64_t lanes = (vector ? vector->getNumElements() : 1) * count;
  const QualType lane = vector ? vector->getElementType() : type;
  if (!lane->isArithmeticType() || lane->isBooleanType() || lane->isHalfType() ||
      !llvm::isPowerOf2_64(lanes) || lanes > 16 || (lanes > 1 && isAddressSized(lane)))
    return {};
  return nameOf(lane) + (lanes > 1 ? std::to_string(lanes) : "");
}

Expression OpenCL::literal(const llvm::APSInt &value, QualType type) const {
  const std::string name = nameOf(type);
  const char *suffix = name == "uint"                        ? "u"
                       : name == "long"                      ? "L"
                       : name == "ulong" || name == "size_t" ? "UL"
                                                             : "";
  constexpr unsigned DecimalBits = 20;
  const bool hex = value.isUnsigned() && value.getActiveBits() > DecimalBits;
  Expression result{llvm::toString(value, hex ? 16 : 10, value.isSigned(), hex) + suffix,
                    value.isNegative() ? Precedence::Unary : Precedence::Primary};
  if (value.isSigned() && value.isMinSignedValue() && value.getBitWidth() >= 32)
    return {name == "int" ? "INT_MIN" : "LONG_MIN"};
  if (isAddressSized(type) && value.isSignedIntN(32))
    return converted(value.isSigned() ? "ptrdiff_t" : "size_t", number(value.getSExtValue()));
  return *suffix || name == "int" ? result : converted(name, result);
}

bool OpenCL::isAddressSized(QualType type) const {
  if (type->getAs<PredefinedSugarType>())
    return true;
  const auto *alias = type->getAs<TypedefType>();
  return alias && (llvm::is_contained({"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"},
                                      alias->getDecl()->getName()) ||
                   isAddressSized(alias->desugar()));
}

std::string OpenCL::nameOf(QualType type) const {
  if (isAddressSized(type))
    return type->isSignedIntegerType() ? "ptrdiff_t" : "size_t";
  if (const auto *vector = type->getAs<VectorType>())
    return nameOf(vector->getElementType()) + std::to_string(vector->getNumElements());
  if (const auto *enumeration = type->getAsEnumDecl())
    return nameOf(enumeration->getIntegerType());
  const auto *builtin = type->getAs<BuiltinType>();
  if (!builtin)
    return {};
  const std::string name = QualType(builtin, 0).getAsString();
  StringRef plain = name;
  if (builtin->isBooleanType())
    return "bool";
  plain.consume_front("signed ");
  return plain.consume_front("unsigned ") ? "u" + plain.str() : plain.str();
}

} // namespace

const Language &openCL() {
  static const OpenCL language;
  return language;
}

} // namespace unspill
