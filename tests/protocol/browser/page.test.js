import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { finish, reportOn, visit } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const LLVM = readFileSync(new URL("../../../.llvm-version", import.meta.url), "utf8").trim();
const WAIT = "wait/read-before-load", DPP = "hazard/valu-vgpr-dpp";
const RACE = "race/missing-barrier", CLAUSE = "hazard/smem-soft-clause";

const SOURCE = "void scale(float *p) {\r\n\tfloat x = *p;\r\n\t*p = x * x;\r\n}\r\n";
const LOAD = `; wavelint: target=gfx900:xnack-
    .file 1 "scale.hip"
    .loc 1 2 0
    global_load_dword v4, v[0:1], off
    v_mov_b32 v9, 7
    .loc 1 3 0
    /* é */ v_mul_f32 v6, v4, v4
    s_endpgm\n`;

/** Three errors and a warning, in four files for three targets. */
const mixed = reportOn({
  "b-load.s": LOAD,
  "scale.hip": SOURCE,
  "d-dpp.s": `; wavelint: target=gfx900:xnack-
    .rept 3
    v_mul_f32 v3, v2, v2
    v_add_f32_dpp v3, v3, v3 row_shr:1 row_mask:0xf bank_mask:0xf
    .endr
    s_endpgm\n`,
  "c-race.s": readFileSync(new URL("../../../examples/race.s", import.meta.url)),
  "a-clause.s": `; wavelint: target=gfx90a
    s_load_dword s4, s[0:1], 0x0
    s_load_dwordx2 s[0:1], s[0:1], 0x8
    s_endpgm\n`,
});

/** @param {Page} page */
const listed = (page) => page.locator("#causes b").allTextContents();
/** @param {Page} page */
const shownRule = (page) => page.locator("#detail .heading code").textContent();
/** @param {Page} page */
const focused = (page) => page.evaluate(() =>
  document.activeElement?.getAttribute("name") ?? document.activeElement?.id);
/**
 * @param {Page} page
 * @param {string} title
 */
const part = (page, title) =>
  page.locator("#detail section", { has: page.getByRole("heading", { name: title, exact: true }) });

await test("sorts by each key, both ways", () => visit(mixed, async (page) => {
  const urgent = await listed(page);
  assert.equal(urgent.at(-1), CLAUSE);
  const orders = {
    rule: [CLAUSE, DPP, RACE, WAIT],
    file: [CLAUSE, RACE, DPP, WAIT], // The last goes by its source, scale.hip.
    target: [...urgent.filter((rule) => rule === DPP || rule === WAIT), CLAUSE, RACE],
    findings: [DPP, ...urgent.filter((rule) => rule !== DPP)],
    severity: urgent,
  };
  for (const [order, expected] of Object.entries(orders)) {
    await page.getByLabel("Sort by").selectOption(order);
    assert.deepEqual(await listed(page), expected, order);
    assert.equal(await shownRule(page), expected[0]);
  }
  await page.getByLabel("Reverse").check();
  assert.deepEqual(await listed(page), [CLAUSE, ...urgent.slice(0, 3)]);
}));

await test("filters by severity, rule, target, file and words", () => visit(mixed, async (page) => {
  /** @type {[() => Promise<unknown>, string[]][]} */
  const cases = [
    [() => page.getByLabel("Errors").uncheck(), [CLAUSE]],
    [() => page.selectOption("[name=rule]", RACE), [RACE]],
    [() => page.selectOption("[name=rule]", "hazard/"), [DPP, CLAUSE]],
    [() => page.selectOption("[name=target]", "gfx942"), [RACE]],
    [() => page.fill("[name=file]", "D-dpp"), [DPP]],
    [() => page.fill("[name=file]", "scale.hip"), [WAIT]],
    [() => page.fill("[name=text]", "v_mul_f32 global_load"), [WAIT]],
    [() => page.fill("[name=text]", ".*"), []],
  ];
  for (const [choose, expected] of cases) {
    await choose();
    assert.deepEqual(await listed(page), expected, choose.toString());
    assert.equal(await page.getByRole("status").textContent(), `${expected.length} of 4 causes`);
    await page.getByRole("button", { name: "Clear" }).click();
    assert.equal((await listed(page)).length, 4);
  }
}));

