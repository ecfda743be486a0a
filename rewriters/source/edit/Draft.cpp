#include "source/edit/Draft.h"

namespace unspill {

Draft::Draft(const Program &program, const Frontend &frontend, BuildSearch search)
    : program(program), frontend(frontend), pieces(program), parser(program, frontend, search),
      build{program.builds.front()}, whole(parser.parse(pieces.text(), build)), current(whole) {}

void Draft::store() {
  if (std::exchange(hasCommits, false))
    outline->update(*current);
  isFocused = isFocusWanted = false;
}

Text Draft::text() {
  store();
  return outline ? outline->whole() : whole->text();
}

void Draft::selectBuild(size_t index) {
  if (program.builds[index] == build.options)
    return;
  Text all = text();
  outline.reset();
  build = {program.builds[index]};
  parser.restart({}, nullptr);
  current = whole = parser.parse(std::move(all), build);
}

void Draft::turnTo(llvm::StringRef function) {
  store();
  if (outline && !outline->isUneditedAround(function))
    return focus(function);
  current = whole;
}

void Draft::focus(llvm::StringRef function) {
  store();
  if (!outline)
    outline.emplace(*whole);
  Outline::Excerpt excerpt = outline->excerptFor(function);
  parser.restart(std::move(excerpt.calledElsewhere), &build);
  current = excerpt.text == whole->text() ? whole : parser.parse(std::move(excerpt.text), build);
  isFocused = true;
}

} // namespace unspill
