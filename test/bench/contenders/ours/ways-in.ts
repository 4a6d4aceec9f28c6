import {
  type CallHandler,
  Catch,
  Controller,
  Inject,
  Injectable,
  type ModuleMetadata,
  Scope,
  UseFilters,
  UseGuards,
  UseInterceptors,
  UsePipes,
  ValidationPipe,
} from '@nestjs/common';
import type { CustomTransportStrategy } from '@nestjs/microservices';
import { type EndpointOptions, MessageDriven } from '../../../../dist/esm/index.js';
import type { WayIn } from '../../job.js';

export type Handle = (body: any) => unknown;
export type Parts = ModuleMetadata & { strategy?: CustomTransportStrategy };

export const waysIn: Record<WayIn, (options: EndpointOptions<any>, handle: Handle) => Promise<Parts>> = {
  async class(options, handle) {
    @MessageDriven(options)
    class Orders {
      onMessage(body: unknown) {
        return handle(body);
      }
    }
    return { providers: [Orders] };
  },

  async method(options, handle) {
    class Orders {
      @MessageDriven(options)
      take(body: unknown) {
        return handle(body);
      }
    }
    return { providers: [Orders] };
  },

  async pipeline(options, handle) {
    const { OrderDto } = await import('./order.dto.js');
    @Catch()
    class Rethrow {
      catch(error: unknown) {
        throw error;
      }
    }
    class Orders {
      @MessageDriven(options)
      @UseGuards({ canActivate: () => true })
      @UseInterceptors({ intercept: (_context, next: CallHandler) => next.handle() })
      @UsePipes(new ValidationPipe({ expectedType: OrderDto }))
      @UseFilters(Rethrow)
      take(body: unknown) {
        return handle(body);
      }
    }
    return { providers: [Orders] };
  },

  async 'request-scope'(options, handle) {
    @Injectable({ scope: Scope.REQUEST })
    class Visit {
      readonly handle = handle;
    }
    @MessageDriven(options)
    class Orders {
      constructor(@Inject(Visit) private readonly visit: Visit) {}

      onMessage(body: unknown) {
        return this.visit.handle(body);
      }
    }
    return { providers: [Visit, Orders] };
  },

  async 'event-pattern'({ destination, ...extras }, handle) {
    const { EventPattern } = await import('@nestjs/microservices');
    const { MessageDrivenServer } = await import('../../../../dist/esm/microservices/index.js');
    @Controller()
    class Orders {
      @EventPattern(destination, extras)
      take(body: unknown) {
        return handle(body);
      }
    }
    return { controllers: [Orders], strategy: new MessageDrivenServer() };
  },
};
