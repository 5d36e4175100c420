/* Joins the filters, the list and the detail. The address holds all that the reader has chosen. */

const form = required("#filters", HTMLFormElement);
const detail = required("#detail", HTMLElement);
const list = new CauseList(required("#causes", HTMLElement), onChoice);
let addressTimer = 0;

const controls = [...form.elements].filter((element) =>
  element instanceof HTMLInputElement || element instanceof HTMLSelectElement);

/** @param {string} name */
function input(name) {
  return required(`[name=${name}]`, HTMLInputElement);
}

/** @param {string} name */
function menu(name) {
  return required(`[name=${name}]`, HTMLSelectElement);
}

/**
 * Each value with the number of causes that have it.
 * @param {HTMLSelectElement} select
 * @param {(cause: Cause) => string[]} valuesOf
 */
function fillMenu(select, valuesOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of report.causes.flatMap(valuesOf)) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const values = [...counts.keys()].sort((a, b) => collator.compare(targetKey(a), targetKey(b)));
  for (const value of values) {
    const name = value.endsWith("/") ? `${value}*` : value;
    select.add(new Option(`${visible(name)} (${counts.get(value) ?? 0})`, value));
  }
}

function fillControls() {
  fillMenu(menu("rule"), ({ example: { rule } }) => [rule.slice(0, rule.indexOf("/") + 1), rule]);
  fillMenu(menu("target"), processorsOf);
  for (const order of Object.keys(ORDERS)) menu("sort").add(new Option(order));
  for (const severity of SEVERITIES) {
    const count = report.causes.filter((cause) => hasSeverity(cause, severity)).length;
    required(`#filters .${severity} b`, HTMLElement).append(count.toLocaleString("en"));
  }
}

/** @returns {Query} */
function readQuery() {
  return {
    severities: SEVERITIES.filter((severity) => input(severity).checked),
    rule: menu("rule").value,
    target: menu("target").value,
    file: input("file").value,
    text: input("text").value,
    sort: menu("sort").value,
    reverse: input("reverse").checked,
  };
}

/** The controls that are not as they start. */
function readChoices() {
  const choices = new URLSearchParams();
  for (const control of controls) {
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      if (control.checked !== control.defaultChecked) {
        choices.set(control.name, control.checked ? "on" : "off");
      }
    } else if (control instanceof HTMLSelectElement ? control.selectedIndex : control.value) {
      choices.set(control.name, control.value);
    }
  }
  return choices;
}

/** @param {URLSearchParams} choices */
function applyChoices(choices) {
  form.reset();
  for (const control of controls) {
    const value = choices.get(control.name);
    if (value === null) continue;
    if (control instanceof HTMLSelectElement) {
      control.selectedIndex = Math.max(0, [...control.options].findIndex((o) => o.value === value));
    } else if (control.type === "checkbox") {
      control.checked = value === "on";
    } else {
      control.value = value;
    }
  }
}

/** @param {string | null | undefined} id */
function showList(id) {
  const entries = entriesFor(readQuery());
  const part = entries.length < report.causes.length && `${entries.length.toLocaleString("en")} of`;
  required("#shown", HTMLElement).textContent =
    [part, plural(report.causes.length, "cause")].filter(Boolean).join(" ");
  list.show(entries, id);
}

function showDetail() {
  const entry = list.selected;
  const hadFocus = detail.contains(document.activeElement);
  detail.replaceChildren(entry
    ? detailView(entry, `#${new URLSearchParams({ cause: entry.id }).toString()}`)
    : html("p", { class: "empty" }, "No cause matches these filters."));
  detail.scrollTop = 0;
  if (hadFocus) detail.focus();
}

/** In a narrow window, the detail is below the list. */
function revealDetail() {
  detail.querySelector("h2")?.scrollIntoView({ block: "nearest" });
}

function onChoice() {
  showDetail();
  const choices = readChoices();
  if (list.selected) choices.set("cause", list.selected.id);
  // Browsers refuse to change the address as fast as a held key repeats.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    history.replaceState(null, "", `#${choices.toString()}`);
  }, 100);
}

function followAddress() {
  clearTimeout(addressTimer);
  const choices = new URLSearchParams(location.hash.slice(1));
  const id = choices.get("cause");
  applyChoices(choices);
  showList(id);
  showDetail();
  if (id === null) return;
  if (id === list.selected?.id) revealDetail();
  else detail.prepend(html("p", { role: "alert" }, "The cause that the link names is not here."));
}

/**
 * What a key does where the focus is, if anything.
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOf({ key, target }) {
  const toList = () => { list.element.focus(); };
  if (target instanceof HTMLSelectElement) return undefined;
  if (target instanceof HTMLInputElement && target.type === "search") {
    return key === "Enter" || key === "ArrowDown" ? toList : undefined;
  }
  /** @param {number} steps */
  const move = (steps) => () => { list.select(list.at + steps); };
  /** @type {Partial<Record<string, () => void>>} */
  const actions = {
    j: move(1),
    k: move(-1),
    "/": () => { input("text").focus(); input("text").select(); },
    Escape: toList,
    ...target === list.element && {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      PageDown: move(10),
      PageUp: move(-10),
      End: move(Infinity),
      Home: move(-Infinity),
      Enter: () => { detail.focus(); },
    },
  };
  return actions[key];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  const action = modified ? undefined : actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

/** Of the closing count, the first clause matters most. */
function setOutTotals() {
  const totals = required("#totals", HTMLElement);
  const [first, ...rest] = totals.innerText
    .replace(/\b\d+\b/g, (digits) => Number(digits).toLocaleString("en")).split("; ");
  totals.replaceChildren(html("b", {}, first), html("span", {}, rest.map((text) => ` · ${text}`)));
}

function start() {
  form.hidden = required("main", HTMLElement).hidden = false;
  document.body.classList.add("live");
  fillControls();
  for (const control of controls) {
    // A new order is read from its top, but a narrower filter keeps the cause that is being read.
    const sorts = !form.contains(control);
    control.addEventListener("input", () => {
      showList(sorts || !list.at ? null : list.selected?.id);
      onChoice();
    });
  }
  required("#clear", HTMLElement).addEventListener("click", () => {
    form.reset();
    showList(list.selected?.id);
    onChoice();
  });
  list.element.addEventListener("click", revealDetail);
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", followAddress);
  followAddress();
  list.element.focus({ preventScroll: true });
}

setOutTotals();
if (report.causes.length) start();
else document.body.append(html("p", { class: "empty" }, "There are no findings to show."));
