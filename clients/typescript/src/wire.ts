// Transport details that both ends must agree on. The daemon's are in orca_daemon/protocol/wire.py.

export const MAX_MESSAGE_BYTES = 4194304; // 4 MiB

export const SUBPROTOCOL = "orca.v1";
export const TOKEN_SUBPROTOCOL_PREFIX = "orca.token.";

export const CLOSE_RESTARTING = 1012;
export const CLOSE_REVOKED = 4001;
export const CLOSE_NO_HEARTBEAT = 4002;

export interface OutputFrame {
  subscription: number;
  offset: number;
  data: Uint8Array;
}

export function decodeOutput(frame: ArrayBuffer): OutputFrame {
  const header = new DataView(frame);
  return {
    subscription: header.getUint32(0),
    offset: Number(header.getBigUint64(4)),
    data: new Uint8Array(frame, 12),
  };
}

export function encodeInput(subscription: number, data: Uint8Array): Uint8Array<ArrayBuffer> {
  const frame = new Uint8Array(4 + data.length);
  new DataView(frame.buffer).setUint32(0, subscription);
  frame.set(data, 4);
  return frame;
}
