#include "source/builds/Options.h"

#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace unspill {

StringRef Options::macroOf(SourceLocation inBody) const {
  const SourceManager &sources = unit.sources();
  StringRef &name = expansions[sources.getFileID(inBody)];
  if (name.empty()) {
    SmallString<32> buffer;
    const SourceLocation call = sources.getImmediateExpansionRange(inBody).getBegin();
    name = unit.ast()
               .Idents
               .get(Lexer::getSpelling(sources.getSpellingLoc(call), buffer, sources,
                                       unit.ast().getLangOpts()))
               .getName();
  }
  return name;
}

std::optional<Options::Expansion> Options::findPasted(SourceLocation token,
                                                      Macros::Kind least) const {
  const CharSourceRange call = unit.sources().getExpansionRange(token);
  const auto [known, isNew] = pasted.try_emplace({call.getBegin(), least});
  if (isNew) {
    const std::string text =
        Lexer::getSourceText(call, unit.sources(), unit.ast().getLangOpts()).str();
    llvm::SetVector<StringRef> words;
    for (const Word &word : Directives(text, unit.ast().getLangOpts(), /*keepWords=*/true).words)
      words.insert(word.text);
    for (size_t next = 0; next < words.size() && known->second.empty(); ++next) {
      if (macros.kindOf(words[next]) >= least)
        known->second = unit.ast().Idents.get(words[next]).getName();
      macros.forEachDefinition(words[next], [&](Macros::Position, const Directive &definition) {
        words.insert_range(definition.mentions);
      });
    }
  }
  return known->second.empty() ? std::nullopt : std::optional(Expansion{known->second});
}

std::optional<Options::Expansion> Options::expansionAt(SourceLocation first, SourceLocation last,
                                                       Macros::Kind least) const {
  if (first.isFileID())
    return std::nullopt;
  const SourceManager &sources = unit.sources();
  const auto outOfArguments = [&](SourceLocation at) {
    while (at.isValid() && sources.isMacroArgExpansion(at))
      at = sources.getImmediateSpellingLoc(at);
    return at;
  };
  // `last` moves outwards in step with `first` once both are in the same expansion.
  const auto endsExpansion = [&](SourceLocation inBody) {
    for (SourceLocation at = outOfArguments(last), outer; at.isMacroID();
         at = outOfArguments(outer)) {
      const unsigned length =
          Lexer::MeasureTokenLength(sources.getSpellingLoc(at), sources, unit.ast().getLangOpts());
      if (!sources.isAtEndOfImmediateMacroExpansion(at.getLocWithOffset(length), &outer))
        return false;
      if (sources.getFileID(at) == sources.getFileID(inBody))
        return true;
    }
    return false;
  };

  std::optional<Expansion> outermost;
  SmallVector<SourceLocation, 8> chain;
  for (SourceLocation at = outOfArguments(first); at.isMacroID();
       at = outOfArguments(sources.getImmediateExpansionRange(at).getBegin())) {
    chain.push_back(at);
    if (const StringRef macro = macroOf(at); macros.kindOf(macro) >= least) {
      const CharSourceRange call = sources.getImmediateExpansionRange(at);
      const bool starts = llvm::all_of(chain, [&](SourceLocation inner) {
        return sources.isAtStartOfImmediateMacroExpansion(inner);
      });
      outermost = {macro, starts && endsExpansion(at), call.getBegin() != call.getEnd()};
    }
  }
  // A pasted token does not say what it was made of.
  if (!outermost && sources.isWrittenInScratchSpace(sources.getSpellingLoc(first)))
    return findPasted(first, least);
  return outermost;
}

std::optional<Option> Options::at(const OpaqueValueExpr *value) const {
  const auto found = names.find(value);
  if (found == names.end())
    return std::nullopt;
  return Option{found->second, constants.contains(found->second)};
}

