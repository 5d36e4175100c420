/* Runs the real program, and opens the page that it writes. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const wavelint = resolve(
  process.env.WAVELINT ?? fileURLToPath(new URL("../../../build/wavelint", import.meta.url)));
const scratch = mkdtempSync(join(tmpdir(), "wavelint-page-"));

const executablePath = (process.env.PATH ?? "").split(delimiter)
  .flatMap((folder) => [join(folder, "chromium-headless-shell"), join(folder, "chromium")])
  .find(existsSync);
assert(executablePath, "neither chromium-headless-shell nor chromium is on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });

export async function finish() {
  await browser.close();
  rmSync(scratch, { recursive: true });
}

/**
 * Writes the files, checks those that end in `.s`, `.o` or `.json`, and gives the page's address.
 * @param {Record<string, string | Buffer>} files
 */
export function reportOn(files) {
  const cwd = mkdtempSync(join(scratch, "run-"));
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(cwd, name), contents);
  const inputs = Object.keys(files).filter((name) => /\.(s|o|json)$/.test(name));
  const run = spawnSync(wavelint, ["check", "--format", "html", ...inputs],
    { cwd, maxBuffer: Infinity });
  assert.ifError(run.error);
  assert(run.stdout.length, run.stderr.toString());
  const path = join(cwd, "report.html");
  writeFileSync(path, run.stdout);
  return pathToFileURL(path).href;
}

/**
 * Fails if, meanwhile, the page asks for anything, throws, or goes against its own policy.
 * @param {string} address
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(address, use, options) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  /** @type {string[]} */
  const complaints = [];
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== address.split("#")[0]) complaints.push(request.url());
  });
  try {
    await page.goto(address);
    await use(page);
    assert.deepEqual(complaints, []);
  } finally {
    await page.close();
  }
}