await test("works by keyboard alone", () => visit(mixed, async (page) => {
  const rules = await listed(page);
  const moves = { ArrowDown: 1, j: 2, k: 1, End: 3, PageDown: 3, ArrowUp: 2, Home: 0, PageUp: 0 };
  for (const [key, row] of Object.entries(moves)) {
    await page.keyboard.press(key);
    assert.equal(await shownRule(page), rules[row], key);
    assert.equal(await page.locator("[aria-selected=true] b").textContent(), rules[row]);
  }
  for (const [key, id] of Object.entries({ Enter: "detail", Escape: "causes", "/": "text" })) {
    await page.keyboard.press(key);
    assert.equal(await focused(page), id, key);
  }
  await page.keyboard.type("k/j");
  assert.equal(await page.inputValue("[name=text]"), "k/j");
  await page.keyboard.press("Escape");
  assert.equal((await listed(page)).length, 4);

  const stops = [];
  await page.focus("[name=error]");
  while (stops.at(-1) !== "detail" && stops.length < 20) {
    await page.keyboard.press("Tab");
    stops.push(await focused(page));
    assert(await page.evaluate(() =>
      [...document.querySelectorAll(":focus, :focus > [aria-selected=true]")]
        .some((element) => getComputedStyle(element).outlineStyle === "solid")), stops.join());
  }
  assert.equal(stops.join(" "),
    "warning note rule target file text clear sort reverse causes detail");

  await page.keyboard.press("Tab");
  await page.keyboard.press("j");
  assert.equal(await focused(page), "detail");
}));

await test("an address gives back a cause and a view", () => visit(mixed, async (page) => {
  await page.getByLabel("Sort by").selectOption("rule");
  await page.getByLabel("Warnings").uncheck();
  await page.locator("#causes li", { hasText: RACE }).click();
  const link = String(await page.getByRole("link").getAttribute("href"));
  await page.waitForURL((url) => url.hash.endsWith(link.slice(1)));
  await visit(page.url(), async (other) => {
    assert.deepEqual(await listed(other), [DPP, RACE, WAIT]);
    assert.equal(await shownRule(other), RACE);
  });
  await visit(mixed + link, async (other) => {
    assert.equal((await listed(other)).length, 4);
    assert.equal(await shownRule(other), RACE);
    await other.goto(`${mixed}#cause=gone&sort=constructor&rule=%`);
    assert.match(await other.getByRole("alert").innerText(), /is not here/);
    assert.equal((await listed(other)).length, 4);
  });
}));

await test("shows code beside source, the fix and the rule", () =>
  visit(`${mixed}#rule=${WAIT}`, async (page) => {
    const code = part(page, "Instructions"), source = part(page, "Source");
    assert.match(await code.innerText(), /global_load_dword[^]*v_mov_b32 v9, 7[^]*v_mul_f32/);
    assert.deepEqual(await code.locator("mark").allTextContents(), ["v4", "v4"]);
    assert.equal(await source.locator(".primary .quote > code").textContent(), "*p = x * x;");
    assert.match(await source.locator(".line.related").innerText(), /^2\s+float x = \*p;/);
    const [left, right] = [await code.boundingBox(), await source.boundingBox()];
    assert(left && right && left.y === right.y && left.x + left.width <= right.x);
    assert.equal(await page.locator(".fix").textContent(), "Fix: insert s_waitcnt vmcnt(0)");
    assert.match(await part(page, "The edit").innerText(), /\+\s+\/\* é \*\/ s_waitcnt/);
    assert.match(await part(page, "The rule").innerText(), /Source: /);
  }));

