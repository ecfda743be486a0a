#include "device/cuda/Kernels.h"

#include "device/ParsedCode.h"
#include "source/parse/Lowering.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMap.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace unspill::device {
namespace {

/// The user's declarations. Templates are there as they are written, where a call may not be
/// resolved yet, so functions are found by their names.
struct Declarations {
  std::vector<const FunctionDecl *> kernels;
  std::multimap<std::string, const FunctionDecl *> functions;
  /// Types, and the operators, constructors and destructors that code may run without naming them.
  std::vector<const Decl *> common;

  void add(const Decl *decl) {
    if (decl->isImplicit() ||
        decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation()))
      return;
    if (const auto *friendship = dyn_cast<FriendDecl>(decl)) {
      if (friendship->getFriendDecl())
        add(friendship->getFriendDecl());
    } else if (const auto *pattern = dyn_cast<TemplateDecl>(decl)) {
      if (pattern->getTemplatedDecl())
        add(pattern->getTemplatedDecl());
    } else if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
      addFunction(function);
    } else if (isa<TypedefNameDecl, EnumDecl, FieldDecl>(decl)) {
      common.push_back(decl);
    } else if (const auto *scope = dyn_cast<DeclContext>(decl)) {
      for (const Decl *member : scope->decls())
        add(member);
    }
  }

  void addFunction(const FunctionDecl *function) {
    if (!function->doesThisDeclarationHaveABody())
      return;
    if (function->hasAttr<CUDAGlobalAttr>())
      kernels.push_back(function);
    else if (!function->hasAttr<CUDADeviceAttr>() && !function->isConstexpr())
      return;
    functions.emplace(function->getNameAsString(), function);
    // A range-for calls begin and end.
    if (!function->getIdentifier() || function->getName() == "begin" ||
        function->getName() == "end")
      common.push_back(function);
  }
};

/// Of the function or member that `node` names; empty for any other node.
std::string nameIn(const Stmt *node) {
  if (const auto *name = dyn_cast<DeclRefExpr>(node))
    return isa<FunctionDecl>(name->getDecl()) ? name->getDecl()->getNameAsString() : "";
  if (const auto *member = dyn_cast<MemberExpr>(node))
    return member->getMemberDecl()->getNameAsString();
  if (const auto *overloads = dyn_cast<OverloadExpr>(node))
    return overloads->getName().getAsString();
  if (const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(node))
    return member->getMember().getAsString();
  if (const auto *name = dyn_cast<DependentScopeDeclRefExpr>(node))
    return name->getDeclName().getAsString();
  return {};
}

/// The one scalar type that all of `type` consists of, as `findScalarType` names it, or nothing.
std::string scalarOf(QualType type, const ASTContext &ast) {
  type = ast.getBaseElementType(type).getCanonicalType();
  if (type->isDependentType() || type->isIncompleteType())
    return {};
  if (type->isRealFloatingType() || type->isIntegralOrEnumerationType()) {
    const Number number = type->isRealFloatingType()                   ? Number::Float
                          : type->isUnsignedIntegerOrEnumerationType() ? Number::Unsigned
                                                                       : Number::Signed;
    const ScalarType *scalar = findScalarType(number, ast.getTypeSize(type) / 8);
    return scalar && !type->isBFloat16Type() ? std::string(scalar->name) : "";
  }
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || record->isInvalidDecl() || record->getName().contains("bfloat"))
    return {};
  if (record->getName() == "__half" || record->getName() == "__half2")
    return "half";
  std::set<std::string> parts;
  for (const CXXBaseSpecifier &base : record->bases())
    parts.insert(scalarOf(base.getType(), ast));
  for (const FieldDecl *field : record->fields())
    parts.insert(scalarOf(field->getType(), ast));
  return parts.size() == 1 ? *parts.begin() : "";
}

/// Adds the pointers in a value of `type`, which lies at `place`.
void addBuffers(KernelCode &kernel, std::pair<unsigned, std::uint64_t> place,
                const std::string &name, QualType type, const ASTContext &ast) {
  const RecordDecl *record = type->isDependentType() ? nullptr : type->getAsRecordDecl();
  if (!record) {
    kernel.buffers[place] = {name,
                             type->isPointerType() ? scalarOf(type->getPointeeType(), ast) : ""};
  } else if (record->isCompleteDefinition() && !record->isInvalidDecl() && !record->isUnion()) {
    for (const FieldDecl *field : record->fields())
      addBuffers(kernel, {place.first, place.second + (ast.getFieldOffset(field) / 8)},
                 name + "." + field->getNameAsString(), field->getType(), ast);
  }
}

