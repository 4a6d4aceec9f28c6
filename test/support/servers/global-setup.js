import { tsImport } from 'tsx/esm/api';

// Jest loads this file outside its own module system, which is the one that reads TypeScript.
export default async function globalSetup() {
  const { beginTestRun } = await tsImport('./test-run.ts', import.meta.url);
  globalThis.endTestRun = await beginTestRun();
}
