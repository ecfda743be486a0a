#include "steps/loops/UnrollLoops.h"

#include "analysis/loops/Loops.h"
#include "source/text/Comments.h"
#include "source/text/Style.h"
#include "steps/loops/ApplyFolds.h"

using namespace clang;

namespace unspill {
namespace {

class Unroller {
public:
  Unroller(Edits &edits, const Simulation &simulation)
      : edits(edits), unit(edits.unit), style(unit.style()), simulation(simulation) {}

  /// Makes the instance's edits where its statement stands.
  void emit(const Instance &instance);
  Outcome refusal;

private:
  /// The statements that stand for the instance.
  Text render(const Instance &instance);
  Text renderLoop(const Instance &loop);
  Text renderIteration(const Instance &iteration);
  /// Returns the stores that have to follow the statement.
  Text emitParts(const Instance &instance);
  void emitElse(const Instance &instance, const IfStmt *branch);

  Edits &edits;
  const Unit &unit;
  const Style &style;
  const Simulation &simulation;
  /// What a continue becomes in each iteration that is being rendered.
  std::vector<std::string> continues;
  llvm::DenseMap<const LabelDecl *, std::string> labels;
};

bool declaresVariables(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  return block && llvm::any_of(block->body(), llvm::IsaPred<DeclStmt>);
}

/// An expression statement that only stores constants.
const Fold *wholeStore(const Instance &instance) {
  return instance.kind == Instance::Kept && isa<Expr>(instance.statement) &&
                 !instance.folds.empty() && instance.folds.back().kind == Fold::Stores
             ? &instance.folds.back()
             : nullptr;
}

void Unroller::emitElse(const Instance &instance, const IfStmt *branch) {
  const Text code = render(instance);
  const auto then = edits.locateStatement(branch->getThen());
  const auto whole = edits.locateStatement(branch);
  if (code.empty() && then && whole && isa<CompoundStmt>(unit.parent(branch)))
    edits.replace({then->end, whole->end}, {});
  else
    edits.replaceStatement(instance.statement, code);
}

Text Unroller::emitParts(const Instance &instance) {
  const Text stores = applyFolds(edits, instance, simulation.definitions);
  const auto *branch = dyn_cast<IfStmt>(instance.statement);
  for (const Instance &child : instance.children)
    if (branch && &child == &instance.children[0] + 1 && child.kind == Instance::Chosen)
      emitElse(child, branch);
    else
      emit(child);
  const auto rename = [&](const LabelDecl *label, SourceLocation at) {
    if (const auto range = labels.contains(label) ? edits.locate(at) : std::nullopt)
      edits.replace(*range, labels[label]);
  };
  if (const auto *label = dyn_cast<LabelStmt>(instance.statement))
    rename(label->getDecl(), label->getIdentLoc());
  else if (const auto *jump = dyn_cast<GotoStmt>(instance.statement))
    rename(jump->getLabel(), jump->getLabelLoc());
  return stores;
}

void Unroller::emit(const Instance &instance) {
  const Fold *store = wholeStore(instance);
  if (store && store->keepsText && simulation.definitions[store->stores[0]].isNeeded)
    return;
  if (instance.kind != Instance::Kept || store)
    return edits.replaceStatement(instance.statement, render(instance));
  if (const Text stores = emitParts(instance); !stores.empty())
    edits.insertAfter(instance.statement, stores);
}

Text Unroller::render(const Instance &instance) {
  const Stmt *statement = instance.statement;
  switch (instance.kind) {
  case Instance::Dropped:
    return {};
  case Instance::Continue:
    return continues.back();
  case Instance::Unrolled:
    return renderLoop(instance);
  case Instance::Iteration:
    return renderIteration(instance);
  case Instance::Test:
    applyFolds(edits, instance, simulation.definitions);
    return style.under(style.header("if", negated(edits.take(cast<Expr>(statement))).text),
                       "break;");
  case Instance::Chosen: {
    SmallVector<Text, 2> arms;
    for (const Instance &child : instance.children)
      arms.push_back(render(child));
    return lines(arms);
  }
  case Instance::Kept:
    break;
  }
  if (const Fold *store = wholeStore(instance)) {
    const Text stores = storesOf(unit, *store, simulation.definitions);
    return store->keepsText && !stores.empty() ? edits.take(cast<Expr>(statement)).text + ";"
                                               : stores;
  }
  const Text stores = emitParts(instance);
  if (!unit.isStatement(statement) && isa<Expr>(statement))
    return lines({edits.take(cast<Expr>(statement)).text + ";", stores});
  const Text code = lines({edits.takeBody(statement), stores});
  return declaresVariables(statement) ? style.block({}, code) : code;
}

Text Unroller::renderIteration(const Instance &iteration) {
  forEach<LabelStmt>(iteration.statement, [&](const LabelStmt *label) {
    labels[label->getDecl()] = edits.freshName(label->getName());
  });
  const std::string label = iteration.isLeft && iteration.needsLabel ? edits.freshName("next") : "";
  continues.push_back(label.empty() ? "break;" : "goto " + label + ";");
  Text body = render(iteration.children.front());
  continues.pop_back();
  if (!iteration.isLeft)
    return body;
  return label.empty() ? style.once(body) : lines({body, label + ":;"});
}

Text Unroller::renderLoop(const Instance &instance) {
  const Loop loop(instance.statement);
  const auto whole = edits.locateStatement(loop.statement);
  const auto body = edits.locateStatement(loop.body);
  if (!whole || !body)
    return {};
  const Range header = loop.testsFirst()
                           ? Range{unit.offset(loop.statement->getBeginLoc()), body->begin}
                           : Range{body->end, whole->end};
  if (instance.isLeft && synchronizes(unit, loop.statement))
    refusal = Refusal{unit.place(loop.statement),
                      "unrolling this loop would put its barriers under run-time tests"};

  Text declaration;
  std::vector<Text> parts;
  bool isFirst = true;
  for (const Instance &child : instance.children) {
    Text code = render(child);
    // Comments are said once, in the first copy.
    if (!isFirst)
      code = withoutComments(code, unit.ast().getLangOpts()).duplicate();
    isFirst &= child.kind != Instance::Iteration || code.empty();
    if (child.statement == loop.init && isa<DeclStmt>(loop.init))
      declaration = withoutComments(code, unit.ast().getLangOpts());
    else
      parts.push_back(std::move(code));
  }
  const Text code = instance.isLeft ? style.once(lines(parts)) : lines(parts);
  return lines({edits.commentsIn(header),
                declaration.empty() ? code : style.block({}, lines({declaration, code}))});
}

} // namespace

Outcome unrollLoops(Edits &edits, ArrayGoal &goal) {
  const Unrolling &unrolling = goal.unrollingIn(edits.unit, edits.function);
  if (unrolling.refusal())
    return unrolling.refusal();
  goal.pins.merge(unrolling.pins());
  Unroller unroller(edits, unrolling.simulation());
  unroller.emit(unrolling.simulation().root);
  return unroller.refusal;
}

bool isMarkedUnrolled(const Unit &unit, const Stmt *loop) {
  const auto *attributed = dyn_cast_or_null<AttributedStmt>(unit.parent(loop));
  return attributed && llvm::any_of(attributed->getAttrs(), [](const Attr *attribute) {
           if (const auto *hint = dyn_cast<LoopHintAttr>(attribute))
             return hint->getState() == LoopHintAttr::Enable ||
                    hint->getState() == LoopHintAttr::Full;
           const auto *hint = dyn_cast<OpenCLUnrollHintAttr>(attribute);
           return hint && hint->getUnrollHint() == 0;
         });
}

Outcome markLoops(Edits &edits, const ArrayGoal &goal) {
  const Unit &unit = edits.unit;
  const Unrolling &unrolling = goal.unrollingIn(unit, edits.function);
  if (unrolling.refusal())
    return unrolling.refusal();
  for (const Stmt *loop : unrolling.loops()) {
    if (!unrolling.isUnrolled(loop) || isMarkedUnrolled(unit, loop))
      continue;
    edits.requireWritten(loop->getBeginLoc());
    const auto whole = edits.locateStatement(loop);
    if (!whole)
      continue;
    const StringRef source = unit.text().str();
    const unsigned keyword = unit.offset(loop->getBeginLoc());

    const bool startsLine =
        source.slice(source.rfind('\n', whole->begin) + 1, whole->begin).trim().empty();
    edits.replace({whole->begin, keyword}, Text(startsLine ? "" : "\n") + "#pragma unroll\n");
  }
  return std::nullopt;
}

} // namespace unspill
