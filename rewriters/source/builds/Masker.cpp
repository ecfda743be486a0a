// Walks the trees and puts the opaque nodes of Options.h in their places.
#include "source/builds/Options.h"

#include "source/parse/Lowering.h"
#include "source/text/Comments.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace unspill {

/// Whether another argument for a template could lead to another body.
static bool hasSpecializations(const FunctionDecl &function) {
  const auto isExplicit = [](const auto *instance) {
    return instance->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  };
  if (const FunctionTemplateDecl *pattern = function.getPrimaryTemplate();
      pattern && llvm::any_of(pattern->specializations(), isExplicit))
    return true;
  const auto *outer = dyn_cast<ClassTemplateSpecializationDecl>(function.getDeclContext());
  SmallVector<ClassTemplatePartialSpecializationDecl *> partial;
  if (outer)
    outer->getSpecializedTemplate()->getPartialSpecializations(partial);
  return outer && !isInLibrary(function) &&
         (!partial.empty() ||
          llvm::any_of(outer->getSpecializedTemplate()->specializations(), isExplicit));
}

class Options::Masker {
public:
  explicit Masker(Options &options)
      : options(options), macros(options.macros), ast(options.unit.ast()) {}

  void run() {
    for (const Decl *decl : options.unit.declarations())
      reach(decl);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t next = 0; next < options.reached.size(); ++next)
      visit(owner = options.reached[next]);
  }

private:
  void reach(const Decl *decl);
  void visit(const Decl *decl);
  void visit(const TypeSourceInfo *written);
  /// Both return what takes the node's place.
  Stmt *mask(Stmt *node);
  Expr *maskConstant(Expr *expr);
  Expr *maskName(DeclRefExpr *name);
  void maskParts(Stmt *node);
  Expr *opaqueValue(Expr *expr, StringRef name);
  Expr *opaqueCall(Expr *expr, StringRef name);
  Expr *maskMethodCall(CallExpr *call);
  void rejectIfOptional(SourceLocation token);
  void noteTemplates(const Decl *decl);
  void maskBounds(FunctionDecl &function);
  Expr *maskParameter(Expr *expr, StringRef name);
  bool varies(const Decl *decl) const;

  Options &options;
  const Macros &macros;
  ASTContext &ast;
  llvm::DenseSet<const Decl *> seen, visited;
  llvm::DenseSet<const EnumDecl *> optionalEnumerations;
  llvm::DenseSet<const Stmt *> lists;
  const Decl *owner = nullptr;
  /// The macro whose call the node is within, if that is wrapped already.
  StringRef wrapped;
  bool needsConstant = false;
};

void Options::Masker::reach(const Decl *decl) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl);
      function && function->getDefinition() && function->getDefinition() != function)
    reach(function->getDefinition());
  const bool isLambda =
      isa<CXXMethodDecl>(decl) && cast<CXXMethodDecl>(decl)->getParent()->isLambda();
  if ((isLambda || !decl->getParentFunctionOrMethod()) &&
      (!decl->isImplicit() || isa<CXXMethodDecl>(decl)) && !decl->isTemplated() &&
      seen.insert(decl).second && macros.positionOf(decl->getLocation())) {
    options.reached.push_back(decl);
    noteTemplates(decl);
  }
}

void Options::Masker::noteTemplates(const Decl *decl) {
  const auto *function = dyn_cast<FunctionDecl>(decl);
  const auto *record = dyn_cast<CXXRecordDecl>(decl);
  const Decl *pattern = function
                            ? static_cast<const Decl *>(function->getTemplateInstantiationPattern())
                        : record ? record->getTemplateInstantiationPattern()
                                 : nullptr;
  if (!pattern)
    return;
  auto &names =
      options.templates
          [options.unit.sources().getExpansionRange(pattern->getSourceRange()).getAsRange()];
  names.clear();
  const auto add = [&](const TemplateParameterList *list) {
    for (const NamedDecl *parameter : list ? list->asArray() : ArrayRef<const NamedDecl *>())
      names.push_back(identifierOf(parameter));
  };
  if (const auto *declarator = dyn_cast<DeclaratorDecl>(pattern))
    for (unsigned i = 0; i < declarator->getNumTemplateParameterLists(); ++i)
      add(declarator->getTemplateParameterList(i));
  for (; !isa<TranslationUnitDecl>(pattern); pattern = cast<Decl>(pattern->getDeclContext()))
    add(pattern->getDescribedTemplateParams());
}