/// `call` is of an atomic function.
Ordering orderingOf(const CallExpr *call, StringRef name, const ParentMap &parents) {
  const Stmt *user = parents.getParentIgnoreParenCasts(const_cast<CallExpr *>(call));
  const bool isUsed =
      isa_and_nonnull<Expr>(user) ? !isa<FullExpr>(user) : parents.isConsumedExpr(call);
  if (isUsed || name.contains("Exch") || name.contains("CAS"))
    return Ordering::Anything;
  const bool adds = name.contains("Add") || name.contains("add");
  return adds && !call->getType()->isIntegerType() ? Ordering::Rounding : Ordering::Nothing;
}

class Describer {
public:
  Describer(const ParsedCode &code, const Declarations &declarations, KernelCode &kernel)
      : code(code), declarations(declarations), kernel(kernel) {}

  /// `isReached` is false for what the kernel is not known to use.
  void add(const Decl *decl, bool isReached) {
    if (!seen.insert(decl).second)
      return;
    llvm::raw_string_ostream out(kernel.fingerprint);
    decl->print(out);
    // The tree lacks what did not parse here, and shows some constructs by stand-ins.
    const ASTContext &ast = decl->getASTContext();
    out << Lexer::getSourceText(ast.getSourceManager().getExpansionRange(decl->getSourceRange()),
                                ast.getSourceManager(), ast.getLangOpts());
    if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
      if (isReached)
        kernel.functions.emplace(function->getNameAsString(),
                                 code.placeOf(function->getLocation()).first);
      // A prototype may carry attributes and default arguments.
      for (const FunctionDecl *other : function->redecls())
        if (other != function)
          other->print(out);
      if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer *initializer : constructor->inits())
          addUses(initializer->getInit(), isReached);
      addUses(function->getBody(), isReached);
      addAtomics(function->getBody());
    } else if (const auto *variable = dyn_cast<VarDecl>(decl)) {
      kernel.variables[variable->getNameAsString()] =
          scalarOf(variable->getType(), variable->getASTContext());
      addUses(variable->getAnyInitializer(), isReached);
    }
  }

private:
  void addUses(const Stmt *root, bool isReached) {
    const SourceManager &sources = code.unit().sources();
    forEach(root, [&](const Stmt *node) {
      if (const auto *expr = dyn_cast<Expr>(node))
        if (const LambdaExpr *lambda = lambdaBehind(expr)) {
          addUses(lambda->getBody(), isReached);
          addAtomics(lambda->getBody());
        }
      const auto *reference = dyn_cast<DeclRefExpr>(node);
      const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
      if (variable && variable->hasGlobalStorage() &&
          !sources.isInSystemHeader(variable->getLocation()))
        add(variable, isReached);
      const auto *construction = dyn_cast<CXXConstructExpr>(node);
      const std::string name =
          construction ? construction->getConstructor()->getNameAsString() : nameIn(node);
      kernel.packsBits |=
          isReached && (name.ends_with("_as_float") || name.ends_with("_as_double"));
      for (const auto &[key, function] : llvm::make_range(declarations.functions.equal_range(name)))
        add(function, isReached);
    });
  }

  void addAtomics(Stmt *body) {
    if (!body)
      return;
    const ParentMap parents(body);
    forEach<CallExpr>(body, [&](const CallExpr *call) {
      const std::string name = nameIn(call->getCallee()->IgnoreParenImpCasts());
      if (StringRef(name).contains_insensitive("atomic") || name.starts_with("fetch_"))
        kernel.ordering = std::max(kernel.ordering, orderingOf(call, name, parents));
    });
  }

  const ParsedCode &code;
  const Declarations &declarations;
  KernelCode &kernel;
  llvm::SmallPtrSet<const Decl *, 16> seen;
};

} // namespace

KernelCodes cudaKernelsOf(const Code &code) {
  const ParsedCode parsed(code);
  const ASTContext &ast = parsed.unit().ast();
  Declarations declarations;
  for (const Decl *decl : ast.getTranslationUnitDecl()->decls())
    declarations.add(decl);

  KernelCodes kernels;
  for (const FunctionDecl *function : declarations.kernels) {
    KernelCode &kernel = kernels[function->getNameAsString()];
    kernel.buffers.clear();
    if (++kernel.definitions == 1) {
      kernel.path = parsed.placeOf(function->getLocation()).first;
      for (const ParmVarDecl *parameter : function->parameters())
        addBuffers(kernel, {parameter->getFunctionScopeIndex(), 0}, parameter->getNameAsString(),
                   parameter->getType(), ast);
    }
    Describer describer(parsed, declarations, kernel);
    describer.add(function, /*isReached=*/true);
    for (const Decl *decl : declarations.common)
      describer.add(decl, /*isReached=*/false);
  }
  return kernels;
}

} // namespace unspill::device
