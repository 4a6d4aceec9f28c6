import { useEffect, useState } from 'preact/hooks';

const read = (): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get('endpoint') ?? undefined;

export const linkTo = (endpoint: string): string => `#${new URLSearchParams({ endpoint })}`;

/** The endpoint that the address names, if any. */
export function useEndpointInUrl(): string | undefined {
  const [endpoint, setEndpoint] = useState(read);
  useEffect(() => {
    const follow = (): void => {
      setEndpoint(read());
      document.querySelector('main')?.focus();
      scrollTo(0, 0);
    };
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return endpoint;
}
