import { runPipeline } from './pipeline-beans.js';

await runPipeline();
