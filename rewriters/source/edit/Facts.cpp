#include "source/edit/Facts.h"

#include "source/builds/Options.h"
#include "source/parse/Frontend.h"
#include "source/parse/Walk.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/TypeLoc.h>

using namespace clang;

namespace unspill {
namespace {

/// Equal in two parses for the same arithmetic type, and the same for all other types.
std::size_t hashOf(QualType type) {
  if (const auto *vector = type->getAs<VectorType>())
    return llvm::hash_combine(hashOf(vector->getElementType()), vector->getNumElements());
  const auto *builtin = type.getCanonicalType()->getAs<BuiltinType>();
  return builtin ? builtin->getKind() + 1 : 0;
}

/// Whether the assembly has a register or a label of its own outside braces.
bool declaresNames(StringRef code) {
  int depth = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    const StringRef rest = code.substr(at);
    depth += rest.starts_with("{") - rest.starts_with("}");
    at += rest.starts_with("::");
    if (depth == 0 &&
        (rest.starts_with(".reg") || (rest.starts_with(":") && !rest.starts_with("::") &&
                                      !code.take_front(at).ends_with("%="))))
      return true;
  }
  return false;
}

SourceLocation ownTokenOf(const Stmt *node) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(node))
    return subscript->getRBracketLoc();
  if (const auto *call = dyn_cast<CallExpr>(node))
    return call->getRParenLoc();
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(node))
    return choice->getQuestionLoc();
  return isa<BinaryOperator, UnaryOperator>(node) ? cast<Expr>(node)->getExprLoc()
                                                  : node->getBeginLoc();
}

} // namespace

