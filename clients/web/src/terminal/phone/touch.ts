import type { Terminal } from "@xterm/xterm";
import type { Stage } from "../stage.ts";

const TAP_SLOP_PX = 8;
const GLIDE_DECAY_MS = 300;
const SLOWEST_GLIDE = 0.05; // px/ms

/**
 * Scroll by dragging, which xterm.js 6 does not. A drag pans a terminal that is larger than the stage and goes
 * on into the scrollback. A full-screen program has none, so there `turnWheel` is called for each line.
 */
export function scrollByTouch(
  stage: Stage,
  emulator: Terminal,
  turnWheel: (event: WheelEvent) => void,
): void {
  const { element, panning } = stage;
  let last: PointerEvent | undefined;
  let dragging = false;
  let velocity = 0;
  let remainder = 0;
  let glide = 0;

  const scroll = (pixels: number, { clientX, clientY }: PointerEvent) => {
    if (panning.down(pixels)) return;
    remainder += pixels / stage.cell.height;
    const lines = Math.trunc(remainder);
    remainder -= lines;
    if (emulator.buffer.active.type === "normal") return emulator.scrollLines(lines);
    const wheel = { deltaY: Math.sign(lines), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY };
    for (let line = 0; line < Math.abs(lines); line++) turnWheel(new WheelEvent("wheel", wheel));
  };

  element.onpointerdown = (event) => {
    cancelAnimationFrame(glide);
    last = event.pointerType === "touch" && event.isPrimary ? event : undefined;
    dragging = false;
    velocity = 0;
  };
  element.onpointermove = (event) => {
    if (event.pointerId !== last?.pointerId) return;
    const [across, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (!dragging && Math.hypot(across, down) < TAP_SLOP_PX) return;
    // The row under the finger is replaced whenever it is redrawn.
    if (!dragging) element.setPointerCapture(event.pointerId);
    dragging = true;
    if (Math.abs(across) > Math.abs(down)) panning.across(across);
    else scroll(down, event);
    velocity = (velocity + down / Math.max(1, event.timeStamp - last.timeStamp)) / 2;
    last = event;
  };
  element.onpointerup = (event) => {
    const flung = dragging && last && event.timeStamp - last.timeStamp < 100;
    last = undefined;
    let then = performance.now();
    const step = (now: number) => {
      const elapsed = Math.max(0, now - then);
      then = now;
      scroll(velocity * elapsed, event);
      velocity *= Math.exp(-elapsed / GLIDE_DECAY_MS);
      if (Math.abs(velocity) > SLOWEST_GLIDE && element.isConnected) glide = requestAnimationFrame(step);
    };
    if (flung) glide = requestAnimationFrame(step);
  };
}