bool Options::setsType(TypeLoc type) const {
  while (type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  const SourceLocation use = type.getBeginLoc();
  if (use.isInvalid())
    return false;
  if (expansionAt(use, {}, Macros::Kind::Chosen) ||
      expansionAt(type.getEndLoc(), {}, Macros::Kind::Chosen))
    return true;
  if (const auto of = type.getAs<TypeOfExprTypeLoc>())
    return true;
  const auto *alias = type.getType()->getAs<TypedefType>();
  const RecordDecl *record = type.getType()->getAsRecordDecl();
  const Decl *decl = alias ? static_cast<const Decl *>(alias->getDecl()) : record;
  if (!decl || !macros.positionOf(decl->getLocation()))
    return false;
  if (macros.isConditional(decl->getLocation(), use))
    return true;
  // A struct may point to its own kind.
  if (const auto [known, isNew] = genericDeclarations.try_emplace(decl, false); !isNew)
    return known->second;
  const bool isSet = alias ? setsType(alias->getDecl()->getTypeSourceInfo()->getTypeLoc())
                           : llvm::any_of(record->fields(), [&](const FieldDecl *field) {
                               return !field->getType()->isPointerType() &&
                                      field->getTypeSourceInfo() &&
                                      setsType(field->getTypeSourceInfo()->getTypeLoc());
                             });
  return genericDeclarations[decl] = isSet;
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
  void rejectIfOptional(SourceLocation token);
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
  if (!decl->getParentFunctionOrMethod() && !decl->isImplicit() && seen.insert(decl).second &&
      macros.positionOf(decl->getLocation()))
    options.reached.push_back(decl);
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

  if (auto *function = dyn_cast<FunctionDecl>(decl)) {
    for (const ParmVarDecl *parameter : function->parameters())
      visit(parameter);
    if (const auto *size = function->getAttr<ReqdWorkGroupSizeAttr>()) {
      auto *masked = ReqdWorkGroupSizeAttr::Create(ast, maskConstant(size->getXDim()),
                                                   maskConstant(size->getYDim()),
                                                   maskConstant(size->getZDim()), *size);
      rejectIfOptional(size->getLocation());
      function->dropAttr<ReqdWorkGroupSizeAttr>();
      function->addAttr(masked);
    }
    if (function->doesThisDeclarationHaveABody())
      mask(function->getBody());
    return;
  }
  rejectIfOptional(decl->getLocation());
  if (auto *variable = dyn_cast<VarDecl>(decl); variable && variable->getInit()) {
    Stmt *&initial = *variable->getInitAddress();
    initial = mask(initial);
  } else if (auto *constant = dyn_cast<EnumConstantDecl>(decl)) {
    constant->setInitExpr(maskConstant(constant->getInitExpr()));
    if (findNode<OpaqueValueExpr>(constant->getInitExpr()))
      optionalEnumerations.insert(cast<EnumDecl>(constant->getDeclContext()));
  } else if (const auto *tag = dyn_cast<TagDecl>(decl)) {
    for (const Decl *member : tag->decls())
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

Expr *Options::Masker::maskConstant(Expr *expr) {
  const llvm::SaveAndRestore constant(needsConstant, true);
  return cast_or_null<Expr>(mask(expr));
}

Expr *Options::Masker::maskName(DeclRefExpr *name) {
  const ValueDecl *decl = name->getDecl();
  const auto *enumeration = dyn_cast<EnumDecl>(decl->getDeclContext());
  reach(enumeration ? static_cast<const Decl *>(enumeration) : decl);
  if (enumeration) {
    visit(enumeration);
    const bool isOptional = optionalEnumerations.contains(enumeration) ||
                            macros.isConditional(decl->getLocation(), name->getLocation());
    return isOptional ? opaqueValue(name, decl->getName()) : name;
  }
  // A built-in is declared where it is first used.
  if (decl->isImplicit() || !varies(decl))
    return name;
  if (!isa<FunctionDecl>(decl))
    options.unmodelled.push_back({owner, name->getLocation(), decl->getNameAsString()});
  return isa<FunctionDecl>(decl) ? opaqueValue(name, decl->getName()) : name;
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
  if (!node || isa<OpaqueValueExpr>(node) || (call && isa<OpaqueValueExpr>(call->getCallee())) ||
      (isa<InitListExpr>(node) && !lists.insert(node).second))
    return node;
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
  return name ? maskName(name) : node;
}

Options::Options(const Unit &unit) : unit(unit), macros(unit.macros()) { Masker(*this).run(); }

} // namespace unspill
