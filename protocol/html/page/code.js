/* Quotes code: the instructions around cause and use, the source beside them, and differences. */
/* exported codeView, chainsView, editView, differenceView */

/**
 * A quoted line. `gap` comes before it: a count of instructions left out, or true if unknown.
 * @typedef {{place: Place, text: string, marks: Mark[], gap?: number | boolean}} Line
 */

const TAB_SIZE = 4;
const DEEPEST_INDENT = 16;

/**
 * The text with the operand that a mark points to picked out. Excerpts count bytes of UTF-8.
 * @param {Line} line
 */
function markedText({ text, marks }) {
  const excerpt = marks.at(0)?.place.excerpt;
  if (excerpt?.text !== text) return [unindented(text)];
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const [before, marked, after] = [[0, excerpt.start], [excerpt.start, excerpt.end], [excerpt.end]]
    .map((range) => decoder.decode(bytes.subarray(...range)));
  if (!marked || marked === text.trim()) return [unindented(text)];
  return [unindented(before), html("mark", {}, marked), after];
}

/** @param {string} text */
function unindented(text) {
  return text.replace(/^[ \t]+/, "");
}

/** @param {Line} line */
function indentOf({ text }) {
  return text.slice(0, -unindented(text).length).replaceAll("\t", " ".repeat(TAB_SIZE)).length;
}

/**
 * The indent is a margin, so that what wraps stays under the start of its line.
 * @param {Line} line
 * @param {number} indent
 */
function lineView(line, indent) {
  const { place, text, marks } = line;
  const kind = marks.some((mark) => mark.primary) ? "primary" : marks.length ? "related" : "";
  const labels = new Map(marks.map((mark) => [mark.label, mark.primary]));
  labels.delete("");
  const waits = /^\s*(s_wait|s_nop|v_nop|s_barrier)/i.test(text);
  const quote = html("span", { class: "quote" },
    html("code", waits && !kind ? { class: "waits" } : {}, markedText(line)),
    [...labels].map(([label, primary]) =>
      html("span", { class: primary ? "label primary" : "label related" }, prose(label))));
  quote.style.marginLeft = `${Math.max(0, Math.min(indent, DEEPEST_INDENT)) * 0.85}ch`;
  return html("div", { class: `line ${kind}` },
    html("span", { class: "gutter" }, positionName(place)), quote);
}

/** @param {Line["gap"]} gap */
function gapView(gap) {
  return html("div", { class: "line gap" },
    html("span", { class: "gutter", "aria-hidden": "true" }, "⋮"),
    typeof gap === "number" && html("span", {}, plural(gap, "instruction")));
}

/**
 * @param {Place} a
 * @param {Place} b
 */
function onOneLine(a, b) {
  return quotedFile(a) === quotedFile(b) && position(a) === position(b);
}

/** @param {Line[]} lines */
function linesView(lines) {
  const shared = Math.min(...lines.filter((line) => line.text.trim()).map(indentOf));
  return html("div", { class: "listing" }, lines.flatMap((line, i) => {
    const file = quotedFile(line.place);
    const opens = !i || file !== quotedFile(lines[i - 1].place);
    return [
      opens && file && html("div", { class: "file" }, file),
      Boolean(line.gap) && gapView(line.gap),
      lineView(line, indentOf(line) - shared),
    ];
  }));
}

/**
 * Puts lines in the order of their files, each once, with a gap wherever they are not neighbours.
 * @param {Line[]} lines
 */
function arranged(lines) {
  /** @type {Map<string, Map<number, Line>>} */
  const files = new Map();
  for (const line of lines) {
    const name = quotedFile(line.place), at = position(line.place) ?? 0;
    const file = files.get(name) ?? /** @type {Map<number, Line>} */ (new Map());
    const known = file.get(at);
    file.set(at, known?.text ? { ...known, marks: [...known.marks, ...line.marks] }
      : { ...line, marks: [...known?.marks ?? [], ...line.marks] });
    files.set(name, file);
  }
  return [...files.values()].flatMap((file) =>
    [...file].sort(([a], [b]) => a - b).map(([at, line], i, sorted) => {
      const above = i ? sorted[i - 1] : undefined;
      return { ...line, gap: above && at > above[0] + (above[1].place.size ?? 1) };
    }));
}

/**
 * @param {Mark} mark
 * @returns {Line}
 */
function markLine(mark) {
  return { place: mark.place, text: mark.place.excerpt?.text ?? "", marks: [mark] };
}

/**
 * The listing, and then any place that it does not reach.
 * @param {Diagnostic} example
 */
