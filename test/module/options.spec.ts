import { Controller, Injectable, UsePipes, ValidationPipe } from '@nestjs/common';
import {
  ConfigurationError,
  MessageDriven,
  MessageDrivenModule,
  type MessageListener,
  MessageProducer,
} from '../../lib/index.js';
import { bean, closeApplications, startApplication } from '../support/application.js';
import { until } from '../support/until.js';

const url = 'memory://';
const partitioning = {
  routes: [{ partition: 'dev', from: ['10.0.0.0/8'] }],
  default: 'prod',
  destinations: ['q'],
};

afterEach(closeApplications);

async function expectRefusal(start: Promise<unknown>, message: RegExp): Promise<void> {
  await expect(start).rejects.toBeInstanceOf(ConfigurationError);
  await expect(start).rejects.toThrow(message);
}

describe('the start stops, and names the fix,', () => {
  it.each<[object, RegExp]>([
    [{ url: undefined }, /"url" is required.*memory:\/\//],
    [{ url: 'amqp://broker' }, /stomp:\/\//],
    [{ password: 'secret' }, /no option "password"/],
    [{ heartBeat: 5 }, /Did you mean "heartbeat"/],
    [{ defaults: { maxPoolsize: 5 } }, /"defaults" has no option "maxPoolsize". Did you mean "maxPoolSize"/],
    [{ endpoints: { Beam: {} } }, /"Beam", which is no endpoint. Did you mean "Bean"/],
    [{ transactions: { migrate: false } }, /"transactions" is set, but there is no "dataSource"/],
    [{ dataSource: 'database' }, /"application" is required/],
    [{ dataSource: 'database', application: 'a' }, /neither a TypeORM DataSource nor/],
    [{ brokers: { default: { url } } }, /Choose another name/],
    [{ partition: 'dev' }, /"partitioning" is not/],
    [{ partitioning, partition: 'prd' }, /Did you mean "prod"/],
    [{ partitioning }, /"Bean" consumes "q", which is partitioned/],
    [
      { partitioning: { ...partitioning, routes: [{ partition: 'dev', from: ['10.0.0.0/33'] }] } },
      /not an address range/,
    ],
    [{ partitioning: { ...partitioning, routes: [{ partition: 'dev' }] } }, /Give it "from" or "when"/],
    [{ partitioning: { ...partitioning, queueName: (name) => name } }, /would share "q"/],
  ])('for the module options %j', async (options, message) => {
    await expectRefusal(startApplication({ url, ...options }, [bean('Bean', { destination: 'q' })]), message);
  });

  it.each<[object, RegExp]>([
    [{ destination: undefined }, /has no destination/],
    [{ destination: 'a,b' }, /"destination" is not valid/],
    [{ redeliveryAttemps: 1 }, /Did you mean "redeliveryAttempts"/],
    [{ maxPoolSize: 0 }, /"maxPoolSize" must be a whole number from 1 to 10000, not 0\./],
    [{ maxPoolSize: '' }, /whole number.*, not ""/],
    [{ timeout: '5s' }, /number of milliseconds from 1 up, not "5s"/],
    [{ timeout: NaN }, /milliseconds.*, not NaN/],
    [{ enabled: 'maybe' }, /true or false, not "maybe"/],
    [{ orderKey: 'id' }, /a function, not "id"/],
    [{ selector: ['a'] }, /a string, not a list/],
    [{ globalEnhancers: ['guard'] }, /"filters", not "guard"/],
    [{ redeliveryInterval: [10, -1] }, /"redeliveryInterval.1" must be.*milliseconds.*, not -1/],
    [{ body: 'xml' }, /or a function, not "xml"/],
    [{ orderKey: async () => 'a' }, /can't be async/],
    [{ deadMessageDestination: '/queue/q' }, /would loop/],
    [{ deadMessageDestination: '/topic/dead' }, /Name a queue/],
    [{ broker: 'other' }, /unknown broker "other"/],
    [{ selector: 'a ==' }, /selector/],
    [{ destination: '/topic/t' }, /Set "subscription".*"broadcast: true"/],
    [{ destination: '/topic/t', subscription: 's', broadcast: true }, /Keep one/],
    [{ subscription: 's' }, /is no topic/],
    [{ transactional: true }, /"dataSource"/],
    [{ batch: { completionSize: 0 } }, /"batch.completionSize" must be/],
    [{ batch: { completionTimeout: -1 } }, /"batch.completionTimeout" must be/],
    [{ batch: { completionSize: 10 }, prefetch: 5 }, /can never fill/],
    [{ batch: {}, messagesPerTransaction: 5 }, /remove the latter/],
    [{ batch: { aggregationStrategy: class Sum {} } }, /Sum, which is no singleton provider/],
    [{ transactional: false, messagesPerTransaction: 5 }, /no commit to share/],
    [{ circuitBreaker: { failures: 1 } }, /from 2 up/],
  ])('for the endpoint options %j', async (options, message) => {
    const start = startApplication({ url }, [bean('Bean', { destination: 'q', ...options })]);

    await expectRefusal(start, message);
    await expect(start).rejects.toThrow(/^Endpoint "Bean"/);
  });

  const secretUrl = 'stomp://me:sesame@localhost';
  it.each<object>([
    { passcode: ['sesame'] },
    { password: 'sesame' },
    { url: { passcode: 'sesame' } },
    { tls: 'sesame' },
    { brokers: { other: secretUrl } },
    { heartbeat: secretUrl },
    { consume: 'me:sesame@localhost' },
    { partition: secretUrl },
    { defaults: { broker: secretUrl } },
    { defaults: { deadMessageDestination: secretUrl } },
    { endpoints: { Bean: { destination: secretUrl } } },
  ])('but shows no password or URL of %j', async (options) => {
    const start = startApplication({ url, ...options }, [bean('Bean', { destination: 'q' })]);

    await expectRefusal(start, /./);
    await expect(start).rejects.not.toThrow(/sesame|localhost/);
  });

  it('for two endpoints with one name', async () => {
    const beans = [
      bean('A', { destination: 'a', name: 'same' }),
      bean('B', { destination: 'b', name: 'same' }),
    ];

    await expectRefusal(startApplication({ url }, beans), /Two endpoints are named "same": A and B/);
  });

  it('for a class without onMessage', async () => {
    @MessageDriven('q')
    class Mute {
      handle() {}
    }

    await expectRefusal(startApplication({ url }, [Mute]), /"Mute".*no method onMessage/);
  });

  it('for a class whose dependencies Nest would leave undefined', async () => {
    class Bare {
      constructor(readonly producer: MessageProducer) {}
      @MessageDriven('q')
      handle() {}
    }

    await expectRefusal(startApplication({ url }, [Bare]), /"Bare.handle".*@Injectable/);
  });

  it('for a ValidationPipe on an interface, which would check nothing', async () => {
    interface Order {
      id: string;
    }
    @MessageDriven('q')
    class Unchecked {
      @UsePipes(new ValidationPipe())
      onMessage(_order: Order) {}
    }

    await expectRefusal(startApplication({ url }, [Unchecked]), /not an interface/);
  });

  it('for a second import', async () => {
    const imports = [MessageDrivenModule.forRoot({ url: 'memory://other' })];

    await expectRefusal(startApplication({ url }, [], { imports }), /imported more than once/);
  });
});

describe('an endpoint', () => {
  it('is a class, or a method of a provider or controller, under its own name', async () => {
    const calls: string[] = [];
    @Injectable()
    class Recorder {
      record = (text: string) => void calls.push(text);
    }
    @MessageDriven('a')
    class ClassBean implements MessageListener<string> {
      constructor(private readonly recorder: Recorder) {}
      onMessage(body: string) {
        this.recorder.record(`class ${body}`);
      }
    }
    @Controller()
    class Shop {
      constructor(private readonly recorder: Recorder) {}
      @MessageDriven({ destination: 'b' })
      @MessageDriven('c', { name: 'second' })
      onOrder(body: string) {
        this.recorder.record(`method ${body}`);
      }
    }
    const providers = [Recorder, ClassBean, { provide: 'alias', useExisting: ClassBean }];
    const { producer, container } = await startApplication({ url }, providers, { controllers: [Shop] });

    for (const queue of ['a', 'b', 'c']) await producer.send(queue, queue);
    await until(() => calls.length === 3);

    expect(calls.sort()).toEqual(['class a', 'method b', 'method c']);
    expect(
      container
        .endpoints()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['ClassBean', 'Shop.onOrder', 'second']);
  });

  it('takes "endpoints" over its decorator over "defaults", as text from the environment too', async () => {
    const options: any = {
      url,
      defaults: { maxPoolSize: 2, timeout: ' 500 ', redeliveryAttempts: 9 },
      endpoints: {
        Bean: {
          destination: ' /Queue/real ',
          maxPoolSize: '4',
          timeout: undefined,
          body: 'JSON',
          batch: { completionSize: '7' },
        },
        Off: { enabled: 'False' },
      },
    };
    const declared = { destination: 'q', maxPoolSize: 3, redeliveryAttempts: 1, batch: { groupBy: () => 1 } };

    const { container } = await startApplication(options, [
      bean('Bean', declared),
      bean('Off', { destination: 'off' }),
    ]);

    expect(container.endpoint('Off')).toMatchObject({ state: 'disabled', pool: { connections: 0 } });
    expect(container.endpoint('Bean').options).toMatchObject({
      destination: 'real',
      deadMessageDestination: 'DLQ.real',
      maxPoolSize: 4,
      timeout: 500,
      redeliveryAttempts: 1,
      body: 'json',
      batch: { completionSize: 7, completionTimeout: 5000, groupBy: '[function]' },
    });
  });

  it('does not exist in a process that only sends', async () => {
    const { container } = await startApplication({ url, consume: false, partitioning }, [
      bean('Bean', { destination: 'q' }),
    ]);

    expect(container.endpoints()).toEqual([]);
  });
});
