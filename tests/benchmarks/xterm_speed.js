// Usage: xterm_speed.js FILE COLS ROWS SLICE SECONDS ROUNDS
// Prints the megabytes a second at which headless xterm.js parses the file, in the best round.
const fs = require("node:fs");
const { Terminal } = require("../screen/node_modules/@xterm/headless");
const { Unicode11Addon } = require("../screen/node_modules/@xterm/addon-unicode11");

const data = fs.readFileSync(process.argv[2]);
const [cols, rows, slice, seconds, rounds] = process.argv.slice(3).map(Number);

function round() {
  const term = new Terminal({ cols, rows, scrollback: 5000, allowProposedApi: true, logLevel: "off" });
  term.loadAddon(new Unicode11Addon());
  term.unicode.activeVersion = "11";
  const started = performance.now();
  let bytes = 0;
  do {
    // The public `write` would add a queue and its timers to the time.
    for (let at = 0; at < data.length; at += slice) term._core._inputHandler.parse(data.subarray(at, at + slice));
    bytes += data.length;
  } while (performance.now() - started < seconds * 1000);
  return bytes / (performance.now() - started) / 1000;
}

round(); // lets the just-in-time compiler warm up
console.log(Math.max(...Array.from({ length: rounds }, round)));