class Facts::Reader : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Reader(Facts &result)
      : result(result), unit(result.unit), sources(unit.sources()),
        namesPosition(llvm::any_of(unit.macros().files(), [](const Macros::File &file) {
          return file.directives->namesPosition;
        })) {}

  /// Reads an instantiation too, which a traversal would skip.
  void read(const Decl *decl) {
    const auto *function = dyn_cast<FunctionDecl>(decl);
    if (function && !unit.parsed().context->frontend->runsOnDevice(*function))
      return;
    if (const auto *record = dyn_cast<CXXRecordDecl>(decl)) {
      for (const FieldDecl *field : record->fields())
        TraverseDecl(field);
      return;
    }
    if (!function || !function->isTemplateInstantiation()) {
      TraverseDecl(decl);
      return;
    }
    for (const ParmVarDecl *parameter : function->parameters())
      TraverseDecl(parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *member : constructor->inits())
        TraverseStmt(member->getInit());
    TraverseStmt(function->getBody());
  }
  bool VisitVarDecl(const VarDecl *variable) override {
    if (variable->isStaticLocal() && !variable->getType().isConstant(unit.ast()))
      result.singles.insert(sources.getFileLoc(variable->getLocation()));
    const AutoType *deduced = variable->getType()->getContainedAutoType();
    return !deduced || deduced->getDeducedType().isNull() ||
           add(variable->getTypeSpecStartLoc(),
               {Fact::Measures, nullptr, hashOf(deduced->getDeducedType())});
  }
  bool VisitGCCAsmStmt(const GCCAsmStmt *assembly) override {
    if (declaresNames(assembly->getAsmString()))
      result.singles.insert(sources.getFileLoc(assembly->getAsmLoc()));
    return true;
  }
  bool VisitSubstTemplateTypeParmTypeLoc(SubstTemplateTypeParmTypeLoc type) override {
    return add(type.getNameLoc(), {Fact::Names, type.getTypePtr()->getReplacedParameter()});
  }
  bool TraverseSubstTemplateTypeParmTypeLoc(SubstTemplateTypeParmTypeLoc type, bool) override {
    return VisitSubstTemplateTypeParmTypeLoc(type);
  }
  // The list as it was written has nodes that were not lowered.
  bool TraverseInitListExpr(const InitListExpr *list) override {
    if (!unit.ast().getLangOpts().CPlusPlus)
      return ConstDynamicRecursiveASTVisitor::TraverseInitListExpr(list);
    return llvm::all_of(list->children(), [&](const Stmt *part) { return TraverseStmt(part); });
  }
  bool TraverseOpaqueValueExpr(const OpaqueValueExpr *value) override {
    const Expr *source = value->getSourceExpr();
    if (const auto *parameter = dyn_cast_or_null<SubstNonTypeTemplateParmExpr>(source))
      return TraverseSubstNonTypeTemplateParmExpr(parameter);
    return isa_and_nonnull<LambdaExpr>(source) ? TraverseStmt(cast<LambdaExpr>(source)->getBody())
                                               : VisitStmt(value);
  }
  bool VisitNamedDecl(const NamedDecl *decl) override {
    return !decl->getIdentifier() || add(decl->getLocation(), {Fact::Declares, decl});
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override {
    return add(type.getNameLoc(), {Fact::Names, type.getDecl()});
  }
  bool VisitUsingTypeLoc(UsingTypeLoc type) override {
    return add(type.getNameLoc(), {Fact::Names, type.getDecl()->getTargetDecl()});
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) override {
    return addTemplate(type.getTemplateNameLoc(), type.getTypePtr()->getTemplateName());
  }
  bool
  VisitDeducedTemplateSpecializationTypeLoc(DeducedTemplateSpecializationTypeLoc type) override {
    return addTemplate(type.getTemplateNameLoc(), type.getTypePtr()->getTemplateName());
  }
  bool
  TraverseSubstNonTypeTemplateParmExpr(const SubstNonTypeTemplateParmExpr *parameter) override {
    return add(parameter->getNameLoc(), {Fact::Names, parameter->getParameter()});
  }
  bool VisitTagTypeLoc(TagTypeLoc type) override {
    return !type.getDecl()->getIdentifier() ||
           add(type.getNameLoc(), {Fact::Names, type.getDecl()});
  }
  bool VisitBuiltinTypeLoc(BuiltinTypeLoc type) override {
    return type.getBeginLoc().isFileID() ||
           add(type.getBeginLoc(), {Fact::Expands, nullptr, hashOf(type.getType())});
  }
  // Clang puts a sampler's initialiser in the place of each of its uses.
  bool TraverseImplicitCastExpr(const ImplicitCastExpr *cast) override {
    return (cast->getCastKind() == CK_IntToOCLSampler &&
            !samplers.insert(cast->getSubExpr()).second) ||
           ConstDynamicRecursiveASTVisitor::TraverseImplicitCastExpr(cast);
  }
  bool VisitStmt(const Stmt *node) override;

private:
  bool add(SourceLocation token, Fact fact) {
    if (token.isValid())
      result.facts[sources.getFileLoc(token)].push_back(fact);
    return true;
  }
  bool addTemplate(SourceLocation token, TemplateName name) {
    const TemplateDecl *pattern = name.getAsTemplateDecl();
    return !pattern || add(token, {Fact::Names, cast<NamedDecl>(pattern->getCanonicalDecl())});
  }
  std::size_t detailOf(const Stmt *node) const;
  void noteBindings(const Stmt *node);
  void noteVectorCast(const Stmt *node);
  void noteAddress(const Expr *lvalue);

  Facts &result;
  const Unit &unit;
  const SourceManager &sources;
  const bool namesPosition;
  llvm::DenseSet<const Stmt *> subscripted, samplers;
  llvm::DenseSet<SourceLocation> exposed;
};

std::size_t Facts::Reader::detailOf(const Stmt *node) const {
  // positionalWords answers for the line numbers that matter.
  if (isa<IntegerLiteral, StringLiteral>(node) && namesPosition &&
      sources.isWrittenInScratchSpace(sources.getSpellingLoc(node->getBeginLoc())))
    return 0;
  if (const auto *integer = dyn_cast<IntegerLiteral>(node))
    return llvm::hash_combine(integer->getValue(), hashOf(integer->getType()));
  if (const auto *floating = dyn_cast<FloatingLiteral>(node))
    return hash_value(floating->getValue().bitcastToAPInt());
  if (const auto *character = dyn_cast<CharacterLiteral>(node))
    return character->getValue();
  if (const auto *string = dyn_cast<StringLiteral>(node))
    return hash_value(string->getBytes());
  if (const auto *op = dyn_cast<UnaryOperator>(node))
    return op->getOpcode();
  const auto option = unit.optionAt(node);
  return option ? std::size_t(hash_value(option->name)) : 0;
}

