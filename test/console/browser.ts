import { existsSync } from 'node:fs';
import { type Browser, chromium, type Page } from 'playwright-core';
import { COOKIE } from './fixture.js';

const CHROMIUM = process.env.MDB_CHROMIUM ?? '/usr/bin/chromium';

interface Visit {
  page: Page;
  requests: string[];
  /** Script errors, and whatever the content security policy blocked. */
  complaints: string[];
}

/** Without Chromium the tests are skipped, except in CI. */
export function describeInChromium(title: string, define: (visit: (url: string) => Promise<Visit>) => void) {
  describe(title, () => {
    if (!existsSync(CHROMIUM)) {
      const advice = `Not installed: ${CHROMIUM}. Run scripts/install-servers.sh, or set MDB_CHROMIUM.`;
      if (process.env.CI === 'true' || process.env.MDB_REQUIRE_SERVERS === '1') throw new Error(advice);
      process.stderr.write(`\nSkipping the console's browser tests. ${advice}\n`);
      return void it.skip('needs Chromium', () => {});
    }

    let browser: Browser;
    beforeAll(async () => void (browser = await chromium.launch({ executablePath: CHROMIUM })), 180_000);
    afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
    afterAll(() => browser.close());

    define(async (url) => {
      const page = await browser.newPage();
      const [name, value] = COOKIE.split('=');
      await page.context().addCookies([{ name, value, url: new URL(url).origin }]);
      const visit: Visit = { page, requests: [], complaints: [] };
      page.on('request', (request) => visit.requests.push(request.url()));
      page.on('pageerror', ({ message }) => visit.complaints.push(message));
      page.on('console', (line) => line.type() === 'error' && visit.complaints.push(line.text()));
      await page.goto(url);
      return visit;
    });
  });
}