await test("leads with the innermost place when all are a library's", () => {
  const text = LOAD.replace("scale.hip", "/opt/rocm/inner.h")
    .replace(".loc 1 3 0", ".loc 1 3 0 ; @[ /opt/rocm/outer.h:9 ]");
  return visit(reportOn({ "k.s": text }), async (page) => {
    assert.match(await page.locator("#causes li").innerText(), /inner\.h\s*:3/);
  });
});

await test("quotes a code object by its offsets, beside its source", () => {
  const object = execFileSync(`llvm-mc-${LLVM}`,
    ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj"],
    { input: `.type k,@function\nk:\n${LOAD}.size k,.-k\n` });
  return visit(reportOn({ "k.o": object, "scale.hip": SOURCE }), async (page) => {
    assert.deepEqual(await page.locator(".panes .file").allTextContents(), ["k.o", "scale.hip"]);
    assert.deepEqual(await page.locator(".panes .line.primary .gutter").allTextContents(),
      ["0xc", "3"]);
    assert.deepEqual(await page.locator("dd code").allTextContents(),
      ["scale.hip:3", "k.o at 0xc", "k"]);
  });
});

await test("draws a race, with a barrier on one row for both waves", () => visit(reportOn({
  "late.s": `; wavelint: target=gfx942 workgroup=128
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 0x100, v1
    ds_write_b32 v1, v0
    s_barrier
    ds_read_b32 v3, v2
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v3, s[0:1]
    s_endpgm\n`,
}), async (page) => {
  /** @param {string} selector */
  const boxes = (selector) => page.locator(`.timelines svg ${selector}`).evaluateAll((shapes) =>
    shapes.map((shape) => shape.getBoundingClientRect()).map(({ top, bottom }) => [top, bottom]));
  const [[barrier], [otherHalf]] = await boxes(".barrier");
  const [[writeStart, writeEnd], [readStart]] = await boxes(".flight");
  assert.equal(barrier, otherHalf);
  assert(writeStart < barrier && barrier < readStart && readStart < writeEnd);
  assert.deepEqual(await page.locator(".wave b").allTextContents(),
    ["write issued", "barrier 1", "write done", "barrier 1", "read issued", "read done"]);
  const words = await page.locator(".wave .access").last().boundingBox();
  assert(words && words.y < readStart && readStart < words.y + words.height);
}));

