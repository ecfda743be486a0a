// What the functions of CUDA's and HIP's headers do. A few are known by name, and the rest by their
// bodies, which end in the compiler's own functions or in assembly.
#include "language/cuda/Cuda.h"

#include "source/parse/Walk.h"

using namespace clang;

namespace unspill {
namespace {

constexpr unsigned DeepestCall = 12;

std::optional<Query> queryNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Query>>(name)
      .Case("threadIdx", Query::LocalId)
      .Case("blockDim", Query::LocalSize)
      .Case("blockIdx", Query::GroupId)
      .Case("gridDim", Query::GroupCount)
      .Default(std::nullopt);
}

/// The analyses take the arguments of these to have the result's type.
std::optional<Builtin::Kind> integerKindOf(const FunctionDecl &callee) {
  const QualType result = callee.getReturnType().getNonReferenceType();
  const auto isAlike = [&](const ParmVarDecl *parameter) {
    return callee.getASTContext().hasSameUnqualifiedType(parameter->getType().getNonReferenceType(),
                                                         result);
  };
  if (!result->isIntegerType() || !llvm::all_of(callee.parameters(), isAlike))
    return std::nullopt;
  const bool isPair = callee.getNumParams() == 2;
  const StringRef name = identifierOf(&callee);
  if (isPair && (name == "min" || name == "umin"))
    return Builtin::Minimum;
  if (isPair && (name == "max" || name == "umax"))
    return Builtin::Maximum;
  return callee.getNumParams() == 1 && name == "abs" ? std::optional(Builtin::Absolute)
                                                     : std::nullopt;
}

std::optional<Builtin::Kind> kindByName(const FunctionDecl &callee) {
  const StringRef name = identifierOf(&callee);
  if (const auto kind = integerKindOf(callee))
    return kind;
  if (name.starts_with("atomic") || name.starts_with("__nv_atomic") ||
      name.starts_with("__threadfence"))
    return Builtin::Orders;
  if (name.starts_with("__syncthreads") || name == "__syncwarp" || name.starts_with("__shfl") ||
      name.ends_with("_sync") ||
      llvm::is_contained({"__ballot", "__any", "__all", "__activemask"}, name))
    return Builtin::Synchronizes;
  if (llvm::is_contained({"printf", "__assert_fail", "memcpy", "memset", "memmove", "swap"}, name))
    return Builtin::Output;
  if (name == "__ldg" || name.starts_with("tex"))
    return callee.getReturnType()->isVoidType() ? Builtin::Output : Builtin::Lookup;
  if (llvm::is_contained({"sincos", "sincosf", "__sincosf", "sincospi", "sincospif", "modf",
                          "modff", "frexp", "frexpf"},
                         name))
    return Builtin::TwoResults;
  return std::nullopt;
}

/// What the types of its parameters allow a function that touches nothing else.
Builtin::Kind kindBySignature(const FunctionDecl &callee) {
  const auto *method = dyn_cast<CXXMethodDecl>(&callee);
  Builtin::Kind kind = !method || method->isStatic() || isa<CXXConstructorDecl>(method)
                           ? Builtin::Arithmetic
                       : method->isConst() ? Builtin::Lookup
                                           : Builtin::Output;
  for (const ParmVarDecl *parameter : callee.parameters())
    if (const QualType target = parameter->getType()->getPointeeType(); !target.isNull())
      kind = std::max(kind, target.isConstQualified() ? Builtin::Lookup : Builtin::Output);
  return kind;
}

/// The worst of what the body does beyond its parameters.
Builtin effectsOfBody(const FunctionDecl &callee, unsigned depth) {
  const StringRef name = identifierOf(&callee);
  if (const auto kind = kindByName(callee))
    return {.kind = *kind >= Builtin::Orders ? *kind : Builtin::Arithmetic,
            .isPerItem = *kind >= Builtin::Orders};
  const FunctionDecl *definition = callee.getDefinition();
  if (callee.isTrivial())
    return {.kind = Builtin::Arithmetic, .isPerItem = false};
  if (!definition || !definition->getBody()) {
    const bool isMath =
        name.starts_with("__nv_") || name.starts_with("__ocml_") ||
        (callee.hasAttr<ConstAttr>() && name.starts_with("__builtin_") && !name.contains("amdgcn"));
    const bool isCalm = isMath || (callee.hasAttr<ConstAttr>() && name.starts_with("__nvvm_") &&
                                   !name.contains("sreg"));
    return isCalm ? Builtin{.kind = Builtin::Arithmetic, .isPerItem = false} : Builtin{};
  }
  Builtin worst{.kind = Builtin::Arithmetic, .isPerItem = false};
  const auto add = [&](const Builtin &other) {
    worst.kind = worst.kind == Builtin::Arithmetic                               ? other.kind
                 : other.kind == Builtin::Arithmetic || other.kind == worst.kind ? worst.kind
                                                                                 : Builtin::Unknown;
    worst.isPerItem |= other.isPerItem;
  };
  const auto call = [&](const FunctionDecl *inner) {
    add(inner && isInLibrary(*inner) && depth < DeepestCall ? effectsOfBody(*inner, depth + 1)
                                                            : Builtin{});
  };
  const auto visit = [&](const Stmt *node) {
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableNamedBy(cast<Expr>(node)) : nullptr;
    const auto *member = dyn_cast<MemberExpr>(node);
    if (const auto *inner = dyn_cast<CallExpr>(node))
      call(inner->getDirectCallee());
    else if (const auto *construction = dyn_cast<CXXConstructExpr>(node))
      call(construction->getConstructor());
    else if (const auto *assembly = dyn_cast<GCCAsmStmt>(node))
      add(assembly->isVolatile() || assembly->getNumClobbers() > 0 || assembly->getNumInputs() == 0
              ? Builtin{}
              : Builtin{.kind = Builtin::Arithmetic});
    // It reaches memory that its signature does not show.
    else if ((variable && variable->hasGlobalStorage() && !variable->isConstexpr()) ||
             (member && isa<FieldDecl>(member->getMemberDecl()) &&
              !member->getMemberDecl()->getType()->getPointeeType().isNull()))
      add({});
    return worst.kind == Builtin::Unknown;
  };
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *member : constructor->inits())
      findNode(member->getInit(), visit);
  findNode(definition->getBody(), visit);
  return worst;
}

} // namespace

