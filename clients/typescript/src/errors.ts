/** An error with a stable `code`, such as `shell_refused`, and a message that says what to do. */
export class OrcaError extends Error {
  override readonly name = "OrcaError";

  constructor(
    readonly code: string,
    message: string,
    /** Details, such as the `reason` of a refusal. */
    readonly data: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}

export interface WireError {
  code: number;
  message: string;
  data?: Record<string, unknown>;
}

export function fromWire({ message, data }: WireError): OrcaError {
  return new OrcaError(typeof data?.code === "string" ? data.code : "internal_error", message, data);
}