await test("keeps users' text as text", async () => {
  const markup = "</script><!--<script><img src=x onerror=document.write(1)>&lt;'{{data}}";
  const name = "<img src=x>'\"&amp;\u202e.s";
  const odd = Buffer.concat([Buffer.from(`${markup}"\u202e\x1b`), Buffer.from([0xff, 0x21])]);
  const address = reportOn({
    [name]: Buffer.concat([Buffer.from(`; wavelint: target=gfx900:xnack-
      .file 1 "<b>.hip"
      .type "${markup}",@function
      "${markup}":
      .loc 1 1 0
      global_load_dword v4, v[0:1], off
      v_mul_f32 v6, v4, v4 ; `), odd, Buffer.from("\ns_endpgm\n")]),
    "<b>.hip": odd,
  });
  await visit(address, async (page) => {
    const shown = `${markup}"\\u{202e}\\x1b\ufffd!`;
    assert((await part(page, "Instructions").innerText()).includes(shown));
    assert((await part(page, "Source").innerText()).includes(shown));
    const facts = await page.locator("#detail dd code").allTextContents();
    assert.deepEqual(facts, ["<b>.hip:1", `${name.replace("\u202e", "\\u{202e}")}:7`, markup]);
    assert.equal(await page.locator("img, script").count(), 2);
    const everything = await page.evaluate(() =>
      [...document.querySelectorAll("body > :not(script)")].map((e) => e.textContent).join(""));
    assert.doesNotMatch(everything, /\p{Bidi_Control}|(?![\t\n])\p{Cc}/u);
  });
  await visit(address, async (page) => {
    assert((await page.locator("#plain").innerText()).includes(markup));
  }, { javaScriptEnabled: false });

  const stream = { target: "gfx900", instructions: ["a\0</script>"] };
  await visit(reportOn({ "nul.json": JSON.stringify(stream) }), async (page) => {
    assert.match(await part(page, "Instructions").innerText(), /#0\s+a\\x00<\/script>/);
  });
});

await test("its policy stops any other script and any load", () => visit(mixed, async (page) => {
  page.removeAllListeners("console").removeAllListeners("request");
  /** @type {string[]} */
  const refused = await page.evaluate(() => new Promise((resolve) => {
    /** @type {string[]} */
    const directives = [];
    document.addEventListener("securitypolicyviolation", (event) => {
      if (directives.push(event.effectiveDirective) === 2) resolve(directives.sort());
    });
    document.body.append(Object.assign(document.createElement("script"), { text: "0" }));
    new Image().src = "beside.png";
  }));
  assert.deepEqual(refused, ["img-src", "script-src-elem"]);
}));

await test("lists every cause without scripts", () => visit(mixed, async (page) => {
  const text = await page.locator("body").innerText();
  for (const rule of [WAIT, DPP, RACE, CLAUSE]) assert(text.includes(`[${rule}]`), rule);
  assert.equal(await page.locator("#filters").isVisible(), false);
}, { javaScriptEnabled: false }));

await test("shows a run with no cause, and a cause with no place", async () => {
  await visit(reportOn({ "clean.s": "; wavelint: target=gfx900\ns_endpgm\n" }), async (page) => {
    assert.match(await page.locator("body").innerText(), /no findings to show/);
  });
  await visit(reportOn({ "untargeted.s": "s_endpgm\n" }), async (page) => {
    assert.match(await shownRule(page) ?? "", /^input\//);
    assert.doesNotMatch(await page.locator("main").innerText(), /undefined|NaN|null/);
  });
});

await test("makes rows only as they are needed, and reaches the last", () => visit(reportOn({
  "many.s": `; wavelint: target=gfx900:xnack-\n.file 1 "many.hip"\n${
    Array.from({ length: 900 }, (_, i) =>
      `.loc 1 ${i + 1} 0\nds_read_b32 v4, v0\nv_mul_f32 v6, v4, v4\n`).join("")}s_endpgm\n`,
}), async (page) => {
  assert.equal(await page.getByRole("status").textContent(), "900 causes");
  const atFirst = (await listed(page)).length;
  assert(atFirst < 100);
  await page.locator("#causes li").last().scrollIntoViewIfNeeded();
  await page.locator("#causes li").nth(atFirst).waitFor();
  await page.keyboard.press("End");
  assert.equal(await page.getByRole("link").textContent(), "Link to cause 900");
  const row = await page.locator("[aria-selected=true]").boundingBox();
  const view = await page.locator("#causes").boundingBox();
  assert(row && view && row.y > view.y && row.y + row.height <= view.y + view.height + 1);
}));

await test("names the files of a cause, and those that a filter admits", () => visit(reportOn(
  Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`k${i}.s`, `; wavelint: target=gfx900
    .file 1 "k.hip"\n.loc 1 1 0\nds_read_b32 v4, v0\nv_mul_f32 v${i + 5}, v4, v4\ns_endpgm\n`])),
), async (page) => {
  const names = () => page.locator("tbody td:first-child").allTextContents();
  assert.equal((await names()).length, 8);
  await page.getByRole("button", { name: "Show all 12 files" }).click();
  assert.equal(new Set(await names()).size, 12);
  await page.fill("[name=file]", "k1");
  assert.deepEqual((await names()).sort(), ["k1.s", "k10.s", "k11.s"]);
}));

for (const [colorScheme, width] of /** @type {const} */ ([["light", 1440], ["dark", 320]])) {
  await test(`is accessible: ${colorScheme}, ${width} px`, () => visit(mixed, async (page) => {
    await page.evaluate(axe.source);
    for (const rule of await listed(page)) {
      const { violations } = await page.evaluate(() => axe.run());
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], rule);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, rule);
      await page.keyboard.press("j");
    }
  }, { colorScheme, viewport: { width, height: 900 } }));
}

await finish();
