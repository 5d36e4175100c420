/* Draws the two waves of a race side by side, with time running down. Only barriers relate the
 * waves, so those of one number share a row, as in protocol/terminal/witness.c. */
/* exported timelinesView */

const ROW_HEIGHT = 44; // As in the style of `.wave`.
const DRAWING_WIDTH = 116;
const TRACKS = [16, DRAWING_WIDTH - 16];

/**
 * Each barrier has six ranks: its signal and its wait, each followed by accesses and then by
 * finishes, so that accesses are seen to overlap.
 * @param {Moment[]} moments
 */
function ranksOf(moments) {
  /** @param {Moment} moment */
  const barrierRank = ({ barrier = 0, event }) => barrier * 6 + (event === "barrier-wait" ? 3 : 0);
  const first = moments.find((moment) => moment.barrier);
  let between = first ? barrierRank(first) - 2 : 4;
  return moments.map((moment) => {
    if (!moment.barrier) return between + Number(moment.event === "finish");
    between = moment.barrier * 6 + (moment.event === "signal" ? 1 : 4);
    return barrierRank(moment);
  });
}

/**
 * The row of each moment, from merging the two waves by rank.
 * @param {Moment[][]} timelines
 */
function rowsOf(timelines) {
  const ranks = timelines.map(ranksOf);
  const rows = timelines.map(() => /** @type {number[]} */ ([]));
  for (let row = 0; ; row++) {
    const next = ranks.map((list, side) => list.at(rows[side].length) ?? Infinity);
    const least = Math.min(...next);
    if (least === Infinity) return { rows, count: row };
    next.forEach((rank, side) => rank === least && rows[side].push(row));
  }
}

/**
 * @param {Moment} moment
 * @param {string} kind
 */
function momentWords({ event, barrier = 0 }, kind) {
  return {
    access: `${kind} issued`,
    finish: `${kind} done`,
    barrier: `barrier ${barrier}`,
    signal: `signal ${barrier}`,
    "barrier-wait": `wait for barrier ${barrier}`,
  }[event];
}

/**
 * @param {Race} race
 * @param {number} side
 * @param {number[]} rows
 * @param {Diagnostic} example
 */
function waveView(race, side, rows, example) {
  const trip = race.trips[side];
  return html("div", { class: `wave ${side ? "primary" : "related"}` },
    html("h4", {}, `Wave ${race.waves[side]}`,
      html("span", {}, `lane ${race.lanes[side]}`, trip > 0 && `, trip ${trip}`)),
    html("ol", {}, race.timelines[side].map((moment, i) => {
      const elsewhere = quotedFile(moment) !== quotedFile(example);
      const text = moment.excerpt?.text.trim() ?? "";
      const item = html("li", { class: moment.event, title: `${placeName(moment)}: ${text}` },
        html("b", {}, momentWords(moment, race.kinds[side])),
        html("code", {},
          html("span", {}, elsewhere ? baseName(placeName(moment)) : positionName(moment)),
          ` ${text}`));
      item.style.gridRow = String(rows[i] + 1);
      return item;
    })));
}

/**
 * A wave's track, with its halves of barriers, and a bar for as long as its access is in flight.
 * @param {Moment[]} moments
 * @param {number[]} heights
 * @param {number} side
 * @param {number} bottom
 */
function trackDrawing(moments, heights, side, bottom) {
  const x = TRACKS[side];
  return svg("g", { class: side ? "primary" : "related" },
    svg("path", { class: "track", d: `M${x} 0V${bottom}m-4 -7l4 7l4 -7` }),
    moments.flatMap(({ event }, i) => {
      const y = heights[i];
      if (event === "finish") return svg("circle", { class: event, cx: x, cy: y, r: 5.5 });
      if (event !== "access") {
        const d = `M${side * DRAWING_WIDTH} ${y}H${DRAWING_WIDTH / 2}`;
        // The other wave's timeline may not reach this far.
        const across = svg("path", { class: "across", d: `M0 ${y}H${DRAWING_WIDTH}` });
        return [across, svg("path", { class: event, d })];
      }
      const end = heights.find((_, j) => j > i && moments[j].event === "finish") ?? bottom - 12;
      return [
        svg("path", { class: "flight", d: `M${x} ${y}V${end}` }),
        svg("circle", { class: event, cx: x, cy: y, r: 5.5 }),
      ];
    }));
}

/**
 * @param {Race} race
 * @param {Diagnostic} example
 */
function timelinesView(race, example) {
  const { rows, count } = rowsOf(race.timelines);
  const heights = rows.map((list) => list.map((row) => (row + 0.5) * ROW_HEIGHT));
  const [from, to] = race.timelines.map((moments, side) =>
    heights[side][moments.findIndex((moment) => moment.event === "access")] || 0);
  const bottom = count * ROW_HEIGHT + 8;
  const size = { width: DRAWING_WIDTH, height: bottom + 1 };
  const description = `The ${race.kinds[0]} of wave ${race.waves[0]} and the ${race.kinds[1]} ` +
    `of wave ${race.waves[1]} meet at byte ${hex(race.byte)} of LDS.`;
  return html("figure", {},
    html("div", { class: "timelines" },
      waveView(race, 0, rows[0], example),
      svg("svg", { ...size, role: "img", "aria-label": description },
        svg("path", { class: "clash", d: `M${TRACKS[0]} ${from}L${TRACKS[1]} ${to}` }),
        race.timelines.map((moments, side) => trackDrawing(moments, heights[side], side, bottom)),
        svg("text", { x: DRAWING_WIDTH / 2, y: Math.max(to, from) - 9 }, hex(race.byte))),
      waveView(race, 1, rows[1], example)),
    html("figcaption", { class: "muted" }, description, " An access is in flight along its bar. ",
      "Between two barriers, the rows imply no order of the waves."));
}
