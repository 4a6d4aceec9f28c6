import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { firstValueFrom } from 'rxjs';
import { DataSource, EntitySchema } from 'typeorm';
import { type MessageContext, MessageDrivenModule, MessageProducer } from '../../lib/index.js';
import { sink } from '../support/application.js';
import { describeBrokers, describeDatabases, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { clientOf, closeAll, memoryUrl, QUICK, startHybrid, startMicroservice } from './fixture.js';

afterEach(closeAll);

describeBrokers(
  'the transport',
  (broker) => {
    it('replies, and dead-letters a bare body with its real error', async () => {
      const name = uniqueName();
      @Controller()
      class Orders {
        @MessagePattern({ cmd: name })
        double(@Payload('n') n: number) {
          return { n: n * 2 };
        }

        @EventPattern<string>(name, QUICK)
        fail() {
          throw new RangeError('out of stock');
        }
      }
      const dead = sink(`DLQ.${name}`);
      const imports = [MessageDrivenModule.forRoot({ url: broker.url })];
      await startHybrid({}, { imports, controllers: [Orders], providers: [dead.provider] });
      const client = clientOf(broker.url);

      expect(await firstValueFrom(client.send({ cmd: name }, { n: 21 }))).toEqual({ n: 42 });
      await firstValueFrom(client.emit(name, { sku: 'é' }));
      const [{ raw, headers }] = await dead.take(1);
      expect(raw.toString()).toBe('{"sku":"é"}');
      expect(headers).toMatchObject({
        mdb_error: 'out of stock',
        mdb_error_type: 'RangeError',
        mdb_attempts: '3',
      });
    });

    it('reports a lost connection through status and on', async () => {
      const proxy = await TcpProxy.start(broker.host, broker.port);
      const url = proxy.reroute(broker.url);
      const { nest, close } = await startMicroservice({ url }, {});
      const client = clientOf(url);
      const seen = { server: [] as string[], client: [] as string[], events: [] as string[] };
      nest.status.subscribe((status) => seen.server.push(status));
      client.status.subscribe((status) => seen.client.push(status));
      client.on('connection', ({ state }) => seen.events.push(state));
      await client.connect();

      proxy.cut();
      await until(() => seen.server.length >= 3 && seen.client.length >= 3);
      const course = ['connected', 'disconnected', 'connected'];
      expect(seen).toEqual({ server: course, client: course, events: expect.arrayContaining(['down']) });
      await Promise.all([close(), client.close()]);
      await proxy.close();
    });
  },
  ['activemq'],
);

describeDatabases(
  "a pattern handler's transaction",
  (database) => {
    it('commits its writes and its sends together, or neither', async () => {
      const Note = new EntitySchema<{ text: string }>({
        name: 'note',
        columns: { text: { type: 'varchar', primary: true } },
      });
      const options = { ...(await database.createDatabase()), entities: [Note], synchronize: true };
      const dataSource = await new DataSource(options).initialize();
      const url = memoryUrl();
      const client = clientOf(url);
      @Controller()
      class Orders {
        constructor(private readonly producer: MessageProducer) {}

        @EventPattern<string>('orders', QUICK)
        async handle(@Ctx() { attempt }: MessageContext) {
          await dataSource.getRepository(Note).insert({ text: `note ${attempt}` });
          await this.producer.send('invoices', `sent ${attempt}`);
          client.emit('invoices', `emitted ${attempt}`);
          if (attempt === 1) throw new Error('not yet');
        }
      }
      const invoices = sink('invoices');
      const imports = [MessageDrivenModule.forRoot({ url, dataSource, application: 'billing' })];
      const { close, completed } = await startHybrid(
        { url },
        { imports, controllers: [Orders], providers: [invoices.provider] },
      );

      client.emit('orders', {});
      await completed('orders', 1);
      await invoices.take(2);
      expect(invoices.bodies()).toEqual(['sent 2', 'emitted 2']);
      expect(await dataSource.getRepository(Note).find()).toEqual([{ text: 'note 2' }]);
      await close();
      await dataSource.destroy();
    });
  },
  ['postgres'],
);