void Options::Masker::maskBounds(FunctionDecl &function) {
  const auto replace = [&]<class Bounds>(Bounds *masked) {
    function.dropAttr<Bounds>();
    function.addAttr(masked);
  };
  if (const auto *size = function.getAttr<ReqdWorkGroupSizeAttr>()) {
    rejectIfOptional(size->getLocation());
    replace(ReqdWorkGroupSizeAttr::Create(ast, maskConstant(size->getXDim()),
                                          maskConstant(size->getYDim()),
                                          maskConstant(size->getZDim()), *size));
  }
  if (const auto *most = function.getAttr<CUDALaunchBoundsAttr>()) {
    rejectIfOptional(most->getLocation());
    replace(CUDALaunchBoundsAttr::Create(ast, maskConstant(most->getMaxThreads()),
                                         most->getMinBlocks(), most->getMaxBlocks(), *most));
  }
  if (const auto *most = function.getAttr<AMDGPUFlatWorkGroupSizeAttr>()) {
    rejectIfOptional(most->getLocation());
    replace(AMDGPUFlatWorkGroupSizeAttr::Create(ast, most->getMin(), maskConstant(most->getMax()),
                                                *most));
  }
}

Expr *Options::Masker::maskParameter(Expr *expr, StringRef name) {
  const llvm::SaveAndRestore constant(needsConstant, true);
  options.typed.insert(name);
  return opaqueValue(expr, ast.Idents.get(name).getName());
}

/// Whether it comes from text that other programs replace, and is used from text that they do not.
bool Options::Masker::varies(const Decl *decl) const {
  if (!macros.anyVaries())
    return false;
  const auto position = macros.positionOf(decl->getLocation());
  return position && macros.varies(*position) &&
         !macros.varies(*macros.positionOf(owner->getLocation()));
}

void Options::Masker::rejectIfOptional(SourceLocation token) {
  if (const auto expansion = options.expansionAt(token, {}, Macros::Kind::Number);
      expansion && expansion->macro != wrapped)
    options.unmodelled.push_back({owner, token, expansion->macro.str()});
}

void Options::Masker::visit(const TypeSourceInfo *written) {
  for (TypeLoc type = written ? written->getTypeLoc() : TypeLoc(); type;
       type = type.getNextTypeLoc()) {
    if (auto array = type.getAs<ArrayTypeLoc>())
      array.setSizeExpr(maskConstant(array.getSizeExpr()));
    if (const auto of = type.getAs<TypeOfExprTypeLoc>())
      mask(of.getUnderlyingExpr());
    if (type.getNextTypeLoc())
      continue;
    if (const auto macro = options.expansionAt(type.getBeginLoc(), {}, Macros::Kind::Open))
      options.types.insert(macro->macro);
    const auto *alias = type.getType()->getAs<TypedefType>();
    const NamedDecl *decl =
        alias ? static_cast<const NamedDecl *>(alias->getDecl()) : type.getType()->getAsTagDecl();
    if (!decl)
      continue;
    reach(decl);
    // Generic code suits another element type, but not other members or dimensions.
    if (varies(decl) && (type.getType()->isArrayType() || type.getType()->isRecordType()))
      options.unmodelled.push_back({owner, type.getBeginLoc(), decl->getNameAsString()});
  }
}

void Options::Masker::visit(const Decl *constDecl) {
  if (!visited.insert(constDecl).second)
    return;
  auto *decl = const_cast<Decl *>(constDecl);
  if (const auto *declarator = dyn_cast<DeclaratorDecl>(decl))
    visit(declarator->getTypeSourceInfo());
  if (const auto *alias = dyn_cast<TypedefNameDecl>(decl))
    visit(alias->getTypeSourceInfo());
  if (const auto *alias = dyn_cast<TypedefNameDecl>(decl);
      alias && ast.getLangOpts().CPlusPlus &&
      options.setsType(alias->getTypeSourceInfo()->getTypeLoc()))
    options.derived.insert(alias->getName());

  if (auto *function = dyn_cast<FunctionDecl>(decl)) {
    for (const ParmVarDecl *parameter : function->parameters())
      visit(parameter);
    maskBounds(*function);
    if (!function->doesThisDeclarationHaveABody() || !function->getBody())
      return;
    const Frontend &frontend = *options.unit.parsed().context->frontend;
    if (const Stmt *unknown = ast.getLangOpts().CPlusPlus ? lower(*function, frontend) : nullptr)
      options.unmodelled.push_back({owner, unknown->getBeginLoc()});
    mask(function->getBody());
    return;
  }
  rejectIfOptional(decl->getLocation());
  if (auto *variable = dyn_cast<VarDecl>(decl); variable && variable->getInit()) {
    Stmt *&initial = *variable->getInitAddress();
    initial = mask(initial);
    // A template may take such a constant as an argument.
    if (variable->getType().isConstQualified() && findNode<Expr>(initial, [&](const Expr *part) {
          const auto *name = dyn_cast<DeclRefExpr>(part);
          return isa<OpaqueValueExpr>(part) ||
                 (name && options.derived.contains(identifierOf(name->getDecl())));
        }))
      options.derived.insert(variable->getName());
  } else if (auto *constant = dyn_cast<EnumConstantDecl>(decl)) {
    constant->setInitExpr(maskConstant(constant->getInitExpr()));
    if (findNode<OpaqueValueExpr>(constant->getInitExpr()))
      optionalEnumerations.insert(cast<EnumDecl>(constant->getDeclContext()));
    if (optionalEnumerations.contains(cast<EnumDecl>(constant->getDeclContext())))
      options.derived.insert(constant->getName());
  } else if (const auto *tag = dyn_cast<TagDecl>(decl)) {
    // A method is reached by its calls.
    for (const Decl *member : tag->decls())
      if (!isa<FunctionDecl>(member) && !member->isTemplated() && !member->isImplicit())
        visit(member);
  }
}

