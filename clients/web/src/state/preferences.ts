import { Signal } from "./signal.ts";
import { load, onStored, store } from "./storage.ts";

const DISPLAY = {
  theme: "system",
  fontSize: 14,
  /** Shrink a wide terminal until all of it shows, however small the text gets. */
  fitWidth: false,
  screenReader: false,
};
/** These rest on a permission, which a browser gives to one origin alone. */
const OF_THIS_ORIGIN = { notifications: false, push: false };
const DEFAULTS = { ...DISPLAY, ...OF_THIS_ORIGIN };

type Preferences = typeof DEFAULTS;

export const FONT_SIZES = [10, 11, 12, 13, 14, 15, 16, 18, 20, 24];

// The display's settings are also kept in a cookie, because only that outlasts a change of port. Every server
// on this host name can read and write it, so it must hold nothing private, and its values are checked.
const COOKIE = "orca.display";
const COOKIE_SECONDS = 400 * 86_400;

export const preferences: Readonly<Preferences> = read();
export const preferencesChanged = new Signal();

export function prefer(change: Partial<Preferences>): void {
  const all = { ...read(), ...change };
  const display = encodeURIComponent(JSON.stringify(valid(all, DISPLAY)));
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing from browsers of 2024
  document.cookie = `${COOKIE}=${display}; max-age=${COOKIE_SECONDS}; samesite=strict`;
  store("preferences", all);
  adopt(all);
}

// The event may come before the other tab's cookie does, so the stored value wins here.
onStored("preferences", () => adopt({ ...read(), ...valid(load("preferences"), DEFAULTS) }));

function adopt(all: Preferences): void {
  Object.assign(preferences, all);
  preferencesChanged.raise();
}

function read(): Preferences {
  return { ...DEFAULTS, ...valid(load("preferences"), DEFAULTS), ...valid(readCookie(), DISPLAY) };
}

function readCookie(): unknown {
  const text = document.cookie.split("; ").find((cookie) => cookie.startsWith(`${COOKIE}=`));
  try {
    return text && JSON.parse(decodeURIComponent(text.slice(COOKIE.length + 1)));
  } catch {
    return undefined;
  }
}

/** The values of `stored` that are of the same kind as those of `model`. */
function valid(stored: unknown, model: Record<string, unknown>): Partial<Preferences> {
  const fits = ([name, value]: [string, unknown]) =>
    name === "fontSize" ? FONT_SIZES.includes(value as number) : typeof value === typeof model[name];
  return Object.fromEntries(Object.entries(stored ?? {}).filter(fits));
}
