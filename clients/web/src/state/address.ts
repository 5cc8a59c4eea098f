// A terminal's address is the page's fragment while it is open: `#terminal=HANDLE&environment=NAME`.

export interface Place {
  handle: string;
  environment: string | undefined;
}

export function addressOf({ handle, environment }: Place): string {
  const far = environment === undefined ? "" : `&environment=${encodeURIComponent(environment)}`;
  return `#terminal=${encodeURIComponent(handle)}${far}`;
}

export function placeOf(address: string): Place | undefined {
  const fields = new URLSearchParams(address.slice(1));
  const handle = fields.get("terminal");
  return handle ? { handle, environment: fields.get("environment") ?? undefined } : undefined;
}

export function addressInPage(): string | undefined {
  const place = placeOf(location.hash);
  return place && addressOf(place);
}
