import { answers } from '../support/workers/run-worker.js';
import { runPipeline } from './pipeline-beans.js';
import { watchVitals } from './vitals.js';

answers.vitals = watchVitals();
await runPipeline();
