import {
  Controller,
  type DynamicModule,
  Inject,
  Module,
  type NestModule,
  UseGuards,
  VERSION_NEUTRAL,
} from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Changes } from './api/changes.js';
import { Queries } from './api/queries.js';
import { Replays } from './api/replays.js';
import {
  CONSOLE_SETTINGS,
  type MessageDrivenConsoleOptions,
  parseConsoleOptions,
} from './console-options.js';
import { ConsoleController } from './console.controller.js';

/** A page, and its JSON API, for watching and steering this process's endpoints. */
@Module({})
export class MessageDrivenConsoleModule implements NestModule {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  static forRoot(options: MessageDrivenConsoleOptions): DynamicModule {
    const settings = parseConsoleOptions(options);

    // A class for each import, so that a read-only console and a full one can have their own paths and guards.
    @Controller({ path: settings.path, version: VERSION_NEUTRAL })
    @UseGuards(...settings.guard)
    class MessageDrivenConsoleController extends ConsoleController {}

    return {
      module: MessageDrivenConsoleModule,
      imports: settings.imports ?? [],
      controllers: [MessageDrivenConsoleController],
      providers: [{ provide: CONSOLE_SETTINGS, useValue: settings }, Changes, Queries, Replays],
    };
  }

  /** Nest calls it when the platform is known, just before it reads the routes. */
  configure(): void {
    ConsoleController.routeFiles(this.host.httpAdapter.getType());
  }
}
