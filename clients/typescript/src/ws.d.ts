// The part of `ws` that we use is the standard WebSocket interface.
declare module "ws" {
  const NodeWebSocket: typeof WebSocket;
  export default NodeWebSocket;
}
