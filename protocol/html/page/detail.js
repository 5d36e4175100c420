/* All that is known of one cause. */
/* exported detailView, findingCount */

const FILES_AT_FIRST = 8;
const AUTHORS = { compiler: "the compiler", "inline-asm": "inline asm" };

/** @param {Cause} cause */
function findingCount(cause) {
  return cause.errors + cause.warnings + cause.notes;
}

/** @param {Launch} launch */
function launchWords({ arguments: values, workgroup, workgroup_assumed: assumed }) {
  const size = workgroup.join("×").replace(/(×1)+$/, "");
  return [
    ...Object.entries(values).flatMap(([name, value]) =>
      [html("code", {}, `${name} = ${value}`), ", "]),
    `a work-group of ${size}${assumed ? " (assumed)" : ""}`,
  ];
}

/** @param {Diagnostic} example */
function authorWords(example) {
  const [use, cause] = [example, example.related.at(0)].map((place) =>
    place?.author && AUTHORS[place.author]);
  if (!cause || cause === use) return use;
  return `${use ?? "an unknown author"}; the related instruction by ${cause}`;
}

/** @param {Cause} cause */
function extentWords(cause) {
  const counts = Object.entries({ error: cause.errors, warning: cause.warnings, note: cause.notes })
    .flatMap(([noun, count]) => (count ? plural(count, noun) : []));
  return [
    counts.join(" and "),
    cause.functions > 0 && ` in ${plural(cause.functions, "function")}`,
    cause.files.length > 0 && ` in ${plural(cause.files.length, "file")}`,
    cause.targets.length > 0 && `, for ${cause.targets.join(", ")}`,
  ];
}

/** @param {Cause} cause */
function factsView(cause) {
  const { example } = cause;
  const { confirmed, witness, margin = 0, target, member, bundle, function: name } = example;
  const frame = leadingFrame(example);
  /** @type {[string, Child | Child[]][]} */
  const facts = [
    ["Source", frame && html("code", {}, placeName(frame))],
    ["Place", placeName(example) && [
      html("code", {}, placeName(example)),
      member && ` in ${member}`,
      target && ` for ${target}`,
      bundle !== undefined && `, bundle ${bundle}`,
    ]],
    ["Function", name && html("code", { title: name }, functionName(name))],
    ["Written by", authorWords(example)],
    ["LLVM fault", example.llvm_fault && prose(example.llvm_fault)],
    ["Margin", margin > 0 && `at least ${plural(margin, "cycle")} from cause to use`],
    ["Confirmed", confirmed && !witness &&
      [`wave ${confirmed.wave} takes this path with `, ...launchWords(confirmed)]],
    ["Witness", witness && launchWords(witness)],
    ["Extent", extentWords(cause)],
  ];
  return html("dl", {}, facts.flatMap(([term, value]) =>
    value ? [html("dt", {}, term), html("dd", {}, value)] : []));
}

/** @param {Diagnostic} example */
function notesView(example) {
  const unquoted = example.related.filter((place) => !place.excerpt)
    .map((place) => `${placeName(place)}: ${place.message ?? ""}`);
  const notes = [...unquoted, ...example.notes ?? []];
  return notes.length > 0 && html("ul", { class: "notes", "aria-label": "Notes" },
    notes.map((note) => html("li", {}, prose(note))));
}

/** @param {Diagnostic} example */
function fixView({ fix }) {
  return fix && html("p", { class: "fix" }, html("b", {}, "Fix: "), prose(fix.description),
    fix.declined && html("span", { class: "muted" }, ". There is no edit: ", prose(fix.declined)));
}

/** @param {Diagnostic} example */
function editsView(example) {
  const edits = example.fix?.edits ?? [];
  return edits.length > 0 && section("The edit", edits.map((edit) => editView(edit, example)));
}

/**
 * @param {Cause} cause
 * @param {Cause["files"]} files Those that the filter admits.
 */
function filesView(cause, files) {
  /** @param {Cause["files"][0]} file */
  const rowView = ([file, count, place]) => html("tr", {},
    html("td", {}, html("code", {}, report.files[file])),
    html("td", {}, html("code", {}, place)),
    html("td", {}, count.toLocaleString("en")));
  const body = html("tbody", { tabindex: -1 }, files.slice(0, FILES_AT_FIRST).map(rowView));
  const more = html("button", { type: "button" }, `Show all ${plural(files.length, "file")}`);
  more.addEventListener("click", () => {
    for (const file of files.slice(FILES_AT_FIRST)) body.append(rowView(file));
    body.focus({ preventScroll: true });
    more.remove();
  });
  const title = files.length < cause.files.length
    ? `Files: ${files.length} of ${cause.files.length} match` : "Files";
  return section(title,
    html("table", {},
      html("thead", {}, html("tr", {}, ["File", "First at", "Findings"].map((name) =>
        html("th", { scope: "col" }, name)))),
      body),
    files.length > FILES_AT_FIRST && more);
}

/** @param {string} id */
function ruleView(id) {
  const rule = report.rules[id];
  const example = rule?.example.split("\n").filter(Boolean) ?? [];
  return rule && section("The rule",
    html("p", {}, html("b", {}, prose(rule.summary), ". "), prose(rule.explanation)),
    example.length > 0 && differenceView(
      example.map((line) => (/^[-+]/.test(line) ? line : ` ${line}`)),
      `An example${rule.example_target && ` for ${rule.example_target}`}, and its fix`),
    html("p", { class: "muted" }, `Targets: ${rule.targets}. Source: `, prose(rule.source), "."));
}

/**
 * @param {Entry} entry
 * @param {string} link
 */
function detailView({ cause, rank, files }, link) {
  const { example } = cause;
  const saysMore = files.some(([file, count]) =>
    count > 1 || report.files[file] !== quotedFile(example));
  return html("div", { class: example.severity },
    html("p", { class: "heading" },
      html("span", { class: "badge" }, example.severity),
      html("code", {}, example.rule),
      html("a", { href: link }, `Link to cause ${rank}`)),
    html("h2", {}, prose(example.message)),
    factsView(cause),
    fixView(example),
    example.witness && section("Timelines", timelinesView(example.witness, example)),
    codeView(example),
    notesView(example),
    editsView(example),
    chainsView(example),
    ruleView(example.rule),
    saysMore && filesView(cause, files));
}