void Facts::Reader::noteAddress(const Expr *lvalue) {
  for (const Expr *inner = lvalue; inner;) {
    lvalue = inner->IgnoreParenImpCasts();
    const auto *member = dyn_cast<MemberExpr>(lvalue);
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
    inner = member ? member->getBase() : subscript ? subscript->getBase() : nullptr;
    if (inner && inner->IgnoreParenImpCasts()->getType()->isPointerType())
      return;
  }
  const VarDecl *variable = variableNamedBy(lvalue);
  if (variable ? !variable->isLocalVarDecl() : !isa<CompoundLiteralExpr>(lvalue))
    return;
  const SourceLocation anchor = variable ? variable->getLocation() : lvalue->getBeginLoc();
  if (!unit.isInText(anchor) || !exposed.insert(anchor).second)
    return;
  const Stmt *scope = variable ? static_cast<const Stmt *>(unit.declaration(variable)) : lvalue;
  while (scope && !isa<CompoundStmt, ForStmt>(scope))
    scope = unit.parent(scope);
  if (scope)
    result.exposed.push_back({sources.getFileLoc(anchor), scope, lvalue->getType()});
}

void Facts::Reader::noteBindings(const Stmt *node) {
  const auto note = [&](SourceLocation anchor, unsigned position, const Expr *value) {
    if (!value || !value->isGLValue())
      return;
    const Expr *whole = value->skipRValueSubobjectAdjustments()->IgnoreParenBaseCasts();
    while (const auto *member = dyn_cast<MemberExpr>(whole))
      whole = member->getBase()->IgnoreParenBaseCasts();
    result.bindings.push_back({sources.getFileLoc(anchor), position,
                               isa<MaterializeTemporaryExpr>(whole), variableNamedBy(whole)});
  };
  const auto noteAll = [&](SourceLocation anchor, const auto &values) {
    for (const auto [position, value] : llvm::enumerate(values))
      note(anchor, position + 1, value);
  };
  if (const auto *call = dyn_cast<CallExpr>(node)) {
    note(call->getRParenLoc(), 0, objectOf(call));
    noteAll(call->getRParenLoc(), argumentsOf(call));
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(node)) {
    noteAll(construction->getLocation(), construction->arguments());
  } else if (const auto *list = dyn_cast<InitListExpr>(node)) {
    noteAll(list->getRBraceLoc(), list->inits());
  } else if (const auto *statement = dyn_cast<DeclStmt>(node)) {
    for (const Decl *decl : statement->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl))
        note(variable->getLocation(), 0, variable->getInit());
  }
}

/// A parenthesis after a vector type starts a list of lanes, and what follows the list applies to
/// the vector. New parentheses in the operand must change neither.
void Facts::Reader::noteVectorCast(const Stmt *node) {
  if (!isa<CStyleCastExpr, CompoundLiteralExpr>(node) ||
      !cast<Expr>(node)->getType()->isVectorType())
    return;
  const auto *list = dyn_cast<InitListExpr>(*node->child_begin());
  const Stmt *user = unit.parent(node);
  while (isa_and_nonnull<ImplicitCastExpr>(user))
    user = unit.parent(user);
  add(node->getBeginLoc(),
      {Fact::Measures, nullptr,
       llvm::hash_combine(list && list->getNumInits() > 1,
                          isa_and_nonnull<ExtVectorElementExpr, ArraySubscriptExpr>(user))});
}

