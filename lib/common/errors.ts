/** A setting that can't work. It stops the start, or fails the endpoint if found later. */
export class ConfigurationError extends Error {
  override readonly name = 'ConfigurationError';
}

/** Throw it from a handler to dead-letter the message at once, with no redelivery. */
export class NonRetryableError extends Error {
  override readonly name: string = 'NonRetryableError';
}

/** The message is at fault: the broker did not accept it, and sending it again won't help. */
export class SendRefusedError extends Error {
  override readonly name = 'SendRefusedError';
}

/** The broker did not confirm in time. The message may or may not have reached it. */
export class BrokerUnavailableError extends Error {
  override readonly name = 'BrokerUnavailableError';
}

/** The database failed for a reason that is no message's fault, so no attempt is spent. */
export class DatabaseUnavailableError extends Error {
  override readonly name = 'DatabaseUnavailableError';
}

/** A handler ran past its endpoint's `timeout`. It is the reason of `context.signal`. */
export class HandlerTimeoutError extends Error {
  override readonly name = 'HandlerTimeoutError';
}

/** A handler went on querying or sending after its work was rolled back. */
export class RolledBackError extends Error {
  override readonly name = 'RolledBackError';
}

/** No reply came within a request's `timeout`. The request may still be handled. */
export class RequestTimeoutError extends Error {
  override readonly name = 'RequestTimeoutError';
}

/** The replier dead-lettered the request. */
export class RequestFailedError extends Error {
  override readonly name = 'RequestFailedError';

  constructor(
    message: string,
    /** The `mdb_reason` of the dead message. */
    readonly reason: string | undefined,
    /** The name of the error that the replier's handler threw. */
    readonly errorType: string | undefined,
  ) {
    super(message);
  }
}
