/** For `clientMutationId`. `crypto.randomUUID` is missing from a page that a proxy serves without TLS. */
export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
