import { Controller, Get } from '@nestjs/common';
import { HealthCheck, type HealthCheckResult, HealthCheckService } from '@nestjs/terminus';
import { MessageDrivenHealthIndicator, MessageDrivenPoolIndicator } from 'nestjs-message-driven';

@Controller('health')
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly messaging: MessageDrivenHealthIndicator,
    private readonly pools: MessageDrivenPoolIndicator,
  ) {}

  /** Answers 503 while the broker or the database is out. A backlog is shown, but stays 200. */
  @Get()
  @HealthCheck()
  check(): Promise<HealthCheckResult> {
    return this.health.check([
      () => this.messaging.isHealthy('messaging'),
      () => this.pools.isHealthy('pools'),
    ]);
  }
}
