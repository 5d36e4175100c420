/* The list of causes: a listbox, whose rows are made only as they come near the view. */
/* exported CauseList */

const ROWS_AT_ONCE = 60;

/** @param {Entry} entry */
function rowContents(entry) {
  const { cause, rank, files } = entry;
  const { example } = cause;
  const place = entryPlace(entry), processors = processorsOf(cause);
  // A long name may be cut short, but not its line. An offset is not worth the room.
  const [name, line] = baseName(place).replace(/ at 0x\w+$/, "").split(/(?=:\d+$)/);
  return [
    html("span", { class: "rank" }, String(rank)),
    html("span", { class: "first" },
      html("span", { class: "icon", role: "img", "aria-label": example.severity }),
      html("b", {}, example.rule),
      example.confirmed && html("span", { class: "tag" }, "confirmed")),
    html("span", { class: "figure" }, plural(findingCount(cause), "finding")),
    example.pattern?.includes(" -> ")
      ? html("code", {}, example.pattern.replaceAll(" -> ", " → "))
      : html("span", {}, prose(example.message)),
    html("span", { class: "figure muted" },
      example.margin ? `≥ ${plural(example.margin, "cycle")}` : undefined),
    html("span", { class: "place muted", title: place },
      html("span", {}, name),
      html("span", {}, line, files.length > 1 && ` +${plural(files.length - 1, "file")}`)),
    html("span", { class: "figure muted", title: cause.targets.join(", ") },
      processors.length > 2 ? plural(processors.length, "target") : processors.join(" ")),
  ];
}

class CauseList {
  /** @type {Entry[]} */
  entries = [];
  at = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onSelect Called when the reader moves in it.
   */
  constructor(element, onSelect) {
    this.element = element;
    this.onSelect = onSelect;
    element.addEventListener("scroll", () => {
      if (element.scrollTop + 2 * element.clientHeight > element.scrollHeight) {
        this.extend(element.childElementCount);
      }
    });
    element.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("li");
      if (row) this.select(Number(row.getAttribute("aria-posinset")) - 1);
    });
  }

  get selected() {
    return this.entries.at(this.at);
  }

  /**
   * @param {Entry[]} entries
   * @param {string | null | undefined} id Of the one to select; failing that it is the first.
   */
  show(entries, id) {
    this.entries = entries;
    this.element.replaceChildren();
    this.element.removeAttribute("aria-activedescendant");
    this.highlight(entries.findIndex((entry) => entry.id === id));
  }

  /** @param {number} wanted */
  select(wanted) {
    this.highlight(wanted);
    this.onSelect();
  }

  /** @param {number} wanted */
  highlight(wanted) {
    this.element.children.item(this.at)?.setAttribute("aria-selected", "false");
    this.at = Math.max(0, Math.min(wanted, this.entries.length - 1));
    this.extend(this.at);
    const row = this.element.children.item(this.at);
    if (row instanceof HTMLElement) {
      row.setAttribute("aria-selected", "true");
      this.element.setAttribute("aria-activedescendant", row.id);
      // scrollIntoView would move a narrow page as well.
      const { scrollTop, clientHeight } = this.element;
      const least = row.offsetTop + row.offsetHeight - clientHeight;
      this.element.scrollTop = Math.min(Math.max(scrollTop, least), row.offsetTop);
    }
  }

  /** @param {number} index Rows are made to well past it. */
  extend(index) {
    const end = Math.min(index + ROWS_AT_ONCE, this.entries.length);
    for (let i = this.element.childElementCount; i < end; i++) {
      const entry = this.entries[i];
      this.element.append(html("li", {
        id: `cause-${entry.rank}`,
        class: entry.cause.example.severity,
        role: "option",
        "aria-selected": "false",
        "aria-posinset": i + 1,
        "aria-setsize": this.entries.length,
      }, rowContents(entry)));
    }
  }
}
