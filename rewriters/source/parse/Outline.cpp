#include "source/parse/Outline.h"

#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

void forEachCallee(const FunctionDecl &function,
                   llvm::function_ref<void(const FunctionDecl &)> visit) {
  forEach<CallExpr>(function.getBody(), [&](const CallExpr *call) {
    if (const FunctionDecl *callee = call->getDirectCallee())
      visit(callee->getDefinition() ? *callee->getDefinition() : *callee);
  });
}

} // namespace

Outline::Outline(std::shared_ptr<const Unit> whole) : unit(std::move(whole)) {
  llvm::DenseMap<const FunctionDecl *, size_t> indices;
  for (const auto [index, function] : llvm::enumerate(unit->functions()))
    indices[function] = index;
  for (const FunctionDecl *decl : unit->functions()) {
    Function &function = functions.emplace_back(decl->getName());
    const SourceRange braces = decl->getBody()->getSourceRange();
    if (braces.getBegin().isFileID() && braces.getEnd().isFileID() &&
        unit->isInText(braces.getBegin()) && unit->isInText(braces.getEnd()) &&
        unit->text().str()[unit->offset(braces.getEnd())] == '}' &&
        !unit->macros().checkMovable(unit->extent(braces)))
      function.body = unit->extent(braces);
    forEachCallee(*decl, [&](const FunctionDecl &callee) {
      if (const auto found = indices.find(&callee); found != indices.end())
        function.callees.push_back(found->second);
    });
  }
}

std::vector<Range> Outline::bodiesBeyond(StringRef focus, StringRef text) const {
  const StringRef old = unit->text().str();
  const unsigned head = std::ranges::mismatch(old, text).in1 - old.begin();
  const auto oldRest = llvm::reverse(old.substr(head));
  const auto newRest = llvm::reverse(text.substr(head));
  const unsigned tail =
      std::mismatch(oldRest.begin(), oldRest.end(), newRest.begin(), newRest.end()).first.base() -
      old.begin();

  std::vector<bool> needed(functions.size());
  std::vector<size_t> pending;
  for (const auto [index, function] : llvm::enumerate(functions))
    if (function.name == focus || (function.body.end > head && function.body.begin < tail))
      pending.push_back(index);
  while (!pending.empty()) {
    const size_t index = pending.back();
    pending.pop_back();
    if (!needed[index])
      llvm::append_range(pending, functions[index].callees);
    needed[index] = true;
  }

  std::vector<Range> bodies;
  for (const auto [index, function] : llvm::enumerate(functions)) {
    const unsigned shift = function.body.begin < tail ? 0 : text.size() - old.size();
    if (!needed[index] && function.body.size() > 0)
      bodies.push_back({function.body.begin + shift, function.body.end + shift});
  }
  return bodies;
}

bool reachesMissingBody(const Unit &unit, const FunctionDecl &function) {
  llvm::SmallSetVector<const FunctionDecl *, 8> reached;
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); ++i) {
    if (!reached[i]->hasBody())
      return true;
    forEachCallee(*reached[i], [&](const FunctionDecl &callee) {
      if (!callee.isImplicit() && unit.isInText(callee.getLocation()))
        reached.insert(&callee);
    });
  }
  return false;
}

} // namespace unspill
