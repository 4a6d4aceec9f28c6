import { useCallback, useEffect, useState } from 'preact/hooks';

export interface Loaded<Value> {
  /** The last value that arrived. An error leaves it in place. */
  readonly value?: Value;
  readonly error?: string;
  readonly loading: boolean;
  readonly refresh: () => void;
}

const POLL_TIMEOUT = 15_000;

/** Loads now, whenever `key` changes, on `refresh`, and at each `interval` while the tab is in view. */
export function useLoaded<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  { key, interval }: { key?: string; interval?: number },
): Loaded<Value> {
  const [state, setState] = useState<Omit<Loaded<Value>, 'refresh'>>({ loading: true });
  const [round, setRound] = useState(0);
  const refresh = useCallback(() => setRound((last) => last + 1), []);

  useEffect(() => {
    const superseded = new AbortController();
    const signal = AbortSignal.any([
      superseded.signal,
      ...(interval ? [AbortSignal.timeout(POLL_TIMEOUT)] : []),
    ]);
    let timer: number | undefined;
    const again = (): void => {
      timer = window.setTimeout(() => (document.hidden ? again() : refresh()), interval);
    };

    setState((last) => ({ ...last, loading: true }));
    void load(signal)
      .then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error: error.message }),
      )
      .then((outcome) => {
        if (superseded.signal.aborted) return;
        setState((last) => ({ ...last, ...outcome, loading: false }));
        if (interval) again();
      });
    return () => {
      superseded.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  return { ...state, refresh };
}
