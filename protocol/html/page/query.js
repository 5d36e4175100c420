/* Which causes are shown, and in what order. */
/* exported SEVERITIES, ORDERS, entriesFor, entryPlace, hasSeverity, collator, targetKey,
   processorsOf */

/**
 * A cause in the list.
 * @typedef {object} Entry
 * @property {Cause} cause
 * @property {number} rank By urgency, from 1.
 * @property {string} id What a link names it by.
 * @property {Cause["files"]} files Those that the filter admits.
 *
 * @typedef {object} Query
 * @property {Diagnostic["severity"][]} severities
 * @property {string} rule A rule, the start of a family such as `wait/`, or nothing.
 * @property {string} target
 * @property {string} file
 * @property {string} text
 * @property {string} sort
 * @property {boolean} reverse
 */

const SEVERITIES = /** @type {const} */ (["error", "warning", "note"]);

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Processors are numbered in hexadecimal: gfx90a comes after gfx908.
 * @param {string} target
 */
function targetKey(target) {
  return target.replace(/(?<=^gfx)[\da-f]+/, (digits) => String(parseInt(digits, 16)));
}

/**
 * Its targets without their features, such as `:xnack-`.
 * @param {Cause} cause
 */
function processorsOf({ targets }) {
  return [...new Set(targets.map((target) => target.split(":")[0]))]
    .sort((a, b) => collator.compare(targetKey(a), targetKey(b)));
}

/**
 * What each order sorts by, least first. Ties stay in the order of urgency.
 * @type {Record<string, (entry: Entry) => string | number>}
 */
const ORDERS = {
  urgency: ({ rank }) => rank,
  severity: ({ cause }) => SEVERITIES.indexOf(cause.example.severity),
  rule: ({ cause }) => cause.example.rule,
  target: ({ cause }) => processorsOf(cause).map(targetKey).join(),
  file: (entry) => entryPlace(entry),
  findings: ({ cause }) => -findingCount(cause),
  margin: ({ cause }) => cause.example.margin || Number.MAX_SAFE_INTEGER,
};

/**
 * The place that stands for an entry: its example's, unless the filter admits only other files.
 * @param {Entry} entry
 */
function entryPlace({ cause, files }) {
  const { example } = cause;
  const narrowed = files.length > 0 && files.length < cause.files.length;
  if (!narrowed || files.some(([file]) => report.files[file] === quotedFile(example))) {
    return placeName(leadingPlace(example));
  }
  return `${report.files[files[0][0]]} at ${files[0][2]}`;
}

/**
 * @param {Cause} cause
 * @param {Diagnostic["severity"]} severity
 */
function hasSeverity(cause, severity) {
  return cause[`${severity}s`] > 0;
}

/** @param {Cause} cause */
function framesOf({ example }) {
  return marksOf(example).flatMap(({ place }) => place.source ?? []);
}

/** @param {Cause} cause */
function searchedText(cause) {
  const { example } = cause;
  return [
    example.rule, example.message, example.pattern, example.fix?.description, example.llvm_fault,
    example.function, functionName(example.function ?? ""), example.confirmed && "confirmed",
    ...cause.targets,
    ...marksOf(example).flatMap(({ place }) => [placeName(place), place.excerpt?.text]),
    ...framesOf(cause).flatMap((frame) =>
      [placeName(frame), functionName(frame.function ?? ""), frame.text]),
  ].join("\n").toLowerCase();
}

/**
 * Tests each name once, however many causes have that file.
 * @param {string} part In lower case.
 */
function filesWith(part) {
  return report.files.map((name) => name.toLowerCase().includes(part));
}

/** @param {Query} query */
function entriesFor(query) {
  const part = query.file.trim().toLowerCase(), admitted = filesWith(part);
  const words = (query.text.toLowerCase().match(/\S+/g) ?? [])
    .map((word) => ({ word, files: filesWith(word) }));

  /** @param {Cause} cause */
  const hasWords = (cause) => {
    const text = words.length ? searchedText(cause) : "";
    return words.every(({ word, files }) =>
      text.includes(word) || cause.files.some(([file]) => files[file]));
  };
  /** @param {Cause} cause */
  const hasRule = ({ example: { rule } }) =>
    !query.rule || query.rule === rule || query.rule === rule.slice(0, rule.indexOf("/") + 1);

  const entries = report.causes.flatMap((cause, i) => {
    const inSource = !part || framesOf(cause).some(({ file }) => file.toLowerCase().includes(part));
    const files = inSource ? cause.files : cause.files.filter(([file]) => admitted[file]);
    const matches = query.severities.some((severity) => hasSeverity(cause, severity)) &&
      hasRule(cause) && (!query.target || processorsOf(cause).includes(query.target)) &&
      (inSource || files.length > 0) && hasWords(cause);
    return matches ? { cause, files, rank: i + 1, id: cause.example.cause ?? String(i + 1) } : [];
  });
  return sorted(entries, query);
}

/**
 * @param {Entry[]} entries
 * @param {Query} query
 */
function sorted(entries, { sort, reverse }) {
  return entries
    .map((entry) => ({ entry, key: ORDERS[sort](entry) }))
    .sort(({ key: a }, { key: b }) => (reverse ? -1 : 1) *
      (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b))))
    .map(({ entry }) => entry);
}
