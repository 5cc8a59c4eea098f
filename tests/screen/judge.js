// Runs cases through xterm.js: one JSON request a line in, one JSON state a line out.
// The public API hides the saved cursor, character sets and tab stops, so this reads its internals.
const readline = require("node:readline");
const { Terminal } = require("@xterm/headless");
const { widths } = require("./widths.js");

const FLAGS = "Bold Dim Italic Blink Inverse Invisible Strikethrough Overline Protected Underline".split(" ");

const links = new Map(); // xterm.js forgets a link when the row that it began on goes

function describeStyle(cell) {
  const parts = FLAGS.filter((flag) => cell[`is${flag}`]());
  if (!cell.isFgDefault()) parts.push(`fg${cell.getFgColorMode() >> 24}:${cell.getFgColor()}`);
  if (!cell.isBgDefault()) parts.push(`bg${cell.getBgColorMode() >> 24}:${cell.getBgColor()}`);
  if (cell.hasExtendedAttrs()) {
    // An underline that came back with the saved cursor has no style of its own.
    parts.push(`ul${cell.getUnderlineStyle() || 1}:${cell.getUnderlineColorMode() >> 24}:${cell.getUnderlineColor()}`);
    if (cell.extended.urlId) parts.push(links.get(cell.extended.urlId));
  }
  return parts.join(",");
}

function describeRow(term, buffer, y) {
  const line = buffer.getLine(y);
  const cells = [];
  for (let x = 0; x < term.cols; x++) {
    const cell = line.getCell(x);
    // A resize can cut a wide character in half; nothing can draw that.
    const halved = cell.getWidth() === 2 && x === term.cols - 1;
    // Inserting can leave the right half alone, which looks like any empty cell.
    const alone = !cell.getChars() && line.getCell(x - 1)?.getWidth() !== 2;
    cells.push(halved ? "|1|" : `${cell.getChars()}|${alone ? 1 : cell.getWidth()}|${describeStyle(cell)}`);
  }
  while (cells.at(-1) === "|1|") cells.pop();
  const width = term.cols - (line.getCell(term.cols - 1).getWidth() === 2);
  return { text: line.translateToString(true, 0, width), wrapped: line.isWrapped, cells };
}

function describePage(term, buffer, inner) {
  return {
    rows: Array.from({ length: buffer.length }, (_, y) => describeRow(term, buffer, y)),
    margins: [inner.scrollTop, inner.scrollBottom],
    tabs: Object.keys(inner.tabs).map(Number).filter((x) => x < term.cols),
    saved: {
      x: Math.min(inner.savedX, term.cols - 1),
      y: Math.max(0, Math.min(inner.savedY - inner.ybase, term.rows - 1)),
      pen: describeStyle(inner.savedCurAttrData).replace(/,?ul.*/, ""),
      charset: inner.savedCharset ?? null,
    },
  };
}

function run({ cols, rows, scrollback, steps }) {
  const term = new Terminal({ cols, rows, scrollback, allowProposedApi: true, logLevel: "off" });
  term.unicode.register(widths);
  term.unicode.activeVersion = "11";
  const core = term._core;
  const register = core._oscLinkService.registerLink.bind(core._oscLinkService);
  core._oscLinkService.registerLink = (link) => {
    const id = register(link);
    links.set(id, link.uri);
    return id;
  };
  const replies = [];
  let title = "";
  term.onData((reply) => replies.push(reply));
  term.onTitleChange((text) => (title = text));
  // Headless, it has no theme to answer from, but it still asks.
  core._inputHandler.onColor((events) => events.forEach((event) => event.type === 0 && replies.push("colour")));
  for (const step of steps) {
    if (Array.isArray(step)) {
      term.resize(...step);
      // Shrunk while it is not shown, the alternate screen would gain a history by accident.
      if (term.buffer.active.type === "normal") core.buffers.alt.lines.maxLength = term.rows;
    } else core._inputHandler.parse(Buffer.from(step, "base64"));
  }
  const charsets = core._charsetService;
  const state = {
    main: describePage(term, term.buffer.normal, core.buffers.normal),
    alternate: describePage(term, term.buffer.alternate, core.buffers.alt),
    active: term.buffer.active.type === "normal" ? "main" : "alternate",
    cursor: [Math.min(term.buffer.active.cursorX, term.cols), term.buffer.active.cursorY],
    pen: describeStyle(core._inputHandler.getAttrData()),
    charsets: [charsets.glevel, charsets.charset ?? null, ...[0, 1, 2, 3].map((n) => charsets._charsets[n] ?? null)],
    modes: {
      ...term.modes,
      hidden: core.coreService.isCursorHidden,
      mouseEncoding: core.coreMouseService.activeEncoding,
      newLine: term.options.convertEol,
      blink: term.options.cursorBlink,
      shape: [core.coreService.decPrivateModes.cursorStyle, core.coreService.decPrivateModes.cursorBlink],
    },
    title,
    replies,
  };
  term.dispose();
  return state;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  try {
    console.log(JSON.stringify(run(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
});