Expr *Options::Masker::opaqueValue(Expr *expr, StringRef name) {
  auto *value = new (ast) OpaqueValueExpr(expr->getExprLoc(), expr->getType(), expr->getValueKind(),
                                          expr->getObjectKind(), expr);
  options.names[value] = name;
  options.values.insert(name);
  if (needsConstant || macros.kindOf(name) != Macros::Kind::Open)
    options.constants.insert(name);
  // Clang leaves a bare opaque value out of its control-flow graphs.
  return ImplicitCastExpr::Create(ast, expr->getType(), CK_NoOp, value, nullptr,
                                  expr->getValueKind(), FPOptionsOverride());
}

Expr *Options::Masker::opaqueCall(Expr *expr, StringRef name) {
  options.values.insert(name);
  const llvm::SaveAndRestore inside(wrapped, name);
  maskParts(expr);
  const QualType function = ast.getPointerType(ast.getFunctionNoProtoType(ast.VoidTy));
  return CallExpr::Create(ast, new (ast) OpaqueValueExpr(expr->getBeginLoc(), function, VK_PRValue),
                          {expr}, expr->getType(), expr->getValueKind(), expr->getEndLoc(),
                          FPOptionsOverride());
}

/// A kernel's other instantiations may call any method of this name. Null for any other call.
Expr *Options::Masker::maskMethodCall(CallExpr *call) {
  const auto *function = dyn_cast<FunctionDecl>(owner);
  const auto *op = dyn_cast<CXXOperatorCallExpr>(call);
  const Expr *object = op && op->getOperator() != OO_Call ? nullptr : objectOf(call);
  if (!object || !function || !options.unit.parsed().context->frontend->isOnlyLaunched(*function) ||
      !isOfParameterType(object) || isa<CXXConversionDecl>(call->getDirectCallee()))
    return nullptr;
  SmallVector<Expr *> operands{const_cast<Expr *>(object)};
  for (const Expr *argument : argumentsOf(call))
    operands.push_back(const_cast<Expr *>(argument));
  const QualType callee = ast.getPointerType(ast.getFunctionNoProtoType(ast.VoidTy));
  return CallExpr::Create(ast, new (ast) OpaqueValueExpr(call->getBeginLoc(), callee, VK_PRValue),
                          operands, call->getType(), call->getValueKind(), call->getEndLoc(), {});
}

Expr *Options::Masker::maskConstant(Expr *expr) {
  const llvm::SaveAndRestore constant(needsConstant, true);
  return cast_or_null<Expr>(mask(expr));
}

Expr *Options::Masker::maskName(DeclRefExpr *name) {
  const ValueDecl *decl = name->getDecl();
  // Another instantiation may get another member or another specialisation.
  if (ast.getLangOpts().CPlusPlus && (name->hasQualifier() || name->hasExplicitTemplateArgs()) &&
      options.restsOnBuild(name->getSourceRange())) {
    const auto *function = dyn_cast<FunctionDecl>(decl);
    const Text text = options.unit.spellingOf(name->getSourceRange());
    if (function ? hasSpecializations(*function) : text.empty())
      options.unmodelled.push_back({owner, name->getLocation(), decl->getNameAsString()});
    else if (!function)
      return maskParameter(name, text.str());
  }
  const auto *enumeration = dyn_cast<EnumDecl>(decl->getDeclContext());
  reach(enumeration ? static_cast<const Decl *>(enumeration) : decl);
  if (enumeration) {
    visit(enumeration);
    const bool isOptional = optionalEnumerations.contains(enumeration) ||
                            macros.isConditional(decl->getLocation(), name->getLocation());
    return isOptional ? opaqueValue(name, identifierOf(decl)) : name;
  }
  // A built-in is declared where it is first used.
  if (decl->isImplicit() || !varies(decl))
    return name;
  if (!isa<FunctionDecl>(decl))
    options.unmodelled.push_back({owner, name->getLocation(), decl->getNameAsString()});
  return isa<FunctionDecl>(decl) ? opaqueValue(name, identifierOf(decl)) : name;
}

