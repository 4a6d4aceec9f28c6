/** What this library accepts on any broker. A broker's own limits can be lower. */
export const LIMITS = {
  bodyBytes: 32 * 1024 * 1024,
  jsonDepth: 500,
  headers: 900,
  /** One header's name and value together. */
  headerBytes: 8 * 1024,
  destinationLength: 200,
  sendsPerMessage: 100_000,
  sendBytesPerMessage: 256 * 1024 * 1024,
  /** Sends that one broker has yet to confirm. */
  pendingSends: 200_000,
  pendingSendBytes: 128 * 1024 * 1024,
  /** One page of dead messages, and the bodies on it. */
  deadPage: 1000,
  deadPageBytes: 32 * 1024 * 1024,
} as const;
