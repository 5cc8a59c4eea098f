import { drawing } from "./dom.ts";

// Strokes on a 20 by 20 grid.
const OUTLINES = {
  back: "M12.5 4l-6 6 6 6",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  close: "M5 5l10 10M15 5L5 15",
  commands: "M3 5l3 2.5L3 10M9 7.5h8M3 14.5h3M9 14.5h8",
  copy: "M7.5 7.5h9v9h-9zM4.5 12.5h-1v-9h9v1",
  down: "M10 4v12M5 11l5 5 5-5",
  fit: "M3 5v10M17 5v10M6 10h8M8 8l-2 2 2 2M12 8l2 2-2 2",
  handset: "M6 2.5h8v15H6zM9.5 14.5h1",
  interrupt: "M2.5 9L5 5l2.5 4M17 6.8a4 4.5 0 1 0 0 6.4",
  left: "M16 10H4M9 5l-5 5 5 5",
  more: "M4 9.5v1M10 9.5v1M16 9.5v1",
  plus: "M10 4v12M4 10h12",
  prompt: "M4 5.5L8.5 10 4 14.5M11 14.5h5",
  rename: "M4 16l1-4 8-8 3 3-8 8zM11 6l3 3",
  right: "M4 10h12M11 5l5 5-5 5",
  search: "M4 9a5 5 0 1 0 10 0A5 5 0 1 0 4 9M13 13l4 4",
  send: "M16 5v6H4M8 7l-4 4 4 4",
  settings: "M3 6h7M14 6h3M10 6a2 2 0 1 0 4 0 2 2 0 1 0-4 0M3 14h3M10 14h7M6 14a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  splitDown: "M3.5 4h13v12h-13zM3.5 10h13",
  splitRight: "M3.5 4h13v12h-13zM10 4v12",
  text: "M4 5h12M4 10h12M4 15h7",
  submit: "M3.5 3.5L17 10 3.5 16.5 6 10zM6 10h5",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  up: "M10 16V4M5 9l5-5 5 5",
};

export type IconName = keyof typeof OUTLINES;

export function icon(name: IconName): SVGSVGElement {
  const svg = drawing("icon", "0 0 20 20", OUTLINES[name]);
  svg.ariaHidden = "true";
  return svg;
}
