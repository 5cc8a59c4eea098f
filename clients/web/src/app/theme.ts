import { preferences, preferencesChanged } from "../state/preferences.ts";

const systemIsLight = matchMedia("(prefers-color-scheme: light)");

export function isLight(): boolean {
  return preferences.theme === "system" ? systemIsLight.matches : preferences.theme === "light";
}

/** The present value of a colour in styles/theme.css. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function applyTheme(): void {
  systemIsLight.addEventListener("change", preferencesChanged.raise);
  preferencesChanged.follow(() => {
    document.documentElement.classList.toggle("light", isLight());
    // An installed app's window controls are drawn on this colour, so it has to be the header's.
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", colour("panel"));
  });
}
