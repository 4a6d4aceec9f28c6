/** Our headers. Each is a valid JMS property name, and queued messages keep them across releases. */
export const HEADER = {
  id: 'mdb_id',
  /** Present if the sender chose the id, which then identifies the message whatever its body. */
  idChosen: 'mdb_id_chosen',
  partition: 'mdb_partition',
  /** On a copy that waits for redelivery: the failed attempts so far. */
  failures: 'mdb_failures',
  /** On a dead, requeued or replayed copy: the endpoint that it belongs to. */
  endpoint: 'mdb_endpoint',
  /** On a request whose sender also wants to hear of no result, or of a failure. */
  request: 'mdb_request',
  /** On a reply: `value`, `empty` or `error`. */
  reply: 'mdb_reply',
  /** On what is no message, but marks the end of a dead queue for a walk through it. */
  marker: 'mdb_marker',
  /** On a copy that such a walk made, which it passes over if they meet again. */
  walk: 'mdb_walk',

  reason: 'mdb_reason',
  error: 'mdb_error',
  errorType: 'mdb_error_type',
  attempts: 'mdb_attempts',
  destination: 'mdb_destination',
  failedAt: 'mdb_failed_at',
} as const;

export const RESERVED_PREFIX = 'mdb_';