Builtin describeCudaBuiltin(const FunctionDecl &callee) {
  const StringRef name = identifierOf(&callee);
  if (const auto query = queryNamed(name))
    return {.kind = Builtin::Launch, .query = query, .isPerItem = query == Query::LocalId};
  const bool isCheap = !callee.getIdentifier() || name.starts_with("make_") ||
                       name.starts_with("__") ||
                       llvm::is_contained({"min", "max", "abs", "fmin", "fmax", "fabs", "fminf",
                                           "fmaxf", "fabsf", "fma", "fmaf", "floorf", "ceilf"},
                                          name);
  if (const auto kind = kindByName(callee))
    return {.kind = *kind,
            .isPerItem = *kind >= Builtin::Output && name != "__syncthreads",
            .isCheap = isCheap};
  Builtin builtin = effectsOfBody(callee, 0);
  if (builtin.kind == Builtin::Arithmetic)
    builtin.kind = kindBySignature(callee);
  builtin.isCheap = isCheap;
  return builtin;
}

Expr *callForCoordinate(Expr *expr, ASTContext &ast) {
  // CUDA's coordinates are properties, and HIP's may be objects that convert to a number.
  const Expr *written = nullptr;
  if (auto *property = dyn_cast<PseudoObjectExpr>(expr))
    written = property->getSyntacticForm();
  else if (const auto *conversion = dyn_cast<CXXMemberCallExpr>(expr);
           conversion && isa_and_nonnull<CXXConversionDecl>(conversion->getMethodDecl()))
    written = conversion->getImplicitObjectArgument()->IgnoreParenImpCasts();
  const auto *property =
      dyn_cast_or_null<MSPropertyRefExpr>(written ? written->IgnoreParens() : nullptr);
  const auto *member = dyn_cast_or_null<MemberExpr>(written);
  const Expr *base = property ? property->getBaseExpr() : member ? member->getBase() : nullptr;
  if (const auto *shared = dyn_cast_or_null<OpaqueValueExpr>(base))
    base = shared->getSourceExpr();
  const VarDecl *variable = variableNamedBy(base);
  if (!variable || !isInLibrary(*variable) || !queryNamed(variable->getName()) ||
      !expr->getType()->isIntegerType())
    return nullptr;

  const StringRef axis =
      property ? property->getPropertyDecl()->getName() : member->getMemberDecl()->getName();
  const QualType type = ast.getFunctionType(ast.UnsignedIntTy, QualType(ast.IntTy), {});
  auto *function = FunctionDecl::Create(ast, ast.getTranslationUnitDecl(), {}, {},
                                        variable->getDeclName(), type, nullptr, SC_None);
  function->setParams(
      ParmVarDecl::Create(ast, function, {}, {}, nullptr, ast.IntTy, nullptr, SC_None, nullptr));
  function->setImplicit();
  auto *name = new (ast) DeclRefExpr(ast, function, false, type, VK_LValue, expr->getBeginLoc());
  Expr *dimension = IntegerLiteral::Create(ast, llvm::APInt(32, axis.front() - 'x'), ast.IntTy,
                                           expr->getEndLoc());
  return CallExpr::Create(ast,
                          ImplicitCastExpr::Create(ast, ast.getPointerType(type),
                                                   CK_FunctionToPointerDecay, name, nullptr,
                                                   VK_PRValue, {}),
                          dimension, ast.UnsignedIntTy, VK_PRValue, expr->getEndLoc(), {});
}

} // namespace unspill
