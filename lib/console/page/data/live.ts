import type { Overview } from '../../api/views.js';
import { type Json, query } from './api.js';
import { type Loaded, useLoaded } from './loading.js';

export type Endpoint = Json<Overview>['endpoints'][number];

export interface Sample {
  readonly instance: string;
  readonly time: number;
  readonly endpoints: readonly Pick<Endpoint, 'name' | 'counts' | 'pool'>[];
}

export interface Live extends Json<Overview> {
  /** This instance's recent figures, the oldest first. */
  readonly history: readonly Sample[];
  /** Whether a load balancer spreads the page's requests over instances. */
  readonly balanced: boolean;
}

const INTERVAL = 1000;
const HISTORY = 5 * 60_000;

let samples: Sample[] = [];

export function useLive(): Loaded<Live> {
  return useLoaded((signal) => query('overview', signal).then(remember), { interval: INTERVAL });
}

function remember(overview: Json<Overview>): Live {
  const { time, instance } = overview;
  const endpoints = overview.endpoints.map(({ name, counts, pool }) => ({ name, counts, pool }));
  const own = (sample: Sample): boolean => sample.instance === instance.id;

  // A refresh right after a poll would make a spike out of a single message.
  if (time - (samples.findLast(own)?.time ?? 0) >= INTERVAL / 2)
    samples = [
      ...samples.filter((each) => time - each.time < HISTORY),
      { instance: instance.id, time, endpoints },
    ];

  // After a restart, the old instance never answers again.
  const balanced = samples.slice(samples.findIndex(own)).some((sample) => !own(sample));
  return { ...overview, history: samples.filter(own), balanced };
}
