/* Names places and functions as the terminal does. */
/* exported report, hex, position, positionName, placeName, leadingFrame, leadingPlace,
   functionName, baseName, marksOf, quotedFile */

/** @type {unknown} */
const reportJson = JSON.parse(required("#report", HTMLScriptElement).text);
const report = /** @type {PageData} */ (reportJson);

/** @param {number} number */
function hex(number) {
  return `0x${number.toString(16)}`;
}

/**
 * The file that holds an instruction. In a binary or a stream, `file` is what it was compiled from.
 * @param {Place} place
 */
function quotedFile({ file, binary, index, offset }) {
  if (offset !== undefined) return binary ?? "";
  return index === undefined ? file ?? "" : "";
}

/** @param {Place} place */
function position(place) {
  return place.offset ?? place.index ?? place.line;
}

/** @param {Place} place */
function positionName({ offset, index, line }) {
  if (offset !== undefined) return hex(offset);
  return index === undefined ? String(line ?? "") : `#${index}`;
}

/** @param {Place} place */
function placeName(place) {
  const { line, index, offset } = place;
  const file = quotedFile(place);
  const at = file ? `${file} at ` : "";
  if (offset !== undefined) return at + hex(offset);
  if (index !== undefined) return `instruction ${index}`;
  if (line === undefined) return file;
  return file ? `${file}:${line}` : `line ${line}`;
}

/**
 * The innermost frame outside libraries, or else the innermost of all.
 * @param {Place} place
 */
function leadingFrame({ source }) {
  return source?.find((frame) => !frame.library) ?? source?.at(0);
}

/**
 * @param {Place} place
 * @returns {Place}
 */
function leadingPlace(place) {
  return leadingFrame(place) ?? place;
}

/** @param {string} name */
function functionName(name) {
  return Object.hasOwn(report.names, name) ? report.names[name] : name;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * A place that a diagnostic speaks of.
 * @typedef {{place: Place, label: string, primary: boolean}} Mark
 */

/**
 * Numbered as the `mark` of a listing is.
 * @param {Diagnostic} example
 * @returns {Mark[]}
 */
function marksOf(example) {
  return [
    { place: example, label: example.label ?? "", primary: true },
    ...example.related.map((place) => ({ place, label: place.message ?? "", primary: false })),
  ];
}
