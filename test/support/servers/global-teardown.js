export default function globalTeardown() {
  return globalThis.endTestRun();
}
