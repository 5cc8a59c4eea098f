// The widths that the web UI gives xterm.js: see clients/web/src/terminal/screen/widths.ts.
const { Unicode11Addon } = require("@xterm/addon-unicode11");
const newerEmoji = require("../../clients/web/src/terminal/screen/newer-emoji.json");

const ranges = newerEmoji.map((range) => range.split("-").map((code) => parseInt(code, 16)));

function register(provider) {
  const widthOf = provider.wcwidth.bind(provider);
  provider.wcwidth = (code) => (ranges.some(([first, last]) => first <= code && code <= last) ? 2 : widthOf(code));
  exports.widths = provider;
}
new Unicode11Addon().activate({ unicode: { register } });
