#include "device/Report.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace unspill::device {
namespace {

namespace json = llvm::json;
using Row = std::vector<std::string>;

std::string joinSides(const std::string &before, const std::string &after, std::string_view arrow) {
  return before == after ? before : before + " " + std::string(arrow) + " " + after;
}

void printRows(const std::vector<Row> &rows, llvm::raw_ostream &out) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row &row : rows)
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, cell.size());
  for (const Row &row : rows) {
    std::string line;
    for (auto [width, cell] : llvm::zip(widths, row))
      line += "  " + cell + std::string(width - cell.size(), ' ');
    out << llvm::StringRef(line).rtrim() << "\n";
  }
}

json::Value text(llvm::StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

std::vector<std::string_view> unknownIn(const Resources &resources, const FileReport &file = {}) {
  std::vector<std::string_view> titles;
  for (const Column &column : columns)
    if (resources.*column.figure < 0)
      titles.push_back(titleOf(column, file));
  return titles;
}

json::Value toJson(const Resources &resources) {
  json::Object object{
      {"whyUnknown", text(unknownIn(resources).empty() ? "" : resources.whyUnknown)},
      {"scratchVariables", json::Array(llvm::map_range(resources.scratchVariables, text))}};
  for (const Column &column : columns) {
    std::int64_t figure = resources.*column.figure;
    object[llvm::StringRef(column.key)] = figure < 0 ? json::Value(nullptr) : figure;
  }
  return object;
}

json::Value toJson(const KernelReport &kernel) {
  json::Array usages;
  for (const Usage &usage : kernel.usages)
    usages.push_back(json::Object{{"compiler", text(usage.compiler)},
                                  {"before", toJson(usage.before)},
                                  {"after", toJson(usage.after)}});
  json::Value time = nullptr;
  if (const std::optional<Measurement> &measured = kernel.measurement)
    time = json::Object{{"secondsBefore", measured->secondsBefore},
                        {"secondsAfter", measured->secondsAfter},
                        {"speedUp", measured->speedUp()},
                        {"tooShort", measured->isTooShort}};
  return json::Object{{"name", text(kernel.name)},   {"build", text(kernel.build)},
                      {"changed", kernel.isChanged}, {"resources", std::move(usages)},
                      {"time", std::move(time)},     {"note", text(kernel.note)}};
}

} // namespace

std::string_view titleOf(const Column &column, const FileReport &file) {
  if (file.language != SourceLanguage::OpenCL && column.figure == &Resources::localBytes)
    return "shared bytes";
  if (file.language == SourceLanguage::Cuda && column.figure == &Resources::scratchBytes)
    return "stack frame";
  return column.title;
}

std::string describeChange(const Usage &usage, const Column &column, std::string_view arrow) {
  auto side = [&](const Resources &resources) {
    return resources.*column.figure < 0 ? "unknown" : std::to_string(resources.*column.figure);
  };
  return joinSides(side(usage.before), side(usage.after), arrow);
}

std::string describeScratch(const Usage &usage, std::string_view arrow) {
  auto side = [](const Resources &resources) {
    if (resources.scratchVariables.empty())
      return std::string(resources.scratchBytes == 0 ? "-" : "unknown");
    return llvm::join(resources.scratchVariables, ", ");
  };
  return joinSides(side(usage.before), side(usage.after), arrow);
}

std::vector<std::string> footnotesOf(const FileReport &file) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> notes;
  if (!file.note.empty())
    notes.insert(file.note);
  for (const KernelReport &kernel : file.kernels) {
    for (const Usage &usage : kernel.usages)
      for (const Resources *resources : {&usage.before, &usage.after})
        if (std::vector<std::string_view> titles = unknownIn(*resources, file); !titles.empty())
          notes.insert("unknown on " + usage.compiler + ": " + llvm::join(titles, ", ") + "; " +
                       resources->whyUnknown);
        else if (resources->scratchBytes > 0 && resources->scratchVariables.empty())
          notes.insert("unknown on " + usage.compiler + ": what is in scratch; it names nothing");
    if (!kernel.note.empty())
      notes.insert(kernel.name + " was not timed: " + kernel.note);
    if (kernel.measurement && kernel.measurement->isTooShort)
      notes.insert(kernel.name + " runs too briefly for its speed-up to mean much");
  }
  return notes.takeVector();
}

void printTable(const Report &report, llvm::raw_ostream &out) {
  for (const FileReport &file : report.files) {
    std::vector<Row> rows = {{"kernel", "compiler"}};
    for (const Column &column : columns)
      rows[0].emplace_back(titleOf(column, file));
    llvm::append_values(rows[0], "speed-up", "in scratch");
    for (const KernelReport &kernel : file.kernels)
      for (const Usage &usage : kernel.usages) {
        bool isFirst = &usage == &kernel.usages.front();
        Row &row =
            rows.emplace_back(Row{isFirst ? kernel.name + " " + kernel.build : "", usage.compiler});
        for (const Column &column : columns)
          row.push_back(describeChange(usage, column, "->"));
        bool isTimed = kernel.measurement && usage.compiler == kernel.timedCompiler;
        row.push_back(isTimed ? llvm::formatv("{0:f2}x", kernel.measurement->speedUp()).str()
                              : "-");
        row.push_back(describeScratch(usage, "->"));
      }
    out << file.path << "\n";
    if (rows.size() > 1)
      printRows(rows, out);
    for (const std::string &note : footnotesOf(file))
      out << "  " << note << "\n";
  }
}

void printJson(const Report &report, llvm::raw_ostream &out) {
  json::Array files;
  for (const FileReport &file : report.files) {
    json::Array kernels;
    for (const KernelReport &kernel : file.kernels)
      kernels.push_back(toJson(kernel));
    files.push_back(json::Object{{"path", text(file.path)},
                                 {"diff", text(file.diff)},
                                 {"kernels", std::move(kernels)},
                                 {"note", text(file.note)}});
  }
  json::Value device = report.device.empty() ? nullptr : text(report.device);
  out << llvm::formatv("{0:2}\n", json::Value(json::Object{{"version", 1},
                                                           {"device", std::move(device)},
                                                           {"files", std::move(files)}}));
}

} // namespace unspill::device
