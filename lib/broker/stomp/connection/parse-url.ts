import { isIPv6 } from 'node:net';

export interface ServerAddress {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  readonly login: string | undefined;
  readonly passcode: string | undefined;
  readonly virtualHost: string;
  /** The broker's limit for a frame, where the URL states one. */
  readonly maxFrameSize: number | undefined;
  /** With no credentials. */
  readonly url: string;
}

const FAILOVER = /^failover:(?:\/\/)?\s*/i;
const BRACKETED = /^\((.*)\)(?:\?[^()]*)?$/s;
const BEFORE_NEXT_URL = /,(?=\s*[a-z][a-z+]*:\/\/)/i;
const SCHEME = /^([a-z][a-z+]{0,20}):\/\//i;
const STOMP_SCHEME = /^stomps?(\+nio)?(\+ssl|\+tls)?$/;
const LOCATION = /^(?:\[([^\]]+)\]|([\p{L}\p{N}._-]+))(?::(\d{1,5}))?(?:\/([^?]*))?(?:\?(.*))?$/su;
const HOST_AND_PATH = /^[^:]*(:\d+)?[/?]/;
const ASKS_FOR_TLS = /(^|[&;])(ssl|tls|sslEnabled)=true/i;
const MAX_FRAME_SIZE = /(?:^|[&;.])maxFrameSize=(\d+)/i;
const EXAMPLE = 'Write it as stomp://user:password@host:61613/virtual-host';

/** Reads one URL, a list or a `failover:` URL. No error quotes the text, which may hold a password. */
export function parseUrls(urls: string | readonly string[]): [ServerAddress, ...ServerAddress[]] {
  const [first, ...others] = [urls].flat().flatMap(splitList).map(parseUrl);
  if (!first) throw new RangeError(`the list is empty. ${EXAMPLE}`);
  if (others.some(({ secure }) => secure !== first.secure)) {
    throw new RangeError('a failover could go from TLS to plain text. Use stomp+ssl:// for every broker');
  }
  return [first, ...others];
}

function splitList(text: string): string[] {
  const list = text.trim().replace(FAILOVER, '');
  return (BRACKETED.exec(list)?.[1] ?? list).split(BEFORE_NEXT_URL).map((url) => url.trim());
}

function parseUrl(url: string): ServerAddress {
  const scheme = SCHEME.exec(url)?.[1]?.toLowerCase();
  if (scheme === undefined) throw new RangeError(`it has no scheme. ${EXAMPLE}`);
  if (!STOMP_SCHEME.test(scheme)) {
    throw new RangeError(
      `${scheme}:// is not STOMP. Use stomp:// or stomp+ssl:// with the port of the broker's STOMP listener`,
    );
  }
  // People paste passwords as they are, so the host starts after the last @.
  const rest = url.slice(scheme.length + '://'.length);
  const at = rest.lastIndexOf('@');
  const credentials = rest.slice(0, Math.max(at, 0));
  if (HOST_AND_PATH.test(credentials)) {
    throw new RangeError(
      'it is unclear where the host starts. Write / as %2F before the host, and @ as %40 after it',
    );
  }

  const [, ipv6, name, digits, path, query = ''] = LOCATION.exec(rest.slice(at + 1)) ?? [];
  const host = ipv6 === undefined ? name : ipv6.replace('%25', '%');
  if (host === undefined || (ipv6 !== undefined && !isIPv6(host))) {
    throw new RangeError(`its host or port is not valid. ${EXAMPLE}, with an IPv6 address in brackets`);
  }
  const secure = /^stomps|ssl$|tls$/.test(scheme);
  const port = Number(digits ?? (secure ? 61614 : 61613));
  if (port < 1 || port > 65535) throw new RangeError('its port is not between 1 and 65535. Correct it');
  if (!secure && ASKS_FOR_TLS.test(query)) throw new RangeError('stomp:// is plain text. Use stomp+ssl://');

  const [login, ...password] = credentials.split(':');
  return {
    host,
    port,
    secure,
    login: login ? decode(login) : undefined,
    passcode: password.length > 0 ? decode(password.join(':')) : undefined,
    virtualHost: path ? decode(path) : '/',
    maxFrameSize: Number(MAX_FRAME_SIZE.exec(query)?.[1]) || undefined,
    url: `${secure ? 'stomp+ssl' : 'stomp'}://${ipv6 ? `[${ipv6}]` : host}:${port}${path ? `/${path}` : ''}`,
  };
}

/** Text that isn't valid percent-encoding was never encoded. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
