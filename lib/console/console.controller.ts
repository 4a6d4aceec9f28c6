import { Get, Inject, Post, Req, Res } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Changes } from './api/changes.js';
import { Queries } from './api/queries.js';
import { checkChange, checkSameOrigin } from './api/request-checks.js';
import { CONSOLE_SETTINGS, type ConsoleSettings } from './console-options.js';
import { type Answer, failure, type HttpRequest, json, SECURITY_HEADERS } from './http.js';
import { pageFile } from './page-files.js';

/**
 * It reads the request and writes the response itself, so that an application's global pipes,
 * interceptors and filters can't reshape what the page and the API say to each other.
 */
export class ConsoleController {
  constructor(
    @Inject(CONSOLE_SETTINGS) private readonly settings: ConsoleSettings,
    @Inject(Queries) private readonly queries: Queries,
    @Inject(Changes) private readonly changes: Changes,
    @Inject(HttpAdapterHost) private readonly host: HttpAdapterHost,
  ) {}

  /** Fastify matches a trailing slash only with a bare wildcard, which Express doesn't allow. */
  static routeFiles(platform: string): void {
    const method = Object.getOwnPropertyDescriptor(this.prototype, 'file')!;
    Get(['', platform === 'fastify' ? '*' : ':name'])(this.prototype, 'file', method);
  }

  file(@Req() request: HttpRequest, @Res() response: unknown): Promise<void> {
    return this.respond(response, () => pageFile(request, this.settings.path));
  }

  @Get('api/:name')
  query(@Req() request: HttpRequest, @Res() response: unknown): Promise<void> {
    return this.respond(response, async () => {
      checkSameOrigin(request);
      return json(await this.queries.run(request.params.name, request.query));
    });
  }

  @Post('api/:name')
  change(@Req() request: HttpRequest, @Res() response: unknown): Promise<void> {
    return this.respond(response, async () => {
      checkChange(request, this.settings);
      return json(await this.changes.run(request.params.name, request.body));
    });
  }

  private async respond(response: unknown, answer: () => Answer | Promise<Answer>): Promise<void> {
    const { status, type, text } = await Promise.resolve().then(answer).catch(failure);
    const { httpAdapter } = this.host;
    const headers = { ...SECURITY_HEADERS, 'Content-Type': `${type}; charset=utf-8` };
    for (const [name, value] of Object.entries(headers)) httpAdapter.setHeader(response, name, value);
    httpAdapter.reply(response, text, status);
  }
}
