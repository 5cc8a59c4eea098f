// What this browser keeps. localStorage belongs to one origin, port included; a cookie would not.

const VERSION = 1;

export function load<T>(key: string, area = localStorage): T | undefined {
  try {
    const stored = JSON.parse(area.getItem(`orca.${key}`) ?? "null");
    return stored?.version === VERSION ? stored.value : undefined;
  } catch {
    return undefined;
  }
}

export function store(key: string, value: unknown, area = localStorage): void {
  area.setItem(`orca.${key}`, JSON.stringify({ version: VERSION, value }));
}

/** Hear that another tab has stored something under `key`. */
export function onStored(key: string, listener: () => void): void {
  addEventListener("storage", (event) => {
    if (event.key === null || event.key === `orca.${key}`) listener();
  });
}
