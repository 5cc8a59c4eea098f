import { Signal } from "./signal.ts";
import { load, store } from "./storage.ts";

const DEFAULTS = {
  theme: "system",
  fontSize: 14,
  /** Shrink a wide terminal until all of it shows, however small the text gets. */
  fitWidth: false,
  notifications: false,
  screenReader: false,
};

type Preferences = typeof DEFAULTS;

export const preferences: Readonly<Preferences> = { ...DEFAULTS, ...load<Preferences>("preferences") };
export const preferencesChanged = new Signal();

export function prefer(change: Partial<Preferences>): void {
  store("preferences", Object.assign(preferences, change));
  preferencesChanged.raise();
}
