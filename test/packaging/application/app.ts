// An application of someone else's, which the packaging tests copy and compile against the installed package.
import { Controller, Get, Module } from '@nestjs/common';
import { HealthCheck, HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import {
  MessageDriven,
  MessageDrivenHealthIndicator,
  MessageDrivenModule,
  MessageDrivenPoolIndicator,
  MessageProducer,
} from 'nestjs-message-driven';
import { Column, DataSource, Entity, PrimaryGeneratedColumn, Repository } from 'typeorm';

@Entity()
export class Note {
  @PrimaryGeneratedColumn() id!: number;
  @Column() text!: string;
}

/** Its first attempt fails after the write, so a second row would show that the write escaped the transaction. */
@MessageDriven('notes', { redeliveryInterval: 1 })
export class NoteBean {
  constructor(
    @InjectRepository(Note) private readonly notes: Repository<Note>,
    private readonly producer: MessageProducer,
  ) {}

  async onMessage({ text }: { text: string }, { attempt }: { attempt: number }) {
    await this.notes.save({ text });
    await this.producer.send('noted', { text });
    if (attempt === 1) throw new Error('Try again');
  }
}

@Controller('health')
class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly messaging: MessageDrivenHealthIndicator,
    private readonly pools: MessageDrivenPoolIndicator,
  ) {}

  @Get()
  @HealthCheck()
  check() {
    return this.health.check([
      () => this.messaging.isHealthy('messaging'),
      () => this.pools.isHealthy('pools'),
    ]);
  }
}

// @ts-expect-error: this compiles only if the package's types were found.
MessageDriven({ destinaton: 'notes' });

const database = process.argv.includes('sqljs')
  ? ({ type: 'sqljs' } as const)
  : ({ type: 'better-sqlite3', database: ':memory:' } as const);

@Module({
  imports: [
    TypeOrmModule.forRoot({ ...database, entities: [Note], synchronize: true, retryAttempts: 0 }),
    TypeOrmModule.forFeature([Note]),
    MessageDrivenModule.forRoot({ url: 'memory://', dataSource: DataSource, application: 'notes' }),
    TerminusModule,
  ],
  controllers: [HealthController],
  providers: [NoteBean],
})
export class AppModule {}
