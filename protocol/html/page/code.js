/* Quotes code: the instructions around cause and use, the source beside them, and differences. */
/* exported codeView, editView, differenceView */

/**
 * A quoted line. `gap` comes before it: a count of instructions left out, or true if unknown.
 * @typedef {{place: Place, text: string, marks: Mark[], gap?: number | boolean}} Line
 */

/**
 * The text with the operand that a mark points to picked out. Excerpts count bytes of UTF-8.
 * @param {Line} line
 */
function markedText({ text, marks }) {
  const excerpt = marks.at(0)?.place.excerpt;
  if (excerpt?.text !== text) return [text];
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const [before, marked, after] = [[0, excerpt.start], [excerpt.start, excerpt.end], [excerpt.end]]
    .map((range) => decoder.decode(bytes.subarray(...range)));
  return marked === text.trim() ? [text] : [before, html("mark", {}, marked), after];
}

/** @param {Line} line */
function lineView(line) {
  const { place, marks } = line;
  const kind = marks.some((mark) => mark.primary) ? "primary" : marks.length ? "related" : "";
  const labels = new Map(marks.map((mark) => [mark.label, mark.primary]));
  labels.delete("");
  return html("div", { class: `line ${kind}` },
    html("span", { class: "gutter" }, positionName(place)),
    html("span", { class: "quote" },
      html("code", {}, markedText(line)),
      [...labels].map(([label, primary]) =>
        html("span", { class: primary ? "label primary" : "label related" }, prose(label)))));
}

/** @param {Line["gap"]} gap */
function gapView(gap) {
  return html("div", { class: "line gap" },
    html("span", { class: "gutter", "aria-hidden": "true" }, "⋮"),
    typeof gap === "number" && html("span", {}, plural(gap, "instruction")));
}

/**
 * The file that a line is quoted from. A stream's files are only remarks on its instructions.
 * @param {Place} place
 */
function quotedFile(place) {
  return place.index === undefined ? place.file ?? "" : "";
}

/** @param {Line[]} lines */
function linesView(lines) {
  return html("div", { class: "listing" }, lines.flatMap((line, i) => {
    const file = quotedFile(line.place);
    const opens = !i || file !== quotedFile(lines[i - 1].place);
    return [
      opens && file && html("div", { class: "file" }, file),
      Boolean(line.gap) && gapView(line.gap),
      lineView(line),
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
  const lines = (example.listing ?? []).map((place) => ({
    place,
    text: place.excerpt?.text ?? "",
    gap: place.gap,
    marks: place.mark === undefined ? [] : marks.slice(place.mark, place.mark + 1),
  }));
  const unlisted = [];
  for (const mark of marks) {
    if (!mark.place.excerpt || lines.some((line) => line.marks.includes(mark))) continue;
    const line = lines.findLast(({ place }) =>
      place.file === mark.place.file && position(place) === position(mark.place));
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
  const frames = place.source ?? [];
  return frames.length > 1 && html("details", primary ? { open: "" } : {},
    html("summary", {}, "Inlined calls", prose(label && `: ${label}`)),
    html("ol", { class: "chain" }, frames.map((frame) =>
      html("li", frame.library ? { class: "library" } : {},
        html("span", { title: frame.file }, `${baseName(frame.file)}:${frame.line}`),
        frame.function && ` in ${functionName(frame.function)}`,
        frame.library && " (library)",
        frame.text && html("code", {}, frame.text.trim())))));
}

/** @param {Diagnostic} example */
function codeView(example) {
  const marks = marksOf(example);
  const instructions = instructionLines(example);
  const source = arranged(marks.flatMap(sourceLines));
  return html("div", { class: "panes" },
    instructions.length > 0 && section("Instructions", linesView(instructions)),
    source.length > 0 && section("Source",
      linesView(source),
      !source.some((line) => line.text) &&
        html("p", { class: "muted" }, "The source was not at hand when this page was written."),
      marks.map(chainView)));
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
  const quoted = [example, ...example.related, ...example.listing ?? []].find((place) =>
    quotedFile(place) === quotedFile(edit) && position(place) === position(edit))?.excerpt?.text;
  const old = edit.old_line ?? (quoted?.includes("…") ? undefined : quoted);
  const lines = editedText(edit, old).split(/\r?\n/).filter(Boolean);
  return differenceView([
    ...old && !lines.includes(old) ? [`-${old}`] : [],
    ...lines.map((line) => (line === old ? " " : "+") + line),
  ], placeName(edit));
}
