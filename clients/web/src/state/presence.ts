// Whether a person is at this page. A window keeps its focus after they walk away, so it also takes a recent
// key, touch or movement.

/** As long as the daemon's `terminal.look` lasts. */
const PRESENT_MS = 60_000;

export interface PresenceListener {
  /** The user did something. `target` is where, for a key, a press or a turn of the wheel. */
  onActivity(target?: Node): void;
  /** The page has come to the front. */
  onReturn(): void;
  onLeave(): void;
}

const listeners = new Set<PresenceListener>();
let activeAt = Date.now();

function inFront(): boolean {
  return !document.hidden && document.hasFocus();
}

export function isPresent(): boolean {
  return inFront() && Date.now() - activeAt < PRESENT_MS;
}

/** Returns a function that stops it. */
export function followPresence(listener: PresenceListener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function onActivity({ type, target }: Event): void {
  if (!inFront()) return;
  activeAt = Date.now();
  for (const listener of listeners)
    listener.onActivity(type === "pointermove" ? undefined : (target as Node));
}

function onFront(): void {
  const returned = inFront();
  if (returned) activeAt = Date.now();
  for (const listener of listeners) listener[returned ? "onReturn" : "onLeave"]();
}

for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  addEventListener(type, onActivity, { capture: true, passive: true });
}
for (const type of ["focus", "blur"]) addEventListener(type, onFront);
document.addEventListener("visibilitychange", onFront);
