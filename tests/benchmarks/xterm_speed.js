// Usage: xterm_speed.js FILE COLS ROWS SLICE SECONDS ROUNDS
// Prints the megabytes that headless xterm.js parses in a second of CPU time, in the best round.
const fs = require("node:fs");
const { Terminal } = require("../screen/node_modules/@xterm/headless");
const { Unicode11Addon } = require("../screen/node_modules/@xterm/addon-unicode11");

const data = fs.readFileSync(process.argv[2]);
const [cols, rows, slice, seconds, rounds] = process.argv.slice(3).map(Number);

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function round(seconds) {
  const term = new Terminal({ cols, rows, scrollback: 5000, allowProposedApi: true, logLevel: "off" });
  term.loadAddon(new Unicode11Addon());
  term.unicode.activeVersion = "11";
  const started = cpuSeconds();
  let bytes = 0;
  do {
    // The public `write` would add a queue and its timers to the time.
    for (let at = 0; at < data.length; at += slice) term._core._inputHandler.parse(data.subarray(at, at + slice));
    bytes += data.length;
  } while (cpuSeconds() - started < seconds);
  return bytes / (cpuSeconds() - started) / 1e6;
}

round(5 * seconds); // lets the just-in-time compiler warm up
console.log(Math.max(...Array.from({ length: rounds }, () => round(seconds))));
