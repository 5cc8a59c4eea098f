import { drawing } from "./dom.ts";

const QUIET_ZONE = 4;

/** `rows` are of `1` (dark) and `0`. */
export function qrCode(rows: string[], label: string): SVGElement {
  const modules = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const side = rows.length + 2 * QUIET_ZONE;
  const svg = drawing("qr", `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`, modules.join(""));
  return Object.assign(svg, { role: "img", ariaLabel: label });
}
