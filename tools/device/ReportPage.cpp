#include "device/Report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace unspill::device {
namespace {

using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

constexpr StringRef head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>unspill report</title>
<style>
:root { color-scheme: light dark; --line: #8884; --faint: #777f88; --good: #1f8a4c; --bad: #d0483c }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem; overflow-wrap: anywhere }
p, small, thead, .same { color: var(--faint) }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem .9rem .3rem 0; vertical-align: top }
tbody { border-top: 1px solid var(--line) }
.figure { text-align: right; white-space: nowrap }
.better { color: var(--good); font-weight: 600 }
.worse { color: var(--bad) }
.track { width: 50%; position: relative }
.track i { position: absolute; top: 20%; height: 60%; background: currentColor; border-radius: 2px }
.track b { position: absolute; top: 0; height: 100%; border-left: 1px solid var(--faint) }
summary { cursor: pointer; margin: .6rem 0 }
pre { font: 13px/1.4 ui-monospace, monospace; margin: 0; max-height: 36rem; overflow: auto;
      border: 1px solid var(--line); border-radius: 4px; tab-size: 4 }
pre code { display: block; width: max-content; min-width: 100%; font: inherit }
pre code > * { display: block; padding: 0 .6rem; text-decoration: none }
ins { background: #2ea04326 }
del { background: #f8514926 }
</style>
<h1>unspill report</h1>
)";

/// Every string that comes from a user's file or from a driver goes through here.
std::string escaped(StringRef text) {
  std::string html;
  llvm::raw_string_ostream out(html);
  llvm::printHTMLEscaped(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), out);
  return html;
}

std::string label(const KernelReport &kernel) {
  return escaped(kernel.name) + " <small>" + escaped(kernel.build) + "</small>";
}

/// The scale is logarithmic, so that half and twice the speed are equally far from no change.
void printChart(const Report &report, raw_ostream &out) {
  std::vector<std::pair<const FileReport *, const KernelReport *>> timed;
  double lowest = 0, highest = std::log(2);
  for (const FileReport &file : report.files)
    for (const KernelReport &kernel : file.kernels)
      if (kernel.measurement) {
        timed.emplace_back(&file, &kernel);
        lowest = std::min(lowest, std::log(kernel.measurement->speedUp()));
        highest = std::max(highest, std::log(kernel.measurement->speedUp()));
      }
  if (timed.empty()) {
    out << "<p>Nothing was timed: that takes a device and a launch of a changed kernel, from "
           "<code>unspill record</code> or the rules file.</p>\n";
    return;
  }
  std::ranges::stable_sort(timed, std::greater<>(),
                           [](const auto &entry) { return entry.second->measurement->speedUp(); });
  auto percent = [&](double logarithm) { return 98 * (logarithm - lowest) / (highest - lowest); };
  out << "<h2>Measured speed-ups</h2>\n<p>Median kernel time on " << escaped(report.device)
      << ". The scale is logarithmic, and the line marks the original.</p>\n"
      << "<div class=wide><table id=chart>\n";
  for (auto [file, kernel] : timed) {
    const Measurement &time = *kernel->measurement;
    double start = percent(0), end = percent(std::log(time.speedUp()));
    out << formatv("<tr><th>{0}<small>{1}</small><td class='figure same'>{2:f3} &rarr; {3:f3} ms"
                   "<td class='figure {4}'>{5:f2}&times;<td class='track {4}'>"
                   "<i style='left:{6:f1}%;width:{7:f1}%'></i><b style='left:{8:f1}%'></b>\n",
                   label(*kernel), escaped(file->path), time.secondsBefore * 1e3,
                   time.secondsAfter * 1e3, end < start ? "worse" : "better", time.speedUp(),
                   std::min(start, end), std::abs(end - start), start);
  }
  out << "</table></div>\n";
}

void printResources(const FileReport &file, raw_ostream &out) {
  out << "<div class=wide><table>\n<thead><tr><th>kernel<th>compiler";
  for (const Column &column : columns)
    out << "<th class=figure>" << titleOf(column, file);
  out << "<th>in scratch</thead>\n";
  for (const KernelReport &kernel : file.kernels) {
    out << (kernel.isChanged ? "<tbody>" : "<tbody class=same>");
    for (const Usage &usage : kernel.usages) {
      out << "<tr><th>" << (&usage == &kernel.usages.front() ? label(kernel) : "") << "<td>"
          << escaped(usage.compiler);
      for (const Column &column : columns) {
        std::int64_t growth = usage.after.*column.figure - usage.before.*column.figure;
        // Registers and __local are there to be spent.
        bool isJudged = std::min(usage.before.*column.figure, usage.after.*column.figure) >= 0 &&
                        growth != 0 &&
                        (column.moreIsBetter || column.figure == &Resources::scratchBytes);
        out << "<td class='figure"
            << (!isJudged                             ? ""
                : (growth > 0) == column.moreIsBetter ? " better"
                                                      : " worse")
            << "'>" << describeChange(usage, column, "&rarr;");
      }
      out << "<td>" << escaped(describeScratch(usage, "\u2192")) << "\n";
    }
    out << "</tbody>\n";
  }
  out << "</table></div>\n";
}

void printDiff(StringRef diff, raw_ostream &out) {
  out << "<details open><summary>Diff</summary><pre><code>";
  bool inHunk = false;
  for (StringRef line : llvm::split(diff.rtrim('\n'), '\n')) {
    inHunk = line.starts_with("@@") || (inHunk && !line.starts_with("diff "));
    StringRef tag = !inHunk || line.starts_with("@@") ? "small"
                    : line.starts_with("+")           ? "ins"
                    : line.starts_with("-")           ? "del"
                                                      : "span";
    out << "<" << tag << ">" << escaped(line.rtrim('\r')) << "</" << tag << ">";
  }
  out << "</code></pre></details>\n";
}

} // namespace

void printPage(const Report &report, raw_ostream &out) {
  std::size_t kernels = 0, changed = 0;
  for (const FileReport &file : report.files) {
    kernels += file.kernels.size();
    changed +=
        llvm::count_if(file.kernels, [](const KernelReport &kernel) { return kernel.isChanged; });
  }
  out << head
      << formatv("<p>Kernels changed: {0} of {1}. Scratch bytes and registers are per "
                 "work-item, occupancy is in waves per SIMD unit.</p>\n",
                 changed, kernels);
  printChart(report, out);
  for (bool withDiff : {true, false})
    for (const FileReport &file : report.files) {
      if (file.diff.empty() == withDiff)
        continue;
      out << "<h2>" << escaped(file.path) << "</h2>\n";
      if (!file.kernels.empty())
        printResources(file, out);
      for (const std::string &note : footnotesOf(file))
        out << "<p>" << escaped(note) << "</p>\n";
      if (withDiff)
        printDiff(file.diff, out);
    }
  out << "</html>\n";
}

} // namespace unspill::device
