import net from 'node:net';
import tls from 'node:tls';
import { errorMessage } from '../../../common/describe-error.js';
import { ConfigurationError } from '../../../common/errors.js';
import type { BrokerSettings } from '../../broker-settings.js';
import { BrokerError } from './broker-error.js';
import { Connection } from './connection.js';
import { parseUrls, type ServerAddress } from './parse-url.js';
import { Turnstile } from './turnstile.js';

const CLIENT_ID_TAKEN = /already connected/i;

/** Another connection holds the client id. */
export class ClientIdTakenError extends Error {}

/** Opens connections to whichever of a broker's addresses answers. */
export class Dialer {
  /** The last to answer comes first, so that all of a process's connections go to one broker. */
  private addresses: [ServerAddress, ...ServerAddress[]];
  private readonly turnstile = new Turnstile();
  private readonly tls: tls.ConnectionOptions | undefined;

  constructor(private readonly settings: BrokerSettings) {
    try {
      this.addresses = parseUrls(settings.url);
      for (const address of this.addresses) {
        const { login = address.login, passcode = address.passcode } = settings;
        Object.assign(address, { login, passcode });
        if (/[\r\n\0]/.test(`${login}${passcode}${address.virtualHost}`)) {
          throw new RangeError('the login, passcode or virtual host has a line break or a NUL. Remove it');
        }
      }
      if (this.addresses[0].secure) {
        this.tls = { secureContext: tls.createSecureContext(settings.tls), ...settings.tls };
      } else if (settings.tls)
        throw new RangeError('tls is set, but stomp:// is plain text. Use stomp+ssl://');
    } catch (error) {
      throw new ConfigurationError(`Broker "${settings.name}" can't use its url: ${errorMessage(error)}.`);
    }
  }

  get url(): string {
    return this.addresses[0].url;
  }

  /** Tries each address once. Rejects with a `ConfigurationError` if one refused the login or failed TLS. */
  async dial(signal: AbortSignal, clientId?: string): Promise<Connection> {
    const failures: Error[] = [];
    for (const address of this.addresses) {
      try {
        const connection = await this.turnstile.pass(() => this.open(address, signal, clientId));
        this.addresses = [address, ...this.addresses.filter((other) => other !== address)];
        return connection;
      } catch (error) {
        if (error instanceof BrokerError && CLIENT_ID_TAKEN.test(error.message))
          throw new ClientIdTakenError();
        failures.push(this.explain(error, address));
      }
    }
    const message = failures.map((failure) => failure.message).join(' ');
    const lasting = failures.some((failure) => failure instanceof ConfigurationError);
    throw lasting ? new ConfigurationError(message) : new Error(message);
  }

  private async open(address: ServerAddress, signal: AbortSignal, clientId?: string): Promise<Connection> {
    const { login, passcode } = address;
    try {
      return await this.login(address, signal, clientId);
    } catch (error) {
      if (!`${login}${passcode}`.includes('\\')) throw error;
      // STOMP has no escapes in CONNECT, but ActiveMQ and RabbitMQ read them there all the same.
      const escaped = {
        login: login?.replaceAll('\\', '\\\\'),
        passcode: passcode?.replaceAll('\\', '\\\\'),
      };
      return this.login({ ...address, ...escaped }, signal, clientId).catch((again: unknown) => {
        throw again instanceof BrokerError ? again : error;
      });
    }
  }

  private async login(address: ServerAddress, signal: AbortSignal, clientId?: string): Promise<Connection> {
    signal.throwIfAborted();
    const { host, port, login, passcode, virtualHost } = address;
    // With room to buffer, a paused socket would go on reading.
    const target = { host, port, highWaterMark: 1 };
    const socket = this.tls
      ? tls.connect({ servername: net.isIP(host) ? undefined : host, ...this.tls, ...target })
      : net.connect(target);
    const connection = new Connection(socket.setNoDelay().setKeepAlive(true, 60_000), address);
    const abort = (): void => connection.destroy(new Error('closed while connecting'));
    signal.addEventListener('abort', abort);
    try {
      const headers = { host: virtualHost, login, passcode, 'client-id': clientId };
      await connection.login(headers, this.settings.heartbeat, this.settings.connectTimeout);
      return connection;
    } catch (error) {
      if (!(socket instanceof tls.TLSSocket && socket.authorizationError)) throw error;
      if (this.tls?.rejectUnauthorized === false) throw error;
      throw new ConfigurationError(
        `${errorMessage(error)}. Check the host's name, and give its CA in tls.ca`,
      );
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  private explain(error: unknown, { url }: ServerAddress): Error {
    // A host with several addresses fails with an error that has only a code.
    const cause = errorMessage(error) || String((error as NodeJS.ErrnoException).code);
    const text = `Can't connect to broker "${this.settings.name}" at ${url}: ${cause.replace(/\.$/, '')}.`;
    if (error instanceof BrokerError && error.lasting) {
      return new ConfigurationError(`${text} Check the login, the passcode and the virtual host.`);
    }
    return error instanceof ConfigurationError ? new ConfigurationError(text) : new Error(text);
  }
}