void Options::Masker::maskParts(Stmt *node) {
  if (const auto *statement = dyn_cast<DeclStmt>(node)) {
    for (const Decl *decl : statement->decls())
      visit(decl);
    return;
  }
  if (const auto *conversion = dyn_cast<ExplicitCastExpr>(node))
    visit(conversion->getTypeInfoAsWritten());
  else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(node))
    visit(literal->getTypeSourceInfo());
  else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
    visit(size->isArgumentType() ? size->getArgumentTypeInfo() : nullptr);
  else if (const auto *block = dyn_cast<BlockExpr>(node))
    mask(const_cast<Stmt *>(block->getBody()));
  else if (const auto *list = dyn_cast<InitListExpr>(node))
    mask(list->getSyntacticForm());
  else if (const auto *member = dyn_cast<MemberExpr>(node);
           member && !isa<FieldDecl>(member->getMemberDecl()))
    reach(member->getMemberDecl());
  else if (const auto *construction = dyn_cast<CXXConstructExpr>(node))
    reach(construction->getConstructor());

  const auto *label = dyn_cast<CaseStmt>(node);
  const auto *designated = dyn_cast<DesignatedInitExpr>(node);
  for (Stmt *&child : node->children()) {
    const bool isConstant =
        (label && child != label->getSubStmt()) || (designated && child != designated->getInit());
    const llvm::SaveAndRestore constant(
        needsConstant, isConstant || (needsConstant && !isa<UnaryExprOrTypeTraitExpr>(node)));
    child = mask(child);
  }
}

Stmt *Options::Masker::mask(Stmt *node) {
  // The two forms of an initialiser list share their parts.
  const auto *call = dyn_cast_or_null<CallExpr>(node);
  if (const LambdaExpr *lambda = lambdaBehind(call); lambda && bodyOf(*lambda))
    reach(bodyOf(*lambda));
  if (!node || isa<OpaqueValueExpr>(node) || (call && isa<OpaqueValueExpr>(call->getCallee())) ||
      (isa<InitListExpr>(node) && !lists.insert(node).second))
    return node;
  if (auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(node))
    return maskParameter(parameter, identifierOf(parameter->getParameter()));
  auto *expr = dyn_cast<Expr>(node);
  auto *name = dyn_cast<DeclRefExpr>(node);
  if (!isa<ImplicitCastExpr, ConstantExpr, DeclStmt, AttributedStmt>(node)) {
    const auto macro =
        expr ? options.expansionAt(expr->getBeginLoc(), expr->getEndLoc(), Macros::Kind::Number)
             : std::nullopt;
    if (macro && macro->macro != wrapped && name && isa<FunctionDecl>(name->getDecl())) {
      options.choosesCallee = true;
      return opaqueValue(expr, macro->macro);
    }
    // One that names a variable of the function could name any other, or hide a new one.
    const VarDecl *variable = name ? variableNamedBy(name) : nullptr;
    if (macro && variable && variable->isLocalVarDeclOrParm() &&
        !options.expansionAt(variable->getLocation(), {}, Macros::Kind::Number))
      options.unmodelled.push_back({owner, name->getLocation(), macro->macro.str()});
    if (macro && macro->macro != wrapped && macro->isWhole && !isa<InitListExpr>(expr)) {
      const bool isValue =
          !macro->takesArguments && !findNode<DeclRefExpr>(expr, [](const DeclRefExpr *use) {
            return !isa<EnumConstantDecl>(use->getDecl());
          });
      return isValue ? opaqueValue(expr, macro->macro) : opaqueCall(expr, macro->macro);
    }
    if (const auto *string = dyn_cast<StringLiteral>(node))
      std::for_each(string->tokloc_begin(), string->tokloc_end(),
                    [&](SourceLocation token) { rejectIfOptional(token); });
    else if (const auto *component = dyn_cast<ExtVectorElementExpr>(node))
      rejectIfOptional(component->getAccessorLoc());
    else if (const auto *choice = dyn_cast<AbstractConditionalOperator>(node))
      rejectIfOptional(choice->getQuestionLoc());
    else if (const auto *list = dyn_cast<InitListExpr>(node); list && list->getSyntacticForm())
      rejectIfOptional(list->getLBraceLoc());
    // These start with an operand, which speaks for itself.
    else if (!isa<CallExpr, ArraySubscriptExpr, InitListExpr>(node))
      rejectIfOptional(expr ? expr->getExprLoc() : node->getBeginLoc());
  }
  maskParts(node);
  if (Expr *masked = call ? maskMethodCall(cast<CallExpr>(node)) : nullptr)
    return masked;
  return name ? maskName(name) : node;
}

Options::Options(const Unit &unit) : unit(unit), macros(unit.macros()) { Masker(*this).run(); }

} // namespace unspill
