// What this browser keeps. localStorage belongs to one origin, port included; a cookie would not.

const VERSION = 1;

export function load<T>(key: string): T | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(`orca.${key}`) ?? "null");
    return stored?.version === VERSION ? stored.value : undefined;
  } catch {
    return undefined;
  }
}

export function store(key: string, value: unknown): void {
  localStorage.setItem(`orca.${key}`, JSON.stringify({ version: VERSION, value }));
}