function instructionLines(example) {
  const marks = marksOf(example);
  /** @type {Line[]} */
  const lines = example.listing.map(({ text, gap, mark, ...place }) => ({
    place: { file: example.file, binary: example.binary, ...place },
    text,
    gap,
    marks: mark === undefined ? [] : marks.slice(mark, mark + 1),
  }));
  const unlisted = [];
  for (const mark of marks) {
    if (!mark.place.excerpt || lines.some((line) => line.marks.includes(mark))) continue;
    const line = lines.findLast(({ place }) => onOneLine(place, mark.place));
    if (line) line.marks.push(mark);
    else unlisted.push(markLine(mark));
  }
  const rest = arranged(unlisted);
  if (lines.length && rest.length) rest[0].gap = true;
  return [...lines, ...rest];
}

/**
 * The user's lines around an instruction: those that it was compiled from, and its macros' calls.
 * @param {Mark} mark
 * @returns {Line[]}
 */
function sourceLines(mark) {
  const calls = (mark.place.expansions ?? []).map((call) => markLine({
    place: call,
    label: `${mark.label && `${mark.label}, `}in this expansion of \`${call.macro ?? ""}\``,
    primary: mark.primary,
  }));
  const frame = leadingFrame(mark.place);
  if (!frame) return calls;
  const { first, text } = frame.lines ?? { first: frame.line, text: [frame.text ?? ""] };
  return [...calls, ...text.map((line, i) => ({
    place: { file: frame.file, line: first + i },
    text: line,
    marks: first + i === frame.line ? [{ ...mark, place: frame }] : [],
  }))];
}

/**
 * The calls that were inlined between the kernel and an instruction.
 * @param {Mark} mark
 */
function chainView({ place, label, primary }) {
  return html("details", primary ? { class: "primary", open: "" } : { class: "related" },
    html("summary", {}, html("code", {}, positionName(place)), prose(label && `: ${label}`)),
    html("ol", { class: "chain" }, place.source?.map((frame) =>
      html("li", frame.library ? { class: "library" } : {},
        html("span", { title: frame.file }, `${baseName(frame.file)}:${frame.line}`),
        frame.library && " (library)",
        frame.function && ` in ${functionName(frame.function)}`,
        frame.text && html("code", {}, frame.text.trim())))));
}

/** @param {Diagnostic} example */
function chainsView(example) {
  const inlined = marksOf(example).filter(({ place }) => place.source?.at(1));
  return inlined.length > 0 && section("Inlined calls, innermost first", inlined.map(chainView));
}

/** @param {Diagnostic} example */
function codeView(example) {
  const instructions = instructionLines(example);
  const source = arranged(marksOf(example).flatMap(sourceLines));
  return html("div", { class: "panes" },
    instructions.length > 0 && section("Instructions", linesView(instructions)),
    source.length > 0 && section("Source",
      linesView(source),
      !source.some((line) => line.text) &&
        html("p", { class: "muted" }, "The source was not at hand when this page was written.")));
}

/**
 * @param {string[]} lines Each starts with `+`, `-` or a space.
 * @param {string} [heading]
 */
function differenceView(lines, heading) {
  return html("div", { class: "listing" },
    heading && html("div", { class: "file" }, heading),
    lines.map(([sign, ...text]) =>
      html(sign === "+" ? "ins" : sign === "-" ? "del" : "div", { class: "line" },
        html("span", { class: "gutter" }, sign),
        html("code", {}, text.join("")))));
}

/**
 * What takes the place of the line in which an edit starts.
 * @param {Edit} edit
 * @param {string | undefined} old
 */
function editedText(edit, old) {
  if (old === undefined || edit.action === "replace") return edit.text;
  if (edit.action) return `${edit.text}\n${old}`;
  const characters = Array.from(old); // Columns count code points.
  const rest = edit.end_line === edit.line ? characters.slice((edit.end_column ?? 1) - 1) : [];
  return characters.slice(0, (edit.column ?? 1) - 1).join("") + edit.text + rest.join("");
}

/**
 * @param {Edit} edit
 * @param {Diagnostic} example
 */
function editView(edit, example) {
  const quoted = instructionLines(example).find(({ place }) => onOneLine(place, edit))?.text;
  const old = edit.old_line ?? (quoted?.includes("…") ? undefined : quoted);
  const lines = editedText(edit, old).split(/\r?\n/).filter(Boolean);
  return differenceView([
    ...old && !lines.includes(old) ? [`-${old}`] : [],
    ...lines.map((line) => (line === old ? " " : "+") + line),
  ], placeName(edit));
}