bool Facts::Reader::VisitStmt(const Stmt *node) {
  const auto *conversion = dyn_cast<CastExpr>(node);
  const auto *unary = dyn_cast<UnaryOperator>(node);
  const auto *call = dyn_cast<CallExpr>(node);
  if (unit.ast().getLangOpts().CPlusPlus)
    noteBindings(node);
  noteVectorCast(node);
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(node))
    subscripted.insert(subscript->getBase());
  if (const auto *statement = dyn_cast<DeclStmt>(node))
    forEachVariable(statement, [&](const VarDecl *variable) {
      if (variable->getType().isDestructedType() && unit.isInText(variable->getLocation()))
        result.exposed.push_back({sources.getFileLoc(variable->getLocation()),
                                  unit.parent(statement), variable->getType()});
      else if (variable->getType()->isReferenceType() && variable->getInit())
        noteAddress(variable->getInit());
    });
  if (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay &&
      !subscripted.contains(node))
    noteAddress(conversion->getSubExpr());
  else if (unary && unary->getOpcode() == UO_AddrOf)
    noteAddress(unary->getSubExpr());
  result.turnsPointersIntoNumbers |=
      conversion && conversion->getCastKind() == CK_PointerToIntegral;

  const LangOptions &language = unit.ast().getLangOpts();
  const auto operates = [&](unsigned operation, QualType type, FPOptions state) {
    return add(
        ownTokenOf(node),
        {Fact::Operates, nullptr,
         llvm::hash_combine(operation, hashOf(type),
                            type->hasFloatingRepresentation() ? state.getAsOpaqueInt() : 0)});
  };
  if (const auto *name = dyn_cast<DeclRefExpr>(node))
    return add(name->getLocation(), {Fact::Names, name->getDecl()});
  if (const auto *jump = dyn_cast<GotoStmt>(node))
    return add(jump->getLabelLoc(), {Fact::Names, jump->getLabel()});
  if (const auto *label = dyn_cast<LabelStmt>(node))
    return add(label->getIdentLoc(), {Fact::Declares, label->getDecl()});
  // A member that is named without its object is a name like any other.
  if (const auto *member = dyn_cast<MemberExpr>(node);
      member && member->isImplicitAccess() && member->getMemberDecl()->getIdentifier())
    add(member->getMemberLoc(), {Fact::Names, member->getMemberDecl()});
  if (const auto *member = dyn_cast<MemberExpr>(node);
      member && isa<CXXMethodDecl>(member->getMemberDecl()))
    return add(member->getMemberLoc(), {Fact::Names, member->getMemberDecl()});
  if (const auto *member = dyn_cast<MemberExpr>(node))
    return !member->getMemberDecl()->getIdentifier() ||
           add(member->getMemberLoc(),
               {Fact::Picks, nullptr, hash_value(member->getMemberDecl()->getName())});
  if (const auto *component = dyn_cast<ExtVectorElementExpr>(node))
    return add(component->getAccessorLoc(),
               {Fact::Picks, nullptr, hash_value(component->getAccessor().getName())});
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node)) {
    const auto value =
        size->containsErrors() ? std::nullopt : size->getIntegerConstantExpr(unit.ast());
    return add(size->getOperatorLoc(),
               {Fact::Measures, nullptr, value ? value->getZExtValue() : 0});
  }
  if (const auto *place = dyn_cast<PredefinedExpr>(node)) {
    const auto *user = dyn_cast_or_null<CallExpr>(unit.user(node));
    return (user && user->getDirectCallee() &&
            isDiagnostic(identifierOf(user->getDirectCallee()))) ||
           add(place->getLocation(),
               {Fact::Measures, nullptr, hash_value(place->getFunctionName()->getBytes())});
  }
  if (const auto *op = dyn_cast<BinaryOperator>(node); op && !op->isCommaOp())
    return operates(op->getOpcode(), op->isComparisonOp() ? op->getLHS()->getType() : op->getType(),
                    op->getFPFeaturesInEffect(language));
  if (unary && (unary->getOpcode() == UO_Minus || unary->getOpcode() == UO_Not) &&
      language.CPlusPlus)
    return operates(unary->getOpcode(), unary->getType(), unary->getFPFeaturesInEffect(language));
  if (const auto *value = dyn_cast<OpaqueValueExpr>(node); value && value->getSourceExpr())
    if (const auto *name = dyn_cast<DeclRefExpr>(value->getSourceExpr());
        name && name->getLocation().isFileID())
      return add(name->getLocation(), {Fact::Names, name->getDecl()});

  const SourceLocation token = ownTokenOf(node);
  const bool isWrapper = call && isa<OpaqueValueExpr>(call->getCallee());
  if (token.isFileID() || isWrapper ||
      isa<ImplicitCastExpr, ConstantExpr, DeclStmt, AttributedStmt, ImplicitValueInitExpr>(node) ||
      sources.getFileLoc(token) == sources.getSpellingLoc(token))
    return true;
  return add(token,
             {Fact::Expands, nullptr, llvm::hash_combine(node->getStmtClass(), detailOf(node))});
}

Facts::Facts(const Unit &unit) : unit(unit) {
  Reader reader(*this);
  if (!unit.ast().getLangOpts().CPlusPlus) {
    for (const Decl *decl : unit.declarations())
      reader.TraverseDecl(decl);
    return;
  }
  // No step edits a class or the host's code, or copies from the text of one without reaching it.
  for (const Decl *decl : unit.options().reached)
    if (unit.isInText(decl->getLocation()))
      reader.read(decl);
}

ArrayRef<Fact> Facts::at(SourceLocation anchor) {
  if (!unit.isInText(anchor) && !facts.contains(anchor))
    for (const Decl *decl : unit.options().reached)
      if (const CharSourceRange range = unit.sources().getExpansionRange(decl->getSourceRange());
          range.getBegin() <= anchor && anchor <= range.getEnd() && read.insert(decl).second)
        Reader(*this).read(decl);
  const auto found = facts.find(anchor);
  return found == facts.end() ? ArrayRef<Fact>() : found->second;
}

} // namespace unspill
