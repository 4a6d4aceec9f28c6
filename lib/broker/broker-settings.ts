import type { ConnectionOptions } from 'node:tls';

/** One broker's connection options, validated and with their defaults. */
export interface BrokerSettings {
  /** For messages: a key of the `brokers` option, or `DEFAULT_BROKER`. */
  readonly name: string;
  /** As the user wrote it. It may hold a password. */
  readonly url: string | readonly string[];
  readonly login?: string;
  readonly passcode?: string;
  readonly tls?: ConnectionOptions;
  /** The interval of heart-beats, or 0 for none. */
  readonly heartbeat: number;
  /** How long an attempt to connect may take, up to the broker's CONNECTED frame. */
  readonly connectTimeout: number;
  /** How long a send waits for its confirmation. */
  readonly sendTimeout: number;
}
